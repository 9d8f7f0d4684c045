"""Settles every name, port and path, and records why."""

from typing import TypeVar

from pydantic import JsonValue

from septet_core import names
from septet_core.agent import FROM_THE_SPEC, Decisions
from septet_core.catalog import load_catalog
from septet_core.redaction import MARK
from septet_platform_architect import ports
from septet_platform_architect.scope import buildable
from septet_platform_architect.wishes import Wishes
from septet_schemas.facts import ArchitectFacts, Connection, Resource, Service, Tool
from septet_schemas.lock import Lock
from septet_schemas.outputs import Decision, Source
from septet_schemas.spec import ResourceSpec, SecuritySpec, ServiceSpec, Slo, Spec

DEFAULT_NAME = "my-platform"
T = TypeVar("T", bound=JsonValue)

# Name, title, port in the container, and the Compose fragment in which a later agent defines it.
_TOOLS = [
    (names.PORTAL, "Portal", 8080, "portal/compose.yaml"),
    (names.GRAFANA, "Grafana", 3000, "observability/compose.yaml"),
    (names.PROMETHEUS, "Prometheus", 9090, "observability/compose.yaml"),
]


def password_variable(name: str) -> str:
    # The prefix keeps a DB_PASSWORD in the user's shell from taking its place.
    return f"LOCAL_{names.variable(name, 'PASSWORD')}"


