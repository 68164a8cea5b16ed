"""The pane's one-line parts: the tabs, the title of an open row, and the prompt."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import PurePath
from typing import ClassVar

from rich.cells import cell_len
from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical
from textual.strip import Strip
from textual.suggester import Suggester
from textual.widget import Widget
from textual.widgets import Input, Label

from curator_tui.base.display import visible
from curator_tui.base.errors import CuratorError
from curator_tui.data.expressions import MAX_CHARS
from curator_tui.tui.preview.listing import Listing
from curator_tui.tui.preview.marked import as_strip, clickable
from curator_tui.tui.preview.tabs import Tab, Tabs
from curator_tui.tui.themes import Palette, palette

TABS: tuple[Tab, ...] = ("input", "output", "changes", "file")

_TOOLS = (
    {"find": "Find", "where": "Where", "count": "Count", "sort": "Sort", "summary": "Summary"},
    {"find": "Find", "where": "Where", "summary": "Summary"},
    {"find": "Find", "summary": "Summary"},
    {"find": "/", "summary": "Σ"},
)


def spread(left: Text, rights: list[Text], width: int) -> Text:
    """Put the first of `rights` that fits at the right edge. The last always shows."""
    right = next((r for r in rights if left.cell_len + r.cell_len < width), rights[-1])
    left = left.copy()
    left.truncate(max(width - right.cell_len - 1, 0), overflow="ellipsis", pad=True)
    return left.append(" ").append_text(right)


class PreviewBar(Widget):
    """A line or a few of text. A click on a word of it runs an action of the preview."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "PreviewBar { height: 1; }"

    def __init__(self, draw: Callable[[int, Palette], list[Text]], id: str) -> None:
        super().__init__(id=id)
        self._draw = draw

    def render_line(self, y: int) -> Strip:
        lines = self._draw(self.size.width, palette(self.app.current_theme))
        text = lines[y] if y < len(lines) else Text()
        return as_strip(self, text, self.size.width).apply_style(self.rich_style)

    async def on_click(self, event: events.Click) -> None:
        if action := event.style.meta.get("action"):
            await self.app.run_action(action, self.parent)


def top_bar(
    labels: Mapping[Tab, str],
    tabs: Tabs,
    current: Tab,
    width: int,
    styles: Palette,
    *,
    questions: bool = True,
) -> Text:
    """The tabs, then as much of the counts and the tools as there is room for."""
    left = Text()
    for tab, label in labels.items():
        style = styles.text if tab in tabs.listings else styles.muted
        if tab == current or (tab, current) == ("changes", "rerun"):
            style = Style(color=styles.surface.bgcolor, bgcolor=styles.primary.color, bold=True)
        number = f" {TABS.index(tab) + 1}" * (width >= 62 and len(labels) > 1)
        left.append_text(clickable(f"{number} {label} ", style, f"view('{tab}')"))
    listing = tabs.shown(current)
    if listing is None:
        return left
    room = max(width - left.cell_len - 2, width // 2)
    status = _selected(listing, room, styles) if listing.selection else listing.status(styles)
    choices = [
        Text("  ").join([status, *(clickable(w, styles.muted, a) for a, w in tools.items())]) + " "
        for tools in (_TOOLS if questions else _TOOLS[2:])
    ]
    return spread(left, [*choices, status], width)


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


def _selected(listing: Listing, room: int, styles: Palette) -> Text:
    """The count and the latest selection, after as many earlier ones as fit."""
    assert listing.selection
    labels = [step.label for step in listing.selection.chain]
    progress = "" if listing.selection.done else f"… ({listing.selection.progress:.0%})"
    count = f" {listing.count:,}{progress} "
    tails = [", ".join(["…"] * (at > 0) + labels[at:]) for at in range(len(labels))]
    words = Text(count + next((t for t in tails if cell_len(count + t) + 3 <= room), tails[-1]))
    words.truncate(max(room - 3, 1), overflow="ellipsis")
    return clickable(f"{words.plain} × ", styles.match, "clear_filter")


def short_name(name: str, width: int = 16) -> str:
    text = Text(visible(PurePath(name).name))
    text.truncate(width, overflow="ellipsis")
    return text.plain


class _FieldSuggester(Suggester):
    """Completes the name that is being typed."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__(use_cache=False, case_sensitive=True)
        self._names = names

    def complete(self, value: str) -> str | None:
        typed = re.search(r"(`[^`]*|[\w.]*)$" if value.count("`") % 2 else r"[\w.]*$", value)
        if not (typed and typed[0]) or value.count('"') % 2 or value.count("'") % 2:
            return None
        name = next((name for name in self._names if name.startswith(typed[0])), None)
        return name and value[: typed.start()] + name

    async def get_suggestion(self, value: str) -> str | None:
        return self.complete(value)


class PreviewPrompt(Vertical):
    """The line on which the preview asks a question. A bad answer stays there, under its cause."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("tab", "complete", show=False)]
    DEFAULT_CSS = """
    PreviewPrompt {
        display: none;
        height: auto;
        background: $panel;
        Horizontal { height: 1; }
        Label { padding: 0 1; color: $text-accent; text-style: bold; }
        #preview-problem { width: 1fr; max-height: 2; color: $text-error; text-style: none; }
        Input, Input:focus { width: 1fr; background: $panel; background-tint: transparent; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self._label, self._problem = Label(markup=False), Label(id="preview-problem", markup=False)
        self._input = Input(compact=True, max_length=MAX_CHARS, select_on_focus=False)
        self._input.can_focus = False
        self._suggester = _FieldSuggester(())
        self._answer: Callable[[str], None] = lambda _: None

    def compose(self) -> ComposeResult:
        yield self._problem
        yield Horizontal(self._label, self._input)

    @property
    def is_asking(self) -> bool:
        return self.display and self.screen.focused is self._input

    def ask(
        self,
        label: str,
        hint: str,
        answer: Callable[[str], None],
        *,
        allowed: str | None = None,
        text: str = "",
        names: Sequence[str] = (),
    ) -> None:
        """`allowed` is a pattern for all that may be typed. An empty answer is no answer."""
        self._label.update(label)
        self._problem.display = False
        self._input.suggester = self._suggester = _FieldSuggester(names)
        self._input.value, self._input.placeholder, self._input.restrict = text, hint, allowed
        self._input.cursor_position = len(text)
        self._answer = answer
        self.display = self._input.can_focus = True
        self.screen.set_focus(self._input)

    def close(self) -> None:
        if self.is_asking and isinstance(self.parent, Widget):
            self.screen.set_focus(self.parent)
        self.display = self._input.can_focus = False

    def action_complete(self) -> None:
        if completed := self._suggester.complete(self._input.value):
            self._input.value = completed
            self._input.cursor_position = len(completed)

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        try:
            if event.value:
                self._answer(event.value)
        except CuratorError as error:
            self._problem.update(visible(str(error)))
            self._problem.display = True
        else:
            self.close()

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()

    def on_input_blurred(self, event: Input.Blurred) -> None:
        event.stop()
        if not self.is_asking:
            self.close()
