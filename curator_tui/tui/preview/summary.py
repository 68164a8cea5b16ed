"""A file at a glance: each field's nulls, range and commonest values, and what is broken."""

import math
from collections import Counter
from dataclasses import dataclass, field
from threading import Lock
from typing import Any

from rich.cells import cell_len, set_cell_size
from rich.filesize import decimal

from curator_tui.base.display import counted, visible
from curator_tui.data.content import Tick
from curator_tui.data.expressions import spelled
from curator_tui.data.records import TableForm
from curator_tui.data.row_index import Block, RowIndex
from curator_tui.data.statistics import MAX_DISTINCT, FieldSummary, look_alikes
from curator_tui.data.values import ABSENT, TYPE_NAMES
from curator_tui.tui.preview.document import Line
from curator_tui.tui.preview.marked import Look, Marked, counted_value

_MAX_FIELDS, _MAX_DEPTH = 200, 3
_LEAST_BARS, _MOST_BARS = 3, 12
_COMMONEST, _VALUE_CHARS = 3, 24
_TABLE_WIDTH = 96


@dataclass
class Summary:
    dataset: RowIndex
    done: bool = False
    rows_read: int = 0
    broken: int = 0
    first_broken: list[int] = field(default_factory=list)
    """Line numbers."""
    fields: dict[tuple[str, ...], FieldSummary] = field(default_factory=dict)
    """By path, since an object's own fields are summarised too."""
    more_fields: bool = False
    lengths: Counter[int] = field(default_factory=Counter)
    """How many rows have each length, in characters as the file spells them."""
    _reached: int = 0
    _running: Lock = field(default_factory=Lock)
    _changing: Lock = field(default_factory=Lock)

    def run(self, tick: Tick) -> None:
        """After it is stopped, a later call goes on from where it was."""
        while not self._running.acquire(blocking=False):
            tick(0.01)
        try:
            for block in () if self.done else self.dataset.scan(tick, start=self._reached):
                with self._changing:
                    self._add(block)
            self.done = True
        finally:
            self._running.release()

    def lines(self, look: Look) -> list[Line]:
        """What is known so far."""
        with self._changing:
            lines = [self._totals(look)]
            if self.fields:
                lines += [Marked()] * (look.height > 12) + self._field_table(look) + [Marked()]
            lengths = sorted(self.lengths.items())
        if lengths:
            bars = max(_LEAST_BARS, min(look.height - len(lines) - 1, _MOST_BARS))
            lines += _histogram(lengths, bars, look)
        return [Line(line) for line in lines]

    def _add(self, block: Block) -> None:
        form, records = self.dataset.form, block.records
        for at, record in enumerate(records or ()):
            if block.values[at] is ABSENT:
                if form.is_blank(record):
                    continue
                if form.read(record).problem:
                    self.broken += 1
                    self.first_broken += [self.dataset.line(block.first + at)] * (self.broken <= 3)
            text = record if record.isascii() else record.decode(errors="surrogateescape")
            self.lengths[len(text) - record.endswith(b"\r")] += 1
            self.rows_read += 1
        self.rows_read += len(block.values) if records is None else 0
        self._add_fields((), [value for value in block.values if type(value) is dict])
        self._reached = block.first + len(block.values)

    def _add_fields(self, path: tuple[str, ...], rows: list[dict[str, Any]]) -> None:
        cells = isinstance(self.dataset.form, TableForm)
        for name in dict.fromkeys(name for row in rows for name in row):
            inner = (*path, name)
            if inner not in self.fields and len(self.fields) == _MAX_FIELDS:
                self.more_fields = True
                continue
            values = [row[name] for row in rows if name in row]
            summary = self.fields.setdefault(inner, FieldSummary())
            summary.add(values, cells=cells)
            if dict in summary.types and len(inner) < _MAX_DEPTH:
                self._add_fields(inner, [value for value in values if type(value) is dict])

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

    def _field_table(self, look: Look) -> list[Marked]:
        """In a narrow pane, the commonest values may need a line of their own."""
        styles, is_wide = look.styles, look.width >= _TABLE_WIDTH
        table = [["Field", "Type", "Null", "Range"]]
        for path, seen in self.fields.items():
            nulls = self.rows_read - self.broken - seen.types.total() + seen.types[type(None)]
            table.append([visible(spelled(path)[:40]), _types(seen), f"{nulls:,}", _range(seen)])
        widths = [max(map(cell_len, column)) for column in zip(*table, strict=True)]
        widths[0] = min(widths[0], look.width // 3)
        lines = []
        for cells, one in zip(table, [None, *self.fields.values()], strict=True):
            name, types, null, span = cells
            line = Marked().add(set_cell_size(name, widths[0]), styles.key if one else styles.muted)
            plain = None if one else styles.muted
            line.add(f"  {types:<{widths[1]}}  ", plain)
            line.add(
                f"{null:>{widths[2]}}", styles.warning if one and null != "0" else styles.muted
            )
            lines.append(line.add(f"  {span:<{widths[3] if is_wide else 0}}", plain))
            common = (
                self._commonest(one, look) if one else Marked().add("Commonest" * is_wide, plain)
            )
            if is_wide or cell_len(line.source + common.source) + 2 < look.width:
                line.add("  ").extend(common)
            elif common.source:
                lines.append(Marked("  ").extend(common))
        return lines + [Marked().add("and more", styles.muted)] * self.more_fields

    def _commonest(self, one: FieldSummary, look: Look) -> Marked:
        line, muted = Marked(), look.styles.muted
        if one.counts is None:
            return line.add(f"over {MAX_DISTINCT:,} values", muted)
        if one.types.keys() <= {dict, type(None)}:
            return line
        common, alike = one.counts.most_common(_COMMONEST), look_alikes(list(one.counts))
        if common[0][1] == 1 < len(one.counts):
            line.add("all different", muted)
            common = []
        for key, count in common:
            value = counted_value(key, {}, look, typed=not isinstance(self.dataset.form, TableForm))
            line.add(", " * bool(line.source), muted)
            line.add(value.source[:_VALUE_CHARS] + "…" * (len(value.source) > _VALUE_CHARS))
            line.add(f" ×{count:,}", muted)
        if common and (others := len(one.counts) - len(common)):
            line.add(f", {others:,} more", muted)
        return line.add(f"  ≈ {len(alike)} look alike" * bool(alike), look.styles.warning)


def _types(one: FieldSummary) -> str:
    kinds = [(kind, count) for kind, count in one.types.most_common() if kind is not type(None)]
    if len(kinds) < 2:
        return TYPE_NAMES[kinds[0][0]] if kinds else "null"
    return ", ".join(f"{TYPE_NAMES[kind]} ×{count:,}" for kind, count in kinds)


def _range(one: FieldSummary) -> str:
    if one.numbers:
        ends = (f"{n:,}"[:30] if isinstance(n, int) else f"{n:,.6g}" for n in one.numbers)
        return " to ".join(dict.fromkeys(ends))
    if one.lengths:
        return "length " + " to ".join(dict.fromkeys(f"{n:,}" for n in one.lengths))
    return ""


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
