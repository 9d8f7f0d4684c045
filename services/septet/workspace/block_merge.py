"""Merges three outlines. An edit goes to the block that has the same name, wherever that now is, or it conflicts."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, replace
from itertools import groupby
from typing import NamedTuple

from septet.workspace.block_matching import Matching
from septet.workspace.outline import Block, Lines, words

_IMPORT = re.compile(r'(import|from) .*[^({]\n|\t(\w+ )?"[\w./-]+"\n|\n')
_OPENS_A_SCRIPT = re.compile(r".*(: [|>][+-]?|- [|>][+-]?|<<-?\w+)\n")


class Conflict(NamedTuple):
    yours: Lines
    ours: Lines


Pieces = list[str | Conflict]
# A block of the base is known by its position there, and a new one by its name.
_Blocks = dict[Hashable, Block]


@dataclass(frozen=True)
class BlockMerger:
    order_is_safe: bool  # Otherwise, changes at one place conflict even if they are to different lines.
    follow: Callable[[str], str]  # Gives a text with today's names of what was renamed.

    def file(self, base: Block, yours: Block, ours: Block) -> Pieces:
        return [*self._remarks(base.head, yours.head, ours.head), *self._inside(base, yours, ours)]

    def _inside(self, base: Block, yours: Block, ours: Block) -> Pieces:
        children = self._children(*_at_one_margin(base.children, yours.children, ours.children))
        return [*children, *self._remarks(base.tail, yours.tail, ours.tail)]

    def _remarks(self, base: Lines, yours: Lines, ours: Lines) -> Pieces:
        if (lines := _one_sided(base, yours, ours)) is not None:
            return [*lines]
        sides = ([Block(line.strip(), 0, [line]) for line in side] for side in (base, yours, ours))
        return replace(self, order_is_safe=True)._children(*sides)

    def _block(self, base: Block, yours: Block, ours: Block, is_a_guess: bool) -> Pieces:
        lead = self._remarks(base.lead, yours.lead, ours.lead)
        if (lines := _one_sided(base.body, yours.body, ours.body)) is not None:
            return [*lead, *lines]
        is_nested = base.children and yours.children and ours.children
        if is_nested and (not is_a_guess or self._has_only_grown(base, ours)):
            merger = replace(self, order_is_safe=False) if _OPENS_A_SCRIPT.fullmatch(base.head[0]) else self
            return [*lead, *_whole(base.head, yours.head, ours.head), *merger._inside(base, yours, ours)]
        return [*lead, *_whole(base.body, yours.body, ours.body)]

    def _has_only_grown(self, base: Block, ours: Block) -> bool:
        """Without a name, a block is taken to be the same only while it keeps all its words. Numbers may change."""
        before, after = (
            re.findall(r"(?<![\w.-])(?!v?\d)[\w.-]+", self.follow("".join(block.body))) for block in (base, ours)
        )
        remaining = iter(after)
        return all(word in remaining for word in before)

    def _children(self, *sides: list[Block]) -> Pieces:
        base: _Blocks = dict(enumerate(sides[0]))
        matchings = [Matching(sides[0], side, self.order_is_safe, self.follow) for side in sides[1:]]
        yours, ours = map(self._identify, matchings)
        if not self.order_is_safe and _is_reordered(yours) and _is_reordered(ours):
            return [Conflict(_lines(yours, yours), _lines(ours, ours))]
        # What is indented further would become a part of the block before it, so it goes first.
        order = sorted(_order(base, yours, ours), key=lambda key: -(yours.get(key) or ours.get(key) or base[key]).level)
        pieces: Pieces = []
        for is_common, group in groupby(order, lambda key: key in base and key in yours and key in ours):
            run = list(group)
            if is_common:
                for key in run:
                    pieces += self._block(base[key], yours[key], ours[key], key in matchings[1].guessed)
            elif self._is_disputed(run, base, yours, ours):
                pieces.append(Conflict(_lines(yours, run), _lines(ours, run)))
            else:
                pieces += (piece for key in run for piece in _gone_or_new(base.get(key), yours.get(key), ours.get(key)))
        return pieces

    def _identify(self, matching: Matching) -> _Blocks:
        matched, side = matching.found, matching.side
        found: _Blocks = {}
        seen: Counter[Hashable] = Counter()
        after = None
        for index, block in enumerate(side):
            if index in matched:
                found[after := matched[index]] = block
            else:
                name = (block.name, block.meaning if block.is_anonymous else (), None if self.order_is_safe else after)
                seen[name] += 1
                found[name, seen[name]] = block
        return found

    def _is_disputed(self, run: list[Hashable], base: _Blocks, yours: _Blocks, ours: _Blocks) -> bool:
        """For a stretch of blocks that were added or removed. A changed line may be seen as one of each."""
        gone = [{key for key in run if key in base and key not in side} for side in (yours, ours)]
        new = [{key for key in run if key not in base and key in side} for side in (yours, ours)]
        if new[0] == new[1] or (all(new) and (new[0] < new[1] or new[1] < new[0])):
            return False
        if self.order_is_safe or gone[0] & gone[1]:
            return bool(gone[0] & gone[1])
        added = [*_lines(yours, new[0]), *_lines(ours, new[1])]
        # An addition may belong to what is deleted beside it, and two at one place may need a certain order.
        only_adds = [bool(new[side]) and not gone[side] for side in (0, 1)]
        is_at_odds = all(only_adds) or any(only_adds[side] and gone[~side] and not new[~side] for side in (0, 1))
        is_at_odds |= _lies_between(new[0], gone[1], yours) or _lies_between(new[1], gone[0], ours)
        return is_at_odds and not all(map(_IMPORT.fullmatch, added))


def _lies_between(new: set[Hashable], gone: set[Hashable], side: _Blocks) -> bool:
    """Whether an addition has lost both of its neighbours, and so its place."""
    kinds = "".join("n" if key in new else "g" if key in gone else " " for key in side) if new and gone else ""
    return bool(re.search("gn+g", kinds))


def _one_sided(base: Lines, yours: Lines, ours: Lines) -> Lines | None:
    return yours if ours in (base, yours) else ours if yours == base else None


def _whole(base: Lines, yours: Lines, ours: Lines) -> Pieces:
    """A change of layout alone gives way."""
    if (lines := _one_sided(base, yours, ours)) is not None:
        return [*lines]
    old, left, right = map(words, (base, yours, ours))
    return [*yours] if right in (old, left) else [*ours] if left == old else [Conflict(yours, ours)]


def _gone_or_new(base: Block | None, yours: Block | None, ours: Block | None) -> Pieces:
    left, right = (block.lines if block else [] for block in (yours, ours))
    if base:
        return [] if not (left or right) or words(left or right) == words(base.lines) else [Conflict(left, right)]
    if yours and ours and yours.meaning == ours.meaning and len({words(yours.lead), words(ours.lead)} - {()}) < 2:
        return [*(yours.lead if words(yours.lead) else ours.lead), *yours.body]
    return [Conflict(left, right)] if left and right else [*left, *right]


def _lines(side: _Blocks, keys: "list[Hashable] | set[Hashable] | _Blocks") -> Lines:
    wanted = set(keys)
    return [line for key, block in side.items() if key in wanted for line in block.lines] if wanted else []


def _is_reordered(side: _Blocks) -> bool:
    positions = [key for key in side if isinstance(key, int)]
    return positions != sorted(positions)


def _order(base: _Blocks, yours: _Blocks, ours: _Blocks) -> list[Hashable]:
    """Ours, unless the user has changed it. Every other block follows the one that it followed."""
    first, second = (yours, ours) if _is_reordered(yours) else (ours, yours)
    order = list(_woven(list(first), base, past=lambda _: False))
    return list(_woven(order, second, past=lambda key: key not in base and key not in second))


def _woven(order: list[Hashable], others: _Blocks, past: Callable[[Hashable], bool]) -> Iterator[Hashable]:
    known, followers, anchor = set(order), defaultdict(list), None
    for key in others:
        if key in known:
            anchor = key
        else:
            followers[anchor].append(key)
    waiting = followers[None]
    for key in order:
        if not past(key):
            yield from waiting
            waiting = followers[key]
        yield key
    yield from waiting


def _at_one_margin(*sides: list[Block]) -> list[list[Block]]:
    """If one side has indented them anew, the others follow."""
    margins = [{(_margin(block), block.level) for block in side} for side in sides]
    if any(len(margin) != 1 for margin in margins):
        return list(sides)
    base, yours, ours = (margin.pop() for margin in margins)
    margin, level = ours if yours == base else yours
    return [[replace(_moved(b, _margin(b), margin), level=level) for b in side] for side in sides]


def _margin(block: Block) -> str:
    return block.head[0].removesuffix(block.head[0].lstrip(" \t"))


def _moved(block: Block, old: str, new: str) -> Block:
    if old == new:
        return block
    lead, head, tail = (
        [new + line.removeprefix(old) if line.startswith(old) and line.strip() else line for line in lines]
        for lines in (block.lead, block.head, block.tail)
    )
    return replace(block, lead=lead, head=head, tail=tail, children=[_moved(c, old, new) for c in block.children])
