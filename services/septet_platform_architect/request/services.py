"""The services that a request asks for, and the stack of each."""

import re
from dataclasses import dataclass
from typing import Any

from septet_core.catalog import CONTAINER, Technology, load_catalog
from septet_core.errors import InputError
from septet_core.names import valid_name
from septet_platform_architect.request.lexicon import vocabulary
from septet_platform_architect.request.names import Anchor
from septet_platform_architect.request.reading import Mention, Reading
from septet_platform_architect.request.words import Term

DEFAULT_SERVICE = "api"
_MOST_COUNTED = 50


@dataclass
class Draft:
    """A service, before it has its name."""

    anchor: Anchor | None
    stack: Mention | None
    is_borrowed: bool = False

    @property
    def kind(self) -> str | None:
        return self.anchor.kind if self.anchor else None


def read_services(reading: Reading) -> dict[Anchor, str]:
    """Returns the name that each anchor's service got."""
    mentions = _stacks(reading)
    drafts = [Draft(anchor, None) for anchor in reading.segments.services]
    for draft in drafts:
        own = [mention for mention in mentions if reading.segments.owner_of(mention[0]) == draft.anchor]
        draft.stack = _most_exact(own, mentions if len(drafts) == 1 else own)
        # In "Django with a Celery worker", the framework is the app's.
        if draft.anchor and draft.kind and draft.stack and draft.stack[1].runtime:
            place = reading.terms.index(draft.stack[0])
            distance = place - draft.anchor.first
            draft.is_borrowed = distance not in range(-2, 7) or any(
                t.key("nouns_of") == "web" for t in reading.terms[place + 1 : place + 2]
            )
    _lend_stacks(reading, drafts, mentions)
    drafts = _without_repeats(drafts)
    # In "a FastAPI app and a worker", the worker borrows the stack and the app is still to come.
    claimed = {draft.stack[1] for draft in drafts if draft.stack and not (draft.kind and draft.is_borrowed)}
    for term, technology in mentions:
        if not any(_covers(other, technology) for other in claimed | {t for _, t in mentions if t != technology}):
            claimed.add(technology)
            drafts.insert(len(drafts) if any(not d.kind for d in drafts) else 0, Draft(None, (term, technology)))
    drafts = drafts or [Draft(None, None)]

    count = _count(reading)
    if len(drafts) == 1 and not (drafts[0].anchor and drafts[0].anchor.name):
        drafts *= count
    elif count > len(drafts):
        reading.cannot(f"{count} services", f"Only {len(drafts)} could be told apart; name each one.")
    has_starter = any(not draft.stack or _is_buildable(draft.stack[1]) for draft in drafts)
    names = [_add(reading, draft, drafts, has_starter) for draft in drafts]
    return {draft.anchor: name for draft, name in zip(drafts, names, strict=True) if draft.anchor}


def _stacks(reading: Reading) -> list[Mention]:
    """Less what only describes another: the React of a Next.js app, the Kotlin of a Spring one."""
    mentions = reading.wanted("frameworks", "runtimes")
    gone = {technology.name for technology in reading.denied}
    # "No Python left" takes the Flask before it along.
    last_denial = {t.technology.name: t.start for t in reading.terms if t.technology and t.denied}
    mentions = [(term, t) for term, t in mentions if t.runtime not in gone or term.start > last_denial[t.runtime]]
    named = {technology.name for _, technology in mentions}
    kept = []
    for term, technology in mentions:
        host = next((name for name in load_catalog().known_as(technology).within if name in named), None)
        if host is None:
            kept.append((term, technology))
        elif technology.group == "runtimes":
            reading.cannot(technology.name, f"The starter is not written in {technology.title}.")
    return kept


def _covers(technology: Technology, other: Technology) -> bool:
    """A language adds nothing beside one of its own frameworks."""
    return technology == other or technology.runtime == other.name


def _is_buildable(technology: Technology) -> bool:
    catalog = load_catalog()
    return technology.supported or (technology.runtime in catalog.runtimes and technology.role != "frontend")


def _most_exact(own: list[Mention], others: list[Mention]) -> Mention | None:
    if not own:
        return None
    return next((mention for mention in [*own, *others] if mention[1].runtime == own[0][1].name), own[0])


def _lend_stacks(reading: Reading, drafts: list[Draft], mentions: list[Mention]) -> None:
    """A service with no stack of its own takes the one that is said of all, or else its neighbour's."""
    general = [mention for mention in mentions if not reading.segments.owner_of(mention[0])]
    usable = [draft for draft in drafts if draft.stack and _is_buildable(draft.stack[1])]
    for draft in (draft for draft in drafts if not draft.stack and draft.anchor):
        place = reading.terms[draft.anchor.first] if draft.anchor else None
        assert place
        stacks = [other.stack for other in usable if other.stack and other.stack[1].role != "frontend"]
        following = [stack for stack in stacks if stack[0].sentence == place.sentence and stack[0].start > place.start]
        before = [stack for stack in reversed(stacks) if stack[0].start < place.start]
        lent = [mention for mention in general if _is_buildable(mention[1])] or general
        is_listed = not draft.kind and following and not reading.text[: following[0][0].start].endswith("(")
        neighbours = [*(following if is_listed else []), *before, *stacks, *(o.stack for o in usable)]
        draft.stack, draft.is_borrowed = _most_exact(lent, lent) or next(iter(neighbours), None), True


