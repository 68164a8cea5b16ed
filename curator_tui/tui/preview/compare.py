"""Which rows a run dropped, altered or added. It keeps a few numbers a row, and never the rows."""

import json
from array import array
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Literal

from curator_tui.tui.preview.dataset import Dataset
from curator_tui.tui.preview.forms import Row
from curator_tui.tui.preview.jobs import Job
from curator_tui.tui.preview.pairing import UNPAIRED, Pairing
from curator_tui.tui.preview.similar import pair_similar

MAX_COMPARED_ROWS = 2_000_000

Kind = Literal["dropped", "altered", "added"]

_canonical = json.JSONEncoder(sort_keys=True, check_circular=False).encode


class Comparison:
    """The changes, in the order of the input. It is empty until `run` has ended."""

    def __init__(self, before: Dataset, after: Dataset, key: str | None) -> None:
        self.before, self.after, self.key = before, after, key
        self.counts: Counter[Kind] = Counter()
        self.reordered = False
        self.guessed = False
        """There is no key, so altered rows were paired by their words."""
        self.done = False
        self.problem: str | None = None
        self._pairing: Pairing | None = None
        # An added row has no input position, so it holds `~position` of the row that it precedes.
        self._olds, self._news = array("i"), array("i")

    def __len__(self) -> int:
        return len(self._olds) if self.done else 0

    @property
    def progress(self) -> float:
        pairing = self._pairing
        return pairing.progress if pairing else 0

    def positions(self, change: int) -> tuple[int | None, int | None]:
        """Where a change's row is in the input and in the output."""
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

    def first_from(self, position: int) -> int:
        """The first change at or after a position in the input."""
        return bisect_left(self._olds, position, key=lambda old: old if old >= 0 else ~old - 1)

    def run(self, job: Job) -> None:
        self.before.wait(job)
        self.after.wait(job)
        if max(len(self.before), len(self.after)) > MAX_COMPARED_ROWS:
            self.problem = f"Files of over {MAX_COMPARED_ROWS:,} rows are not compared."
        else:
            self._list_changes(self._pair(job), job)
        for dataset in (self.before, self.after):
            if dataset.problem:
                self.problem = f"{dataset.name}: {dataset.problem}"
                self._olds, self._news = array("i"), array("i")
        self._pairing, self.done = None, True

    def _pair(self, job: Job) -> Pairing:
        """The cheapest test goes first, so that most rows are never parsed."""
        pairing = self._pairing = Pairing(self.before, self.after, job)
        if self.before.form == self.after.form:
            pairing.pair_alike(lambda _, record: hash(record), altered=False)
        pairing.pair_alike(_by(lambda row: _canonical([row.parsed, row.value])), altered=False)
        if self._both_have_key():
            pairing.pair_alike(_by(self._key_of), altered=True)
        else:
            self.guessed = True
            pair_similar(pairing, job)
        return pairing

    def _both_have_key(self) -> bool:
        return all(
            any(self.key in row.fields for row in map(dataset.form.read, dataset.first_records(50)))
            for dataset in (self.before, self.after)
        )

    def _key_of(self, row: Row) -> str | None:
        value = row.fields.get(self.key or "")
        return None if value is None else str(value)  # A table's "7" is JSON's 7.

    def _list_changes(self, pairing: Pairing, job: Job) -> None:
        for old, new in self._walk(pairing, job):
            if not len(self._olds) % 1024:
                job.tick()
            self._olds.append(old)
            self._news.append(new)
            self.counts["added" if old < 0 else "dropped" if new < 0 else "altered"] += 1

    def _walk(self, pairing: Pairing, job: Job) -> Iterator[tuple[int, int]]:
        reached = 0
        for old, new in enumerate(pairing.new_of):
            if not old % 2048:
                job.tick()
            if new == UNPAIRED:
                yield old, UNPAIRED
            elif new >= 0:
                self.reordered |= new < reached
                if new > reached:
                    yield from ((~old, added) for added in pairing.unpaired_new(reached, new))
                reached = max(reached, new + 1)
                if pairing.altered[old]:
                    yield old, new
        for added in pairing.unpaired_new(reached, len(self.after)):
            yield ~len(self.before), added


def _by(identify: Callable[[Row], str | None]) -> Callable[[Dataset, bytes], int | None]:
    def fingerprint(dataset: Dataset, record: bytes) -> int | None:
        identity = identify(dataset.form.read(record))
        return None if identity is None else hash(identity)

    return fingerprint
