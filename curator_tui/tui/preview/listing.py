"""Lists of rows to show, each with the person's place in it and the filter on it."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from rich.text import Text

from curator_tui.base.display import counted, visible
from curator_tui.data.content import Tick
from curator_tui.data.expressions import spelled
from curator_tui.data.records import Row, TableForm
from curator_tui.data.row_index import RowIndex
from curator_tui.data.statistics import read_cell
from curator_tui.data.values import ABSENT
from curator_tui.tui.preview.document import Line, row_lines
from curator_tui.tui.preview.marked import SHIFT_CHARS, Columns, Look, Marked, cell, clickable
from curator_tui.tui.preview.selection import Query, Rows, Selection
from curator_tui.tui.preview.summary import Summary
from curator_tui.tui.themes import Palette

_SAMPLED_ROWS = 100


class Listing(ABC):
    """An index counts the entries that are selected, and a position counts them all."""

    def __init__(self, summary: Summary) -> None:
        self.summary, self.dataset = summary, summary.dataset
        self.selection: Selection | None = None
        """The latest filter or sort, which leads back through the earlier ones."""
        self.cursor = self.top = self.shift = 0

    @property
    def count(self) -> int:
        return len(self.selection.positions) if self.selection else self.total

    @property
    def field(self) -> str | None:
        """The current column, as it is typed."""
        return None

    @property
    def layout(self) -> object:
        """Changes whenever rows that are already drawn must be drawn again."""
        return self.dataset.indexed, len(str(self.dataset.last_line))

    @property
    def is_whole(self) -> bool:
        """Whether every entry that it will have is there."""
        is_selected = self.selection is None or self.selection.done
        return is_selected and self.dataset.indexed and not self.dataset.problem

    def position(self, index: int) -> int:
        return self.selection.positions[index] if self.selection else index

    def move_to(self, index: int) -> None:
        self.cursor = max(min(index, self.count - 1), 0)

    def shift_by(self, step: int, look: Look) -> None:
        """Scroll sideways, but not far past the end of the rows around the cursor."""
        near = range(max(self.cursor - 2, 0), min(self.cursor + 3, self.count))
        longest = max((self.size_of(self.position(index)) for index in near), default=0)
        self.shift = max(min(self.shift + step, max(longest // SHIFT_CHARS, self.shift)), 0)

    def index_of(self, position: int) -> int | None:
        if not self.selection:
            return position
        positions = self.selection.positions
        return positions.index(position) if position in positions else None

    def select(self, new: Selection | None, *, keep_row: bool = False) -> None:
        position = self.position(self.cursor) if keep_row and self.count else None
        self.selection, self.top = new, 0
        self.cursor = 0 if position is None else self.index_of(position) or 0
        self.shift = self.shift if self.field else 0

    def notes(self, look: Look) -> list[Text]:
        """Lines to show under the heading."""
        advice = self.selection.advice if self.selection and self.selection.done else ""
        return [Text(visible(advice.strip()), look.styles.warning)] if advice and self.count else []

    def why_empty(self) -> str:
        if not (selection := self.selection):
            return self.why_none()
        if not selection.done:
            return f"Working… {selection.progress:.0%}. Esc stops it."
        return f"Nothing found.{selection.advice}"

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


class RowListing(Listing):
    """Rows of data, which can be searched, filtered, sorted and counted."""

    @property
    @abstractmethod
    def files(self) -> Sequence["FileListing"]:
        """Where its rows come from."""

    @abstractmethod
    def position_of(self, line: int) -> int: ...

    @abstractmethod
    def scan(self, fields: Collection[str], tick: Tick) -> Iterator[Rows]:
        """Every entry that has fields, with at least the named ones."""

    @abstractmethod
    def matching(self, query: Query, tick: Tick) -> Iterator[tuple[int, list[int]]]:
        """How far it has come, with the positions that it has found since."""

    @abstractmethod
    def broken(self, tick: Tick) -> Iterator[tuple[int, list[int]]]: ...


class FileListing(RowListing):
    """The rows of one file."""

    def __init__(self, dataset: RowIndex) -> None:
        super().__init__(Summary(dataset))
        self.column = 0
        self._columns = Columns([])
        self._sampled: tuple[bool, bool] = (False, False)
        self._last: list[bytes] = []

    def build(self, tick: Tick) -> None:
        """For a background job: Parquet's last row costs the reading of a whole row group."""
        self.dataset.build(tick)
        self._last = [self.dataset.record(self.total - 1)] if self.total else []

    @property
    def total(self) -> int:
        return len(self.dataset)

    @property
    def columns(self) -> Columns:
        """Sized by the first rows and, once it is known, the last, whose ids are the longest."""
        dataset = self.dataset
        known = (self.total > 0, bool(self._last))
        if known != self._sampled and self.total:
            records = [*dataset.first_records(_SAMPLED_ROWS), *self._last]
            sample = [dataset.form.glance(record) for record in records]
            header = dataset.form.header if isinstance(dataset.form, TableForm) else ()
            self._columns, self._sampled = Columns(sample, header), known
        return self._columns

    @property
    def layout(self) -> object:
        return super().layout, self.columns

    @property
    def files(self) -> Sequence["FileListing"]:
        return [self]

    @property
    def field(self) -> str | None:
        return spelled([self._name]) if self.columns else None

    @property
    def is_table(self) -> bool:
        return isinstance(self.dataset.form, TableForm)

    @property
    def numeric_cells(self) -> set[str] | None:
        """For a table, the columns in whose first rows most cells that are filled hold numbers."""
        if not isinstance(form := self.dataset.form, TableForm):
            return None
        rows = [form.read(record).fields for record in self.dataset.first_records(_SAMPLED_ROWS)]
        columns = {
            name: [read_cell(row[name]) for row in rows if row.get(name)] for name in form.header
        }
        return {
            name
            for name, cells in columns.items()
            if 2 * sum(not isinstance(value, str) for value in cells) > len(cells)
        }

    def shift_by(self, step: int, look: Look) -> None:
        """Go to the next column. Past the last, its text scrolls."""
        last = len(self.columns) - 1
        if look.raw or last < 0 or (self.column == last and (step > 0 or self.shift > last)):
            if 0 <= self.shift + step <= last:
                self.shift += step
            else:
                super().shift_by(step, look)
            return
        self.column = max(self.column + step, 0)
        self.shift = min(self.shift, self.column)
        inner = replace(look, width=look.width - self._digits - 2)
        while self._name not in self.columns.widths(replace(inner, shift=self.shift)):
            self.shift += 1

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
            return gutter.append_text(self.columns.heading(inner, self._name))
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
        noun = "Row" if self.dataset.is_list else "Line"
        return f"{noun} {self.dataset.line(position):,} · {length}"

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

    def scan(self, fields: Collection[str], tick: Tick) -> Iterator[Rows]:
        for first, values, _ in self.dataset.scan(tick, fields):
            positions: Sequence[int] = range(first, first + len(values))
            rows: list[Any] = values
            if set(map(type, values)) != {dict}:
                positions = [at for at, row in enumerate(values, first) if type(row) is dict]
                rows = [values[position - first] for position in positions]
            yield Rows(first + len(values), positions, rows)

    def matching(self, query: Query, tick: Tick) -> Iterator[tuple[int, list[int]]]:
        return query.positions(self.dataset, tick)

    def broken(self, tick: Tick) -> Iterator[tuple[int, list[int]]]:
        for first, values, records in self.dataset.scan(tick, ()):
            unread = (at for at, value in enumerate(values) if value is ABSENT)
            found = [at for at in unread if records and self.dataset.form.read(records[at]).problem]
            yield first + len(values), [first + at for at in found]

    @property
    def _name(self) -> str:
        names = self.columns.names
        return names[min(self.column, len(names) - 1)]

    @property
    def _digits(self) -> int:
        return len(str(self.dataset.last_line))

    def _shows_match(self, row: Row, look: Look) -> bool:
        """A match outside the columns in view is shown in the whole row instead."""
        if not look.pattern or look.shift:
            return True
        cells = (cell(row.fields.get(name, ""), look) for name in self.columns.widths(look))
        return any(look.pattern.search(each.source) for each in cells)
