"""The names that a request gives to its services and to the platform."""

import re
from dataclasses import dataclass

from septet_platform_architect.request.words import can_be_name

_NAME = r"""["'`]?(\w[\w-]*)["'`]?"""
_ASIDE = r"(?: ?\([^()]*\))?"
_AND = r"(?:, and |, y |, | and | y | & )"
_LIST = rf"(?P<list>{_NAME}{_ASIDE}(?:{_AND}{_NAME}{_ASIDE})*)"
_NOUN = r"(?:api|(?:micro)?service|backend|worker|job|(?:micro)?servicio)"
_CALLED = r"(?:called|named|llamad[oa]s?)"

_PLATFORM = re.compile(rf"\b(?:platform|idp|plataforma) {_CALLED} {_NAME}", re.IGNORECASE)
_LISTS = re.compile(rf"(?:\b(?P<called>{_CALLED})|\b{_NOUN}s ?:) {_LIST}", re.IGNORECASE)
_PHRASES = [
    re.compile(rf"\b(?:an?|the|our|one|and) {_NAME} (?P<noun>{_NOUN})\b", re.IGNORECASE),
    re.compile(rf"\b(?:una?|el|la) (?P<noun>{_NOUN}) de {_NAME}", re.IGNORECASE),
]
_UNNAMED_KIND = re.compile(r"\b((?:an?|one|un) (?:\w+ )?)?\b(worker|job)(?=s?\b)", re.IGNORECASE)
_KIND = re.compile(rf"\b(worker|job)s? (?:\w+ )?{_CALLED} $", re.IGNORECASE)


@dataclass(frozen=True)
class Named:
    name: str
    start: int  # Where the words about it begin.
    name_span: tuple[int, int]
    kind: str | None = None


def platform_name(text: str) -> Named | None:
    match = _PLATFORM.search(text)
    return Named(match[1], match.start(), match.span(1)) if match else None


def service_names(text: str) -> list[Named]:
    platform = platform_name(text)
    found = [*_listed(text), *_described(text)]
    if not any(named.kind for named in found):
        found += [Named(m[2].lower(), m.start(), m.span(2), m[2].lower()) for m in _UNNAMED_KIND.finditer(text)]
    ordered = sorted((n for n in found if not platform or n.name_span != platform.name_span), key=lambda n: n.start)
    # A service that comes up again is still one service.
    return list({named.name.lower(): named for named in reversed(ordered)}.values())[::-1]


def _listed(text: str) -> list[Named]:
    found = []
    for match in _LISTS.finditer(text):
        kind = _KIND.search(text, 0, match.start("list"))
        items = re.compile(rf"(?:{_AND})?{_NAME}{_ASIDE}").finditer(text, *match.span("list"))
        for position, item in enumerate(items):
            # What follows `called` is a name whatever it is. Further on, the list may have ended.
            is_plain_word = not can_be_name(item[1]) and item[1].lower() not in ("api", "backend")
            if is_plain_word and (position or not match["called"]):
                break
            start = item.start(1)
            if match["called"] and not position:  # "a Go worker called mailer"
                openings = re.compile(r"\b(?:an?|one|una?) |[.;\n]", re.IGNORECASE).finditer(text, 0, start)
                start = max((opening.end() for opening in openings), default=0)
            found.append(Named(item[1], start, item.span(1), kind[1].lower() if kind else None))
    return found


def _described(text: str) -> list[Named]:
    found = []
    for pattern in _PHRASES:
        group = 3 - pattern.groupindex["noun"]
        for match in pattern.finditer(text):
            renamed = re.match(rf" {_CALLED} ", text[match.end() :], re.IGNORECASE)
            # A web API is any API.
            if can_be_name(match[group]) and match[group].lower() != "web" and not renamed:
                noun = match["noun"].lower()
                kind = noun if noun in ("worker", "job") else None
                found.append(Named(match[group], match.start(), match.span(group), kind))
    return found
