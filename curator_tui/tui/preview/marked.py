"""Values as styled text that is safe to draw, and rows as a table of such cells."""

import re
from bisect import bisect_right
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import accumulate
from typing import Any, Self

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual.strip import Strip
from textual.widget import Widget

from curator_tui.base.display import visible
from curator_tui.data.look_alikes import spelled_out
from curator_tui.data.records import Row
from curator_tui.data.statistics import Long, value_of
from curator_tui.data.text_diff import Change, changed_spans
from curator_tui.data.values import ABSENT, one_line
from curator_tui.tui.highlight import Mark, safe_text, syntax_marks
from curator_tui.tui.themes import Palette

_MOST_LEXED = 4000
_MATCH_MARGIN = 200
_EMOJI_SELECTOR = "\ufe0f"  # It has no width of its own, but may widen the character before it.
SHIFT_CHARS = 16
"""How far text moves for each step to the right."""

_LEAST_WIDTH, _MOST_WIDTH = 14, 400
_GAP = 2
_MOST_COLUMNS = _MOST_TURNS = 200
_NEEDS_QUOTES = re.compile(r"null|true|false|-?\d[\d.]*|| .*|.* ", re.DOTALL)


@dataclass(frozen=True)
class Look:
    """All that decides how a row is drawn."""

    styles: Palette
    width: int
    height: int = 0
    raw: bool = False
    """Show rows as the file spells them."""
    shift: int = 0
    """Steps scrolled to the right."""
    pattern: re.Pattern[str] | None = None
    """What was searched for."""


