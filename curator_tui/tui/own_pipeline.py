"""The playground for a user's own pipeline, where accepting a diff replaces submitting."""

from collections.abc import Mapping
from functools import partial
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.widgets import Button

from curator_tui.core.session import Session
from curator_tui.curation.importing.watching import Version
from curator_tui.curation.opening.pipeline import OwnPipeline
from curator_tui.tui import keys
from curator_tui.tui.app import CuratorApp
from curator_tui.tui.dialogs import Dialog
from curator_tui.tui.episode.play import PlayScreen
from curator_tui.tui.threads import in_thread
from curator_tui.tui.widgets.diff import Diff


class OpenApp(CuratorApp):
    pipeline: OwnPipeline
    session: Session
    """Both are set before it runs."""
    accepted: Version | None = None
    """The folder's files, once a change has been written to it."""

    async def tour(self) -> None:
        await self.push_screen_wait(OpenScreen(self))
        self.exit()


class OpenScreen(PlayScreen):
    OFFERS = keys.OPEN + keys.PANES
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*OFFERS)
    BUTTONS = ("save", "run", "write_back")
    ABOUT = (
        "This is a copy of your pipeline. Run it, look at the rows that changed, edit, and run "
        "again. Your folder stays as it is until you accept, and you see the diff first."
    )

    def __init__(self, app: OpenApp) -> None:
        super().__init__(app.session)
        self._app = app

    def on_mount(self) -> None:
        if not any(step.run for step in self.recording.steps):
            self.call_after_refresh(self.action_run)

    def allows(self, command: str) -> bool:
        return command not in keys.NEED_A_TASK and super().allows(command)

    def action_write_back(self) -> None:
        pipeline, unsaved = self._app.pipeline, self.editor.unsaved()

        async def show_diff() -> None:
            if not await self.editor.save(unsaved):
                return
            if changes := await in_thread(pipeline.changes, self.session.workspace.code):
                before = {
                    name: pipeline.originals[name]
                    for name in changes.keys() & pipeline.originals.keys()
                }
                dialog = AcceptDialog(str(pipeline.folder), before, changes)
                write = partial(self.act, "writing", partial(self._write, changes))
                self.app.push_screen(dialog, lambda yes: write() if yes else None)
            else:
                self.app.tell("Nothing is changed yet, so there is nothing to accept.")

        self.act("saving", show_diff)

    async def _write(self, changes: Mapping[str, str]) -> None:
        self._app.accepted = await in_thread(self._app.pipeline.apply, changes)
        await in_thread(self.session.step, {"command": "submit"})

    async def _show_result(self) -> None:
        await self._uncover_and_leave(None)


class AcceptDialog(Dialog[bool]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,y", "write"),
        Binding("n", "close"),
    ]
    AUTO_FOCUS = "VerticalScroll"
    DEFAULT_CSS = """
    AcceptDialog > VerticalGroup.box { width: 110; }
    AcceptDialog VerticalScroll { height: auto; max-height: 70vh; }
    AcceptDialog HorizontalGroup { margin-top: 1; align-horizontal: right; }
    AcceptDialog Button { margin-left: 2; padding: 0 1; }
    """

    def __init__(self, folder: str, before: Mapping[str, str], after: Mapping[str, str]) -> None:
        super().__init__(f"Write this to {folder}?", "↑↓ scroll · enter writes · esc goes back")
        self.diff = Diff()
        self.diff.compare(before, after)

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="box"):
            yield VerticalScroll(self.diff)
            with HorizontalGroup():
                yield Button("Write", action="screen.write", compact=True, classes="-main")
                yield Button("Go back", action="screen.close", compact=True)

    def action_write(self) -> None:
        self.answer(True)
