"""A request as a row of terms: technologies, cues, punctuation and the words in between."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from septet_core.catalog import Technology
from septet_platform_architect.request.lexicon import WORD, fold, is_known, respell, tags_of, technologies_of

_MARKS = {
    **dict.fromkeys(".;!?\n\u2026", "stop"),
    **dict.fromkeys([",", "|", " - ", "\u2013", "\u2014"], "comma"),
    **dict.fromkeys(["->", "=>", "\u2192"], "arrow"),
    **dict.fromkeys(":=", "colon"),
    **dict.fromkeys("([", "open"),
    **dict.fromkeys(")]", "close"),
    "&": "joins",
}
_TOKEN = re.compile(
    rf"(?:{WORD})(?:-\w+)*|->|=>|(?<=\w) - |[{re.escape(''.join(m for m in _MARKS if len(m) == 1))}]", re.I
)
_QUOTES = "\"'`\u201c\u201d\u2018\u2019\u00ab\u00bb"
_LONGEST_PHRASE = 5
CLAUSE_ENDS = frozenset({"stop", "comma", "colon", "open", "close"})


class _Token(NamedTuple):
    word: str
    start: int
    end: int
    is_quoted: bool = False


@dataclass(frozen=True)
class Term:
    start: int
    end: int
    sentence: int
    phrase: str
    tags: frozenset[str]
    technology: Technology | None = None
    denied: bool = False

    def has(self, *tags: str) -> bool:
        return not self.tags.isdisjoint(tags)

    def key(self, group: str) -> str | None:
        """`cache` for the group `roles`, if it has the tag `roles:cache`."""
        return next((tag.removeprefix(f"{group}:") for tag in self.tags if tag.startswith(f"{group}:")), None)

    @property
    def is_mention(self) -> bool:
        return bool(self.technology or self.key("roles") or self.has("features", "approval") or self.kind)

    @property
    def is_stack(self) -> bool:
        return self.technology is not None and self.technology.group in ("runtimes", "frameworks")

    @property
    def kind(self) -> str | None:
        """Of a word like `worker` or `jobs`."""
        singular = tags_of(self.phrase.removesuffix("s")) if self.has("plurals") else self.tags
        return next((kind for kind in ("worker", "job") if f"nouns_of:{kind}" in singular), None)


def read_terms(text: str) -> list[Term]:
    tokens = list(_tokens(text))
    terms: list[Term] = []
    index = sentence = 0
    while index < len(tokens):
        first = tokens[index]
        if mark := _MARKS.get(first.word):
            terms.append(Term(first.start, first.end, sentence, first.word, frozenset({mark})))
            sentence += mark == "stop"
            index += 1
            continue
        phrases = (" ".join(token.word for token in tokens[index : index + n]) for n in range(_LONGEST_PHRASE, 1, -1))
        phrase = next((found for found in phrases if _holds(found, tokens, index, text)), first.word)
        index += phrase.count(" ") + 1
        tags = tags_of(phrase) | ({"quoted"} if first.is_quoted else set())
        for technology in technologies_of(phrase) or [None]:
            terms.append(Term(first.start, tokens[index - 1].end, sentence, phrase, tags, technology))
    return [
        term if _is_technology(terms, at, text) else replace(term, technology=None) for at, term in enumerate(terms)
    ]


def _holds(phrase: str, tokens: list[_Token], index: int, text: str) -> bool:
    """An idiom gives way to a name: "written in Go with Gin" has no "go with"."""
    if "idioms" not in tags_of(phrase):
        return is_known(phrase)
    words = tokens[index : index + phrase.count(" ") + 1]
    before = tokens[index - 1].word if index else "."
    if words[0].word == "go":
        is_capital = text[words[0].start : words[0].end] == "Go" and _MARKS.get(before) != "stop"
        after = [found for token in tokens[index + 2 : index + 3] for found in technologies_of(token.word)]
        is_led = before in ("in", "en", "use", "using", "is", "es") or any(found.runtime == "go" for found in after)
        return not (is_capital or is_led)
    longer = tokens[index + len(words) - 1 : index + len(words) + 1]  # "by Spring Boot", "the Next JS app"
    return not (len(longer) == 2 and technologies_of(" ".join(token.word for token in longer)))


def _tokens(text: str) -> Iterator[_Token]:
    for match in _TOKEN.finditer(text):
        word, (start, end) = fold(match[0]), match.span()
        is_quoted = start > 0 and text[start - 1] in _QUOTES and text[end : end + 1] in tuple(_QUOTES)
        if word in _MARKS or is_known(word):
            yield _Token(word, start, end, is_quoted)
        elif versioned := re.fullmatch(r"(\D{2,}?)v?\d[\d.]*", word) if "-" not in word else None:
            name = respell(versioned[1])  # postgres16
            yield _Token(name, start, start + len(versioned[1])) if technologies_of(name) else _Token(word, start, end)
        else:
            parts = [
                _Token(respell(fold(part[0])), start + part.start(), start + part.end())
                for part in re.finditer(r"[^-]+", match[0])
            ]
            joined = " ".join(part.word for part in parts)
            is_name = is_quoted or not (is_known(joined) or any(technologies_of(part.word) for part in parts))
            yield from [_Token(word, start, end, is_quoted)] if is_name and (is_quoted or parts[1:]) else parts


def _is_technology(terms: list[Term], at: int, text: str) -> bool:
    term = terms[at]
    if not term.technology or not term.has("ambiguous"):
        return True
    before = next((t for t in reversed(terms[max(at - 1, 0) : at]) if not t.has("stop")), None)
    after = next((t for t in terms[at + 1 : at + 2] if not t.has("stop")), None)
    if (term.technology.runtime and " " in term.phrase) or term.phrase == "stdlib":  # Every language has its library.
        return any(t.technology and t.technology.name == term.technology.runtime for t in terms)
    if term.phrase == "node" and before and (before.phrase.isdigit() or before.has("numbers")):  # "a 3 node cluster"
        return bool(after and after.has("plurals"))
    is_capital = text[term.start].isupper() and not text.isupper()
    if (before and is_capital) or (after and _is_software(after)) or re.match(r" ?v?\d+\b(?! ?%)", text[term.end :]):
        return True
    if term.phrase in ("next", "actions", "echo", "swift", "atlas") and not (
        before and before.has("leads", "colon", "open")
    ):
        return (
            _is_listed(terms, at, -1) and _is_listed(terms, at, 1) and any(t.technology for t in terms if t is not term)
        )
    is_led = before is not None and (
        before.has("leads", "deny", "colon", "open", "arrow") or before.technology is not None
    )
    is_moved_to = before is not None and before.has("towards", "origins") and any(t.has("moves") for t in terms[:at])
    is_alone = (
        after is None or after.has(*CLAUSE_ENDS, "joins", "alternatives", "leads", "for") or bool(after.technology)
    )
    starts_a_list = before is None or before.has("comma", "joins", "alternatives", "affirm", "wishes")
    return is_led or ((starts_a_list or is_moved_to) and is_alone and any(t.technology for t in terms if t is not term))


def _is_software(term: Term) -> bool:
    return term.has("plurals", "parts", "software", "strong", "nouns_of:web") or bool(term.kind or term.technology)


def _is_listed(terms: list[Term], at: int, step: int) -> bool:
    """Whether that side of it is the text's end, or a technology with only punctuation between."""
    beside = terms[at + 1 :] if step > 0 else terms[:at][::-1]
    nearest = next((term for term in beside if not term.has(*CLAUSE_ENDS, "joins")), None)
    return nearest is None or nearest.technology is not None