@dataclass
class Marked:
    """Text with styles on it, before it is made safe and cut down to the part that fits."""

    source: str = ""
    marks: list[Mark] = field(default_factory=list)
    stops: list[tuple[int, int]] = field(default_factory=list)
    """The spans worth bringing into view."""
    language: str = ""
    """Highlighted when first drawn, so that lines never seen cost nothing."""

    def add(self, text: str, style: Style | None = None) -> Self:
        if style and text:
            self.marks.append((len(self.source), len(self.source) + len(text), style))
        self.source += text
        return self

    def extend(self, other: "Marked") -> Self:
        at = len(self.source)
        self.marks += [(at + start, at + end, style) for start, end, style in other.marks]
        self.stops += [(at + start, at + end) for start, end in other.stops]
        return self.add(other.source)

    def draw(self, start: int, end: int, look: Look) -> Text:
        if self.language:
            self.marks[:0] = syntax_marks(self.source[:_MOST_LEXED], self.language, look.styles)
            self.language = ""
        piece = self.source[start:end]

        def within(marks: list[Mark]) -> list[Mark]:
            return [
                (max(left - start, 0), min(right - start, len(piece)), style)
                for left, right, style in marks
                if left < end and right > start
            ]

        matches = []
        if look.pattern:
            near = max(start - _MATCH_MARGIN, 0), end + _MATCH_MARGIN
            found = look.pattern.finditer(self.source, *near)
            matches = within([(*match.span(), look.styles.match) for match in found])
        return safe_text(piece, within(self.marks), look.styles, over=matches)

    def clip(self, width: int, look: Look, skip: int = 0) -> Text:
        """One line of at most `width` cells, moved along to the first match or stop."""
        match = look.pattern.search(self.source) if look.pattern else None
        left, right = match.span() if match else self.stops[0] if self.stops else (0, 0)
        start = 0
        if right > self.fit(0, width - 1):
            lead = max(min((width - (right - left)) // 2, 24), 4)
            start = max(min(left - lead, len(self.source) - width + 2), 0)
            if right > self.fit(start, width - 2):  # Wide characters and pictures took the room.
                start = max(left - 2, 0)
        start = min(start + skip, len(self.source))
        text = Text()
        if start:
            text.append("…", look.styles.muted)
        end = self.fit(start, width - len(text))
        if end == len(self.source):
            return text.append_text(self.draw(start, end, look))
        end = self.fit(start, width - len(text) - 1)
        return text.append_text(self.draw(start, end, look)).append("…", look.styles.muted)

    def fit(self, start: int, width: int) -> int:
        """The end of the longest piece from `start` that takes at most `width` cells."""
        piece = self.source[start : start + max(width, 0)]
        if not (piece.isascii() and piece.isprintable()):
            piece = piece[: bisect_right(list(accumulate(map(_cells, piece))), width)]
        return start + len(piece)


@lru_cache(4096)
def _cells(character: str) -> int:
    return 1 if character == _EMOJI_SELECTOR else cell_len(visible(character))


def merged(old: str, new: str, styles: Palette, longest: int | None = None) -> Marked:
    """Both texts in one, each change as `«old→new»`. `longest` shortens what is not new."""
    return _with_changes(old, new, changed_spans(old, new), styles, longest)


def replaced(old: str, new: str, styles: Palette, longest: int | None = None) -> Marked:
    """As one change. What `"3.10"` and `3.1` share would only hide that the type changed."""
    return _with_changes(old, new, [Change(0, len(old), 0, len(new))], styles, longest)


def _with_changes(
    old: str, new: str, changes: list[Change], styles: Palette, longest: int | None
) -> Marked:
    line, reached = Marked(), 0
    for change in changes:
        kept = old[reached : change.old_start]
        line.add(_shortened(kept, longest and 2 * longest) if line.stops else kept)
        start = len(line.source)
        line.add("«", styles.warning)
        was, now = old[change.old_start : change.old_end], new[change.new_start : change.new_end]
        told = spelled_out(was, now)
        line.add(_shortened(was, longest) if told[0] == was else told[0], styles.deleted)
        line.add("→", styles.warning).add(told[1], styles.inserted)
        line.add("»", styles.warning)
        line.stops.append((start, len(line.source)))
        reached = change.old_end
    return line.add(old[reached:])


def _shortened(text: str, longest: int | None) -> str:
    if longest is None or len(text) <= longest:
        return text
    half = max(longest // 2, 1)
    return f"{text[:half]}…{text[-half:]}"


def clickable(label: str, style: Style, action: str) -> Text:
    return Text().append(label, style + Style.from_meta({"action": action}))


def as_strip(widget: Widget, text: Text, width: int) -> Strip:
    """Leaves the background unset where the text does not set it."""
    return Strip(text.render(widget.app.console)).adjust_cell_length(width, Style())


def cell(value: Any, look: Look, *, typed: bool = True) -> Marked:
    """Text is bare, unless it is `typed` and could be taken for something else."""
    styles = look.styles
    if value is ABSENT:
        return Marked().add("·", styles.muted)
    if isinstance(value, str):
        quoted = typed and _NEEDS_QUOTES.fullmatch(value[:40] + value[40:][-1:])
        return Marked(f'"{value}"' if quoted else value)
    if isinstance(value, list) and 0 < len(value) <= _MOST_TURNS and all(map(_turn, value)):
        line = Marked()
        for speaker, words in filter(None, map(_turn, value)):
            line.add("  " if line.source else "").add(f"{speaker}: ", styles.type).add(words)
        return line
    if isinstance(value, dict | list):
        return Marked(one_line(value), language="json")
    return Marked().add(one_line(value), styles.number)


def counted_value(
    key: Hashable, alike: Mapping[str, list[str]], look: Look, *, typed: bool = True
) -> Marked:
    """A value that was counted. One that looks like another says how it differs."""
    value = value_of(key)
    if isinstance(value, Long):
        return Marked(f"{value.start}…")
    line = cell(value, look, typed=typed or value != str(value).strip() or not value)
    if isinstance(value, str) and (group := alike.get(value)):
        line.add(f"  ≈ {spelled_out(*group)[group.index(value)]}", look.styles.warning)
    return line


class Columns:
    """A step to the right hides the first column, or moves the text once only one is left."""

    def __init__(self, sample: list[Row], names: tuple[str, ...] = ()) -> None:
        self._typed = not names
        self._wanted = {name: _width(name) for name in names[:_MOST_COLUMNS]}
        for row in sample:
            for name, value in row.fields.items():
                if name in self._wanted or len(self._wanted) < _MOST_COLUMNS:
                    least = self._wanted.get(name) or _width(name)
                    self._wanted[name] = max(least, _width(value))

    def __len__(self) -> int:
        return len(self._wanted)

    @property
    def names(self) -> list[str]:
        return list(self._wanted)

    def holds(self, row: Row) -> bool:
        """Whether no field of the row would be left out."""
        fields = row.fields
        return bool(fields) and (len(self) == _MOST_COLUMNS or fields.keys() <= self._wanted.keys())

    def heading(self, look: Look, current: str) -> Text:
        widths = self.widths(look)
        text = Text()
        for name, width in widths.items():
            click = Style.from_meta({"action": f"column({self.names.index(name)})"})
            style = look.styles.key + Style(bold=True, underline=name == current) + click
            label = Marked().add(name, style + look.styles.selection if name == current else style)
            text.append_text(_padded(label.clip(width, Look(look.styles, width)), width))
        if next(reversed(widths)) != next(reversed(self._wanted)):
            text.truncate(look.width - 1, pad=True)
            text.append("›", look.styles.special)
        return text

    def draw(self, row: Row, look: Look) -> Text:
        skip = max(look.shift - len(self) + 1, 0) * SHIFT_CHARS
        text = Text()
        for name, width in self.widths(look).items():
            value = cell(row.fields.get(name, ABSENT), look, typed=self._typed)
            text.append_text(_padded(value.clip(width, look, skip), width))
        return text

    def widths(self, look: Look) -> dict[str, int]:
        """As many columns as fit. Narrow ones get all they want, and wide ones share the rest."""
        shown: list[str] = []
        room = needed = look.width + _GAP
        for name in list(self._wanted)[min(look.shift, len(self) - 1) :]:
            needed -= min(self._wanted[name], _LEAST_WIDTH) + _GAP
            if needed < 0 and shown:
                break
            shown.append(name)
        widths = dict.fromkeys(shown, 0)
        for done, name in enumerate(sorted(shown, key=self._wanted.__getitem__)):
            widths[name] = max(min(self._wanted[name], room // (len(shown) - done) - _GAP), 1)
            room -= widths[name] + _GAP
        widths[shown[-1]] += max(room, 0)
        return widths


def _turn(value: Any) -> tuple[str, str] | None:
    """Who says what, for a plain chat message: as JSON, its field names would fill the cell."""
    if isinstance(value, dict) and len(value) == 2:
        speaker = value.get("role", value.get("from"))
        words = value.get("content", value.get("value"))
        if isinstance(speaker, str) and isinstance(words, str):
            return speaker, words
    return None


def _width(value: Any) -> int:
    text = value if isinstance(value, str) else one_line(value)
    return max(cell_len(visible(text[:_MOST_WIDTH])), 1)


def _padded(text: Text, width: int) -> Text:
    return text.append(" " * (width + _GAP - text.cell_len))
