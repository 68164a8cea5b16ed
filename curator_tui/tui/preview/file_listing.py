"""The rows of one file."""

from collections.abc import Iterator
from dataclasses import replace

from rich.text import Text

from curator_tui.base.display import counted
from curator_tui.tui.preview.bars import clickable
from curator_tui.tui.preview.columns import SHIFT_CHARS, Columns, cell
from curator_tui.tui.preview.dataset import Dataset
from curator_tui.tui.preview.document import Line, row_lines
from curator_tui.tui.preview.forms import Row, TableForm
from curator_tui.tui.preview.jobs import Job
from curator_tui.tui.preview.listing import Listing
from curator_tui.tui.preview.marked import Look, Marked
from curator_tui.tui.preview.search import Query
from curator_tui.tui.preview.summary import Summary
from curator_tui.tui.themes import Palette

_SAMPLED_ROWS = 100


class FileListing(Listing):
    def __init__(self, dataset: Dataset) -> None:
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

    def matching(self, query: Query, job: Job) -> Iterator[int]:
        return query.positions(self.dataset, job)

    def broken(self, job: Job) -> Iterator[int]:
        for first, records in self.dataset.blocks(job):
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
