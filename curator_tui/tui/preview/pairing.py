"""Pair the rows of two files by a fingerprint, in flat arrays, to keep memory small."""

from array import array
from collections.abc import Callable, Iterator

from curator_tui.tui.preview.dataset import Dataset
from curator_tui.tui.preview.jobs import Job

UNPAIRED = -1
_BLANK = -2

_NONE = -1
_MOST_COPIES_PASSED = 32

_Fingerprint = Callable[[Dataset, bytes], int | None]


class Pairing:
    """For each position in one file, its partner in the other, or `UNPAIRED` or `_BLANK`."""

    def __init__(self, before: Dataset, after: Dataset, job: Job) -> None:
        self.before, self.after, self._job = before, after, job
        self.new_of, self.old_of = self._unpaired(before), self._unpaired(after)
        self.altered = bytearray(len(before))
        self._pairs = self._records_read = 0

    @property
    def progress(self) -> float:
        """A guess from 0 to 1: there are three passes, but a paired row is in no later one."""
        return min(self._records_read / (3 * (len(self.before) + len(self.after)) + 1), 0.99)

    @property
    def exhausted(self) -> bool:
        return self._pairs in (self.before.row_count, self.after.row_count)

    def join(self, old: int, new: int, *, altered: bool) -> None:
        self.new_of[old], self.old_of[new], self.altered[old] = new, old, altered
        self._pairs += 1

    def unpaired_new(self, start: int, stop: int) -> Iterator[int]:
        return (new for new in range(start, stop) if self.old_of[new] == UNPAIRED)

    def pair_alike(self, fingerprint: _Fingerprint, *, altered: bool) -> None:
        """Pair the rows still unpaired that have the same fingerprint."""
        if self.exhausted:
            return
        waiting = _Waiting(len(self.before))
        for old, mark in self._fingerprints(self.before, self.new_of, fingerprint):
            waiting.add(old, mark)
        latest = _NONE
        for new, mark in self._fingerprints(self.after, self.old_of, fingerprint):
            if new and self.old_of[new - 1] >= 0:
                latest = self.old_of[new - 1]
            if (old := waiting.take(mark, after=latest)) != _NONE:
                self.join(old, new, altered=altered)

    def _fingerprints(
        self, dataset: Dataset, partners: "array[int]", fingerprint: _Fingerprint
    ) -> Iterator[tuple[int, int]]:
        for first, records in dataset.blocks(self._job):
            self._records_read += len(records)
            for position, record in enumerate(records, first):
                if partners[position] == UNPAIRED:
                    mark = fingerprint(dataset, record)
                    if mark is not None:
                        yield position, mark

    def _unpaired(self, dataset: Dataset) -> "array[int]":
        partners = array("i", [UNPAIRED]) * len(dataset)
        if dataset.row_count < len(dataset):
            for first, records in dataset.blocks(self._job):
                for position, record in enumerate(records, first):
                    if dataset.form.is_blank(record):
                        partners[position] = _BLANK
        return partners


class _Waiting:
    """A hash table of positions by fingerprint. Each bucket is a ring, held by its last entry."""

    def __init__(self, positions: int) -> None:
        self._lasts = array("i", [_NONE]) * (positions | 1023)
        self._next = array("i", [_NONE]) * positions
        self._marks = array("q", [0]) * positions

    def add(self, position: int, mark: int) -> None:
        bucket = mark % len(self._lasts)
        last = self._lasts[bucket]
        if last == _NONE:
            self._next[position] = position
        else:
            self._next[position], self._next[last] = self._next[last], position
        self._lasts[bucket], self._marks[position] = position, mark

    def take(self, mark: int, after: int) -> int:
        """Remove a position with this fingerprint. Of copies, prefer the next one in order."""
        bucket = mark % len(self._lasts)
        previous = last = self._lasts[bucket]
        before_chosen, passed = _NONE, 0
        while last != _NONE and passed < _MOST_COPIES_PASSED:
            position = self._next[previous]
            if self._marks[position] == mark:
                if position > after:
                    return self._remove_after(previous, bucket)
                before_chosen, passed = (before_chosen if passed else previous), passed + 1
            if position == last:
                break
            previous = position
        return self._remove_after(before_chosen, bucket) if passed else _NONE

    def _remove_after(self, previous: int, bucket: int) -> int:
        position = self._next[previous]
        self._next[previous] = self._next[position]
        if position == self._lasts[bucket]:
            self._lasts[bucket] = _NONE if position == previous else previous
        return position
