"""Lets the mouse select what Rich has drawn. Textual does that only for plain text."""

from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.segment import Segment
from rich.style import Style
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from curator_tui.tui.themes import palette

if TYPE_CHECKING:
    _Base = Widget
else:
    _Base = object  # Textual takes a widget's styles from the first widget among its bases.


class Selectable(_Base):
    """Name it first among the bases. What is copied is the lines as they were drawn."""

    ALLOW_SELECT = True
    _drawn_lines: dict[int, str] | None = None

    @property
    def allow_select(self) -> bool:
        return True

    def render_line(self, y: int) -> Strip:
        strip, y = super().render_line(y), y + self.scroll_offset.y
        self._drawn_lines = self._drawn_lines or {}
        self._drawn_lines[y] = text = strip.text
        if self.text_selection and (span := self.text_selection.get_span(y)):
            start, end = (cell_len(text[:at] if at >= 0 else text.rstrip()) for at in span)
            wash = Style(bgcolor=palette(self.app.current_theme).selection.bgcolor)
            chosen = Strip(Segment.apply_style(strip.crop(start, end), post_style=wash))
            strip = Strip.join([strip.crop(0, start), chosen, strip.crop(max(start, end))])
        return strip.apply_offsets(0, y)

    def get_selection(self, selection: Selection) -> tuple[str, str] | None:
        lines = []
        for y, text in sorted((self._drawn_lines or {}).items()):
            if y < self.virtual_size.height and (span := selection.get_span(y)):
                lines.append(text[span[0] : None if span[1] < 0 else span[1]].rstrip())
        return ("\n".join(lines), "\n") if any(lines) else None
