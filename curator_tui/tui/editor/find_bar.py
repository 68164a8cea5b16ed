"""The line under the editor that finds text, or goes to a line, as one types."""

import re
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.widgets import Input, Static
from textual.widgets.text_area import Selection

from curator_tui.tui.editor.area import CodeArea


class FindBar(HorizontalGroup):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,tab,shift+tab", "close", show=False),
        Binding("up", "seek(-1)", show=False),
        Binding("down", "seek(1)", show=False),
    ]
    DEFAULT_CSS = """
    FindBar {
        display: none;
        background: $panel;
        Static { width: auto; padding: 0 1; color: $text-muted; }
        #what { color: $text-accent; text-style: bold; }
        Input.-textual-compact { width: 1fr; background: $panel; background-tint: transparent; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self._what, self._status = Static(id="what"), Static(markup=False)
        self._field = Input(compact=True, max_length=200)
        self._area: CodeArea | None = None
        self._finding, self._last_sought = True, ""

    def compose(self) -> ComposeResult:
        yield from (self._what, self._field, self._status)

    def find(self, area: CodeArea) -> None:
        chosen = area.selected_text
        self._open(area, "Find", chosen if chosen and "\n" not in chosen else self._last_sought)

    def go_to_line(self, area: CodeArea) -> None:
        self._open(area, "Line", "")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if self._finding:
            self._seek(1)
        else:
            self.action_close()

    def action_seek(self, direction: int) -> None:
        if self._finding:
            self._seek(direction)

    def action_close(self) -> None:
        if self._area:
            self._area.mark(None)
            if self._field.has_focus:
                self.screen.set_focus(self._area)
        self.display, self._area = False, None

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()
        self._follow_field()

    def on_input_blurred(self) -> None:
        if self.screen.focused is not self._field:
            self.action_close()

    def _open(self, area: CodeArea, what: str, value: str) -> None:
        self._area, self._finding, self.display = area, what == "Find", True
        self._what.update(what)
        self._field.restrict = None if self._finding else r"\d{0,7}"
        self._field.value = value
        self._field.select_all()
        self.screen.set_focus(self._field)
        self._follow_field()

    def _follow_field(self) -> None:
        if self._area and self._finding:
            self._seek(0)
        elif self._area:
            self._status.update(f"of {self._area.document.line_count}")
            if self._field.value:
                self._area.go_to_line(int(self._field.value))

    def _seek(self, direction: int) -> None:
        """Select the match at the cursor (0), or the one after or before. Capitals must match."""
        area, text = self._area, self._field.value
        if area is None:
            return
        self._last_sought = text
        pattern = re.compile(re.escape(text), re.IGNORECASE if text == text.lower() else 0)
        area.mark(pattern if text else None)
        spans = [found.span() for found in pattern.finditer(area.text)] if text else []
        if not spans:
            self._status.update("no match" if text else "esc closes")
            return
        here = area.offset_of(min(area.selection))
        index = sum(start < here for start, _ in spans) % len(spans)
        is_on_it = spans[index] == (here, area.offset_of(max(area.selection)))
        index = (index + (direction if is_on_it or direction < 0 else 0)) % len(spans)
        area.selection = Selection(*map(area.location_of, spans[index]))
        area.scroll_cursor_visible(center=True)
        self._status.update(f"{index + 1} of {len(spans)} · ↑↓ · esc")
