"""Merges a user's edits and ours, line by line, against the text that both began from.

`git merge-file` calls changes to neighbouring lines a conflict, and those are what a dependency bot makes. So they are
merged here, and the result is checked against the file's format.
"""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from septet.workspace.structure import is_sound, order_is_safe

Lines = list[str]

_LINE = re.compile(r"[^\n]*\n")
_LINE_OR_ITS_COMMA = re.compile(r"[^\n]+?(?=,?\n)|,?\n")
_VALUE = re.compile(r"(?:[=:]| v\d).*")
_IMPORT = re.compile(r"(import|from) .*[^({]\n|\n")


class Merged(NamedTuple):
    text: str
    conflicts: int


class _Hunk(NamedTuple):
    """These lines take the place of `base[start:end]`."""

    start: int
    end: int
    lines: Lines
    is_yours: bool


def merge(path: str, base: str, yours: str, ours: str) -> Merged:
    if ours in (base, yours):
        return Merged(yours, 0)
    if yours == base:
        return Merged(ours, 0)
    had, has, gets = (not text or text.endswith("\n") for text in (base, yours, ours))
    texts = [text if not text or text.endswith("\n") else f"{text}\n" for text in (base, yours, ours)]
    merged = _merge_whole_lines(path, *texts)
    ends_in_newline = gets if has == had else has
    return merged if ends_in_newline or merged.conflicts else Merged(merged.text.removesuffix("\n"), 0)


def _merge_whole_lines(path: str, base: str, yours: str, ours: str) -> Merged:
    lines = _Merger(path, *(_LINE.findall(text) for text in (base, yours, ours)))
    merged = lines.merge(reach=None)
    if not merged.conflicts and is_sound(path, base, yours, ours, merged.text):
        return merged
    if path.endswith(".json"):  # A new last item puts a comma on the line before it, which the user may have changed.
        pieces = _Merger(path, *(_LINE_OR_ITS_COMMA.findall(text) for text in (base, yours, ours))).merge(reach=None)
        if not pieces.conflicts and is_sound(path, base, yours, ours, pieces.text):
            return pieces
    # Look ever further for the changes that disagree, so that the markers hold both.
    reach = 0
    while not merged.conflicts and reach <= 4 * len(lines.base):
        merged, reach = lines.merge(reach), 2 * reach + 1
    return merged


