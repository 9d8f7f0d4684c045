"""What Septet can build, and what it only recognises."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, get_args

import yaml

from septet_core.catalog import entries
from septet_core.catalog.adoption import Adoption
from septet_core.catalog.resource_type import ResourceType
from septet_core.yaml_text import FastLoader
from septet_schemas.base import Contract
from septet_schemas.facts import ArchitectFacts
from septet_schemas.plan import Service

Group = Literal["runtimes", "frameworks", "kinds", "resources", "targets", "ci_systems", "sizes", "tools"]
GROUPS: tuple[Group, ...] = get_args(Group)
CONTAINER = "container"


@dataclass(frozen=True)
class Technology:
    group: Group
    name: str
    title: str
    supported: bool
    runtime: str | None
    role: str | None


def fold(text: str) -> str:
    """One spelling for `Cloud Run`, `cloud-run` and `cloud_run`."""
    return re.sub(r"[\s_-]+", " ", text.strip().lower())


# A bare `target/` would also hide a service of that name.
_COULD_BE_A_SERVICE = re.compile(r"[a-z-]+/")


class Catalog(Contract):
    defaults: entries.Defaults
    runtimes: dict[str, entries.Runtime]
    container: entries.Entry
    adoption: dict[str, Adoption]
    frameworks: dict[str, entries.Framework]
    kinds: dict[str, entries.Entry]
    resources: dict[str, ResourceType]
    targets: dict[str, entries.Target]
    ci_systems: dict[str, entries.CiSystem]
    sizes: dict[str, entries.Size]
    images: dict[str, str]
    github_runner: str
    renovate_managers: dict[str, str]
    actions: dict[str, entries.ActionPin]
    end_of_life: dict[str, entries.EndOfLife]
    known: dict[Group, dict[str, entries.Known]]

    def supported(self, group: Group) -> Mapping[str, entries.Entry]:
        return {**self.runtimes, CONTAINER: self.container} if group == "runtimes" else getattr(self, group, {})

    def starter(self, runtime: str, framework: str | None, kind: str) -> entries.Starter:
        return self.frameworks[framework] if framework else self.runtimes[runtime].starters[kind]

    def clients_of(self, runtime: str) -> dict[str, entries.Pins]:
        """By the type of resource."""
        return {name: entry.clients[runtime] for name, entry in self.resources.items()}

    def runtimes_of(self, platform: ArchitectFacts) -> dict[str, entries.Runtime]:
        """Those of its starters."""
        used = {service.runtime for service in platform.services.values()}
        return {name: runtime for name, runtime in self.runtimes.items() if name in used}

    def ignored_by(self, service: Service) -> list[str]:
        """What its toolchain writes, as patterns for the root's .gitignore."""
        if service.runtime not in self.runtimes:
            return []
        starter = self.starter(service.runtime, service.framework, service.kind)
        return [
            f"/{service.path}/{pattern}" if _COULD_BE_A_SERVICE.fullmatch(pattern) else pattern
            for pattern in [*self.runtimes[service.runtime].ignore, *starter.ignore]
        ]

    def ignored_in(self, platform: ArchitectFacts) -> list[str]:
        """With any starter, what every starter's toolchain writes, so that a new runtime changes no shared list."""
        starters = [starter for runtime in self.runtimes.values() for starter in runtime.starters.values()]
        groups = [
            *(r.ignore for r in self.runtimes.values()),
            *(s.ignore for s in [*self.frameworks.values(), *starters]),
        ]
        common = [pattern for group in groups for pattern in group if not _COULD_BE_A_SERVICE.fullmatch(pattern)]
        own = [pattern for service in platform.services.values() for pattern in self.ignored_by(service)]
        return list(dict.fromkeys([*common, *own])) if own else []

    def stack_of(self, service: Service) -> str:
        """`Gin`, or `Go worker`."""
        if adopted := service.adopted:
            group: Group = "frameworks" if adopted.framework else "runtimes"
            return self.get(group, adopted.framework or adopted.runtime).title
        if service.framework:
            return self.frameworks[service.framework].title
        runtime = self.supported("runtimes")[service.runtime].title
        return runtime if service.is_web else f"{runtime} {service.kind}"

    @cached_property
    def spellings(self) -> dict[Group, dict[str, Technology]]:
        """Every name and alias, folded."""
        index: dict[Group, dict[str, Technology]] = {group: {} for group in GROUPS}
        for group in GROUPS:
            supported = self.supported(group)
            for name, entry in {**self.known.get(group, {}), **supported}.items():
                runtime, role = getattr(entry, "runtime", None), getattr(entry, "role", None)
                technology = Technology(group, name, entry.title, name in supported, runtime, role)
                index[group].update({fold(spelling): technology for spelling in [name, *entry.aliases]})
        return index

    def known_as(self, technology: Technology) -> entries.Known:
        return self.known.get(technology.group, {}).get(technology.name) or entries.Known(title=technology.title)

    def find(self, group: Group, spelling: str) -> Technology | None:
        return self.spellings[group].get(fold(spelling))

    def get(self, group: Group, spelling: str) -> Technology:
        return self.spellings[group][fold(spelling)]


@cache
def load_catalog() -> Catalog:
    folder = Path(__file__).parent
    data: dict[str, Any] = {}
    for path in sorted(folder.rglob("*.yaml")):
        part = yaml.load(path.read_text(encoding="utf-8"), FastLoader)
        for key, value in ({"known": part} if path.name == "known.yaml" else part).items():
            data[key] = {**data.get(key, {}), **value} if isinstance(value, dict) else value
    return Catalog.model_validate(data)


def fill(template: str, **values: object) -> str:
    """Fill in an entry's `{placeholders}`. Other braces belong to the shell and are left alone."""
    return re.sub(r"(?<!\$)\{([a-z]+)\}", lambda match: str(values[match[1]]), template)