class Planner:
    def __init__(self, wishes: Wishes, decisions: Decisions) -> None:
        self.wishes = wishes
        self.decisions = decisions
        self.catalog = load_catalog()
        self.spec, self.unsupported = buildable(wishes.spec)
        self.services, self.resources = self.spec.services or {}, self.spec.resources or {}
        self.locked = {decision.field: decision for decision in wishes.lock.decisions}
        self.origins = wishes.origins
        self.to_lock: list[Decision] = []

    def plan(self) -> ArchitectFacts:
        defaults = self.catalog.defaults
        # Locked, so that the client can warn when it changes.
        name = self._settle("name", self.spec.name, DEFAULT_NAME, "No name was given.", lock=True)
        asked = self.spec.targets and list(dict.fromkeys([defaults.target, *self.spec.targets]))
        targets: list[str] = self._settle("targets", asked, [defaults.target], "Every platform runs on a laptop.")  # type: ignore[type-var]
        ci = self._settle("ci", self.spec.ci, defaults.ci, "It needs no server of your own.")
        host_ports = self._host_ports(name)
        services = {key: self._service(key, spec, host_ports) for key, spec in self.services.items()}
        resources = {key: self._resource(key, spec) for key, spec in self.resources.items()}
        tools = {
            tool: Tool(
                name=tool,
                title=title,
                port=port,
                host_port=self._hashed_port(f"tools.{tool}.host_port", host_ports[tool]),
                compose_file=compose_file,
                password_variable=password_variable(tool) if tool == names.GRAFANA else None,
            )
            for tool, title, port, compose_file in _TOOLS
        }
        about_the_words = [decision for field, decision in self.origins.items() if field.startswith("task.")]
        self.decisions += about_the_words
        self.to_lock += about_the_words
        filled = {
            "name": name,
            "targets": targets,
            "ci": ci,
            "services": {key: self._filled_service(service) for key, service in services.items()},
            "resources": {key: self._filled_resource(resource) for key, resource in resources.items()},
            "security": self.spec.security or SecuritySpec.model_validate({"profile": defaults.profile}),
        }
        return ArchitectFacts(
            name=name,
            requested=self.wishes.spec,
            spec=Spec(**{**dict(self.spec), **filled}),
            targets=targets,
            ci=ci,
            services=services,
            resources=resources,
            tools=tools,
            unsupported=[*self.unsupported, *self.wishes.unsupported, *self.wishes.overruled],
            unread=self.wishes.unread,
            renamed=self.wishes.renamed,
            lock=Lock(decisions=self.to_lock, unsupported=self.wishes.unsupported),
        )

    def _record(self, field: str, value: JsonValue, source: Source, reason: str, *, lock: bool = False) -> None:
        """A value keeps the reason that it first had, which the spec alone could not give again."""
        known = [self.locked.get(field), self.origins.get(field)] if source == "spec" or lock else []
        first = next((decision for decision in known if decision and decision.value == value), None)
        self.decisions.append(first or Decision(field=field, value=value, source=source, reason=reason))
        if first or lock:
            self.to_lock.append(self.decisions[-1])

    def _settle(
        self, field: str, asked: T | None, default: T, why: str, source: Source = "default", *, lock: bool = False
    ) -> T:
        if asked is None:
            self._record(field, default, source, why, lock=lock)
            return default
        self._record(field, asked, "spec", FROM_THE_SPEC, lock=lock)
        return asked

    def _host_ports(self, platform: str) -> dict[str, int]:
        fields = {name: f"services.{name}.host_port" for name, spec in self.services.items() if not spec.host_port}
        fields |= {name: f"tools.{name}.host_port" for name, *_ in _TOOLS}
        members: list[ServiceSpec | ResourceSpec] = [*self.services.values(), *self.resources.values()]
        locked = {name: self.locked[field].value for name, field in fields.items() if field in self.locked}
        return ports.assign(platform, fields, filter(None, (member.host_port for member in members)), locked)

    def _hashed_port(self, field: str, port: int) -> int:
        self._record(field, port, "rule", "Hashed from the name, so that it stays put.", lock=True)
        return port

    def _service(self, name: str, spec: ServiceSpec, host_ports: dict[str, int]) -> Service:
        at, catalog = f"services.{name}", self.catalog
        self._record(at, name, "spec", FROM_THE_SPEC)
        usual = catalog.runtimes[spec.runtime].default_framework if spec.runtime else catalog.defaults.framework
        framework = self._settle(f"{at}.framework", spec.framework, usual, "No framework was named.")
        entry = catalog.frameworks[framework]
        runtime = self._settle(f"{at}.runtime", spec.runtime, entry.runtime, f"{entry.title} runs on it.", "rule")
        kind = self._settle(f"{at}.kind", spec.kind, catalog.defaults.kind, f"{entry.title} answers HTTP.", "rule")
        path = self._settle(f"{at}.path", spec.path, names.default_path(name), "A folder for each service.", "rule")
        port = self._settle(f"{at}.port", spec.port, entry.port, f"The usual port of {entry.title}.", "rule")
        if spec.host_port:
            self._record(f"{at}.host_port", spec.host_port, "spec", FROM_THE_SPEC)
        host_port = spec.host_port or self._hashed_port(f"{at}.host_port", host_ports[name])
        if spec.public:
            self._record(f"{at}.public", True, "spec", "The spec says so. On a laptop it stays on loopback.")
        else:
            self._settle(f"{at}.public", spec.public, False, "A service is private unless the spec says otherwise.")

        availability = f"{at}.slo.availability"
        if spec.slo and spec.slo.availability and (availability in self.origins or availability in self.locked):
            self._record(availability, spec.slo.availability, "spec", FROM_THE_SPEC)

        env, secrets = dict(spec.env or {}), list(dict.fromkeys(spec.secrets or []))
        for variable in [variable for variable, value in env.items() if MARK in value]:
            del env[variable]
            secrets.append(variable)
            reason = "Its value in the spec looked like a secret, so it is read from .env instead."
            self._record(f"{at}.env.{variable}", "from .env", "rule", reason)
        usual_variables = {used: catalog.resources[self.resources[used].type].variable for used in spec.uses or []}
        return Service(
            name=name,
            runtime=runtime,
            framework=framework,
            kind=kind,
            path=path,
            port=port,
            host_port=host_port,
            public=bool(spec.public),
            description=spec.description,
            owner=spec.owner,
            uses=[Connection(name=n, variable=v) for n, v in names.url_variables(usual_variables).items()],
            calls=[Connection(name=n, variable=names.variable(n, "URL")) for n in spec.calls or []],
            env=env,
            secrets=secrets,
            size=spec.size,
            slo=spec.slo or Slo(),
        )

    def _resource(self, name: str, spec: ResourceSpec) -> Resource:
        at, entry = f"resources.{name}", self.catalog.resources[spec.type]
        if at in self.origins or at in self.locked:
            self._record(at, name, "spec", FROM_THE_SPEC)
        self._record(f"{at}.type", spec.type, "spec", FROM_THE_SPEC, lock=True)
        asked = spec.version or (entry.version_of(spec.image) if spec.image else None)
        version = asked or self._locked_version(at, spec.type) or entry.default_version
        if asked:
            self._record(f"{at}.version", version, "spec", FROM_THE_SPEC, lock=True)
        else:
            reason = "The newest major version. It is kept from now on, since data does not move by itself."
            self._record(f"{at}.version", version, "rule", reason, lock=True)
        why = f"{entry.title} {entry.note}." if entry.note else "The catalog's pin for that version."
        return Resource(
            name=name,
            type=spec.type,
            version=version,
            image=self._settle(f"{at}.image", spec.image, entry.versions[version].image, why, "rule"),
            port=entry.port,
            host_port=spec.host_port,
            password_variable=password_variable(name),
            description=spec.description,
            owner=spec.owner,
            size=spec.size,
            used_by=[user for user, service in self.services.items() if name in (service.uses or [])],
        )

    def _locked_version(self, at: str, kind: str) -> str | None:
        """It lapses when the resource changes its type."""
        locked_type, version = self.locked.get(f"{at}.type"), self.locked.get(f"{at}.version")
        holds = locked_type and locked_type.value == kind and version
        return (
            str(version.value) if holds and version and version.value in self.catalog.resources[kind].versions else None
        )

    def _filled_service(self, service: Service) -> ServiceSpec:
        defaults = self.catalog.defaults
        settled = service.model_dump(include=set(ServiceSpec.model_fields))
        return ServiceSpec.model_validate(
            {
                **settled,
                "uses": [link.name for link in service.uses],
                "calls": [link.name for link in service.calls],
                "size": service.size or defaults.size,
                "slo": {
                    "availability": service.slo.availability or defaults.availability,
                    "latency_ms": service.slo.latency_ms or defaults.latency_ms,
                },
            }
        )

    def _filled_resource(self, resource: Resource) -> ResourceSpec:
        settled = resource.model_dump(include=set(ResourceSpec.model_fields))
        return ResourceSpec.model_validate({**settled, "size": resource.size or self.catalog.defaults.size})
