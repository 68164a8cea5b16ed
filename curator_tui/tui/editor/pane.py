"""The code pane. It shows one buffer at a time, or a diff in its place."""

from collections.abc import Iterable

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.message import Message
from textual.widgets import Static

from curator_tui.base.display import visible
from curator_tui.tui.editor.buffer import Buffer
from curator_tui.tui.editor.find_bar import FindBar
from curator_tui.tui.paned_screen import MainPane
from curator_tui.tui.widgets.diff import Diff

_NOTHING_OPEN = "Open a file from the list"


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

    def __init__(self, command_keys: Iterable[str]) -> None:
        super().__init__(id="code", classes="pane")
        self.border_title = _NOTHING_OPEN
        self.buffers: dict[str, Buffer] = {}
        self.current: Buffer | None = None
        self.diff, self._find_bar = Diff(), FindBar()
        self._diff_view, self._problem = VerticalScroll(self.diff), Static(id="problem")
        self._command_keys = list(command_keys)

    def compose(self) -> ComposeResult:
        yield from (self._problem, self._diff_view, self._find_bar)

    @property
    def showing_diff(self) -> bool:
        return self._diff_view.display

    def unsaved(self) -> dict[str, str]:
        return {path: buffer.code for path, buffer in self.buffers.items() if buffer.modified}

    def buffer(self, path: str, saved: str | None, *, read_only: bool) -> Buffer:
        """The file's buffer, which is made the first time."""
        if path not in self.buffers:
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
        self.screen.set_focus(self._diff_view if self.showing_diff else self.current)

    def find(self) -> None:
        if self.current:
            self.show(self.current)
            self._find_bar.find(self.current)

    def go_to_line(self) -> None:
        if self.current:
            self.show(self.current)
            self._find_bar.go_to_line(self.current)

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
