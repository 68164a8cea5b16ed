"""The tree of the workspace's files."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import PurePosixPath

from rich.text import Text
from textual.message import Message
from textual.widgets import OptionList
from textual.widgets.option_list import Option

from curator_tui.base.display import visible
from curator_tui.core.workspace import Workspace
from curator_tui.tui.themes import palette


class FileTree(OptionList):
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
    class Opened(Message):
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
            self.post_message(self.Opened(event.option.id))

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