class _Merger:
    def __init__(self, path: str, base: Lines, yours: Lines, ours: Lines) -> None:
        self.base = base
        self.order_is_safe = order_is_safe(path)
        self.hunks = sorted([*_hunks(base, yours, is_yours=True), *_hunks(base, ours, is_yours=False)])

    def merge(self, reach: int | None) -> Merged:
        """Changes within `reach` lines of one another conflict. With None, only those that overlap can."""
        result: Lines = []
        position = conflicts = 0
        for start, end, group in self._groups(reach):
            old = self.base[start:end]
            yours, ours = (self._apply([h for h in group if h.is_yours == side], start, end) for side in (True, False))
            lines = ours if yours in (old, ours) else yours if ours == old else None
            if lines is None and reach is None:
                lines = self._reconcile(old, yours, ours)
            conflicts += lines is None
            result += [*self.base[position:start], *(_marked(yours, ours) if lines is None else lines)]
            position = end
        return Merged("".join([*result, *self.base[position:]]), conflicts)

    def _groups(self, reach: int | None) -> list[tuple[int, int, list[_Hunk]]]:
        groups: list[tuple[int, int, list[_Hunk]]] = []
        for hunk in self.hunks:
            if groups and self._meets(hunk, *groups[-1], reach):
                start, end, group = groups.pop()
                groups.append((start, max(end, hunk.end), [*group, hunk]))
            else:
                groups.append((hunk.start, hunk.end, [hunk]))
        return groups

    def _meets(self, hunk: _Hunk, start: int, end: int, group: list[_Hunk], reach: int | None) -> bool:
        if reach is not None:
            return hunk.start <= end + reach
        if hunk.start != end:
            return hunk.start < end
        # They touch. An addition may belong to what is deleted beside it, or be made by the other side too.
        last = group[-1]
        is_addition = start == end or hunk.start == hunk.end
        has_words = bool("".join(hunk.lines + last.lines).strip())
        is_orphaned = has_words and not self.order_is_safe and not (hunk.lines and last.lines)
        is_repeated = bool({line for line in hunk.lines if line.strip()} & set(last.lines))
        return start == hunk.end or (is_addition and (is_orphaned or is_repeated))

    def _apply(self, hunks: list[_Hunk], start: int, end: int) -> Lines:
        lines: Lines = []
        for hunk in hunks:
            lines += [*self.base[start : hunk.start], *hunk.lines]
            start = hunk.end
        return [*lines, *self.base[start:end]]

    def _reconcile(self, old: Lines, yours: Lines, ours: Lines) -> Lines | None:
        if len(old) == len(yours) == len(ours):
            rows = list(zip(old, yours, ours, strict=True))
            if all(len(set(row)) < 3 for row in rows):
                return [theirs if mine == line else mine for line, mine, theirs in rows]
        shorter, longer = sorted([yours, ours], key=len)
        # Both made the same change, and one added to it.
        is_part = shorter in (longer[: len(shorter)], longer[-len(shorter) :] if old else None)
        if is_part and len(shorter) >= len(old) and "".join(shorter).strip():
            return longer
        is_blank = not all("".join(side).strip() for side in (yours, ours))
        if not old and (self.order_is_safe or is_blank or all(_IMPORT.fullmatch(line) for line in yours + ours)):
            # What is indented further continues the block above, so it goes first.
            return yours + ours if _indent(yours) > _indent(ours) else ours + yours
        return None


def _hunks(base: Lines, changed: Lines, *, is_yours: bool) -> Iterator[_Hunk]:
    head, tail = _shared_ends(base, changed)
    matcher = SequenceMatcher(None, base[head : len(base) - tail], changed[head : len(changed) - tail])
    spans = [[head + index for index in span] for kind, *span in matcher.get_opcodes() if kind != "equal"]
    limits = [span[0] - 1 for span in spans[1:]] + [len(base)]
    for (start, end, first, last), limit in zip(spans, limits, strict=False):
        # Among blocks that end alike, a whole block can be seen as added at several places. The last is the right one.
        while end < limit and (start == end or first == last) and base[start] == changed[first]:
            start, end, first, last = start + 1, end + 1, first + 1, last + 1
        for old, new in _paired(base[start:end], changed[first:last]):
            if old != new:
                yield _Hunk(start, start + len(old), new, is_yours)
            start += len(old)


def _paired(old: Lines, new: Lines) -> Iterator[tuple[Lines, Lines]]:
    """Lines that keep their key and change their value are changes of their own: a bot bumps a whole list."""
    before, after = ([_VALUE.sub("", line) for line in side] for side in (old, new))
    for kind, start, end, first, last in SequenceMatcher(None, before, after).get_opcodes():
        if kind == "equal":
            yield from (([left], [right]) for left, right in zip(old[start:end], new[first:last], strict=True))
        else:
            yield old[start:end], new[first:last]


def _shared_ends(left: Lines, right: Lines) -> tuple[int, int]:
    most = min(len(left), len(right))
    head = next((index for index in range(most) if left[index] != right[index]), most)
    return head, next((index for index in range(most - head) if left[~index] != right[~index]), most - head)


def _indent(lines: Lines) -> int:
    return next((len(line) - len(line.lstrip()) for line in lines if line.strip()), 0)


def _marked(yours: Lines, ours: Lines) -> Lines:
    head, tail = _shared_ends(yours, ours)
    left, right = (side[head : len(side) - tail] for side in (yours, ours))
    return [*ours[:head], "<<<<<<< yours\n", *left, "=======\n", *right, ">>>>>>> septet\n", *ours[len(ours) - tail :]]
