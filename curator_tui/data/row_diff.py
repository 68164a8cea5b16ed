"""Which rows a run dropped, altered or added. It keeps a few numbers a row, and never the rows."""

import re
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import islice
from typing import Any, Literal

from curator_tui.data.content import Tick, no_tick
from curator_tui.data.pairing import SKIPPED, UNPAIRED, Pairing
from curator_tui.data.records import Row
from curator_tui.data.row_index import RowIndex
from curator_tui.data.shared_changes import SharedChanges
from curator_tui.data.text_diff import LETTER
from curator_tui.data.values import canonical, leaves

MAX_COMPARED_ROWS = 2_000_000

Kind = Literal["dropped", "altered", "added"]
KINDS: tuple[Kind, ...] = ("dropped", "altered", "added")

_WORD = re.compile(rf"{LETTER}+|\w")
_LEAST_LIKENESS = 0.4
_MOST_COMPARISONS = 1_000_000
_SAMPLED_PAIRS = 40
_LEAST_WINDOW, _MOST_WINDOW = 8, 400

_Fingerprint = Callable[[RowIndex, bytes], Hashable | None]


class RowDiff:
    """The changes, in the order of the input. It is empty until `run` has ended.

    Rows that have only the changes that nearly all rows share are counted, and are left out
    of the list while it is `folded`.
    """

    def __init__(
        self, before: RowIndex, after: RowIndex, key: str | None, effort: int = _MOST_COMPARISONS
    ) -> None:
        """`effort` is about how many pairs of rows may be compared when there is no key."""
        self.before, self.after, self.key, self._effort = before, after, key, effort
        self.shared = SharedChanges()
        self.only_shared = 0
        """How many altered rows have only the shared changes."""
        self.folded = True
        self.counts: Counter[Kind] = Counter()
        self.reordered = False
        self.guessed = False
        """There is no key, so altered rows were paired by their words."""
        self.done = False
        self.problem: str | None = None
        self._records_read = 0
        # An added row has no input position, so it holds `~position` of the row that it precedes.
        self._olds, self._news = array("i"), array("i")
        self._notable = array("i")

    def __len__(self) -> int:
        return len(self._listed) if self.done and not self.problem else 0

    @property
    def _listed(self) -> Sequence[int]:
        return self._notable if self.folded else range(len(self._olds))

    @property
    def progress(self) -> float:
        """A guess from 0 to 1: there are up to four passes."""
        return min(self._records_read / (4 * (len(self.before) + len(self.after)) + 1), 0.99)

    def positions(self, change: int) -> tuple[int | None, int | None]:
        """Where a change's row is in the input and in the output."""
        change = self._listed[change]
        old, new = self._olds[change], self._news[change]
        return (old if old >= 0 else None), (new if new >= 0 else None)

    def rows(self, change: int) -> tuple[Row | None, Row | None]:
        old, new = self.positions(change)
        return (
            None if old is None else self.before.row(old),
            None if new is None else self.after.row(new),
        )

    def kind(self, change: int) -> Kind:
        old, new = self.positions(change)
        return "added" if old is None else "dropped" if new is None else "altered"

    def shared_sentences(self) -> list[str]:
        pairs = self.before.row_count - self.counts["dropped"]
        return self.shared.sentences(pairs) if self.done and not self.problem else []

    def first_from(self, position: int) -> int:
        """The first change at or after a position in the input."""
        first = bisect_left(self._olds, position, key=lambda old: old if old >= 0 else ~old - 1)
        return bisect_left(self._listed, first)

    def run(self, tick: Tick = no_tick) -> None:
        self.before.wait(tick)
        self.after.wait(tick)
        if max(len(self.before), len(self.after)) > MAX_COMPARED_ROWS:
            self.problem = f"Files of over {MAX_COMPARED_ROWS:,} rows are not compared."
        else:
            self._compare(tick)
        for index in (self.before, self.after):
            if index.problem:
                self.problem = f"{index.name}: {index.problem}"
        self.folded = bool(self._notable)  # An empty list would tell less than the rows do.
        self.done = True

    def _compare(self, tick: Tick) -> None:
        """The cheapest test goes first, so that most rows are never parsed."""
        pairing = Pairing(len(self.before), len(self.after), tick)
        _skip_blanks(self.before, pairing.new_of, tick)
        _skip_blanks(self.after, pairing.old_of, tick)
        if self.before.form == self.after.form:
            self._pair_by(lambda _, record: record, pairing, tick)
        self._pair_by(_whole_value, pairing, tick)
        unchanged, kept = pairing.new_of[:], pairing.pairs
        if self._both_have_key():
            self._pair_by(self._key_of, pairing, tick)
        else:
            self.guessed = True
            self._pair_similar(pairing, tick)
        if pairing.pairs > 2 * kept:
            self.shared = SharedChanges(list(self._sample(pairing, tick)))
        for old, new in self._walk(pairing, unchanged, tick):
            kind: Kind = "added" if old < 0 else "dropped" if new < 0 else "altered"
            self.counts[kind] += 1
            self._olds.append(old)
            self._news.append(new)
            if kind == "altered" and self.shared:
                self._records_read += 2
                if not self.counts[kind] % 64:
                    tick()
                if not self.shared.count(self.before.row(old).value, self.after.row(new).value):
                    self.only_shared += 1
                    continue
            self._notable.append(len(self._olds) - 1)

    def _sample(self, pairing: Pairing, tick: Tick) -> Iterator[tuple[Any, Any]]:
        pairs = ((old, new) for old, new in enumerate(pairing.new_of) if new >= 0)
        for old, new in islice(pairs, 0, None, max(pairing.pairs // _SAMPLED_PAIRS, 1)):
            yield self.before.row(old).value, self.after.row(new).value
            tick()

    def _is_exhausted(self, pairing: Pairing) -> bool:
        return pairing.pairs in (self.before.row_count, self.after.row_count)

    def _pair_by(self, fingerprint: _Fingerprint, pairing: Pairing, tick: Tick) -> None:
        def marks(index: RowIndex, partners: Sequence[int]) -> Iterator[tuple[int, Hashable]]:
            for first, records in index.blocks(tick):
                self._records_read += len(records)
                for position, record in enumerate(records, first):
                    if partners[position] == UNPAIRED:
                        mark = fingerprint(index, record)
                        if mark is not None:
                            yield position, mark

        if not self._is_exhausted(pairing):
            olds, news = marks(self.before, pairing.new_of), marks(self.after, pairing.old_of)
            pairing.pair_in_place(olds, news)

    def _both_have_key(self) -> bool:
        return all(
            any(self.key in row.fields for row in map(index.form.read, index.first_records(50)))
            for index in (self.before, self.after)
        )

    def _key_of(self, index: RowIndex, record: bytes) -> str | None:
        value = index.form.read(record).fields.get(self.key or "")
        return None if value is None else str(value)  # A table's "7" is JSON's 7.

    def _pair_similar(self, pairing: Pairing, tick: Tick) -> None:
        """Tell an altered row from one dropped and another added, by the words that they share."""
        if self._is_exhausted(pairing):
            return
        window = self._effort // (pairing.old_of.count(UNPAIRED) + 1)
        for low, _, news in pairing.gaps():
            olds, pairs_before = _unpaired_from(pairing, low + 1, tick), pairing.pairs
            one_for_one = len(olds) == len(news)
            if olds and not (one_for_one and window < _LEAST_WINDOW):
                self._pair_by_words(pairing, olds, news, window, tick)
            if one_for_one and pairing.pairs == pairs_before:
                for old, new in zip(olds, news, strict=True):
                    pairing.join(old, new)
                    if not new % 2048:
                        tick()

    def _pair_by_words(
        self, pairing: Pairing, olds: Sequence[int], news: Sequence[int], window: int, tick: Tick
    ) -> None:
        """Give each output row the most similar of the next few input rows."""
        window = max(_LEAST_WINDOW, min(window, _MOST_WINDOW))
        upcoming = ((old, _words(self.before.row(old))) for old in olds)
        candidates: dict[int, set[str]] = {}
        for count, new in enumerate(news):
            if count * window % 256 < window:
                tick()
            candidates.update(islice(upcoming, window - len(candidates)))
            words = _words(self.after.row(new))
            likeness = {
                old: 2 * len(words & other) / (len(words) + len(other) or 1)
                for old, other in candidates.items()
            }
            best = max(likeness, key=likeness.__getitem__, default=None)
            if best is not None and likeness[best] >= _LEAST_LIKENESS:
                pairing.join(best, new)
                passed = [old for old in candidates if old <= best]
                for old in (best, *passed[: -window // 4]):
                    del candidates[old]

    def _walk(
        self, pairing: Pairing, unchanged: Sequence[int], tick: Tick
    ) -> Iterator[tuple[int, int]]:
        reached = 0
        for old, new in enumerate(pairing.new_of):
            if not old % 2048:
                tick()
            if new == UNPAIRED:
                yield old, UNPAIRED
            elif new >= 0:
                self.reordered |= new < reached
                if new > reached:
                    yield from _added(pairing, old, range(reached, new), tick)
                reached = max(reached, new + 1)
                if unchanged[old] != new:
                    yield old, new
        yield from _added(pairing, len(self.before), range(reached, len(self.after)), tick)


def _added(pairing: Pairing, before_old: int, news: range, tick: Tick) -> Iterator[tuple[int, int]]:
    for new in news:
        if not new % 2048:
            tick()
        if pairing.old_of[new] == UNPAIRED:
            yield ~before_old, new


def _whole_value(index: RowIndex, record: bytes) -> str:
    row = index.form.read(record)
    return canonical([row.parsed, row.value])


def _skip_blanks(index: RowIndex, partners: "array[int]", tick: Tick) -> None:
    if index.row_count < len(index):
        for first, records in index.blocks(tick):
            for position, record in enumerate(records, first):
                if index.form.is_blank(record):
                    partners[position] = SKIPPED


def _unpaired_from(pairing: Pairing, start: int, tick: Tick) -> Sequence[int]:
    olds = array("i")
    for old in range(start, len(pairing.new_of)):
        if pairing.new_of[old] >= 0:
            break
        if pairing.new_of[old] == UNPAIRED:
            olds.append(old)
        if not old % 2048:
            tick()
    return olds


def _words(row: Row) -> set[str]:
    """From values only, so that a row is known again under other field names."""
    text = " ".join(str(value)[:1000] for value in islice(leaves(row.value), 50))
    return set(_WORD.findall(text[:2000].lower()))
