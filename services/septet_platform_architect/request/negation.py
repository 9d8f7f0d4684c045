"""Mentions that a request says no to. Each rule yields their positions."""

from collections.abc import Iterator

from septet_platform_architect.request import spans
from septet_platform_architect.request.words import CLAUSE_ENDS, Term

_MOST_STRAY_WORDS = 3
_EMPTY = ("passes", "filler", "articles", "pronouns", "prepositions", "leads", "reinstates")


def negated(terms: list[Term]) -> Iterator[int]:
    """As in "no Redis or Kafka", and "Kafka, but we don't need it". Not in "can't live without Redis"."""
    cancelled, denied = None, set[int]()
    for at in spans.tagged(terms, "deny", "lacks"):
        cue = terms[at]
        is_exception = cue.has("excepts") and any(
            terms[n].has("deny") for n in spans.clause(terms, at) if at - 4 < n < at
        )
        # "Redis is not optional. Neither is Postgres."
        if at == cancelled or (cue.has("echoes") and not denied) or _opens_a_question(terms, at) or is_exception:
            continue
        stop, strays = _reach(terms, at)
        reached = terms[stop] if stop < len(terms) else None
        if reached and reached.has("deny") and not (reached.has("agrees") or cue.has("past")):
            cancelled = stop
        elif second := _later_denial(terms, at):  # "None of our services can do without Redis"
            cancelled = second
        elif reached and reached.is_mention and not _is_about_its_subject(terms, at, stop):
            is_heading = any(terms[n].has("colon") for n in range(at, stop))
            listed = (spans.whole_list_from if is_heading else spans.list_from)(terms, stop, 1)
            if (second := _denial_of_the_denial(terms, at, listed[-1])) is not None:
                cancelled = second
            else:
                denied.update(n for n in listed if terms[n].technology or not cue.has("lacks"))
        elif (
            not (reached and reached.has("deny"))
            and terms[stop - 1].phrase != "to"
            and (not strays or _points_back(terms, at))
        ):
            is_plural = any(term.has("both") for term in terms[at:stop])
            subjects = _subjects(terms, at, is_plural=is_plural)
            denied.update(n for n in subjects if cue.phrase != "none" or not terms[n].is_stack)
    return iter(denied)


def _later_denial(terms: list[Term], at: int) -> int | None:
    is_subject = terms[at].phrase in ("none", "ninguno", "ninguna", "nobody", "nadie")
    return next(
        (n for n in spans.clause(terms, at) if is_subject and n > at and terms[n].phrase in ("without", "sin")), None
    )


def _opens_a_question(terms: list[Term], at: int) -> bool:
    """As in "Isn't there a way to run Django?"."""
    end = max([at, *spans.along(terms, at, 1)]) + 1
    is_verb = (
        (terms[at].phrase.endswith("nt") or terms[at].phrase == "no")
        and not spans.along(terms, at, -1)
        and not terms[min(at + 1, len(terms) - 1)].is_mention
    )
    return is_verb and any(term.phrase == "?" for term in terms[end : end + 1])


def _reach(terms: list[Term], at: int) -> tuple[int, int]:
    """Where the words after a cue end, and how many on the way had nothing to do with wanting."""
    strays = 0
    if terms[at].has("verbs") and any(t.phrase in ("it", "them") for t in terms[at + 1 : at + 2]):
        return len(terms), 0  # "We are leaving it for GKE."
    for n in spans.onwards(terms, at, 1):
        term = terms[n]
        opens_a_list = (term.has("colon") and not strays) or (term.phrase == "\n" and terms[n - 1].has("colon"))
        if term.is_mention or term.has("deny") or (term.has(*CLAUSE_ENDS, "affirm", "joins") and not opens_a_list):
            return n, strays
        strays += not (opens_a_list or term.has(*_EMPTY))
        # "No downtime on Kubernetes" says nothing against Kubernetes.
        is_elsewhere = (
            (strays and term.has("prepositions") and term.phrase != "to")
            or term.has("plurals", "nouns_of:web")
            or (strays and term.phrase in ("that", "which", "que"))
        )
        if strays > _MOST_STRAY_WORDS or is_elsewhere:
            return len(terms), strays + 1
    return len(terms), strays


