"""A file at a glance: how many rows, which fields, how long, and what is broken."""

import math
from collections import Counter
from dataclasses import dataclass, field
from threading import Lock

from rich.cells import cell_len, set_cell_size
from rich.filesize import decimal

from curator_tui.base.display import counted, visible
from curator_tui.data.content import Tick
from curator_tui.data.records import Row
from curator_tui.data.row_index import RowIndex
from curator_tui.data.values import TYPE_NAMES
from curator_tui.tui.preview.document import Line
from curator_tui.tui.preview.marked import Look, Marked

_MAX_FIELDS = 200

_LEAST_BARS, _MOST_BARS = 3, 12


@dataclass
class Summary:
    dataset: RowIndex
    done: bool = False
    rows_read: int = 0
    broken: int = 0
    first_broken: list[int] = field(default_factory=list)
    """Line numbers."""
    fields: dict[str, Counter[type]] = field(default_factory=dict)
    more_fields: bool = False
    lengths: Counter[int] = field(default_factory=Counter)
    """How many rows have each length, in characters as the file spells them."""
    _claim: Lock = field(default_factory=Lock)

    def claim(self) -> bool:
        """True only for the first caller, who must then `run` it."""
        return self._claim.acquire(blocking=False)

    def run(self, tick: Tick) -> None:
        for first, records in self.dataset.blocks(tick):
            form = self.dataset.form
            for position, record in enumerate(records, first):
                if not form.is_blank(record):
                    self._count(form.read(record), position)
        self.done = True

    def lines(self, look: Look) -> list[Line]:
        """What is known so far. Copies are taken, as `run` may be adding to the counts."""
        fields = {name: dict(types) for name, types in dict(self.fields).items()}
        roomy = look.height >= len(fields) + _LEAST_BARS + 7
        lines = [self._totals(look)]
        if fields and roomy:
            lines += [Marked(), *self._field_table(fields, look), Marked()]
        elif fields:
            lines.append(self._field_list(fields, look))
        if lengths := sorted(dict(self.lengths).items()):
            used = sum(1 + len(line.source) // max(look.width, 1) for line in lines)
            bars = max(_LEAST_BARS, min(look.height - used - 1, _MOST_BARS))
            lines += _histogram(lengths, bars, look)
        return [Line(line) for line in lines]

    def _count(self, row: Row, position: int) -> None:
        self.rows_read += 1
        self.lengths[len(row.text)] += 1
        if row.problem:
            self.broken += 1
            if self.broken <= 3:
                self.first_broken.append(self.dataset.line(position))
        for name, value in row.fields.items():
            if name in self.fields:
                self.fields[name][type(value)] += 1
            elif len(self.fields) < _MAX_FIELDS:
                self.fields[name] = Counter([type(value)])
            else:
                self.more_fields = True

    def _totals(self, look: Look) -> Marked:
        dataset, styles = self.dataset, look.styles
        line = Marked().add(counted(dataset.row_count, dataset.form.noun), styles.primary)
        line.add(f" · {decimal(dataset.size)}")
        if blank := len(dataset) - dataset.row_count:
            line.add(f" · {blank:,} blank")
        if self.broken:
            numbers = ", ".join(map(str, self.first_broken)) + ("…" if self.broken > 3 else "")
            line.add(" · ").add(f"✗ {self.broken:,} broken: line {numbers}", styles.error)
        if not self.done:
            line.add(f" · {self.rows_read / max(dataset.row_count, 1):.0%} read", styles.muted)
        return line

    def _field_table(self, fields: dict[str, dict[type, int]], look: Look) -> list[Marked]:
        names = {name: visible(name[:40]) for name in fields}
        width = min(max(5, *map(cell_len, names.values())), look.width // 3) + 2
        digits = max(len(f"{self.rows_read:,}"), 4)
        lines = [Marked().add(f"{'Field':<{width}}{'Rows':>{digits}}  Type", look.styles.muted)]
        for name, types in fields.items():
            line = Marked().add(set_cell_size(names[name], width - 2) + "  ", look.styles.key)
            kinds = [
                TYPE_NAMES[kind] + (f" ({count:,})" if len(types) > 1 else "")
                for kind, count in types.items()
            ]
            lines.append(line.add(f"{sum(types.values()):>{digits},}  {', '.join(kinds)}"))
        if self.more_fields:
            lines.append(Marked().add("and more", look.styles.muted))
        return lines

    def _field_list(self, fields: dict[str, dict[type, int]], look: Look) -> Marked:
        line = Marked().add("Fields", look.styles.muted)
        for name, types in fields.items():
            line.add("  ").add(name[:40], look.styles.key)
            if self.done and (count := sum(types.values())) < self.rows_read - self.broken:
                line.add(f" (in {count:,})", look.styles.muted)
        return line.add("  and more" * self.more_fields, look.styles.muted)


def _histogram(lengths: list[tuple[int, int]], most_bars: int, look: Look) -> list[Marked]:
    shortest, longest = lengths[0][0], lengths[-1][0]
    title = Marked().add("Length in characters", look.styles.muted)
    title.add(f"  {shortest:,} to {longest:,}, median {_quantile(lengths, 0.5):,}")
    bars = _bars(lengths, most_bars)
    label_width = max(map(len, bars))
    tallest = max(bars.values())
    room = max(min(look.width - label_width - len(f"{tallest:,}") - 3, 60), 1)
    lines = [title]
    for label, count in bars.items():
        bar = "■" * math.ceil(room * count / tallest)
        line = Marked().add(f"{label:>{label_width}} ", look.styles.muted)
        lines.append(line.add(bar, look.styles.secondary).add(f" {count:,}"))
    return lines


def _bars(lengths: list[tuple[int, int]], most_bars: int) -> dict[str, int]:
    """Equal ranges, but rows far longer than the rest share the last, or they would flatten it."""
    low, longest = lengths[0][0], lengths[-1][0]
    usual = _quantile(lengths, 0.95)
    has_tail = longest > 2 * usual
    high = usual if has_tail else longest
    step = math.ceil((high - low + 1) / (most_bars - has_tail))
    bars = {}
    for start in range(low, high + 1, step):
        end = min(start + step - 1, high)
        label = f"{start:,}" if start == end else f"{start:,}–{end:,}"
        bars[label] = sum(count for length, count in lengths if start <= length <= end)
    if has_tail:
        bars[f"over {high:,}"] = sum(count for length, count in lengths if length > high)
    return bars


def _quantile(lengths: list[tuple[int, int]], share: float) -> int:
    wanted = share * sum(count for _, count in lengths)
    for length, count in lengths:
        wanted -= count
        if wanted <= 0:
            return length
    return lengths[-1][0]
