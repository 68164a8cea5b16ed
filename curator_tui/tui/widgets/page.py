"""Text that Rich lays out: once for each width, and so that the mouse can select it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment
from rich.style import Style
from rich.text import Text
from textual.geometry import Size
from textual.selection import Selection
from textual.strip import Strip
from textual.widget import Widget

from curator_tui.tui.themes import palette

if TYPE_CHECKING:
    _Base = Widget
else:
    _Base = object  # Textual takes a widget's styles from the first widget among its bases.


class Selectable(_Base):
    """Copies lines as they were drawn. Name it before the widget among the bases."""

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


class _LaidOut(Widget):
    """Textual would have Rich lay a renderable out again for each measurement and repaint."""

    DEFAULT_CSS = "_LaidOut { height: auto; }"

    def __init__(self, body: RenderableType = "") -> None:
        super().__init__()
        self._body: RenderableType | None = body
        self._by_width: dict[int, list[Strip]] = {}

    def draw(self) -> RenderableType:
        """For a subclass whose body depends on the theme."""
        return self._body or ""

    def update(self, body: RenderableType | None = None) -> None:
        """Show this body, or else whatever `draw` now gives."""
        self._body = body
        self._by_width.clear()
        self.refresh(layout=True)

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.update(self._body))

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        return len(self._strips(width))

    def render_line(self, y: int) -> Strip:
        strips, width = self._strips(self.size.width), self.size.width
        line = strips[y] if y < len(strips) else Strip.blank(width)
        return line.apply_style(self.rich_style)

    def _strips(self, width: int) -> list[Strip]:
        if width not in self._by_width:
            console = self.app.console
            options = console.options.update(width=width, height=None, markup=False)
            self._by_width[width] = Strip.from_lines(console.render_lines(self.draw(), options))
        return self._by_width[width]


class Page(Selectable, _LaidOut):
    pass


class Hanging:
    """Text that wraps beside a label, as a list's item does. A Rich table takes far longer."""

    def __init__(self, label: Text, text: Text, wash: Style | None = None) -> None:
        self._label, self._text, self._wash = label, text, wash

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Segment]:
        label, text = self._label, self._text
        room = max(1, options.max_width - label.cell_len)
        fits = text.cell_len <= room and "\t" not in text.plain
        for line in [text] if fits else text.wrap(console, room, overflow="fold", tab_size=4):
            whole = Text.assemble(label, line, end="")
            whole.truncate(options.max_width, overflow="crop", pad=True)
            yield from Segment.apply_style(whole.render(console), self._wash)
            yield Segment.line()
            label = Text(" " * label.cell_len)
