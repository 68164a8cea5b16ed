"""The panes of an episode, and the commands that only look. Play, watch and replay share them."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import PurePosixPath

from rich.text import Text
from textual import getters
from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical, VerticalScroll
from textual.events import Key
from textual.message import Message
from textual.widget import Widget
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from curator_tui.base.display import visible
from curator_tui.core.recording import Event, Recording, Step
from curator_tui.core.workspace import Workspace
from curator_tui.data.content import Content
from curator_tui.data.shards import find_data
from curator_tui.tui.console.prompt import ConsolePrompt
from curator_tui.tui.console.tables import as_content, table_name
from curator_tui.tui.dialogs import Reader
from curator_tui.tui.editor import navigation
from curator_tui.tui.editor.navigation import Match, Place, PlacePicker
from curator_tui.tui.editor.pane import CodePane
from curator_tui.tui.episode.log import Log, LogPane, file_of
from curator_tui.tui.preview import DatasetPreview
from curator_tui.tui.preview_keys import HELP
from curator_tui.tui.screen import BaseApp
from curator_tui.tui.themes import palette
from curator_tui.tui.widgets.pane_group import PaneGroup
from curator_tui.tui.widgets.prose import Prose, opening, typeset

BESIDE_ZOOMED = "StatusBar, KeyBar, .strip"
"""What a screen still shows when one pane fills it."""
DATA_KEYS = (
    ("enter", "In the data: open a row. In the log: go to that line, or open that table"),
    *HELP,
)


class FileTree(OptionList):
    """The workspace's files: the code first, then the data."""

    ALLOW_MAXIMIZE = True
    DEFAULT_CSS = """
    FileTree {
        padding: 0;
        text-wrap: nowrap;
        text-overflow: ellipsis;
        & > .option-list--option-disabled { color: $text-muted; }
    }
    """

    @dataclass
    class Chosen(Message):
        path: str

    def __init__(self) -> None:
        super().__init__(id="files", classes="pane", markup=False)
        self.border_title = "Files"
        self._drawn: object = None
        self._current: str | None = None

    def show(self, workspace: Workspace, modified: Collection[str], current: str | None) -> None:
        """`●` marks a modified file, and `▸` the one in the code pane."""
        code = sorted({*workspace.code, *modified}, key=_folders_last)
        data = sorted({*workspace.data, *workspace.outputs} - {*code}, key=_folders_last)
        state = (code, data, sorted(modified), current, self.app.theme)
        if state == self._drawn:
            return
        chosen = self.highlighted_option
        kept = chosen.id if chosen and current == self._current else current
        self._drawn, self._current = state, current
        self.set_options([*self._rows(code, workspace, modified), *self._rows(data, workspace, ())])
        self.highlighted = self.get_option_index(kept) if kept in (*code, *data) and kept else 0

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        event.stop()
        if event.option.id:
            self.post_message(self.Chosen(event.option.id))

    def _rows(
        self, paths: list[str], workspace: Workspace, modified: Collection[str]
    ) -> Iterator[Option]:
        styles, open_folders = palette(self.app.current_theme), list[str]()
        for path in paths:
            *folders, name = path.split("/")
            for depth, folder in enumerate(folders):
                if open_folders[: depth + 1] != folders[: depth + 1]:
                    yield Option(Text(f"{'  ' * depth} {visible(folder)}/"), disabled=True)
            open_folders = folders
            is_code = path in workspace.code or path in modified
            row = Text.assemble(
                ("▸" if path == self._current else " ", styles.primary),
                "  " * len(folders),
                (visible(name), styles.text if is_code else styles.secondary),
                (" ●" if path in modified else "", styles.warning),
                (" read-only" if path in workspace.layout.locked else "", styles.muted),
            )
            yield Option(row, id=path)


def _folders_last(path: str) -> tuple[tuple[str, ...], str]:
    return PurePosixPath(path).parent.parts, path


