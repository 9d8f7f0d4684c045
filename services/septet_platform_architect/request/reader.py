"""From a request's terms to a spec, with the words that each choice rests on."""

import re
from dataclasses import dataclass, field
from typing import Any

from septet_core import names
from septet_core.agent import Decisions
from septet_core.catalog import Group, Technology, load_catalog
from septet_platform_architect.request.names import Named, platform_name, service_names
from septet_platform_architect.request.words import Term, read_terms, role_of, vocabulary
from septet_schemas.outputs import Unsupported

DEFAULT_SERVICE = "api"
_PERCENTAGE = re.compile(r"\b(9[5-9](?:[.,]\d{1,3})?) ?%(?: (?:availability|uptime|disponibilidad))?")
_AVAILABILITY = re.compile(r"availab|uptime|\bup\b|\bslo|\bsla\b|disponib", re.IGNORECASE)
_COUNT = re.compile(r"\b(\w+) (?:[^\W\d]+ ){0,2}?(?:micro)?(?:services|servicios|apis)\b", re.IGNORECASE)
_MOST_COUNTED = 50


@dataclass
class Reading:
    is_request: bool
    spec: dict[str, Any] = field(default_factory=dict)
    decisions: Decisions = field(default_factory=Decisions)
    unsupported: list[Unsupported] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)


