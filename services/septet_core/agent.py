"""An agent: decide settles its settings, and render turns them into facts and files."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import Any, Generic, TypeVar, cast

from pydantic import JsonValue

from septet_core.names import identifier
from septet_schemas.base import Contract
from septet_schemas.envelope import Envelope
from septet_schemas.outputs import Decision, File, Finding, Source
from septet_schemas.spec import Layout

SettingsT = TypeVar("SettingsT", bound=Contract)
ValueT = TypeVar("ValueT")

FROM_THE_SPEC = "The spec says so."
_HEADINGS: dict[Source, str] = {
    "spec": "Asked for",
    "task": "Asked for",
    "survey": "Found in the repository",
    "default": "Assumed",
    "rule": "Derived",
}


class Decisions(list[Decision]):
    """Where decide records each thing that it settles, with the reason."""

    def __init__(self, earlier: Iterable[Decision] = ()) -> None:
        super().__init__()
        self._explained = {decision.field for decision in earlier}

    def add(self, field: str, value: JsonValue, source: Source, reason: str) -> None:
        self.append(Decision(field=field, value=value, source=source, reason=reason))

    def settle(self, field: str, asked: ValueT | None, default: ValueT, why_default: str) -> ValueT:
        """What the spec asks for, or else the default."""
        value: Any = default if asked is None else asked
        if asked is None:
            self.add(field, value, "default", why_default)
        elif field not in self._explained:
            self.add(field, value, "spec", FROM_THE_SPEC)
        return cast(ValueT, value)


@dataclass(frozen=True)
class Rendered:
    facts: Contract
    files: list[File]
    findings: list[Finding] = field(default_factory=list)


@dataclass(frozen=True)
class Agent(Generic[SettingsT]):
    name: str
    description: str
    decide: Callable[[Envelope, Decisions], SettingsT]
    render: Callable[[Envelope, SettingsT, list[Decision]], Rendered]


def placed(files: list[File], layout: Layout) -> list[File]:
    """An agent names its files as if the platform had the repository to itself."""
    return [file.model_copy(update={"path": layout.place(file.path)}) for file in files] if layout.folder else files


def implementation(package: str, choice: str) -> ModuleType:
    """A target or CI system of the catalog has a module of its name in each agent that writes for it."""
    return import_module(f"{package}.{identifier(choice)}")


def by_origin(decisions: Iterable[Decision]) -> dict[str, list[Decision]]:
    """Under the headings that a reader sees. A heading may have none."""
    groups: dict[str, list[Decision]] = {heading: [] for heading in _HEADINGS.values()}
    for decision in decisions:
        groups[_HEADINGS[decision.source]].append(decision)
    return groups
