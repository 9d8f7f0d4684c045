"""The services that a request asks for, and the stack of each."""

import re

from septet_core.catalog import load_catalog
from septet_core.errors import InputError
from septet_core.names import valid_name
from septet_platform_architect.request.reading import Mention, Reading
from septet_platform_architect.request.words import vocabulary

DEFAULT_SERVICE = "api"
_COUNT = re.compile(r"\b(\w+) (?:[^\W\d]+ ){0,2}?(?:micro)?(?:services|servicios|apis)\b", re.IGNORECASE)
_MOST_COUNTED = 50


def read_services(reading: Reading) -> None:
    mentions = reading.wanted("frameworks", "runtimes")
    # A language adds nothing beside one of its own frameworks.
    implied = {technology.runtime for _, technology in mentions}
    first = {t: term for term, t in reversed(mentions) if t.group == "frameworks" or t.name not in implied}
    unclaimed = [(term, technology) for term, technology in mentions if first.get(technology) == term]
    general = [mention for mention in unclaimed if len(first) == 1 or not reading.about(mention[0])]
    for named in reading.named:
        own = [mention for mention in mentions if reading.about(mention[0]) == named]
        stack = next(iter(sorted(own, key=lambda mention: mention[1].group != "frameworks") or general), None)
        _add(reading, named.name, stack)
        reading.decide(f"services.{valid_name(named.name)}", valid_name(named.name), named.name_span)
        if named.kind:
            reading.services[named.name]["kind"] = named.kind
        # In "a FastAPI app and a worker", the worker borrows the stack and the app is still to come.
        if stack and (own or not named.kind):
            unclaimed = [mention for mention in unclaimed if mention[1] != stack[1]]
    count = _count(reading)
    if not unclaimed and not reading.named:
        _add_unnamed(reading, None, count)
    for stack in unclaimed:
        _add_unnamed(reading, stack, 1 if reading.services else count)
    if reading.named and count > len(reading.services):
        reading.cannot(f"{count} services", f"Only {len(reading.services)} could be told apart; name each one.")


def _add(reading: Reading, name: str, stack: Mention | None) -> None:
    catalog = load_catalog()
    reading.services[name] = {}
    if stack:
        term, technology = stack
        key = "framework" if technology.group == "frameworks" else "runtime"
        reading.services[name][key] = technology.name
        reading.decide(f"services.{valid_name(name)}.{key}", technology.name, term)
    usual = catalog.get("frameworks", catalog.defaults.framework)
    would_be_usual = stack is None or stack[1].name == usual.runtime
    if would_be_usual and {usual.name, usual.runtime} & {technology.name for technology in reading.denied}:
        raise InputError(f"the request rules out {usual.title}, and names no other stack that Septet can build")


def _add_unnamed(reading: Reading, stack: Mention | None, count: int) -> None:
    taken = DEFAULT_SERVICE in reading.services
    base = f"{stack[1].name}-app" if stack and (taken or not stack[1].supported) else DEFAULT_SERVICE
    for name in [base] if count == 1 else [f"{base}-{number}" for number in range(1, count + 1)]:
        _add(reading, name, stack)
        reading.decisions.add(f"services.{name}", name, "default", "The request gives it no name.")


def _count(reading: Reading) -> int:
    for match in _COUNT.finditer(reading.text):
        word = match[1].lower()
        number = int(word) if re.fullmatch(r"[0-9]{1,3}", word) else vocabulary()["numbers"].get(word, 0)
        if 1 < number <= _MOST_COUNTED:
            reading.understood.append(match.span(1))
            return int(number)
    return 1
