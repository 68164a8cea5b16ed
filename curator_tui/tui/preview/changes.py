"""The rows that a run dropped, altered or added."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from rich.style import Style
from rich.text import Text

from curator_tui.base.display import visible
from curator_tui.data.content import Tick
from curator_tui.data.records import Row
from curator_tui.data.row_diff import Kind, RowDiff
from curator_tui.data.values import ABSENT, differences, one_line
from curator_tui.tui.preview.document import Line, compared_lines, row_lines
from curator_tui.tui.preview.listing import FileListing, Listing, Query
from curator_tui.tui.preview.marked import (
    SHIFT_CHARS,
    Look,
    Marked,
    cell,
    clickable,
    merged,
    replaced,
)
from curator_tui.tui.themes import Palette

_SIGNS: dict[Kind, str] = {"dropped": "-", "altered": "~", "added": "+"}

_MOST_DIFFERENCES = 8
_LABELLED_WIDTH = 50
"""In a narrower list, an altered span needs the room more than its field's name does."""


class ChangeListing(Listing):
    def __init__(self, before: FileListing, after: FileListing, key: str | None) -> None:
        super().__init__(after.summary)
        self.diff = RowDiff(before.dataset, after.dataset, key)
        self._before, self._after = before, after

    @property
    def total(self) -> int:
        return len(self.diff)

    def why_empty(self) -> str:
        return super().why_empty().replace("found.", "found in the changes.")

    def why_none(self) -> str:
        diff = self.diff
        if not diff.done:
            return f"Comparing… {diff.progress:.0%}" if diff.progress else ""
        if diff.reordered and not diff.problem:
            return "The output has the input's rows, in another order."
        return diff.problem or "The output has the same rows as the input."

    def status(self, styles: Palette) -> Text:
        before = f"{self._before.dataset.row_count:,} → "
        return Text().append(before, styles.text).append_text(self._after.status(styles))

    def heading(self, look: Look) -> Text:
        diff, text = self.diff, Text()
        if not diff.done or diff.problem:
            return text
        for kind, sign in _SIGNS.items():
            count = diff.counts[kind]
            style = _style(kind, look.styles) + Style(bold=True) if count else look.styles.muted
            text.append_text(
                clickable(f"{sign if count else ''}{count:,} {kind}", style, f"only('{kind}')")
            )
            text.append("  ")
        text.append("↕ reordered  " if diff.reordered else "", look.styles.primary)
        return text.append(self._caveat(), look.styles.muted)

    def _caveat(self) -> str:
        """Why the counts may not mean what they seem to."""
        diff, before = self.diff, self._before.dataset
        dropped, altered, added = (diff.counts[kind] for kind in _SIGNS)
        if added and dropped == before.row_count > 0:
            return f"no row comes from {visible(before.name)}  "
        if not (diff.guessed and altered):
            return ""
        # With no key and no row kept as it was, the run may well have merged or split rows.
        if diff.key is None and (dropped or added) and dropped + altered == before.row_count:
            return "rows may not correspond: altered rows are matched by guess  "
        return "altered rows are matched by guess  "

    def draw(self, position: int, look: Look) -> Text:
        kind, styles = self.diff.kind(position), look.styles
        digits = len(str(max(self._before.dataset.last_line, self.dataset.last_line)))
        text = Text().append(f"{_SIGNS[kind]} ", _style(kind, styles) + Style(bold=True))
        text.append(f"{self._lines(position)[0]:>{digits}}  ", styles.muted)
        inner = replace(look, width=look.width - len(text))
        rows = [listing.glance(at) for listing, at in self._sides(position)]
        old, new = rows[0], rows[-1]
        label, body = _altered(old, new, inner) if rows[1:] else (Marked(), _whole(new, inner))
        if look.pattern and not look.pattern.search(body.source):
            found = new if look.pattern.search(new.text) else old
            label, body = Marked(), _whole(found, inner)
        if label.source and (look.width >= _LABELLED_WIDTH or not body.stops):
            text.append_text(label.clip(max(inner.width // 2, 4), inner)).append(" ")
        text.append_text(body.clip(look.width - text.cell_len, inner, look.shift * SHIFT_CHARS))
        if kind != "altered":
            text.pad_right(look.width - text.cell_len)
            text.stylize_before(styles.added_line if kind == "added" else styles.removed_line)
        return text

    def title(self, position: int) -> str:
        kind, lines = self.diff.kind(position), self._lines(position)
        files = {"dropped": ["input"], "altered": ["input", "output"], "added": ["output"]}[kind]
        places = (f"{file} line {line:,}" for file, line in zip(files, lines, strict=True))
        return f"{kind.capitalize()} · {' → '.join(places)}"

    def row(self, position: int) -> Row:
        listing, at = self._sides(position)[-1]
        return listing.row(at)

    def size_of(self, position: int) -> int:
        return sum(listing.size_of(at) for listing, at in self._sides(position))

    def lines(self, position: int, look: Look) -> list[Line]:
        old, new = self.diff.rows(position)
        language = self.dataset.form.language
        if old and new:
            return compared_lines(old, new, language, look)
        return row_lines(self.row(position), language, look, "+" if new else "-")

    def position_of(self, line: int) -> int:
        return self.diff.first_from(self._before.position_of(line))

    def matching(self, query: Query, tick: Tick) -> Iterator[int]:
        for position in self._positions(tick):
            if any(row and query.matches(row) for row in self.diff.rows(position)):
                yield position

    def broken(self, tick: Tick) -> Iterator[int]:
        return (position for position in self._positions(tick) if self.row(position).problem)

    def of_kind(self, kind: Kind, tick: Tick) -> Iterator[int]:
        return (at for at in self._positions(tick) if self.diff.kind(at) == kind)

    def _positions(self, tick: Tick) -> Iterator[int]:
        while not self.diff.done:
            tick(0.01)
        for position in range(self.total):
            if not position % 64:
                tick()
            yield position

    def _lines(self, position: int) -> list[int]:
        """The row's line in each file that holds it."""
        return [listing.dataset.line(at) for listing, at in self._sides(position)]

    def _sides(self, position: int) -> list[tuple[FileListing, int]]:
        sides = zip((self._before, self._after), self.diff.positions(position), strict=True)
        return [(listing, at) for listing, at in sides if at is not None]


def _style(kind: Kind, styles: Palette) -> Style:
    return {"dropped": styles.error, "altered": styles.warning, "added": styles.success}[kind]


def _whole(row: Row, look: Look) -> Marked:
    """A row's values, without their names, which would take most of a narrow pane."""
    if row.problem:
        return Marked().add("✗ broken ", look.styles.error).add(row.text)
    if look.raw or not row.fields:
        return Marked(row.text)
    line = Marked()
    for value in islice(row.fields.values(), 50):
        line.add(" │ " if line.source else "", look.styles.muted).extend(cell(value, look))
    return line


def _altered(old: Row, new: Row, look: Look) -> tuple[Marked, Marked]:
    """The first field that differs, and how it and the others do."""
    longest = max(look.width // 3, 12)
    if look.raw or not (old.parsed and new.parsed):
        return Marked(), merged(old.text, new.text, look.styles, longest)
    found = list(islice(differences(old.value, new.value), 100))
    both = [each for each in found if ABSENT not in each[1:]]
    gone = [path for path, _, after in found if after is ABSENT]
    come = [(path, after) for path, before, after in found if before is ABSENT]
    parts = [
        (Marked().add(path, look.styles.key), _difference(before, after, look, longest))
        for path, before, after in both[:_MOST_DIFFERENCES]
    ]
    for path, value in come[:_MOST_DIFFERENCES]:
        parts.append((Marked().add(f"+{path}", look.styles.success), cell(value, look)))
    if gone:
        parts.append((Marked().add(f"-{' -'.join(gone)}", look.styles.error), Marked()))
    label, body = parts[0] if parts else (Marked(), _whole(new, look))
    for other_label, other_body in parts[1:]:
        body.add(" │ ", look.styles.muted).extend(other_label).add(" ").extend(other_body)
    return label, body


def _difference(old: Any, new: Any, look: Look, longest: int) -> Marked:
    if type(old) is not type(new):
        return replaced(one_line(old), one_line(new), look.styles, longest)
    if not isinstance(old, str):
        old, new = one_line(old), one_line(new)
    return merged(old, new, look.styles, longest)