def _points_back(terms: list[Term], at: int) -> bool:
    """As in "which we dropped last year" and "no nos lo aprueban"."""
    is_relative = any(term.has("relative") for term in terms[max(at - 3, 0) : at]) and terms[at].has("verbs")
    has_pronoun = any(term.has("pronouns") and not term.has("articles") for term in terms[at + 1 : at + 3])
    return is_relative or (has_pronoun and (terms[at].has("verbs") or terms[at].phrase in ("no", "ya no")))


def _is_about_its_subject(terms: list[Term], at: int, stop: int) -> bool:
    """In "Kafka is not needed for the workers", it is Kafka that is denied."""
    between = terms[at + 1 : stop]
    is_passive = len(between) > 1 and between[0].has("passive") and any(t.has("prepositions") for t in between)
    return is_passive and any(terms[n].technology for n in _subjects(terms, at))


def _denial_of_the_denial(terms: list[Term], at: int, last: int) -> int | None:
    """As in "not using Redis is not an option", and "without Redis we can't work"."""
    for n in (n for n in spans.clause(terms, last) if last < n <= last + 3):
        is_condition = terms[at].phrase in ("without", "sin") and terms[n].phrase not in ("without", "sin")
        names_nothing = not any(term.is_mention for term in terms[last + 1 : n + 3])
        if terms[n].has("impossible") or (is_condition and terms[n].has("deny") and names_nothing):
            return n
    return None


def _subjects(terms: list[Term], at: int, *, is_plural: bool = False) -> list[int]:
    subject = spans.subject_before(terms, at)
    return [] if subject is None else (spans.whole_list_from if is_plural else spans.list_from)(terms, subject, -1)


def judged(terms: list[Term]) -> Iterator[int]:
    """As in "Kafka is overkill" and "a Redis-free stack"."""
    for at, term in enumerate(terms):
        is_suffix = term.phrase in ("free", "less") and at and terms[at - 1].end + 1 == term.start
        is_verdict = term.has("verdicts", "impossible") or (
            term.has("last_words") and spans.clause(terms, at)[-1] == at
        )
        before = [terms[n] for n in spans.clause(terms, at) if n < at] if is_verdict else []
        is_negated = any(other.has("deny") for other in (before if term.has("impossible") else before[-2:]))
        is_taken_out = term.phrase in ("out", "off") and any(
            other.has("separable") for other in terms[max(at - 4, 0) : at - 1]
        )
        heading = [n for n in spans.onwards(terms, at, 1)[:3] if terms[at + 1].has("colon") and terms[n].is_mention]
        if is_verdict and heading:  # "Out of scope: Kafka, MySQL"
            yield from spans.whole_list_from(terms, heading[0], 1)
        elif (is_verdict and not is_negated) or is_suffix or is_taken_out:
            yield from _subjects(terms, at)


def put_off(terms: list[Term]) -> Iterator[int]:
    """As in "maybe Kafka later"."""
    for at in spans.tagged(terms, "later"):
        named = [n for n in spans.clause(terms, at) if terms[n].technology]
        earlier = [n for n in named if n < at]
        yield from spans.list_from(terms, earlier[-1], -1) if earlier else named


def reinstated(terms: list[Term]) -> Iterator[int]:
    """As in "I hate Jenkins, but we are stuck with it"."""
    for at in spans.tagged(terms, "reinstates"):
        is_negated = any(terms[n].has("deny") for n in spans.clause(terms, at) if at - 3 <= n < at)
        is_of_another = at > 0 and terms[at].phrase in ("has to stay", "se queda") and not terms[at - 1].technology
        if not is_negated and not is_of_another and not any(term.technology for term in terms[at + 1 : at + 2]):
            yield from _subjects(terms, at)


def extended(terms: list[Term]) -> Iterator[int]:
    """As in "Kafka is overkill, and so is RabbitMQ"."""
    for at in spans.tagged(terms, "likewise"):
        subject = spans.subject_before(terms, at)
        if subject is not None and terms[subject].denied and any(term.technology for term in terms[at + 1 : at + 2]):
            yield from spans.list_from(terms, at + 1, 1)
