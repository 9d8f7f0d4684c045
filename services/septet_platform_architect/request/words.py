"""A request as a row of terms: technologies, cues and the words in between."""

import re
import unicodedata
from dataclasses import dataclass, replace
from functools import cache
from itertools import takewhile
from pathlib import Path
from typing import Any

import yaml

from septet_core.catalog import Technology, load_catalog
from septet_core.yaml_text import FastLoader

_TOKEN = re.compile(r"(?<!\w)\.net\b|\w+(?:['\u2019.]\w+)*[#+]{0,2}(?!\w)|\w+|[,;:!?.\n()]", re.IGNORECASE)
_SENTENCE_ENDS = frozenset(".;!?\n")
_CLAUSE_ENDS = _SENTENCE_ENDS | frozenset(",:()")
_SHORTEST_TYPO = 6
_LONGEST_PHRASE = 5


@dataclass(frozen=True)
class Term:
    start: int
    end: int
    sentence: int
    clause: int
    phrase: str
    tags: frozenset[str]
    technology: Technology | None = None
    denied: bool = False


@cache
def vocabulary() -> dict[str, Any]:
    return dict(yaml.load(Path(__file__).with_name("vocabulary.yaml").read_text(encoding="utf-8"), FastLoader))


def _fold(word: str) -> str:
    return "".join(
        c for c in unicodedata.normalize("NFD", word.lower()) if c not in "'\u2019" and not unicodedata.combining(c)
    )


@cache
def _tags() -> dict[str, frozenset[str]]:
    lists = {tag: words for tag, words in vocabulary().items() if isinstance(words, str)}
    lists |= {f"role:{role}": words for role, words in vocabulary()["roles"].items()}
    lists["number"] = ", ".join(vocabulary()["numbers"])
    tags: dict[str, frozenset[str]] = {}
    for tag, words in lists.items():
        for phrase in words.split(", "):
            tags[phrase] = tags.get(phrase, frozenset()) | {tag}
    return tags


@cache
def _technologies() -> dict[str, Technology]:
    return {
        " ".join(_TOKEN.findall(spelling)): technology
        for group, spellings in load_catalog().spellings.items()
        if group not in ("kinds", "sizes")
        for spelling, technology in spellings.items()
        if spelling != "container"  # A runtime in a spec; in a sentence, what everything runs in.
    }


def _respell(word: str) -> str:
    """The known word that this one is a single slip away from, or the word itself."""
    if len(word) < _SHORTEST_TYPO or word in _tags() or word in _technologies():
        return word
    from rapidfuzz.distance import DamerauLevenshtein

    # Only distinctive names: `locker` is not a slip for `docker`, nor `string` for `spring`.
    for known in [*_technologies(), "platform"]:
        similar = len(known) >= _SHORTEST_TYPO and known[0] == word[0]
        if similar and "ambiguous" not in _tags().get(known, ()) and DamerauLevenshtein.distance(word, known) == 1:
            return known
    return word


def read_terms(text: str) -> list[Term]:
    tokens = list(_TOKEN.finditer(text))
    words = [_respell(_fold(token[0])) for token in tokens]
    terms: list[Term] = []
    index = sentence = clause = 0
    while index < len(words):
        if words[index] in _CLAUSE_ENDS:
            sentence += words[index] in _SENTENCE_ENDS
            clause += 1
            index += 1
            continue
        phrases = [" ".join(words[index : index + n]) for n in range(_LONGEST_PHRASE, 0, -1)]
        phrase = next((p for p in phrases if p in _tags() or p in _technologies()), words[index])
        last = index + phrase.count(" ")
        span = (tokens[index].start(), tokens[last].end())
        tags = _tags().get(phrase, frozenset())
        terms.append(Term(*span, sentence, clause, phrase, tags, _technologies().get(phrase)))
        index = last + 1
    return _mark_denied([_disambiguate(terms, position, text) for position in range(len(terms))])


def _disambiguate(terms: list[Term], position: int, text: str) -> Term:
    term = terms[position]
    if "ambiguous" not in term.tags:
        return term
    before = [t for t in terms[max(position - 1, 0) : position] if t.sentence == term.sentence]
    after = [t for t in terms[position + 1 : position + 2] if t.sentence == term.sentence]
    counts_machines = term.phrase == "node" and any(t.phrase.isdigit() for t in before)  # "a 3 node cluster"
    is_technology = any("platform" in t.tags for t in before + after) or (
        not counts_machines
        and (
            (before and text[term.start].isupper())
            or any(t.tags & {"leads", "affirm"} for t in before)
            or any(t.technology for t in before + after)
        )
    )
    return term if is_technology else replace(term, technology=None)


def _mark_denied(terms: list[Term]) -> list[Term]:
    marked: list[Term] = []
    cue: Term | None = None
    for position, term in enumerate(terms):
        if cue and _ends_denial(cue, terms[position - 1], terms[position:]):
            cue = None
        if "deny" in term.tags:
            cue = term
        if "deny_after" in term.tags:
            earlier = [i for i, t in enumerate(marked) if t.sentence == term.sentence and is_mention(t)]
            for index in earlier[-1:]:
                marked[index] = replace(marked[index], denied=True)
        marked.append(replace(term, denied=cue is not None))
    return marked


def _ends_denial(cue: Term, previous: Term, rest: list[Term]) -> bool:
    term = rest[0]
    if term.sentence != cue.sentence or "affirm" in term.tags or ("moves" in cue.tags and "towards" in term.tags):
        return True
    if term.clause != previous.clause:
        listed = takewhile(lambda t: t.sentence == cue.sentence and (is_mention(t) or "alternatives" in t.tags), rest)
        return not (is_mention(previous) and any("alternatives" in t.tags for t in listed))
    # "No Redis and Kafka" denies both. "No platform and we want Kafka" denies neither.
    return ("joins" in previous.tags and not is_mention(term)) or ("joins" in term.tags and not is_mention(previous))


def role_of(term: Term) -> str | None:
    return next((tag.removeprefix("role:") for tag in term.tags if tag.startswith("role:")), None)


def is_mention(term: Term) -> bool:
    return bool(term.technology or role_of(term) or "features" in term.tags)


def can_be_name(word: str) -> bool:
    folded = _respell(_fold(word))
    tags = _tags().get(folded, frozenset())
    is_other_word = folded.replace("-", " ") in _technologies() or folded[0].isdigit()
    return not is_other_word and ("nouns" in tags or tags <= {"features"})
