"""Lists of rows to show, each with the person's place in it and the filter on it."""

import re
import sys
from abc import ABC, abstractmethod
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

from rich.text import Text

from curator_tui.base.display import counted
from curator_tui.data.content import Tick
from curator_tui.data.records import Row, TableForm
from curator_tui.data.row_index import RowIndex
from curator_tui.data.values import one_line
from curator_tui.tui.preview.document import Line, row_lines
from curator_tui.tui.preview.marked import SHIFT_CHARS, Columns, Look, Marked, cell, clickable
from curator_tui.tui.preview.summary import Summary
from curator_tui.tui.themes import Palette

_CODE_POINT = re.compile(r"‹?U\+([0-9A-F]{4,6})›?", re.IGNORECASE)
_MAX_MATCHES = 2_000_000
_SAMPLED_ROWS = 100


class Query:
    """Plain text in any letter case. It is found as the file spells it, or as the screen does."""

    def __init__(self, text: str) -> None:
        meant = _CODE_POINT.sub(_character, text).replace("↵", "\n")
        spellings = {text, meant, one_line(meant)[1:-1]}
        self._needles = {spelling.lower() for spelling in spellings}
        longest_first = sorted(spellings, key=len, reverse=True)
        self.pattern = re.compile("|".join(map(re.escape, longest_first)), re.IGNORECASE)

    def matches(self, row: Row) -> bool:
        return self._is_in(row.text) or (row.parsed and self._is_in_values(row))

    def positions(self, dataset: RowIndex, tick: Tick) -> Iterator[int]:
        for first, records in dataset.blocks(tick):
            if self._may_be_in(b"\n".join(records)):
                for position, record in enumerate(records, first):
                    if self._may_be_in(record) and self.matches(dataset.form.read(record)):
                        yield position

    def _is_in(self, text: str) -> bool:
        text = text.lower()
        return any(needle in text for needle in self._needles)

    def _is_in_values(self, row: Row) -> bool:
        # A table's rows do not hold its column names.
        is_json = row.text.lstrip().startswith(("{", "[", '"')) and "\\" in row.text
        return self._is_in(one_line(row.value if is_json else list(row.fields.values()))[1:-1])

    def _may_be_in(self, raw: bytes) -> bool:
        """False is certain, and saves parsing. An escape could hide anything."""
        escaped = b"\\u" in raw or b"\\/" in raw or b'""' in raw
        return escaped or self._is_in(raw.decode(errors="surrogateescape"))


def _character(found: re.Match[str]) -> str:
    code = int(found[1], 16)
    return chr(code) if code <= sys.maxunicode else found[0]


@dataclass
class Filter:
    label: str
    """What follows the count, as in `3 broken`."""
    select: Callable[[Tick], Iterator[int]]
    query: Query | None = None
    positions: "array[int]" = field(default_factory=lambda: array("I"))
    done: bool = False

    def run(self, tick: Tick) -> None:
        for position in self.select(tick):
            self.positions.append(position)
            if len(self.positions) == _MAX_MATCHES:
                self.label += " or more"
                break
        self.done = True


