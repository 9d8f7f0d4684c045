"""Connects one service to the datastores that it needs, by variables where it reads any and by a local match if not."""

import re
from dataclasses import dataclass, field

from septet.survey.addresses import DATABASES, Address, find_addresses, without_tls
from septet.survey.clues import Clue, unsure
from septet.survey.draft import Draft
from septet.survey.logins import find_login
from septet.survey.needs import Needs
from septet.survey.processes import WORKER_VARIABLES
from septet.survey.servers import Server
from septet.survey.variables import Reads
from septet_core.catalog import load_catalog
from septet_core.names import valid_name
from septet_schemas.survey import Need

_SQL = ("postgres", "mysql")
_LIBPQ = {
    "PGHOST": "{host}",
    "PGPORT": "{port}",
    "PGUSER": "{user}",
    "PGPASSWORD": "{password}",
    "PGDATABASE": "{database}",
}
# SQLAlchemy takes its default driver unless the URL names another.
_DIALECTS = {
    "postgres": {r"create_async_engine": "postgresql+asyncpg"},
    "mysql": {r"create_async_engine": "mysql+aiomysql", r"(?i)sqlalchemy": "mysql+pymysql"},
}


@dataclass
class Datastores:
    needs: Needs
    reads: Reads
    commands: list[Clue[str]]
    draft: Draft
    servers: list[Server] = field(default_factory=list)

    def connect(self, found: list[Need]) -> None:
        for need in found:
            self.servers.append(server := self._server(need))
            self._match_code(server)

    @property
    def connected(self) -> set[str]:
        return {name for server in self.servers for name in server.need.variables}

    def initialise(self, scripts: Clue[list[str]] | None) -> None:
        for server in self.servers:
            if scripts and server.need.type == self.needs.main:
                server.initialise(scripts)

    def _server(self, need: Need) -> Server:
        needs, kind = self.needs, need.type
        variables = {name: self._for_its_driver(kind, name, template) for name, template in need.variables.items()}
        for command, name in WORKER_VARIABLES.items():
            is_its_broker = kind == ("rabbitmq" if "CELERY" in name and "rabbitmq" in needs.kinds else "redis")
            if is_its_broker and any(re.search(command, clue.value) for clue in self.commands):
                variables.setdefault(name, "{url}")
        self.draft.local_env |= needs.connections.tls_switches(kind, is_main=kind == needs.main)
        if kind == "postgres" and self._demands_tls and not any("sslmode" in text for text in variables.values()):
            self.draft.local_env["PGSSLMODE"] = "disable"
        need = need.model_copy(update={"variables": variables, "name": need.name or self._name_by_address(need)})
        return Server(needs.tree, needs.app, need, needs.store_of(kind), self.draft)

    @property
    def _demands_tls(self) -> bool:
        """lib/pq does, and it is the driver of Go's migration tools too."""
        return self.needs.app.runtime.value == "go"

    def _for_its_driver(self, kind: str, name: str, template: str) -> str:
        needs = self.needs
        if kind == "postgres" and self._demands_tls:
            return without_tls(template)
        if (
            template == "{url}"
            and needs.app.runtime.value == "python"
            and "://" not in needs.connections.samples.get(name, "")
        ):
            driver = needs.app.drivers.get(kind)
            for pattern, scheme in _DIALECTS.get(kind, {}).items():
                if (
                    driver
                    and ("async" in pattern or "pymysql" in driver.says)
                    and needs.tree.find(needs.app.sources, pattern)
                ):
                    return f"{scheme}://{{user}}:{{password}}@{{host}}:{{port}}/{{database}}"
        return template

    def _name_by_address(self, need: Need) -> str | None:
        """With no container for it, services that are given the same address still mean the same datastore."""
        needs, kind = self.needs, need.type
        values = [*needs.connections.samples.values(), *(clue.value for clue in needs.app.settings.values())]
        named = (address.database for value in values for address in find_addresses(value, kind))
        by_part = (needs.connections.samples.get(name) for name, text in need.variables.items() if text == "{database}")
        database = next(filter(None, (*named, *by_part)), None)
        suffix = load_catalog().resources[kind].name_suffix
        if kind not in DATABASES:
            is_given = any(name in needs.connections.samples for name in need.variables)
            return kind if is_given and needs.has_neighbours else None
        if not needs.has_neighbours:
            return None
        if not need.evidence.file.startswith(f"{needs.app.path}/") and needs.app.path != "." and needs.app.chosen:
            return suffix  # A package of the workspace holds the schema for all of them.
        return (
            f"{valid_name(database)[:25].removesuffix(f'-{suffix}')}-{suffix}"
            if database and valid_name(database)
            else None
        )

    def _match_code(self, server: Server) -> None:
        needs, need = self.needs, server.need
        kind, store = need.type, server.store
        # A framework reads its own variables, and a worker's variable does not reach the service's code.
        read = [
            template
            for name, template in need.variables.items()
            if name in needs.app.connect.get(kind, {}) or (self.reads.mentions(name) and name != "RQ_REDIS_URL")
        ]
        for host in (host for host in (store.hosts if store else []) if host != valid_name(need.name or "")):
            if any(re.search(rf"(?<![\w.-]){re.escape(host)}[:\s]", f"{clue.value} ") for clue in self.commands):
                server.answer_to(host, need.evidence)
        if not (unmet := server.unmet(read)):
            return
        written = find_login(needs.tree, needs.app, kind, self.commands, is_main=kind == needs.main)
        if written:
            server.match_code(written, unmet)
        elif kind in _SQL and not server.unmet(list(need.variables.values())):
            return  # Its settings are read in a way that the survey does not follow.
        elif kind in _SQL and "host" in unmet:
            says = f"it reads no variable that names {kind}, as far as can be seen; name yours under `connect`"
            self.draft.doubts[kind] = unsure(need.evidence, says)
            server.need = need.model_copy(update={"variables": (_LIBPQ if kind == "postgres" else {}) | need.variables})
        elif unmet := server.unmet(list(need.variables.values())):
            evidence = unsure(need.evidence, f"it reads no variable for the {' and '.join(sorted(unmet))} of {kind}")
            server.match_code(Clue(Address(host=store.name if store else None), evidence), unmet)
