"""How often each value of a field occurs, commonest first."""

from collections import Counter
from collections.abc import Hashable
from dataclasses import replace
from typing import Any

from rich.style import Style
from rich.text import Text

from curator_tui.base.display import counted
from curator_tui.data.content import Tick
from curator_tui.data.expressions import Expression
from curator_tui.data.records import Row
from curator_tui.data.statistics import Long, count_keys, in_order, look_alikes, value_of
from curator_tui.data.values import one_line
from curator_tui.tui.preview.document import Line
from curator_tui.tui.preview.listing import Listing, RowListing
from curator_tui.tui.preview.marked import SHIFT_CHARS, Look, Marked, clickable, counted_value
from curator_tui.tui.preview.selection import MAX_ROWS, values_of
from curator_tui.tui.themes import Palette

_EIGHTHS = " ▏▎▍▌▋▊▉"


class CountListing(Listing):
    def __init__(self, rows: RowListing, expression: Expression, advice: str) -> None:
        super().__init__(rows.summary)
        self.rows, self.among, self.expression = rows, rows.selection, expression
        self.keys: list[Hashable] = []
        self.alike: dict[str, list[str]] = {}
        self.done = False
        self._counts: Counter[Hashable] = Counter()
        self._sum, self._progress, self._advice = 0, 0.0, advice

    def run(self, tick: Tick) -> None:
        for reached, _, values in values_of(self.expression, self.rows, self.among, tick):
            self._counts.update(count_keys(values))
            self._sum += len(values)
            self._progress = reached / max(self.rows.total, 1)
            if len(self._counts) > MAX_ROWS:
                self._advice = f" There are over {MAX_ROWS:,} different values."
                self._counts.clear()
                break
        keys, ordered = list(self._counts), list[Hashable]()
        for run in in_order(list(self._counts.values()), True, tick):
            ordered += [keys[place] for place in run]
        self.alike, self.keys = look_alikes(ordered), ordered
        self.done = True

    @property
    def total(self) -> int:
        return len(self.keys) if self.done else 0

    @property
    def is_whole(self) -> bool:
        return super().is_whole and self.done

    def as_rows(self) -> list[Any]:
        values = (self.row(position).value for position in range(self.total))
        counts = (self._counts[key] for key in self.keys)
        return [{"value": value, "rows": n} for value, n in zip(values, counts, strict=True)]

    def why_none(self) -> str:
        if self.done:
            return f"Nothing was counted.{self._advice}"
        return f"Counting… {self._progress:.0%}. Esc stops it."

    def status(self, styles: Palette) -> Text:
        words = f" {counted(self.total, 'value')} × " if self.done else " Counting… × "
        return clickable(words, styles.match, "close")

    def heading(self, look: Look) -> Text:
        if not self.total:
            return Text()
        styles = look.styles
        text = Text(f"{'rows':>{self._digits}} {'share':>6} {'':{_bar_width(look)}} ", styles.muted)
        name = Marked().add(self.expression.text, styles.key + Style(bold=True))
        if self.among:
            name.add(f"  of {self._sum:,} {self.among.label}", styles.muted)
        if self.keys == [None]:
            name.add(self._advice, styles.warning)
        return text.append_text(name.clip(look.width - text.cell_len, look))

    def draw(self, position: int, look: Look) -> Text:
        key, styles, width = self.keys[position], look.styles, _bar_width(look)
        count = self._counts[key]
        whole, part = divmod(max(8 * width * count // self._counts[self.keys[0]], 1), 8)
        text = Text(f"{count:>{self._digits},} ")
        text.append(f"{count / self._sum:>6.1%} ", styles.muted)
        text.append(f"{('█' * whole + _EIGHTHS[part])[:width]:<{width}} ", styles.secondary)
        inner = replace(look, width=look.width - text.cell_len)
        value = counted_value(key, self.alike, inner, typed=not self.is_of_cells)
        return text.append_text(value.clip(inner.width, inner, look.shift * SHIFT_CHARS))

    @property
    def is_of_cells(self) -> bool:
        return self.rows.files[-1].is_table

    def title(self, position: int) -> str:
        return counted(self._counts[self.keys[position]], "row")

    def row(self, position: int) -> Row:
        value = value_of(self.keys[position])
        value = f"{value.start}…" if isinstance(value, Long) else value
        return Row(one_line(value), value)

    def size_of(self, position: int) -> int:
        return len(self.row(position).text)

    def lines(self, position: int, look: Look) -> list[Line]:
        return [Line(counted_value(self.keys[position], self.alike, look))]

    @property
    def _digits(self) -> int:
        return max(len(f"{self._counts[self.keys[0]]:,}"), 4)


def _bar_width(look: Look) -> int:
    return max(min(look.width // 6, 20), 3)
