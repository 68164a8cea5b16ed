"""The panes of an episode, and the commands that only look. Play, watch and replay share them."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.widget import Widget

from curator_tui.base.display import visible
from curator_tui.core.recording import Event, Recording, Step
from curator_tui.core.workspace import Workspace
from curator_tui.tui import keys
from curator_tui.tui.dialogs import Reader
from curator_tui.tui.editor.buffer import Buffer
from curator_tui.tui.editor.pane import CodePane
from curator_tui.tui.episode.files import FileTree
from curator_tui.tui.episode.log import Log
from curator_tui.tui.episode.narration import Place, file_of
from curator_tui.tui.episode.status import StatusBar
from curator_tui.tui.paned_screen import PanedScreen
from curator_tui.tui.preview import DatasetPreview
from curator_tui.tui.stages import Stage
from curator_tui.tui.themes import palette
from curator_tui.tui.widgets.key_bar import KeyBar
from curator_tui.tui.widgets.prose import Prose, opening, typeset

DATA_KEYS = (
    ("1 2 3", "In the data: the input, the output, or the changes between them"),
    ("enter", "In the data: open a row. In the log: go to the line that it names"),
    ("/ g b", "In the data: search, go to a row, or show only broken lines"),
    ("- ~ +", "In the changes: show only dropped, altered or added rows"),
    ("s r c", "In the data: a summary, rows as the file spells them, or copy the row"),
)


class EpisodeScreen(PanedScreen[Stage | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.bindings(*keys.PANES),
        Binding("escape", "back_out", show=False),
    ]
    BUTTONS: ClassVar[tuple[str, ...]] = ()
    AUTO_FOCUS = ""
    ALLOW_IN_MAXIMIZED_VIEW = "StatusBar, KeyBar, .strip"
    DEFAULT_CSS = """
    EpisodeScreen {
        StatusBar { dock: top; }
        #upper { height: 5fr; }
        #lower { height: 4fr; }
        #side { width: 35%; max-width: 64; }
        #files { height: auto; max-height: 45%; }
        #objective { height: 1fr; padding: 0 1; }
        #code, #data, #log { width: 1fr; height: 1fr; }
        #data { width: 1.5fr; }
        &.-narrow #side { width: 21; }
        &.-narrow.-at-files #side { width: 32; }
        &.-narrow #data { width: 1fr; }
        &.-narrow #objective, &.-short #objective { display: none; }
        &.-narrow #files, &.-short #files { height: 1fr; max-height: 100%; }
        &.-narrow.-at-data #data, &.-narrow.-at-log #log { width: 3.5fr; }
        &.-narrow.-at-data #log { text-wrap: nowrap; text-overflow: ellipsis; }
        &.-short.-at-data #lower, &.-short.-at-log #lower { height: 11fr; }
        FileTree.pane, Log.pane {
            & > .option-list--option-highlighted {
                background: transparent;
                color: $foreground;
                text-style: none;
            }
            &:focus > .option-list--option-highlighted {
                background: $primary 25%;
                text-style: bold;
            }
        }
    }
    """

    def __init__(self, recording: Recording, workspace: Workspace) -> None:
        super().__init__()
        self.recording, self.workspace = recording, workspace
        keymap = self.app.keymap
        self.status = StatusBar(recording.start, self.buttons(), keymap)
        bound = (key for command in self.OFFERS for key in keymap.keys(command.id))
        shortcuts = [key for key in bound if "+" in key or key[0] == "f"]
        self.files, self.code, self.output_log = FileTree(), CodePane(shortcuts), Log()
        self.data = DatasetPreview(id="data", classes="pane")
        self.data.key, self.data.border_title = workspace.layout.key, "Data"
        self.data.other_outputs = workspace.layout.other_outputs
        self._objective = VerticalScroll(
            Prose(self.objective), id="objective", classes="pane", can_maximize=True
        )
        self._objective.border_title = "Objective"

    @property
    def objective(self) -> str:
        return self.recording.start.observation.task_objective

    def buttons(self) -> Sequence[str]:
        return [name for name in self.BUTTONS if self.check_action(name, ())]

    def strips(self) -> ComposeResult:
        """What goes between the status bar and the panes. Give each the class `strip`."""
        return ()

    def compose(self) -> ComposeResult:
        yield self.status
        yield from self.strips()
        with Horizontal(id="upper"):
            yield Vertical(self.files, self._objective, id="side")
            yield self.code
        yield Horizontal(self.data, self.output_log, id="lower")
        yield KeyBar()

    def on_mount(self) -> None:
        layout, muted = self.workspace.layout, palette(self.app.current_theme).muted
        more = f" ({self.app.keymap.label('objective')} for the whole objective.)"
        gist = opening(self.objective).replace("`", "")[:300]
        self.output_log.opening = Text(visible(gist) + more, muted)
        if layout.input in self.workspace.data:
            self.data.show_input(layout.input, self.workspace.data[layout.input])
        self._show_output()
        self.app.theme_changed_signal.subscribe(self, lambda _: self.on_code_pane_changed())

    def show(self, workspace: Workspace, events: Sequence[Event]) -> None:
        """Bring the tree, the data and the log into line with a workspace and its history."""
        ran, self.workspace = workspace.outputs is not self.workspace.outputs, workspace
        if ran:
            self._show_output()
        self.output_log.show(events, workspace.code)
        self.on_code_pane_changed()

    def open_file(self, path: str, *, focus: bool = True) -> None:
        if path in self.workspace.code or path in self.code.buffers:
            self.code.show(self.buffer(path))
            pane: Widget = self.code
        else:
            self.data.show_file(path, self.workspace.content(path))
            pane = self.data
        if focus:
            self.focus_pane(pane)

    def open_latest_file(self, steps: Sequence[Step], *, focus: bool) -> None:
        """The code that these steps touched last; else the entry, if it can be edited."""
        space = self.workspace
        paths = [path for path in (space.layout.entry, *sorted(space.code)) if path in space.code]
        touched = (path for path in map(file_of, reversed(steps)) if path in space.code)
        if latest := next(touched, None):
            self.open_file(latest, focus=focus)
        elif paths:
            self.open_file(next(filter(space.is_editable, paths), paths[0]), focus=focus)
        elif focus:
            self.focus_pane(self.files)

    def buffer(self, path: str) -> Buffer:
        return self.code.buffer(path, self.workspace.code.get(path), read_only=True)

    def go_to(self, place: Place) -> None:
        if place.path in self.workspace.code or place.path in self.code.buffers:
            self.open_file(place.path)
            self.buffer(place.path).go_to_line(place.line)

    def ring(self) -> list[Widget]:
        has_room = self.has_class("-wide") and self.has_class("-tall")
        code = [self.code] if self.code.current else []
        return [*code, self.data, self.output_log, self.files, *([self._objective] * has_room)]

    def on_descendant_focus(self) -> None:
        self.set_class(self.data.has_focus_within, "-at-data")
        self.set_class(self.output_log.has_focus, "-at-log")
        self.set_class(self.files.has_focus, "-at-files")

    def on_file_tree_opened(self, event: FileTree.Opened) -> None:
        self.open_file(event.path)

    def on_log_followed(self, event: Log.Followed) -> None:
        self.go_to(event.place)

    def on_code_pane_changed(self) -> None:
        current = self.code.current
        self.files.show(self.workspace, self.code.unsaved(), current.path if current else None)

    def action_objective(self) -> None:
        body = typeset(self.objective, self.app.current_theme)
        closers = self.app.keymap.keys("objective")
        self.app.push_screen(Reader(self.recording.start.task.title, body, closers))

    def action_files(self) -> None:
        self.focus_pane(self.files)

    def action_find(self) -> None:
        if self.focused_pane() is self.data:
            self.data.find()
        else:
            self.focus_pane(self.code)
            self.code.find()

    def action_go_to_line(self) -> None:
        if self.focused_pane() is self.data:
            self.data.go_to_row()
        else:
            self.focus_pane(self.code)
            self.code.go_to_line()

    def action_go_to_error(self) -> None:
        if self.output_log.latest_error:
            self.go_to(self.output_log.latest_error)
        else:
            self.app.tell("No error in the log names a line of the code.")

    def action_diff(self) -> None:
        if self.code.showing_diff and self.code.current:
            self.code.show(self.code.current)
        else:
            now = {**self.workspace.code, **self.code.unsaved()}
            self.code.show_diff("Changes since the start", self.recording.start.code, now)
            self.focus_pane(self.code)

    def action_back_out(self) -> None:
        """Escape closes the innermost thing, or leaves the editor. It never ends anything."""
        if self.code.showing_diff and self.code.current:
            self.code.show(self.code.current)
        elif self.maximized:
            self.minimize()
        elif self.focused_pane() is self.code:
            self.focus_pane(self.files)

    def _show_output(self) -> None:
        name = self.workspace.layout.output
        self.data.show_output(name, self.workspace.outputs.get(name))
