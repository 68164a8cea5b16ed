"""The code pane: a buffer for each open file, a find bar, and a diff in their place."""

import re
from collections.abc import Iterable
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalScroll
from textual.message import Message
from textual.widgets import Input, Static
from textual.widgets.text_area import Selection

from curator_tui.base.display import visible
from curator_tui.core.workspace import Workspace
from curator_tui.tui.editor.area import CodeArea
from curator_tui.tui.widgets.diff import Diff
from curator_tui.tui.widgets.pane_group import MainPane

_NOTHING_OPEN = "Open a file from the list"


class Buffer(CodeArea):
    """One open file, and whether it differs from the workspace's."""

    def __init__(
        self, path: str, saved: str | None, *, read_only: bool, yields: Iterable[str]
    ) -> None:
        super().__init__(path, saved or "", read_only=read_only, yields=yields)
        self.saved = saved
        """The workspace's text. None for a file that it does not hold yet."""
        self._accepted = saved

    @property
    def modified(self) -> bool:
        return self.code != self.saved

    def is_news(self, code: str) -> bool:
        """Whether saving this would do more than repeat the last save."""
        return code not in (self.saved, self._accepted)

    def accept(self, sent: str, formatted: str) -> None:
        """`sent` was saved as `formatted`. What has been typed since then is left alone."""
        self.saved, self._accepted = formatted, sent
        if self.code == sent:
            self.put(formatted)


class FindBar(HorizontalGroup):
    """The line under the code that finds text, or goes to a line, as one types."""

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

    @property
    def sought(self) -> str | None:
        """The text in the bar, while it is open for finding."""
        return self._field.value if self._area and self._finding else None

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


class CodePane(MainPane):
    DEFAULT_CSS = """
    CodePane {
        & > VerticalScroll { display: none; padding: 0 1; }
        & > #problem { display: none; dock: top; padding: 0 1; max-height: 3; }
        & > #problem { background: $error 20%; }
        & > FindBar { dock: bottom; }
    }
    """

    class Changed(Message):
        """The text of a buffer, or which one is shown."""

    def __init__(self, workspace: Workspace, command_keys: Iterable[str]) -> None:
        super().__init__(id="code", classes="pane")
        self.workspace = workspace
        self.border_title = _NOTHING_OPEN
        self.buffers: dict[str, Buffer] = {}
        self.current: Buffer | None = None
        self.diff, self.find_bar = Diff(), FindBar()
        self._diff_view, self._problem = VerticalScroll(self.diff), Static(id="problem")
        self._command_keys = list(command_keys)

    def compose(self) -> ComposeResult:
        yield from (self._problem, self._diff_view, self.find_bar)

    @property
    def showing_diff(self) -> bool:
        return self._diff_view.display

    def unsaved(self) -> dict[str, str]:
        return {path: buffer.code for path, buffer in self.buffers.items() if buffer.modified}

    def texts(self) -> dict[str, str]:
        """All the code, with what is unsaved."""
        return {**self.workspace.code, **self.unsaved()}

    def holds(self, path: str) -> bool:
        return path in self.workspace.code or path in self.buffers

    def is_read_only(self, path: str) -> bool:
        return True

    def buffer(self, path: str) -> Buffer:
        """The file's buffer, which is made the first time."""
        if path not in self.buffers:
            saved, read_only = self.workspace.code.get(path), self.is_read_only(path)
            new = Buffer(path, saved, read_only=read_only, yields=self._command_keys)
            new.display, self.buffers[path] = False, new
            self.mount(new)
        return self.buffers[path]

    def discard(self, buffer: Buffer) -> None:
        del self.buffers[buffer.path]
        buffer.remove()
        if buffer is self.current:
            self.current = None
            self.border_title, self.border_subtitle = _NOTHING_OPEN, ""
            self.post_message(self.Changed())

    def show(self, buffer: Buffer) -> None:
        if buffer is not self.current:
            self.point_at(None)
        self.current = buffer
        self._turn_to(buffer)
        self.refresh_title()

    def show_diff(self, title: str, before: dict[str, str], after: dict[str, str]) -> None:
        self.diff.compare(before, after)
        self._turn_to(self._diff_view)
        self._diff_view.scroll_home(animate=False)
        self.border_title, self.border_subtitle = Text(visible(title)), "esc shows the code"

    def point_at(self, problem: str | None) -> None:
        """Say above the code why it was not saved."""
        self._problem.display = problem is not None
        self._problem.update(Text(visible(f"✗ {problem}")))

    def take_focus(self) -> None:
        if self.screen.maximized:
            self.screen.maximize(self, container=False)
        self.screen.set_focus(self._diff_view if self.showing_diff else self.current)

    def find(self) -> None:
        if self.current:
            self.show(self.current)
            self.find_bar.find(self.current)

    def go_to_line(self) -> None:
        if self.current:
            self.show(self.current)
            self.find_bar.go_to_line(self.current)

    def refresh_title(self) -> None:
        if (buffer := self.current) and not self.showing_diff:
            mark = " (read-only)" if buffer.read_only else " ● modified" * buffer.modified
            self.border_title = Text(visible(buffer.path) + mark)
            self.on_text_area_selection_changed()
        self.post_message(self.Changed())

    def on_text_area_changed(self) -> None:
        if self.current and not self.current.modified:
            self.point_at(None)
        self.refresh_title()

    def on_text_area_selection_changed(self) -> None:
        if self.current and not self.showing_diff:
            row, column = self.current.cursor_location
            self.border_subtitle = f"{row + 1}:{column + 1}"

    def _turn_to(self, view: Buffer | VerticalScroll) -> None:
        had_focus = self.has_focus_within
        for other in (*self.buffers.values(), self._diff_view):
            other.display = other is view
        if had_focus:
            self.screen.set_focus(view)
