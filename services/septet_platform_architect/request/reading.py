"""A request being read: its terms, and the spec and reasons gathered so far."""

import re
from typing import Any

from septet_core.agent import Decisions
from septet_core.catalog import Group, Technology
from septet_platform_architect.request.names import Named, platform_name, service_names
from septet_platform_architect.request.words import Term, read_terms
from septet_schemas.outputs import Unsupported

SENTENCE_END = re.compile(r"[.;!?]\s|\n")
Span = tuple[int, int]
Mention = tuple[Term, Technology]


class Reading:
    def __init__(self, text: str) -> None:
        self.text = text
        terms = read_terms(text)
        refused = {term.start for term in terms if term.denied}
        self.named = [named for named in service_names(text) if not (named.kind and named.name_span[0] in refused)]
        self.platform = platform_name(text)
        self.understood: list[Span] = [named.name_span for named in filter(None, [*self.named, self.platform])]
        self.terms = [term for term in terms if not self.is_understood(term)]
        # The last word on a technology holds, unless it is about one service among several.
        last = {term.technology: term for term in self.terms if not (term.denied and self.owner_of(term))}
        self.denied = {technology for technology, term in last.items() if technology and term.denied}

        self.services: dict[str, dict[str, Any]] = {}
        self.resources: dict[str, dict[str, Any]] = {}
        self.spec: dict[str, Any] = {"services": self.services, "resources": self.resources}
        self.decisions = Decisions()
        self.unsupported: list[Unsupported] = []
        self.unread: list[str] = []

    @property
    def is_request(self) -> bool:
        return any(term.technology or "platform" in term.tags for term in self.terms)

    def wanted(self, *groups: Group) -> list[Mention]:
        return [
            (term, term.technology)
            for term in self.terms
            if term.technology and term.technology.group in groups
            if not term.denied and term.technology not in self.denied
        ]

    def owner_of(self, term: Term) -> str | None:
        """Where several services are named, the one that the term's words describe."""
        about = self.about(term)
        return about.name if about and len(self.named) > 1 else None

    def about(self, term: Term) -> Named | None:
        earlier = [named for named in self.named if named.start <= term.start]
        return earlier[-1] if earlier and not SENTENCE_END.search(self.text, earlier[-1].start, term.start) else None

    def is_understood(self, term: Term) -> bool:
        return any(start <= term.start < end for start, end in self.understood)

    def decide(self, field: str, value: Any, words: Term | Span) -> None:
        start, end = (words.start, words.end) if isinstance(words, Term) else words
        self.decisions.add(field, value, "task", f'The request says "{self.text[start:end]}".')

    def cannot(self, name: str, reason: str) -> None:
        unsupported = Unsupported(name=name, path="task", reason=reason)
        if unsupported not in self.unsupported:
            self.unsupported.append(unsupported)

    def version_after(self, term: Term) -> re.Match[str] | None:
        if match := re.compile(r" v?(\d+(?:\.\d+)*)\b(?! ?%)").match(self.text, term.end):
            self.understood.append(match.span())
        return match
