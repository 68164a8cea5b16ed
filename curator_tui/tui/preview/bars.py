"""The one-line bars of the preview. A click on a word of one runs an action of the preview."""

from collections.abc import Callable

from rich.style import Style
from rich.text import Text
from textual import events
from textual.strip import Strip
from textual.widget import Widget

from curator_tui.tui.themes import Palette, palette


def clickable(label: str, style: Style, action: str) -> Text:
    return Text().append(label, style + Style.from_meta({"action": action}))


def spread(left: Text, rights: list[Text], width: int) -> Text:
    """Put the first of `rights` that fits at the right edge. The last always shows."""
    right = next((r for r in rights if left.cell_len + r.cell_len < width), rights[-1])
    left = left.copy()
    left.truncate(max(width - right.cell_len - 1, 0), overflow="ellipsis", pad=True)
    return left.append(" ").append_text(right)


def as_strip(widget: Widget, text: Text, width: int) -> Strip:
    """Leaves the background unset where the text does not set it."""
    return Strip(text.render(widget.app.console)).adjust_cell_length(width, Style())


class PreviewBar(Widget):
    ALLOW_SELECT = False
    DEFAULT_CSS = "PreviewBar { height: 1; }"

    def __init__(self, draw: Callable[[int, Palette], Text], id: str) -> None:
        super().__init__(id=id)
        self._draw = draw

    def render_line(self, y: int) -> Strip:
        text = self._draw(self.size.width, palette(self.app.current_theme))
        return as_strip(self, text, self.size.width).apply_style(self.rich_style)

    async def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            await self.app.run_action(action, self.parent)
