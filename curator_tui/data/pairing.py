"""Pair the rows of an old and a new sequence. Grading and the row diff both work through this.

Rows are known only by position and fingerprint, in flat arrays, so a million take little memory.
"""

from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from curator_tui.data.content import Tick, no_tick

UNPAIRED = -1
SKIPPED = -2
"""Stands for the partner of something that is no row, such as a blank line."""

Fingerprints = Iterable[tuple[int, Hashable]]
"""Positions of unpaired rows, each with a value that is equal for rows that may be paired."""

_NONE = -1
_ROWS_A_TICK = 2048


class Gap(NamedTuple):
    """A run of unpaired new rows, between the old positions of its paired neighbours."""

    low: int
    high: int
    news: Sequence[int]


class Pairing:
    """For each position on one side, its partner's position on the other, or `UNPAIRED`."""

    def __init__(self, old_count: int, new_count: int, tick: Tick = no_tick) -> None:
        self.new_of, self.old_of = _filled(old_count), _filled(new_count)
        self.pairs = 0
        self._tick = tick

    def join(self, old: int, new: int) -> None:
        self.new_of[old], self.old_of[new] = new, old
        self.pairs += 1

    def pair_in_turn(self, olds: Fingerprints, news: Fingerprints) -> None:
        """Give each new row the first free old row with its fingerprint, in the order given."""
        copies = _Copies(len(self.new_of), olds)
        self._take_turns(copies, ((new, copies.group(mark)) for new, mark in news))

    def pair_in_place(self, olds: Fingerprints, news: Fingerprints, *, anchor: bool = True) -> None:
        """Of several old copies, prefer the one that lies between the new row's neighbours.

        With `anchor`, rows that occur once on each side are paired first, wherever they are.
        """
        copies, groups = _Copies(len(self.new_of), olds), _filled(len(self.old_of))
        wanted = bytearray(len(self.new_of))  # By how many new rows, counted up to two.
        for new, mark in news:
            if (group := copies.group(mark)) != _NONE:
                groups[new], wanted[group] = group, 2 if wanted[group] else 1
        left = array("i")
        for new, group in enumerate(self._ticking(groups)):
            if group == _NONE:
                continue
            if anchor and wanted[group] == 1 and copies.following[group] == _NONE:
                self.join(group, new)
            else:
                left.append(new)
        if left:
            self._pair_within_gaps(copies, groups)
            rest = (new for new in self._ticking(left) if self.old_of[new] == UNPAIRED)
            self._take_turns(copies, ((new, groups[new]) for new in rest))

    def gaps(self) -> Iterator[Gap]:
        """The caller may pair the rows of each gap before it asks for the next."""
        low, news = -1, array("i")
        for new, old in enumerate(self._ticking(self.old_of)):
            if old == UNPAIRED:
                news.append(new)
            elif old >= 0:
                if news:
                    yield Gap(low, old, news)
                    news = array("i")
                low = old
        if news:
            yield Gap(low, len(self.new_of), news)

    def _pair_within_gaps(self, copies: "_Copies", groups: Sequence[int]) -> None:
        heads = array("i", range(len(self.new_of)))
        for low, high, news in self.gaps():
            reached = low
            for new in self._ticking(news):
                if (group := groups[new]) == _NONE:
                    continue
                old = heads[group]
                while _NONE < old < reached:
                    old = copies.following[old]
                if _NONE < old < high:
                    self.join(old, new)
                    reached, old = old, copies.following[old]
                heads[group] = old

    def _take_turns(self, copies: "_Copies", groups: Iterable[tuple[int, int]]) -> None:
        heads = array("i", range(len(self.new_of)))
        for new, group in groups:
            if group == _NONE:
                continue
            old = heads[group]
            while old != _NONE and self.new_of[old] != UNPAIRED:
                old = copies.following[old]
            heads[group] = old
            if old != _NONE:
                self.join(old, new)

    def _ticking(self, values: Sequence[int]) -> Iterator[int]:
        for start in range(0, len(values), _ROWS_A_TICK):
            if start:
                self._tick()
            yield from values[start : start + _ROWS_A_TICK]


class _Copies:
    """Old rows grouped by fingerprint, in a hash table that is a fifth of the size of a dict.

    A group is named by the position of its first row, and `following` leads through the rest.
    """

    def __init__(self, count: int, olds: Fingerprints) -> None:
        self.following, lasts = _filled(count), _filled(count)
        self._groups, self._hashes = _filled(2 * count + 1), array("q", [0]) * count
        for old, mark in olds:
            self._hashes[old] = code = hash(mark)
            slot = self._slot(code)
            if (group := self._groups[slot]) == _NONE:
                self._groups[slot] = lasts[old] = old
            else:
                self.following[lasts[group]] = old
                lasts[group] = old

    def group(self, mark: Hashable) -> int:
        return self._groups[self._slot(hash(mark))]

    def _slot(self, code: int) -> int:
        groups = self._groups
        slot = code % len(groups)
        while (group := groups[slot]) != _NONE and self._hashes[group] != code:
            slot -= 1  # A negative index wraps round, and half of the slots are always free.
        return slot


def _filled(count: int) -> "array[int]":
    return array("i", [_NONE]) * count
