"""The pane's one-line parts: the tabs, the title of an open row, and the prompt."""

from collections.abc import Callable, Mapping
from pathlib import PurePath

from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.strip import Strip
from textual.widget import Widget
from textual.widgets import Input, Label

from curator_tui.base.display import visible
from curator_tui.tui.preview.listing import Listing
from curator_tui.tui.preview.marked import as_strip, clickable
from curator_tui.tui.preview.tabs import Tab
from curator_tui.tui.themes import Palette, palette

TABS: tuple[Tab, ...] = ("input", "output", "changes", "file")


def spread(left: Text, rights: list[Text], width: int) -> Text:
    """Put the first of `rights` that fits at the right edge. The last always shows."""
    right = next((r for r in rights if left.cell_len + r.cell_len < width), rights[-1])
    left = left.copy()
    left.truncate(max(width - right.cell_len - 1, 0), overflow="ellipsis", pad=True)
    return left.append(" ").append_text(right)


class PreviewBar(Widget):
    """One line of text. A click on a word of it runs an action of the preview."""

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


def top_bar(listings: Mapping[Tab, Listing], current: Tab, width: int, styles: Palette) -> Text:
    """The tabs, then as much of the counts and the tools as there is room for."""
    tabs = Text()
    for number, tab in enumerate(TABS, 1):
        if tab == "file" and tab not in listings:
            continue
        label = _short(listings[tab].dataset.name) if tab == "file" else tab.capitalize()
        style = styles.text if tab in listings else styles.muted
        if tab == current:
            style = Style(color=styles.surface.bgcolor, bgcolor=styles.primary.color, bold=True)
        label = f" {number} {label} " if width >= 62 else f" {label} "
        tabs.append_text(clickable(label, style, f"view('{tab}')"))
    listing = listings.get(current)
    if listing is None:
        return tabs
    status = _filter_status(listing, styles) if listing.filter else listing.status(styles)
    tools = [("Find", "Summary"), ("/", "Σ")]
    choices = [
        Text("  ").join(
            [
                status,
                clickable(find, styles.muted, "find"),
                clickable(f"{summary} ", styles.muted, "summary"),
            ]
        )
        for find, summary in tools
    ]
    return spread(tabs, [*choices, status], width)


def title_bar(title: str, width: int, styles: Palette, *, opened: bool, steps: bool) -> Text:
    """The line above a document, with the buttons that open, step and close it."""
    left = Text().append(f" {visible(title)}", styles.text + Style(bold=opened))
    if not opened:
        return spread(left, [clickable("⏎ Open ", styles.muted, "open"), Text()], width)
    buttons = Text()
    if steps:
        buttons.append_text(clickable(" ← ", styles.special, "sideways(-1)"))
        buttons.append_text(clickable(" → ", styles.special, "sideways(1)"))
    closers = [clickable(label, styles.muted, "close") for label in (" Esc closes ", " × ")]
    return spread(left, [buttons + closer for closer in closers], width)


def _filter_status(listing: Listing, styles: Palette) -> Text:
    assert listing.filter
    words = f" {listing.count:,}{'' if listing.filter.done else '…'} {listing.filter.label} × "
    return clickable(words, styles.match, "clear_filter")


def _short(name: str) -> str:
    text = Text(visible(PurePath(name).name))
    text.truncate(16, overflow="ellipsis")
    return text.plain


class PreviewPrompt(Horizontal):
    """The line on which the preview asks what to find, or where to go."""

    DEFAULT_CSS = """
    PreviewPrompt {
        display: none;
        height: 1;
        background: $panel;
        Label { padding: 0 1; color: $text-accent; text-style: bold; }
        Input, Input:focus { width: 1fr; background: $panel; background-tint: transparent; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self._label = Label(markup=False)
        self._input = Input(compact=True, max_length=200)
        self._input.can_focus = False
        self._answer: Callable[[str], None] = lambda _: None

    def compose(self) -> ComposeResult:
        yield self._label
        yield self._input

    @property
    def is_asking(self) -> bool:
        return self.display and self.screen.focused is self._input

    def ask(
        self, label: str, hint: str, answer: Callable[[str], None], allowed: str | None = None
    ) -> None:
        """`allowed` is a pattern for all that may be typed. An empty answer is no answer."""
        self._label.update(label)
        self._input.value, self._input.placeholder, self._input.restrict = "", hint, allowed
        self._answer = answer
        self.display = self._input.can_focus = True
        self.screen.set_focus(self._input)

    def close(self) -> None:
        if self.is_asking and isinstance(self.parent, Widget):
            self.screen.set_focus(self.parent)
        self.display = self._input.can_focus = False

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.close()
        if event.value:
            self._answer(event.value)

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()

    def on_input_blurred(self, event: Input.Blurred) -> None:
        event.stop()
        if not self.is_asking:
            self.close()
