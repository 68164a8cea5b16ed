"""Count, order and summarise the values of a field, a block of rows at a time."""

import json
import random
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, NamedTuple

from curator_tui.data.content import Tick
from curator_tui.data.look_alikes import appearance
from curator_tui.data.values import canonical

MAX_DISTINCT = 2_000

_LONGEST_KEPT = 100
_SORTED_AT_ONCE = 20_000
_MOST_COMPARED_TEXTS = 50_000


class Long(NamedTuple):
    """Stands for a value that is too long to keep a million of."""

    start: str
    digest: int
    is_text: bool


def count_keys(values: list[Any]) -> list[Hashable]:
    """Keys that are equal only for equal values of equal types, so `1` is not `true` or `"1"`."""
    return [
        value if type(value) is int or (type(value) is str and len(value) <= _LONGEST_KEPT)
        else _count_key(value)
        for value in values
    ]  # fmt: skip


def _count_key(value: Any) -> Hashable:
    if value is None:
        return None
    if isinstance(value, str):
        return Long(value[:_LONGEST_KEPT], hash(value), True)
    if isinstance(value, float | bool) and value == value:
        kind: type = type(value)
        return kind, value
    text = canonical(value)
    return (text,) if len(text) <= _LONGEST_KEPT else Long(text[:_LONGEST_KEPT], hash(text), False)


def value_of(key: Hashable) -> Any:
    """The value that a key stands for, or its `Long`."""
    if isinstance(key, tuple) and not isinstance(key, Long):
        return key[1] if len(key) > 1 else json.loads(key[0])
    return key


def look_alikes(keys: Sequence[Hashable]) -> dict[str, list[str]]:
    """For each text that looks like another, the whole group."""
    groups: dict[str, list[str]] = {}
    for key in islice(keys, _MOST_COMPARED_TEXTS):
        if isinstance(key, str):
            groups.setdefault(appearance(key), []).append(key)
    return {text: group for group in groups.values() if len(group) > 1 for text in group}


def sort_keys(values: list[Any]) -> list[Any]:
    """Numbers stay, and the rest become text or None. A long text counts by its start."""
    return [
        value[: 2 * _LONGEST_KEPT] if type(value) is str
        else value if type(value) is int else _sort_key(value)
        for value in values
    ]  # fmt: skip


def _sort_key(value: Any) -> Any:
    if value is None or value != value:
        return None
    return value if isinstance(value, int | float) else canonical(value)[: 2 * _LONGEST_KEPT]


def in_order(keys: Sequence[Any], descending: bool, tick: Tick) -> Iterator[Sequence[int]]:
    """The keys' places in runs: numbers, then texts, then nulls. Equal keys keep their order."""
    numbers, texts, nulls = array("I"), array("I"), array("I")
    for start in range(0, len(keys), _SORTED_AT_ONCE):
        for place, key in enumerate(keys[start : start + _SORTED_AT_ONCE], start):
            (texts if type(key) is str else nulls if key is None else numbers).append(place)
        tick()
    for places in (numbers, texts):
        buckets = _buckets(keys, places, tick)
        for bucket in reversed(buckets) if descending else buckets:
            yield sorted(bucket, key=keys.__getitem__, reverse=descending)
            tick()
    yield nulls


def _buckets(keys: Sequence[Any], places: Sequence[int], tick: Tick) -> list["array[int]"]:
    """One sort of a million keys would hold the interpreter, and the screen, for a second."""
    sample = random.Random(0).choices(places, k=4 * len(places) // _SORTED_AT_ONCE)
    pivots = sorted(keys[place] for place in sample)
    buckets = [array("I") for _ in range(len(pivots) + 1)]
    for start in range(0, len(places), _SORTED_AT_ONCE // 4):
        for place in places[start : start + _SORTED_AT_ONCE // 4]:
            buckets[bisect_right(pivots, keys[place])].append(place)
        tick()
    return buckets


@dataclass
class FieldSummary:
    types: Counter[type] = field(default_factory=Counter)
    numbers: tuple[float, float] | None = None
    """The least and the greatest."""
    lengths: tuple[int, int] | None = None
    """Of its texts and lists."""
    counts: Counter[Hashable] | None = field(default_factory=Counter)
    """None once there are more than `MAX_DISTINCT` values."""

    def add(self, values: list[Any], *, cells: bool) -> None:
        """With `cells`, which are all text, an empty one is null and `7` is a number."""
        if self.counts is not None:
            self.counts.update(count_keys(values))
            self.counts = self.counts if len(self.counts) <= MAX_DISTINCT else None
        values = list(map(read_cell, values)) if cells else values
        self.types.update(map(type, values))
        if numbers := [v for v in values if type(v) in (int, float) and v == v]:
            self.numbers = _widened(self.numbers, numbers)
        if lengths := [len(v) for v in values if type(v) in (str, list)]:
            self.lengths = _widened(self.lengths, lengths)


def read_cell(text: str) -> Any:
    if not text:
        return None
    if text[-1].isdigit() and text.isascii() and "_" not in text:
        try:
            return int(text) if text.lstrip("-").isdigit() else float(text)
        except ValueError:
            pass
    return text


def _widened(known: tuple[Any, Any] | None, values: list[Any]) -> tuple[Any, Any]:
    values += known or ()
    return min(values), max(values)
