"""Rows as a table whose columns share the width of the pane."""

import re
from typing import Any

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text

from curator_tui.base.display import visible
from curator_tui.tui.preview.forms import Row
from curator_tui.tui.preview.marked import Look, Marked
from curator_tui.tui.preview.values import ABSENT, one_line

SHIFT_CHARS = 16
"""How far text moves for each step to the right."""

_LEAST_WIDTH, _MOST_WIDTH = 14, 400
_GAP = 2
_MOST_COLUMNS = _MOST_TURNS = 200
_NEEDS_QUOTES = re.compile(r"null|true|false|-?\d[\d.]*|| .*|.* ", re.DOTALL)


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

    def holds(self, row: Row) -> bool:
        """Whether no field of the row would be left out."""
        fields = row.fields
        return bool(fields) and (len(self) == _MOST_COLUMNS or fields.keys() <= self._wanted.keys())

    def heading(self, look: Look) -> Text:
        widths = self.widths(look)
        text = Text()
        for name, width in widths.items():
            label = Marked().add(name, look.styles.key + Style(bold=True))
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