def _without_repeats(drafts: list[Draft]) -> list[Draft]:
    """ "The API" and "our Go service" are no news once a service of that kind and stack is known."""
    kept: list[Draft] = []
    for draft in sorted(drafts, key=lambda draft: not (draft.anchor and draft.anchor.name)):
        stack = draft.stack[1] if draft.stack else None
        twins = [other for other in kept if other.kind == draft.kind]
        is_known = any(draft.is_borrowed or (stack and o.stack and _covers(o.stack[1], stack)) for o in twins)
        if (draft.anchor and draft.anchor.name) or not is_known:
            kept.append(draft)
    return [draft for draft in drafts if any(draft is other for other in kept)]


def _add(reading: Reading, draft: Draft, drafts: list[Draft], has_starter: bool) -> str:
    anchor = draft.anchor
    if anchor and anchor.name and valid_name(anchor.name):
        name = (
            anchor.name
            if re.fullmatch(r"[\w.-]+", anchor.name) and not anchor.name.istitle()
            else valid_name(anchor.name)
        )
        words = (reading.terms[anchor.first].start, reading.terms[anchor.last].end)
        reading.decide(f"services.{valid_name(name)}", valid_name(name), words)
    else:
        name = _default_name(reading, draft, drafts)
        reading.decisions.add(f"services.{name}", name, "default", "The request gives it no name.")
    service: dict[str, Any] = {}
    reading.services[name], at = service, f"services.{valid_name(name)}"
    if draft.stack:
        key, value = _choice(reading, draft.stack[1], draft.kind, has_starter)
        service[key] = value
        reading.decide(f"{at}.{key}", value, draft.stack[0])
    if anchor and draft.kind:
        service["kind"] = draft.kind
        nouns = (
            term for term in reading.terms if term.kind == draft.kind and reading.segments.owner_of(term) == anchor
        )
        reading.decide(f"{at}.kind", draft.kind, next(nouns, reading.terms[anchor.last]))
    _refuse_a_default_that_is_ruled_out(reading, draft)
    return name


def _choice(reading: Reading, technology: Technology, kind: str | None, has_starter: bool) -> tuple[str, str]:
    catalog = load_catalog()
    if technology.supported and not (kind and technology.runtime):
        return "framework" if technology.runtime else "runtime", technology.name
    if technology.runtime and _is_buildable(technology):
        if not technology.supported:
            usual = catalog.frameworks[catalog.runtimes[technology.runtime].default_framework].title
            reading.cannot(technology.name, f"There is no starter for {technology.title}, so it begins with {usual}.")
        return "runtime", technology.runtime
    if technology.runtime and technology.runtime not in catalog.runtimes:
        title = catalog.get("runtimes", technology.runtime).title
        reading.cannot(technology.runtime, f"There is no starter for {title}; `runtime: container` takes a Dockerfile.")
    if has_starter:  # It stays in the spec and is left out, so that the rest can start.
        return "framework" if technology.runtime else "runtime", technology.name
    reading.cannot(technology.name, f"There is no starter for {technology.title}, so bring your own Dockerfile.")
    return "runtime", CONTAINER


def _default_name(reading: Reading, draft: Draft, drafts: list[Draft]) -> str:
    taken = {*reading.services, *(valid_name(d.anchor.name) for d in drafts if d.anchor and d.anchor.name)}
    base = draft.kind or DEFAULT_SERVICE
    if copies := sum(other is draft for other in drafts) - 1:
        return f"{base}-{len(reading.services) % (copies + 1) + 1}"
    if draft.stack and draft.stack[1].role == "frontend":
        base = "web"
    candidates = [base] if not draft.stack or draft.stack[1].supported or len(drafts) == 1 else []
    candidates += [f"{draft.stack[1].name}-{draft.kind or 'app'}"] if draft.stack else []
    candidates += [f"{base}-{number}" for number in range(2, len(drafts) + 2)]
    return next(name for name in candidates if name not in taken)


def _refuse_a_default_that_is_ruled_out(reading: Reading, draft: Draft) -> None:
    catalog = load_catalog()
    runtime = draft.stack[1].name if draft.stack else catalog.frameworks[catalog.defaults.framework].runtime
    if draft.kind or runtime not in catalog.runtimes:
        return
    denied = {technology.name for technology in reading.denied}
    allowed = [name for name, entry in catalog.frameworks.items() if entry.runtime == runtime and name not in denied]
    usual = catalog.runtimes[runtime].default_framework
    if runtime in denied or not allowed:
        raise InputError(f"the request rules out {catalog.frameworks[usual].title}, and names no other stack")
    if usual in denied:
        name = list(reading.services)[-1]
        reading.services[name]["framework"] = allowed[0]
        reason = f"The request rules out {catalog.frameworks[usual].title}, and names no other framework."
        reading.decisions.add(f"services.{valid_name(name)}.framework", allowed[0], "default", reason)


def _count(reading: Reading) -> int:
    for at, term in enumerate(reading.terms):
        number = (
            int(term.phrase)
            if re.fullmatch(r"[0-9]{1,3}", term.phrase)
            else vocabulary()["numbers"].get(term.phrase, 0)
        )
        is_version = at > 0 and reading.terms[at - 1].technology is not None and term.phrase.isdigit()
        if 1 < number <= _MOST_COUNTED and not is_version and _counts_services(reading.terms[at + 1 : at + 4]):
            reading.understood.append((term.start, term.end))
            return int(number)
    return 1


def _counts_services(following: list[Term]) -> bool:
    noun = next((term for term in following if not term.is_stack and not term.has("filler")), None)
    return noun is not None and noun.has("plurals")
