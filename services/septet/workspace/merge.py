"""Merges two versions of a file against the text that both began from.

`git merge-file` goes by lines. It calls changes to neighbouring lines a conflict, and among blocks that look alike it
can put an edit in the wrong one. So blocks are matched by name here, and the result is checked against the format.
"""

import re
from collections.abc import Callable
from contextlib import suppress
from difflib import SequenceMatcher
from typing import NamedTuple

from septet.workspace.block_merge import BlockMerger, Conflict, Pieces
from septet.workspace.outline import format_of, outline, split
from septet.workspace.punctuation import Punctuation
from septet.workspace.structure import is_sound, order_is_safe

LABELS = ("yours", "septet")
CONFLICT = re.compile(r"^<{7} .*\n((?:.*\n)*?)={7}\n((?:.*\n)*?)>{7} .*\n", re.MULTILINE)


class Merged(NamedTuple):
    text: str
    conflicts: int


def merge(
    path: str, base: str, yours: str, ours: str, follow: Callable[[str], str] = str, labels: tuple[str, str] = LABELS
) -> Merged:
    """`follow` gives a text of the base with the names that ours has for what was renamed."""
    if ours in (base, yours):
        return Merged(yours, 0)
    if yours == base:
        return Merged(ours, 0)
    had, has, gets = (not text or text.endswith("\n") for text in (base, yours, ours))
    base, yours, ours = (text if not text or text.endswith("\n") else f"{text}\n" for text in (base, yours, ours))
    with suppress(RecursionError):
        punctuation = Punctuation(format_of(path), base, yours, ours)
        pieces = BlockMerger(order_is_safe(path), follow).file(*(outline(path, text) for text in punctuation.evened))
        text, conflicts = _written(pieces, labels)
        text = punctuation.restore(text)
        if conflicts or is_sound(path, base, yours, ours, text, follow):
            ends_in_newline = gets if has == had else has
            return Merged(text if ends_in_newline or conflicts else text.removesuffix("\n"), conflicts)
    return every_difference(yours, ours, labels)


def every_difference(yours: str, ours: str, labels: tuple[str, str]) -> Merged:
    """Each as a conflict, for when the changes cannot be told apart safely."""
    left, right, pieces = split(yours), split(ours), Pieces()
    for kind, start, end, first, last in SequenceMatcher(None, left, right).get_opcodes():
        pieces += left[start:end] if kind == "equal" else [Conflict(left[start:end], right[first:last])]
    return _written(pieces, labels)


def one_side(text: str, side: int) -> str:
    """With each conflict settled for its first side, 0, or its second."""
    return CONFLICT.sub(lambda found: found[side + 1], text)


def _written(pieces: Pieces, labels: tuple[str, str]) -> Merged:
    texts = [piece if isinstance(piece, str) else _marked(piece, labels) for piece in pieces]
    return Merged("".join(texts), sum(isinstance(piece, Conflict) for piece in pieces))


def _marked(conflict: Conflict, labels: tuple[str, str]) -> str:
    yours, ours = conflict
    most = min(len(yours), len(ours))
    head = next((index for index in range(most) if yours[index] != ours[index]), most)
    tail = next((index for index in range(most - head) if yours[~index] != ours[~index]), most - head)
    left, right = (side[head : len(side) - tail] for side in conflict)
    marked = [f"<<<<<<< {labels[0]}\n", *left, "=======\n", *right, f">>>>>>> {labels[1]}\n"]
    return "".join([*ours[:head], *marked, *ours[len(ours) - tail :]])
