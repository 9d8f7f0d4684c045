"""Which mentions are of something that is not wanted. Each rule yields the positions that it denies."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import takewhile

from septet_core.catalog import load_catalog
from septet_platform_architect.request.words import CLAUSE_ENDS, Term

_MOST_STRAY_WORDS = 3
_FURTHEST = 40  # No rule looks further than this many terms.
Positions = Iterator[int]


def mark_denied(terms: list[Term]) -> list[Term]:
    for rule in (_negated, _denied_afterwards, _put_off, _moved_from, _passed_over, _corrected, _given_up):
        denied = set(rule(terms))
        terms = [replace(term, denied=True) if at in denied else term for at, term in enumerate(terms)]
    return terms


def _negated(terms: list[Term]) -> Positions:
    """As in "no Redis or Kafka", and "Kafka, but we don't need it". Not in "can't live without Redis"."""
    cancelled = None
    for at, cue in enumerate(terms):
        if not cue.has("deny", "lacks") or at == cancelled:
            continue
        stop, strays = _reach(terms, at)
        reached = terms[stop] if stop < len(terms) else None
        if reached and reached.has("deny") and not _agrees(cue, reached):
            cancelled = stop
        elif reached and reached.is_mention and not _is_subject(terms, at, stop):
            listed = _list_from(terms, stop, 1, is_open=terms[stop - 1].has("colon"))
            yield from (n for n in listed if terms[n].technology or not cue.has("lacks"))
        elif not strays and not (reached and reached.has("deny")):
            yield from _subject_before(terms, at)


def _reach(terms: list[Term], at: int) -> tuple[int, int]:
    """Where the words after a cue end, and how many on the way had nothing to do with wanting."""
    strays = 0
    for n in range(at + 1, min(at + _FURTHEST, len(terms))):
        term = terms[n]
        introduces_a_list = term.has("colon") and not strays
        if term.is_mention or term.has("deny") or (term.has(*CLAUSE_ENDS, "affirm", "joins") and not introduces_a_list):
            return n, strays
        strays += not (
            introduces_a_list or term.has("passes", "filler", "articles", "pronouns", "prepositions", "leads")
        )
        # "No downtime on Kubernetes" says nothing against Kubernetes.
        if strays > _MOST_STRAY_WORDS or (strays and term.has("prepositions")) or term.has("plurals", "nouns_of:web"):
            return len(terms), strays + 1
    return len(terms), strays


def _agrees(cue: Term, second: Term) -> bool:
    """Spanish says no twice and means it once, and "we used to, but no longer" does not cancel either."""
    return second.phrase in ("ni", "nada de", "ningun", "ninguna", "nunca", "tampoco", "nor", "neither") or (
        cue.phrase in ("ya no", "antes", "previously", "originally", "nadie", "tampoco", "nunca")
        and second.phrase != "sin"
    )


def _is_subject(terms: list[Term], at: int, stop: int) -> bool:
    """In "Kafka is not needed for the workers", it is Kafka that is denied."""
    return (
        terms[stop].technology is None
        and stop > at + 2
        and any(terms[n].technology for n in _subject_before(terms, at))
    )


def _list_from(terms: list[Term], first: int, step: int, *, is_open: bool = False) -> list[int]:
    """A mention and those listed with it. A bare comma ends the list, unless an "or" is still to come."""
    listed = [first]
    unsure: list[int] = []
    marks: list[Term] = []
    for n in _along(terms, first, step):
        term, last = terms[n], terms[(unsure or listed)[-1]]
        if not term.is_mention:
            if not term.has("comma", "joins", "alternatives", "articles") and not term.phrase[0].isdigit():
                break
            marks.append(term)
            continue
        is_alike = _sort_of(term) == _sort_of(last)
        if any(mark.has("alternatives") for mark in marks) or is_open:
            listed, unsure = [*listed, *unsure, n], []
        elif any(mark.has("comma") for mark in marks) and not any(mark.has("joins") for mark in marks):
            unsure.append(n)
        elif is_alike and (not unsure or _sort_of(terms[first]) == _sort_of(term)) and not (marks[1:] and not unsure):
            listed, unsure = [*listed, *unsure, n], []
        else:
            break
        marks = []
    return listed


def _subject_before(terms: list[Term], at: int) -> list[int]:
    """The last mention of this sentence or, for a short reply like "No thanks", of the one before."""
    is_reply = at == 0 or all(not terms[n].is_mention for n in _along(terms, at, -1))
    for n in range(at - 1, max(at - _FURTHEST // 3, -1), -1):
        if terms[n].sentence < terms[at].sentence - is_reply:
            break
        if terms[n].is_mention:
            return _list_from(terms, n, -1)
    return []


def _denied_afterwards(terms: list[Term]) -> Positions:
    """As in "Kafka is overkill" and "a Redis-free stack"."""
    for at, term in enumerate(terms):
        is_negated = any(other.has("deny") for other in terms[max(at - 2, 0) : at])
        is_suffix = term.phrase in ("free", "less") and at and terms[at - 1].end + 1 == term.start
        is_verdict = term.has("deny_after") or (term.has("deny_last") and _clause(terms, at)[-1] == at)
        if (is_verdict and not is_negated) or is_suffix:
            yield from _subject_before(terms, at)


def _put_off(terms: list[Term]) -> Positions:
    """As in "maybe Kafka later"."""
    for at in _with(terms, "later"):
        clause = [n for n in _clause(terms, at) if terms[n].technology]
        earlier = [n for n in clause if n < at]
        yield from _list_from(terms, earlier[-1], -1) if earlier else clause


def _moved_from(terms: list[Term]) -> Positions:
    """As in "from Jenkins to GitLab", "rewrote Flask in Go" and "Postgres replaces MySQL"."""
    for at in _with(terms, "moves", "replaces", "arrow"):
        later = _along(terms, at, 1)
        if terms[at].has("arrow"):
            yield from _displaced(terms, _clause(terms, at), at, later, _place_of)
            continue
        pivots = [n for n in later if terms[n].has("towards")]
        if old := next(filter(None, (_displaced(terms, later, n, later, _sort_of) for n in pivots)), None):
            yield from old
        elif later and terms[at].has("replaces") and terms[later[0]].phrase not in ("by", "with", "por"):
            yield from next((_list_from(terms, n, 1) for n in later[:4] if terms[n].technology), [])
        elif pivots[:1] and not any(terms[n].technology for n in later if n < pivots[0]) and terms[at].phrase != "from":
            # "We run MySQL and are moving to Postgres."
            earlier = [n for n in range(max(at - _FURTHEST, 0), at) if terms[n].sentence >= terms[at].sentence - 1]
            yield from _displaced(terms, earlier, pivots[0], later[: later.index(pivots[0]) + 3], _place_of)[-2:]
        elif later[1:] and terms[later[0]].has("origins") and terms[at].phrase not in ("from", "going", "desde"):
            yield from _list_from(terms, later[1], 1) if terms[later[1]].technology else []


def _displaced(
    terms: list[Term], before: list[int], pivot: int, after: list[int], class_of: Callable[[Term], str | None]
) -> list[int]:
    """The mentions before the pivot that are of the same class as the first after it."""
    new = next((terms[n] for n in after if pivot < n <= pivot + 3 and terms[n].technology), None)
    old = [n for n in before if n < pivot and new and terms[n].technology and class_of(terms[n]) == class_of(new)]
    return [n for n in old if new and not _is_part_of(terms[n], new)]


def _passed_over(terms: list[Term]) -> Positions:
    """As in "Postgres over MySQL", and not "Go services over Kafka"."""
    for at in _with(terms, "favours"):
        chosen = next((terms[n] for n in _along(terms, at, -1)[:3] if terms[n].technology), None)
        if chosen and at + 1 < len(terms) and _place_of(terms[at + 1]) == _place_of(chosen):
            yield from _list_from(terms, at + 1, 1)


def _corrected(terms: list[Term]) -> Positions:
    """As in "MySQL. Actually, make that Postgres"."""
    for at in _with(terms, "corrects"):
        ahead = [n for n in range(at + 1, min(at + 9, len(terms))) if terms[n].sentence <= terms[at].sentence + 1]
        near = _along(terms, at, -1)[:3] + ahead if terms[at].phrase in ("instead", "en su lugar") else ahead
        new = next((n for n in near if terms[n].technology and not terms[n].denied), None)
        if new is None or any(terms[n].has("also") for n in _clause(terms, new)):
            continue
        rivals = [n for n in range(min(new, at)) if _place_of(terms[n]) == _place_of(terms[new])]
        # A denial right here has already said which one goes.
        if rivals and not any(
            terms[n].denied for n in [rivals[-1], *ahead] if _place_of(terms[n]) == _place_of(terms[new])
        ):
            last = [n for n in rivals if n == rivals[-1] or _is_part_of(terms[n], terms[rivals[-1]])]
            yield from (n for n in last if not _is_part_of(terms[n], terms[new]))


def _given_up(terms: list[Term]) -> Positions:
    """As in "we tried Mongo and settled on Postgres", and "on Jenkins today, but we want GitLab"."""
    for at in _with(terms, "tentative", "present"):
        clause = list(takewhile(lambda n: n < at or not terms[n].has("intends"), _clause(terms, at)))  # noqa: B023
        first = next((n for n in clause if n > at and terms[n].technology), None)
        held = _list_from(terms, first, 1) if first else [n for n in clause if terms[n].technology][-1:]
        later = [n for n in range(max([at, *held]) + 1, min(at + _FURTHEST, len(terms))) if not terms[n].denied]
        if terms[at].has("present"):
            turn = next((n for n in later if terms[n].has("intends")), len(terms))
            later = [n for n in later if turn < n <= turn + 8]
        rivals = [terms[n] for n in later if not any(terms[m].has("also") for m in _clause(terms, n))]
        for n in held:
            if any(_place_of(rival) == _place_of(terms[n]) and not _is_part_of(terms[n], rival) for rival in rivals):
                yield n


def _sort_of(term: Term) -> str | None:
    if term.technology:
        return "stack" if term.is_stack else term.technology.group
    return "resources" if term.key("roles") else None


def _place_of(term: Term) -> str | None:
    """Two technologies compete only for the same place. Compose competes with nothing."""
    if not (technology := term.technology):
        return None
    has_own_place = technology.group in ("resources", "tools") or technology.name == load_catalog().defaults.target
    return (technology.role or technology.name) if has_own_place else _sort_of(term)


def _is_part_of(term: Term, other: Term) -> bool:
    """The same technology, or a framework and its own runtime."""
    one, two = term.technology, other.technology
    return bool(one and two and (one == two or one.name == two.runtime or one.runtime == two.name))


def _with(terms: list[Term], *tags: str) -> list[int]:
    return [at for at, term in enumerate(terms) if term.has(*tags)]


def _along(terms: list[Term], at: int, step: int) -> list[int]:
    """The rest of the sentence, in one direction."""
    positions = range(at + step, max(-1, min(len(terms), at + step * _FURTHEST)), step)
    return list(takewhile(lambda n: not terms[n].has("stop"), positions))


def _clause(terms: list[Term], at: int) -> list[int]:
    before, after = (
        list(takewhile(lambda n: not terms[n].has(*CLAUSE_ENDS) and terms[n].phrase not in ("but", "pero"), side))
        for side in (_along(terms, at, -1), _along(terms, at, 1))
    )
    return [*reversed(before), at, *after]
