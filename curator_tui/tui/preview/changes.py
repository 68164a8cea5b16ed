"""The rows that a run dropped, altered or added."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from textwrap import wrap
from typing import Any

from rich.style import Style
from rich.text import Text

from curator_tui.base.display import counted, visible
from curator_tui.data.content import Tick
from curator_tui.data.records import Row
from curator_tui.data.row_diff import Kind, RowDiff
from curator_tui.data.shared_changes import SharedChanges
from curator_tui.data.values import ABSENT, one_line
from curator_tui.tui.preview.document import Line, compared_lines, row_lines
from curator_tui.tui.preview.listing import FileListing, RowListing
from curator_tui.tui.preview.marked import (
    SHIFT_CHARS,
    Look,
    Marked,
    cell,
    clickable,
    merged,
    replaced,
)
from curator_tui.tui.preview.selection import Query, Rows
from curator_tui.tui.themes import Palette

_SIGNS: dict[Kind, str] = {"dropped": "-", "altered": "~", "added": "+"}

_MOST_DIFFERENCES = 8
_LABELLED_WIDTH = 50
"""In a narrower list, an altered span needs the room more than its field's name does."""


class ChangeListing(RowListing):
    def __init__(
        self, before: FileListing, after: FileListing, key: str | None, names: tuple[str, str]
    ) -> None:
        """`names` are what to call the two sides."""
        super().__init__(after.summary)
        self.diff = RowDiff(before.dataset, after.dataset, key)
        self.stopped = False
        self._before, self._after, self._names = before, after, names

    @property
    def files(self) -> Sequence[FileListing]:
        return [self._before, self._after]

    @property
    def is_whole(self) -> bool:
        return super().is_whole and self.diff.done and not self.diff.problem

    @property
    def layout(self) -> object:
        return super().layout, self.diff.folded

    @property
    def total(self) -> int:
        return len(self.diff)

    def why_empty(self) -> str:
        return super().why_empty().replace("found.", "found in the changes.")

    def why_none(self) -> str:
        diff = self.diff
        old, new = self._names
        if self.stopped:
            return "Stopped. Choose this tab again to start again."
        if not diff.done:
            return f"Comparing… {diff.progress:.0%}. Esc stops it." if diff.progress else ""
        if diff.only_shared and not diff.problem:
            return "No row has any other change."
        if diff.reordered and not diff.problem:
            return f"The {new} has the {old}'s rows, in another order."
        return diff.problem or f"The {new} has the same rows as the {old}."

    def notes(self, look: Look) -> list[Text]:
        """What nearly all rows share, on as many lines as it takes, up to three."""
        diff, styles = self.diff, look.styles
        if not (sentences := diff.shared_sentences()):
            return super().notes(look)
        rest = counted(diff.only_shared, "row") + " with no other change"
        action = f"{'Show' if diff.folded else 'Hide'} {rest}" if diff.only_shared else ""
        lines = wrap(
            visible(" ".join(sentences))[:1000],
            look.width,
            max_lines=2 + (look.height > 8),
            placeholder=" …",
        )
        notes = [Text(line, styles.warning) for line in lines]
        if action:
            link = clickable(f"a: {action}", styles.special, "fold")
            if notes[-1].cell_len + link.cell_len + 2 <= look.width:
                notes[-1].append("  ").append_text(link)
            elif look.height > 8 or len(notes) == 1:
                notes.append(link)
        return notes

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
        label, body = (
            _altered(old, new, self.diff.shared, inner)
            if rows[1:]
            else (Marked(), _whole(new, inner))
        )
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
        files = {"dropped": self._names[:1], "altered": self._names, "added": self._names[1:]}[kind]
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

    def scan(self, fields: Collection[str], tick: Tick) -> Iterator[Rows]:
        for some in self._stretches(tick):
            rows = {position: row for position in some if (row := self.row(position).fields)}
            yield Rows(some.stop, list(rows), list(rows.values()))

    def matching(self, query: Query, tick: Tick) -> Iterator[tuple[int, list[int]]]:
        return self._where(lambda at: any(r and query.matches(r) for r in self.diff.rows(at)), tick)

    def broken(self, tick: Tick) -> Iterator[tuple[int, list[int]]]:
        return self._where(lambda position: self.row(position).problem, tick)

    def of_kind(self, kind: Kind, tick: Tick) -> Iterator[tuple[int, list[int]]]:
        return self._where(lambda position: self.diff.kind(position) == kind, tick)

    def _where(self, test: Callable[[int], object], tick: Tick) -> Iterator[tuple[int, list[int]]]:
        return ((some.stop, list(filter(test, some))) for some in self._stretches(tick))

    def _stretches(self, tick: Tick) -> Iterator[range]:
        while not self.diff.done:
            tick(0.01)
        for start in range(0, self.total, 64):
            yield range(start, min(start + 64, self.total))
            tick()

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


def _altered(old: Row, new: Row, shared: SharedChanges, look: Look) -> tuple[Marked, Marked]:
    """The first field that differs, and how it and the others do."""
    longest = max(look.width // 3, 12)
    if look.raw or not (old.parsed and new.parsed):
        return Marked(), merged(old.text, new.text, look.styles, longest)
    found = shared.others(old.value, new.value)
    if shared:  # That a field is added has been said, but not what it holds in this row.
        found += shared.added_values(old.value, new.value)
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
