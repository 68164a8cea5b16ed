"""Searches, filters and sorts. Each narrows or orders the one before it, in a background job."""

import re
import sys
import unicodedata
from array import array
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress
from typing import Any, Literal, NamedTuple, Protocol

from curator_tui.base.display import counted, visible
from curator_tui.data.content import Tick
from curator_tui.data.expressions import Expression
from curator_tui.data.records import Row
from curator_tui.data.row_index import RowIndex
from curator_tui.data.statistics import count_keys, in_order, sort_keys
from curator_tui.data.values import one_line

MAX_ROWS = 5_000_000
"""The most that a filter finds, a sort orders or a count tells apart."""

_CODE_POINT = re.compile(r"‹?U\+([0-9A-F]{4,6})›?", re.IGNORECASE)

Found = Iterator[tuple[int, list[int]]]
"""How far some work has come, with the positions that it has found since."""


class Rows(NamedTuple):
    reached: int
    positions: Sequence[int]
    rows: list[dict[str, Any]]


class Source(Protocol):
    @property
    def total(self) -> int: ...

    def scan(self, fields: Collection[str], tick: Tick) -> Iterator[Rows]: ...


class Query:
    """Plain text in any letter case. It is found as the file spells it, or as the screen does."""

    def __init__(self, text: str) -> None:
        self.text = meant = _CODE_POINT.sub(_character, text).replace("↵", "\n")
        spellings = {text, meant, one_line(meant)[1:-1]}
        if meant == text:  # Whoever types a code point wants that one alone.
            spellings |= {unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)}
        self._needles = {spelling.lower() for spelling in spellings}
        longest_first = sorted(spellings, key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, longest_first)), re.IGNORECASE)
        self.is_literal = True
        """Every row that it has found holds the text exactly as typed."""

    def matches(self, row: Row) -> bool:
        found = self._is_in(row.text) or (row.parsed and self._is_in_values(row))
        self.is_literal &= not found or self.text in row.text
        return found

    def positions(self, dataset: RowIndex, tick: Tick) -> Found:
        for first, records in dataset.blocks(tick):
            found = []
            if self._may_be_in(b"\n".join(records)):
                for position, record in enumerate(records, first):
                    if self._is_in_record(record, dataset):
                        found.append(position)
            yield first + len(records), found

    def _is_in_record(self, record: bytes, dataset: RowIndex) -> bool:
        text = record.decode(errors="surrogateescape")
        if self._is_in(text):
            self.is_literal &= self.text in text
            return True
        return _has_escape(record) and self.matches(dataset.form.read(record))

    def _is_in(self, text: str) -> bool:
        return any(map(text.lower().__contains__, self._needles))

    def _is_in_values(self, row: Row) -> bool:
        # A table's rows do not hold its column names.
        is_json = row.text.lstrip().startswith(("{", "[", '"')) and "\\" in row.text
        return self._is_in(one_line(row.value if is_json else list(row.fields.values()))[1:-1])

    def _may_be_in(self, raw: bytes) -> bool:
        """False is certain, and saves parsing."""
        return _has_escape(raw) or self._is_in(raw.decode(errors="surrogateescape"))


def _has_escape(raw: bytes) -> bool:
    """One could hide anything from a search of the text."""
    return b"\\u" in raw or b"\\/" in raw or b'""' in raw


def _character(found: re.Match[str]) -> str:
    code = int(found[1], 16)
    return chr(code) if code <= sys.maxunicode else found[0]