def read_request(text: str) -> Reading:
    return _Reader(text).read()


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text
        self.catalog = load_catalog()
        self.named = service_names(text)
        self.platform = platform_name(text)
        self.understood = [named.name_span for named in filter(None, [*self.named, self.platform])]
        self.terms = [term for term in read_terms(text) if not self._is_understood(term)]
        # The last word on a technology holds: "Kafka, or no, skip Kafka".
        self.denied = {t for t, denied in {t.technology: t.denied for t in self.terms}.items() if t and denied}
        self.reading = Reading(any(term.technology or "platform" in term.tags for term in self.terms))
        self.services: dict[str, dict[str, Any]] = {}

    def read(self) -> Reading:
        if self.platform:
            self.reading.spec["name"] = self.platform.name
            self._decide("name", names.valid_name(self.platform.name), self.platform.name_span)
        self._read_services()
        self._read_resources()
        self._read_delivery()
        self._read_availability()
        self._note_what_cannot_be_done()
        self.reading.spec["services"] = self.services
        self.reading.unread = self._unread()
        return self.reading

    def _wanted(self, *groups: Group) -> list[tuple[Term, Technology]]:
        return [
            (term, term.technology)
            for term in self.terms
            if term.technology and term.technology.group in groups
            if not term.denied and term.technology not in self.denied
        ]

    def _decide(self, path: str, value: Any, span: Term | tuple[int, int]) -> None:
        start, end = (span.start, span.end) if isinstance(span, Term) else span
        self.reading.decisions.add(path, value, "task", f'The request says "{self.text[start:end]}".')

    def _about(self, position: int) -> Named | None:
        """The named service that the words at this position describe."""
        earlier = [named for named in self.named if named.start <= position]
        return (
            earlier[-1] if earlier and not re.search(r"[.;!?]\s|\n", self.text[earlier[-1].start : position]) else None
        )

    def _read_services(self) -> None:
        mentions = self._wanted("frameworks", "runtimes")
        # A language adds nothing beside one of its own frameworks.
        implied = {technology.runtime for _, technology in mentions}
        stacks = {t: term for term, t in reversed(mentions) if t.group == "frameworks" or t.name not in implied}
        unclaimed = dict(sorted(stacks.items(), key=lambda item: item[1].start))
        general = [(term, t) for t, term in unclaimed.items() if len(stacks) == 1 or not self._about(term.start)]
        for named in self.named:
            own = [(term, t) for term, t in mentions if self._about(term.start) == named]
            stack = next(iter(sorted(own, key=lambda m: m[1].group != "frameworks") or general), None)
            self._add_service(named.name, stack)
            self._decide(f"services.{names.valid_name(named.name)}", names.valid_name(named.name), named.name_span)
            if named.kind:
                self.services[named.name]["kind"] = named.kind
            if stack:
                unclaimed.pop(stack[1], None)
        if not self.named and not unclaimed:
            self._add_unnamed(None)
        for technology, term in unclaimed.items():
            self._add_unnamed((term, technology))

    def _add_unnamed(self, stack: tuple[Term, Technology] | None) -> None:
        taken = DEFAULT_SERVICE in self.services
        base = f"{stack[1].name}-app" if stack and (taken or not stack[1].supported) else DEFAULT_SERVICE
        number = 1 if self.services else self._count()
        for name in [base] if number == 1 else [f"{base}-{n}" for n in range(1, number + 1)]:
            self._add_service(name, stack)
            self.reading.decisions.add(f"services.{name}", name, "default", "The request gives it no name.")

    def _count(self) -> int:
        for match in _COUNT.finditer(self.text):
            word = match[1].lower()
            number = int(word) if re.fullmatch(r"[0-9]{1,3}", word) else vocabulary()["numbers"].get(word, 0)
            if 1 < number <= _MOST_COUNTED:
                self.understood.append(match.span(1))
                return int(number)
        return 1

    def _add_service(self, name: str, stack: tuple[Term, Technology] | None) -> None:
        self.services[name] = {}
        if stack:
            term, technology = stack
            key = "framework" if technology.group == "frameworks" else "runtime"
            self.services[name][key] = technology.name
            self._decide(f"services.{names.valid_name(name)}.{key}", technology.name, term)

    def _read_resources(self) -> None:
        resources: dict[str, dict[str, Any]] = {}
        mentions = self._resource_mentions()
        # "a (Postgres) and b (Redis)" gives each its own. "a and b with Postgres" shares it.
        owners = [self._about(term.start) if term else None for term, _ in mentions]
        is_shared = set(owners) <= {None, *self.named[-1:]}
        for (term, technology), owner in zip(mentions, owners, strict=True):
            entry = self.catalog.resources.get(technology.name)
            name = entry.name_suffix if entry else technology.name
            if name in self.services:
                name = f"{name}-store"
            if name not in resources:
                resources[name] = {"type": technology.name}
                self._explain_resource(name, resources[name], term)
            aside = term is not None and self.text.rfind("(", 0, term.start) > self.text.rfind(")", 0, term.start)
            for user in [owner.name] if owner and (aside or not is_shared) else self.services:
                uses = self.services[user].setdefault("uses", [])
                uses += [name] if name not in uses else []
        self.reading.spec["resources"] = resources

    def _resource_mentions(self) -> list[tuple[Term | None, Technology]]:
        mentions: list[tuple[Term | None, Technology]] = list(self._wanted("resources"))
        usual = {e.role: self.catalog.get("resources", n) for n, e in self.catalog.resources.items() if e.assumed}
        usual = {role: technology for role, technology in usual.items() if technology not in self.denied}
        named_elsewhere = any(not technology.supported for _, technology in mentions)
        for term in self.terms:
            technology = usual.get(role_of(term) or "")
            if technology and not term.denied and not named_elsewhere and technology not in dict(mentions).values():
                mentions.append((term, technology))
        refused = {role_of(term) for term in self.terms if term.denied}
        if mentions or "database" in refused or any("stateless" in term.tags for term in self.terms):
            return mentions
        return [(None, technology) for role, technology in usual.items() if role not in refused]

    def _explain_resource(self, name: str, resource: dict[str, Any], term: Term | None) -> None:
        if term is None:
            role = self.catalog.resources[resource["type"]].role
            reason = f'No datastore was named. Say "no {role}" to go without.'
            self.reading.decisions.add(f"resources.{name}.type", resource["type"], "default", reason)
            return
        self._decide(f"resources.{name}.type", resource["type"], term)
        entry = self.catalog.resources.get(resource["type"])
        version = re.compile(r" v?(\d+)\b(?!\.\d)").match(self.text, term.end)
        if entry and version and version[1] in entry.versions:
            resource["version"] = version[1]
            self.understood.append(version.span())
            self._decide(f"resources.{name}.version", version[1], (term.start, version.end()))

    def _read_delivery(self) -> None:
        if targets := self._wanted("targets"):
            self.reading.spec["targets"] = list(dict.fromkeys(technology.name for _, technology in targets))
            for term, technology in targets:
                if technology.supported:
                    self._decide("targets", [technology.name], term)
        for term, technology in self._wanted("ci_systems"):
            if self.reading.spec.setdefault("ci", technology.name) == technology.name:
                self._decide("ci", technology.name, term)
            else:
                self._cannot(technology.name, f"A platform has one CI system, and {technology.title} came second.")

    def _read_availability(self) -> None:
        for match in _PERCENTAGE.finditer(self.text):
            if _AVAILABILITY.search(self.text, max(match.start() - 40, 0), match.end() + 40):
                self.understood.append(match.span())
                sentence = re.split(r"[.;!?]\s|\n", self.text[: match.start()])[-1].lower()
                spoken_of = [name for name in self.services if re.search(rf"\b{name.lower()}\b", sentence)]
                for name in spoken_of or self.services:
                    self.services[name]["slo"] = {"availability": float(match[1].replace(",", "."))}

    def _note_what_cannot_be_done(self) -> None:
        for _, technology in self._wanted("tools"):
            self._cannot(technology.name, f"Septet does not set up {technology.title}.")
        for term, technology in self._wanted("runtimes"):
            runtime = self.catalog.runtimes.get(technology.name)
            if runtime and (version := re.compile(r" v?(\d+\.\d+)").match(self.text, term.end)):
                self.understood.append(version.span())
                if version[1] != runtime.version:
                    reason = f"The services run on {runtime.title} {runtime.version}."
                    self._cannot(f"{technology.name} {version[1]}", reason)
        defaults = self.catalog.defaults
        for term in self.terms:
            always_there = "features" in term.tags or (
                term.technology and term.technology.name in (defaults.target, defaults.ci)
            )
            if term.denied and always_there:
                self._cannot(f"no {term.phrase}", "Every platform has this; it cannot be left out.")

    def _cannot(self, name: str, reason: str) -> None:
        unsupported = Unsupported(name=name, path="task", reason=reason)
        if unsupported not in self.reading.unsupported:
            self.reading.unsupported.append(unsupported)

    def _is_understood(self, term: Term) -> bool:
        return any(start <= term.start < end for start, end in self.understood)

    def _unread(self) -> list[str]:
        """The stretches of each clause in which no rule found anything."""
        stretches: list[list[Term]] = [[]]
        for term in self.terms:
            if stretches[-1] and stretches[-1][-1].clause != term.clause:
                stretches.append([])
            if term.technology or self._is_understood(term) or term.tags & {"platform", "features"} or role_of(term):
                stretches.append([])
            elif not term.tags - {"ambiguous", "idioms", "number"} and term.phrase not in map(str.lower, self.services):
                stretches[-1].append(term)
        return list(dict.fromkeys(self.text[terms[0].start : terms[-1].end] for terms in stretches if terms))
