"""An agent: decide settles its settings, and render turns them into facts and files."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import Any, Generic, TypeVar, cast

from pydantic import JsonValue

from septet_core.model.questions import Asker, Latitude
from septet_core.names import identifier
from septet_schemas.answers import Answer
from septet_schemas.base import Contract
from septet_schemas.envelope import Envelope
from septet_schemas.outputs import Decision, File, Finding, Source
from septet_schemas.spec import Layout

SettingsT = TypeVar("SettingsT", bound=Contract)
ValueT = TypeVar("ValueT")

FROM_THE_SPEC = "The spec says so."
BY_A_MODEL = "Chosen by a model"
_HEADINGS: dict[Source, str] = {
    "spec": "Asked for",
    "task": "Asked for",
    "survey": "Found in the repository",
    "model": BY_A_MODEL,
    "default": "Assumed",
    "rule": "Derived",
}


class Decisions(list[Decision]):
    """Where decide records each thing that it settles, with the reason."""

    def __init__(self, earlier: Iterable[Decision] = (), answer: Answer | None = None) -> None:
        super().__init__()
        self._explained = {decision.field for decision in earlier}
        self.has_model = answer is not None
        self.chosen = {
            choice.field: Decision(field=choice.field, value=choice.value, reason=choice.reason, source="model")
            for choice in (answer.choices if answer else [])
        }
        self.latitude = Latitude()

    def add(self, field: str, value: JsonValue, source: Source, reason: str) -> None:
        self.append(Decision(field=field, value=value, source=source, reason=reason))

    def settle(self, field: str, asked: ValueT | None, default: ValueT, why_default: str | None = None) -> ValueT:
        """What the spec asks for, or else a model's choice, or else the default, which is recorded if it has a why."""
        value: Any = default if asked is None else asked
        (self.latitude.assumed if asked is None else self.latitude.stated)[field] = value
        if asked is not None:
            if field not in self._explained:
                self.add(field, value, "spec", FROM_THE_SPEC)
        elif field in self.chosen:
            self.append(self.chosen[field])
            value = self.chosen[field].value
        elif why_default:
            self.add(field, value, "default", why_default)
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
    ask: Asker | None = None  # What a model may decide.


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


def by_service(decisions: Iterable[Decision], services: Iterable[str]) -> dict[str | None, list[Decision]]:
    """Those about no one service come first, under None. A service may have none."""
    groups: dict[str | None, list[Decision]] = {None: [], **{name: [] for name in services}}
    for decision in decisions:
        about = re.match(r"(?:environments\.[^.]+\.)?services\.([^.]+)", decision.field)
        groups[about[1] if about and about[1] in groups else None].append(decision)
    return groups