class Panes(PaneGroup):
    """The files, the objective, the code, the data and the log of one episode."""

    app = getters.app(BaseApp)
    SCOPED_CSS = False
    DEFAULT_CSS = """
    Panes {
        #upper { height: 5fr; }
        #lower { height: 4fr; }
        #side { width: 35%; max-width: 64; }
        #files { height: auto; max-height: 45%; }
        #objective { height: 1fr; padding: 0 1; }
        #code, #data, #log { width: 1fr; height: 1fr; }
        #data { width: 1.5fr; }
        &.-at-log #log { width: 1.5fr; }
        FileTree.pane, #log > Log {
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
    .-narrow Panes {
        #side { width: 21; }
        #data { width: 1fr; }
        &.-at-files #side { width: 32; }
        &.-at-data #data, &.-at-log #log { width: 3.5fr; }
        &.-at-data Log { text-wrap: nowrap; text-overflow: ellipsis; }
    }
    .-narrow Panes, .-short Panes {
        #objective { display: none; }
        #files { height: 1fr; max-height: 100%; }
    }
    .-short Panes.-at-data #lower, .-short Panes.-at-log #lower { height: 11fr; }
    """

    @dataclass
    class Opened(Message):
        path: str

    @dataclass
    class Searched(Message):
        """The person has seen the lines of every file that hold this text."""

        text: str

    def __init__(
        self,
        recording: Recording,
        code: CodePane,
        *outer_panes: Widget,
        prompt: ConsolePrompt | None = None,
    ) -> None:
        """The focus also goes round `outer_panes`, which the screen places."""
        super().__init__()
        self.recording, self.code, self._outer_panes = recording, code, outer_panes
        self.files, self.log_pane, workspace = FileTree(), LogPane(prompt), code.workspace
        self.output_log = self.log_pane.lines
        self.whole_tables: dict[int, Content] = {}
        """By step number. A recording holds only a table's first rows."""
        self.data = DatasetPreview(id="data", classes="pane")
        self.data.key, self.data.border_title = workspace.layout.key, "Data"
        self.data.other_outputs = workspace.layout.other_outputs
        self._objective = VerticalScroll(
            Prose(self.objective), id="objective", classes="pane", can_maximize=True
        )
        self._objective.border_title = "Objective"
        self._trail: list[tuple[str, tuple[int, int]]] = []
        """The file and the cursor before each jump."""

    @property
    def objective(self) -> str:
        return self.recording.start.observation.task_objective

    @property
    def workspace(self) -> Workspace:
        return self.code.workspace

    def compose(self) -> ComposeResult:
        with Horizontal(id="upper"):
            yield Vertical(self.files, self._objective, id="side")
            yield self.code
        yield Horizontal(self.data, self.log_pane, id="lower")

    def on_mount(self) -> None:
        layout, muted = self.workspace.layout, palette(self.app.current_theme).muted
        more = f" ({self.app.keymap.label('objective')} for the whole objective.)"
        gist = opening(self.objective).replace("`", "")[:300]
        self.output_log.opening = Text(visible(gist) + more, muted)
        if content := find_data(self.workspace.data, layout.input):
            self.data.show_input(layout.input, content)
        self._show_output()
        self.app.theme_changed_signal.subscribe(self, lambda _: self.on_code_pane_changed())

    def show(self, workspace: Workspace, events: Sequence[Event]) -> None:
        """Bring the tree, the data and the log into line with a workspace and its history."""
        ran, self.code.workspace = workspace.outputs is not self.workspace.outputs, workspace
        if ran:
            self._show_output()
        self.output_log.show(events, workspace.code)
        self.on_code_pane_changed()

    def open_file(self, path: str, *, focus: bool = True) -> None:
        if self.code.holds(path):
            self.code.show(self.code.buffer(path))
            pane: Widget = self.code
        else:
            self.data.show_file(path, self.workspace.content(path))
            pane = self.data
        if focus:
            self.focus_pane(pane)
        self.post_message(self.Opened(path))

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

    def go_to(self, place: Place | None) -> None:
        if place is None or not (
            self.code.holds(place.path) or place.path in self.workspace.paths()
        ):
            return
        if buffer := self.code.current:
            self._trail.append((buffer.path, buffer.cursor_location))
        self.open_file(place.path)
        if place.line and self.code.holds(place.path):
            self.code.buffer(place.path).go_to_line(place.line)
            self.code.refresh_title()  # A buffer that is not yet mounted reports no move.

    def open_table(self, step: Step) -> None:
        if step.table:
            content = self.whole_tables.get(step.number) or as_content(step.table)
            self.data.show_file(table_name(step), content)
            self.focus_pane(self.data)
            if (kept := content.count_lines()) < step.table.total:
                self.app.tell(f"Only the first {kept:,} of {step.table.total:,} rows were kept.")

    def ring(self) -> list[Widget]:
        has_room = self.screen.has_class("-wide") and self.screen.has_class("-tall")
        code = [self.code] if self.code.current else []
        side = [self.files, self._objective] if has_room else [self.files]
        return [*self._outer_panes, *code, self.data, self.log_pane, *side]

    def on_descendant_blur(self) -> None:
        self.on_descendant_focus()

    def on_descendant_focus(self) -> None:
        if not self.screen.is_active:
            return  # The panes keep their sizes under a dialog.
        if self.output_log.has_focus and self.output_log.text_selection:
            return  # Its lines would be wrapped anew, and other words would be selected.
        self.set_class(self.data.has_focus_within, "-at-data")
        self.set_class(self.log_pane.has_focus_within, "-at-log")
        self.set_class(self.files.has_focus, "-at-files")

    def on_file_tree_chosen(self, event: FileTree.Chosen) -> None:
        self.open_file(event.path)

    def on_key(self, event: Key) -> None:
        """A letter typed in the list of files begins a name, unless it is a command's key."""
        is_letter = event.character is not None and event.character.isalnum()
        if self.files.has_focus and is_letter and event.key not in self.screen.active_bindings:
            event.stop()
            self.action_open_file(event.character or "")

    def on_log_followed(self, event: Log.Followed) -> None:
        self.go_to(event.place)

    def on_log_table_chosen(self, event: Log.TableChosen) -> None:
        self.open_table(event.step)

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
        elif self.code.find_bar.sought is not None and self.screen.check_action("search", ()):
            self.action_search()
        else:
            self.focus_pane(self.code)
            self.code.find()

    def action_open_file(self, typed: str = "") -> None:
        code = sorted(self.code.texts())
        paths = [*code, *(path for path in self.workspace.paths() if path not in code)]
        find = partial(navigation.files_named, paths)
        self.app.push_screen(
            PlacePicker("Open a file", "name, or name:line", find, typed), self.go_to
        )

    def action_search(self) -> None:
        def closed(place: Place | None) -> None:
            if picker.typed:
                self.post_message(self.Searched(picker.typed))
            self.go_to(place)

        chosen = self.code.current.selected_text if self.code.current else ""
        typed = self.code.find_bar.sought or chosen.partition("\n")[0]
        self.code.find_bar.action_close()
        find = partial(navigation.lines_with, self.code.texts())
        picker = PlacePicker("Search all files", "the exact text", find, typed)
        self.app.push_screen(picker, closed)

    def action_definition(self) -> None:
        def find(typed: str) -> list[Match]:
            every = navigation.definitions(texts)
            return [match for defined, match in every if typed.casefold() in defined.casefold()]

        texts, buffer, name = self.code.texts(), self.code.current, ""
        if buffer and buffer.has_focus:
            name = buffer.get_text_range(*buffer.word_at(buffer.cursor_location))
            here = Place(buffer.path, buffer.cursor_location[0] + 1)
            found = navigation.definitions_of(name, texts, here)
            if len(found) == 1 and found[0].place != here:
                self.go_to(found[0].place)
                return
            name = name if len(found) > 1 else ""
        self.app.push_screen(PlacePicker("Definitions", "a name", find, name), self.go_to)

    def action_go_back(self) -> None:
        while self._trail:
            path, location = self._trail.pop()
            if self.code.holds(path):
                self.open_file(path)
                self.code.buffer(path).move_cursor(location, center=True)
                return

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
            now = self.code.texts()
            self.code.show_diff("Changes since the start", self.recording.start.code, now)
            self.focus_pane(self.code)

    def action_back_out(self) -> None:
        """Escape closes the innermost thing, or leaves the editor. It never ends anything."""
        if self.code.showing_diff and self.code.current:
            self.code.show(self.code.current)
        elif self.screen.maximized:
            self.screen.minimize()
        elif self.focused_pane() is self.code:
            self.focus_pane(self.files)
        elif self.focused_pane() is self.log_pane and self.code.current:
            self.focus_pane(self.code)

    def _show_output(self) -> None:
        name = self.workspace.layout.output
        self.data.show_output(name, find_data(self.workspace.outputs, name))