@dataclass(eq=False)
class Selection:
    """The positions that are listed, in order. They grow while it runs."""

    kind: Literal["find", "broken", "change", "where", "value", "sort"]
    label: str
    """What follows the count, as in `3 broken`."""
    source: Source
    parent: "Selection | None"
    find: Callable[[Tick], Found] | None = None
    """For the kinds that have no expression."""
    own_query: Query | None = None
    expression: Expression | None = None
    key: Hashable = None
    """For `value`, the count key that the expression must give."""
    value: Any = None
    """What that key stands for, once a row has shown it."""
    descending: bool = False
    sorted_types: set[type] = field(default_factory=set)
    advice: str = ""
    """Why it may have found less than the person expects."""
    positions: "array[int]" = field(default_factory=lambda: array("I"))
    progress: float = 0
    done: bool = False

    @property
    def chain(self) -> list["Selection"]:
        return [*(self.parent.chain if self.parent else ()), self]

    @property
    def query(self) -> Query | None:
        return self.own_query or (self.parent.query if self.parent else None)

    def run(self, tick: Tick) -> None:
        if self.kind == "sort":
            self._sort(tick)
        else:
            self._filter(tick)
        if self.kind != "value" and self.expression and (failures := self.expression.failures):
            self.advice += (
                f" It failed on {counted(failures, 'row')}, perhaps on text in place of a number."
            )
        self.done = True

    def _filter(self, tick: Tick) -> None:
        parent, among = self.parent, members(self.parent, self.source, tick)
        is_sorted = any(step.kind == "sort" for step in self.chain)
        found = array("I") if is_sorted else self.positions
        for reached, some in self.find(tick) if self.find else self._tested(tick):
            found.extend(some if among is None else [at for at in some if among[at]])
            self.progress = reached / max(self.source.total, 1)
            if len(found) >= MAX_ROWS:
                self.label += f" (stopped at {counted(len(found), 'row')})"
                break
        if parent and is_sorted:
            wanted = _mask(found, self.source.total, tick)
            for stretch in _stretches(parent.positions, tick):
                self.positions.extend([position for position in stretch if wanted[position]])

    def _tested(self, tick: Tick) -> Found:
        assert self.expression
        for reached, positions, values in values_of(
            self.expression, self.source, self.parent, tick
        ):
            if self.kind == "value":
                equal = [key == self.key for key in count_keys(values)]
                self.value, values = next(compress(values, equal), self.value), equal
            yield reached, list(compress(positions, values))

    def _sort(self, tick: Tick) -> None:
        """Rows with no fields, such as broken lines, go last."""
        assert self.expression
        positions, keys = array("I"), list[Any]()
        for reached, some, values in values_of(self.expression, self.source, self.parent, tick):
            positions.extend(some)
            keys += sort_keys(values)
            self.sorted_types.update(map(type, values))
            self.progress = 0.9 * reached / max(self.source.total, 1)
            if len(keys) > MAX_ROWS:
                self.advice = f" Over {MAX_ROWS:,} rows cannot be sorted; filter them first."
                return
        listed = self.parent.positions if self.parent else range(self.source.total)
        if any(step.kind == "sort" for step in self.chain[:-1]):  # Ties keep the earlier order.
            key_at = dict(zip(positions, keys, strict=True))
            positions = array("I", filter(key_at.__contains__, listed))
            keys = [key_at[position] for position in positions]
        for run in in_order(keys, self.descending, tick):
            self.positions.extend([positions[place] for place in run])
        if len(positions) < len(listed):
            placed = _mask(positions, self.source.total, tick)
            for stretch in _stretches(listed, tick):
                self.positions.extend([position for position in stretch if not placed[position]])


def values_of(
    expression: Expression, source: Source, selection: Selection | None, tick: Tick
) -> Iterator[tuple[int, Sequence[int], list[Any]]]:
    """How far it has come, with some selected positions and the expression's value at each."""
    among = members(selection, source, tick)
    for reached, positions, rows in source.scan(expression.fields, tick):
        if among is not None:
            kept = [among[position] for position in positions]
            positions, rows = list(compress(positions, kept)), list(compress(rows, kept))
        yield reached, positions, expression.values(rows)


def members(selection: Selection | None, source: Source, tick: Tick) -> bytearray | None:
    """A flag for each position, once the selection is whole."""
    while selection and not selection.done:
        tick(0.01)
    return _mask(selection.positions, source.total, tick) if selection else None


def _mask(positions: Sequence[int], total: int, tick: Tick) -> bytearray:
    mask = bytearray(total)
    for stretch in _stretches(positions, tick):
        for position in stretch:
            mask[position] = 1
    return mask


def _stretches(positions: Sequence[int], tick: Tick) -> Iterator[Sequence[int]]:
    for start in range(0, len(positions), 20_000):
        yield positions[start : start + 20_000]
        tick()


def brief(text: str, limit: int = 40) -> str:
    return visible(text[:limit]) + "…" * (len(text) > limit)