class Listing(ABC):
    """An index counts the entries that pass the filter, and a position counts them all."""

    def __init__(self, summary: Summary) -> None:
        self.summary, self.dataset = summary, summary.dataset
        self.filter: Filter | None = None
        self.cursor = self.top = self.shift = 0

    @property
    def count(self) -> int:
        return len(self.filter.positions) if self.filter else self.total

    def position(self, index: int) -> int:
        return self.filter.positions[index] if self.filter else index

    def move_to(self, index: int) -> None:
        self.cursor = max(min(index, self.count - 1), 0)

    def shift_by(self, step: int) -> None:
        """Scroll sideways, but not far past the end of the rows around the cursor."""
        near = range(max(self.cursor - 2, 0), min(self.cursor + 3, self.count))
        longest = max((self.size_of(self.position(index)) for index in near), default=0)
        self.shift = max(min(self.shift + step, max(longest // SHIFT_CHARS, self.shift)), 0)

    def go_to_line(self, line: int) -> None:
        position = self.position_of(line)
        if self.filter:
            index = bisect_left(self.filter.positions, position)
            if index < self.count and self.position(index) == position:
                return self.move_to(index)
        self.filter = None
        return self.move_to(position)

    def set_filter(self, new: Filter | None) -> None:
        """Lifting a filter leaves the cursor on the same row, now among its neighbours."""
        self.cursor = self.position(self.cursor) if self.count and not new else 0
        self.filter, self.top, self.shift = new, 0, 0

    def why_empty(self) -> str:
        if self.filter:
            return "Nothing found." if self.filter.done else "Searching…"
        return self.why_none()

    @property
    @abstractmethod
    def total(self) -> int: ...

    @abstractmethod
    def why_none(self) -> str: ...

    @abstractmethod
    def status(self, styles: Palette) -> Text:
        """A few words for the top bar."""

    @abstractmethod
    def heading(self, look: Look) -> Text: ...

    @abstractmethod
    def draw(self, position: int, look: Look) -> Text: ...

    @abstractmethod
    def title(self, position: int) -> str: ...

    @abstractmethod
    def row(self, position: int) -> Row:
        """The entry's row; of two, the newer."""

    @abstractmethod
    def size_of(self, position: int) -> int:
        """The entry's bytes, counted without parsing them."""

    @abstractmethod
    def lines(self, position: int, look: Look) -> list[Line]:
        """The entry at full length."""

    @abstractmethod
    def position_of(self, line: int) -> int: ...

    @abstractmethod
    def matching(self, query: Query, tick: Tick) -> Iterator[int]: ...

    @abstractmethod
    def broken(self, tick: Tick) -> Iterator[int]: ...


class FileListing(Listing):
    """The rows of one file."""

    def __init__(self, dataset: RowIndex) -> None:
        super().__init__(Summary(dataset))
        self._columns = Columns([])
        self._sampled: tuple[bool, bool] = (False, False)

    @property
    def total(self) -> int:
        return len(self.dataset)

    @property
    def columns(self) -> Columns:
        """Sized by the first rows and, once it is known, the last, whose ids are the longest."""
        dataset = self.dataset
        known = (self.total > 0, dataset.indexed)
        if known != self._sampled and self.total:
            records = [*dataset.first_records(_SAMPLED_ROWS), dataset.record(self.total - 1)]
            sample = [dataset.form.glance(record) for record in records]
            header = dataset.form.header if isinstance(dataset.form, TableForm) else ()
            self._columns, self._sampled = Columns(sample, header), known
        return self._columns

    def shift_by(self, step: int) -> None:
        if 0 <= self.shift + step < len(self.columns):
            self.shift += step
        else:
            super().shift_by(step)

    def why_none(self) -> str:
        if self.dataset.problem:
            return f"{self.dataset.name}: {self.dataset.problem}"
        return f"{self.dataset.name} has no rows." if self.dataset.indexed else "Reading…"

    def status(self, styles: Palette) -> Text:
        dataset = self.dataset
        rows = counted(dataset.row_count, dataset.form.noun) + ("" if dataset.indexed else "…")
        text = clickable(rows, styles.text, "go_to_row")
        if broken := self.summary.broken:
            text.append(" ").append_text(clickable(f"✗ {broken:,}", styles.error, "only_broken"))
        return text

    def heading(self, look: Look) -> Text:
        if self.dataset.problem and self.total:
            return (
                Marked().add(f"✗ {self.dataset.problem}", look.styles.error).clip(look.width, look)
            )
        gutter = Text().append(f"{'‹' if look.shift else '#':>{self._digits}}  ", look.styles.muted)
        inner = replace(look, width=look.width - len(gutter), pattern=None)
        if self.columns and not look.raw:
            return gutter.append_text(self.columns.heading(inner))
        name = Marked().add(self.dataset.name, look.styles.muted)
        return gutter.append_text(name.clip(inner.width, inner))

    def draw(self, position: int, look: Look) -> Text:
        row, styles = self.glance(position), look.styles
        text = Text().append(f"{self.dataset.line(position):>{self._digits}}", styles.muted)
        text.append("  ")
        inner = replace(look, width=look.width - len(text))
        if self.columns.holds(row) and not look.raw and self._shows_match(row, inner):
            return text.append_text(self.columns.draw(row, inner))
        if row.problem:
            line = Marked().add("✗ broken ", styles.error).add(row.text)
        elif row.parsed and not look.raw:
            line = cell(row.value, look)
        else:
            line = Marked(row.text, language=self.dataset.form.language)
        return text.append_text(line.clip(inner.width, inner, look.shift * SHIFT_CHARS))

    def title(self, position: int) -> str:
        text = self.dataset.record(position).removesuffix(b"\r").decode(errors="surrogateescape")
        length = counted(len(text), "character")
        return f"Line {self.dataset.line(position):,} · {length}"

    def row(self, position: int) -> Row:
        return self.dataset.row(position)

    def glance(self, position: int) -> Row:
        return self.dataset.form.glance(self.dataset.record(position))

    def size_of(self, position: int) -> int:
        return len(self.dataset.record(position))

    def lines(self, position: int, look: Look) -> list[Line]:
        return row_lines(self.row(position), self.dataset.form.language, look)

    def position_of(self, line: int) -> int:
        return self.dataset.position_of(line)

    def matching(self, query: Query, tick: Tick) -> Iterator[int]:
        return query.positions(self.dataset, tick)

    def broken(self, tick: Tick) -> Iterator[int]:
        for first, records in self.dataset.blocks(tick):
            for position, record in enumerate(records, first):
                if self.dataset.form.read(record).problem:
                    yield position

    @property
    def _digits(self) -> int:
        return len(str(self.dataset.last_line))

    def _shows_match(self, row: Row, look: Look) -> bool:
        """A match outside the columns in view is shown in the whole row instead."""
        if not look.pattern or look.shift:
            return True
        cells = (cell(row.fields.get(name, ""), look) for name in self.columns.widths(look))
        return any(look.pattern.search(each.source) for each in cells)
