"""The part of play that changes code: buffers, saves and drafts."""

from collections.abc import Awaitable, Callable
from functools import partial

from rich.text import Text

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.core.recording import Step
from curator_tui.core.rewards import RefusalError
from curator_tui.core.session import Session
from curator_tui.core.workspace import workspace_path
from curator_tui.tui.dialogs import Prompt
from curator_tui.tui.editor.buffer import Buffer
from curator_tui.tui.editor.drafts import Drafts
from curator_tui.tui.editor.external import edit_outside
from curator_tui.tui.episode.live import Turns, session_facts
from curator_tui.tui.episode.narration import place_in
from curator_tui.tui.episode.panes import EpisodeScreen
from curator_tui.tui.themes import palette
from curator_tui.tui.threads import in_thread

_DRAFT_SECONDS = 0.25


class EditingScreen(EpisodeScreen):
    def __init__(self, session: Session) -> None:
        self.session = session
        super().__init__(session.recording, session.workspace)
        self.turns = Turns(self, self.catch_up)
        self._drafts = Drafts(session.recording.start)
        self._drafts_fail = False

    def catch_up(self) -> None:
        """Show the session as it now is."""
        self.show(self.session.workspace, list(self.recording.events))
        self.show_status()

    def act(self, label: str, work: Callable[[], Awaitable[object]]) -> None:
        """Do something with the session, after all that was asked for before, if time allows."""

        async def within_time() -> None:
            if self.session.seconds_left == 0:
                await in_thread(self.session.end_if_out_of_time)
            elif not self.session.done:
                await work()

        self.turns.add(label, within_time)
        self.show_status()

    def show_status(self) -> None:
        styles = palette(self.app.current_theme)
        doing = next(filter(None, self.turns.waiting), "")
        busy = Text(f"{doing}…", styles.warning) if doing else ""
        self.status.update(busy, *session_facts(self.session, styles))

    def restore_drafts(self) -> None:
        for path, text in self._drafts.read().items():
            if self.workspace.is_editable(path) or path not in self.workspace.paths():
                self.buffer(path).put(text)
        if unsaved := self.code.unsaved():
            self.open_file(next(iter(unsaved)))
            self.app.tell(f"Your unsaved text is back: {', '.join(unsaved)}.")
        self.set_interval(_DRAFT_SECONDS, self.keep_work)

    def on_unmount(self) -> None:
        self.keep_work()

    def keep_work(self) -> None:
        try:
            self._drafts.write({} if self.session.done else self.code.unsaved())
        except OSError as error:
            if not self._drafts_fail:
                cause = f"Unsaved text would not survive a crash: {error.strerror}."
                self.app.tell(cause, "warning")
            self._drafts_fail = True

    def buffer(self, path: str) -> Buffer:
        locked = path in self.workspace.layout.locked
        return self.code.buffer(path, self.workspace.code.get(path), read_only=locked)

    async def save(self, texts: dict[str, str]) -> bool:
        """Save each file in turn, as one action. False if one is refused."""
        for path, text in texts.items():
            buffer = self.buffer(path)
            if buffer.is_news(text):
                step = await in_thread(self.session.save, path, text)
                if step and step.refused:
                    self._point_at_refusal(path, step)
                    return False
            buffer.accept(text, self.session.workspace.code[path])
        self.code.point_at(None)
        self.code.refresh_title()
        return True

    def action_save(self) -> None:
        if (buffer := self.code.current) and buffer.modified:
            self.act("saving", partial(self.save, {buffer.path: buffer.code}))
        else:
            self.code.point_at(None)

    def action_comment(self) -> None:
        if buffer := self._editable():
            buffer.toggle_comment()

    def action_new_file(self) -> None:
        def chosen(path: str | None) -> None:
            if path:
                self.code.show(self.buffer(path))
                self.focus_pane(self.code)

        question = "Name it, as in helpers.py. Saving it creates it."
        self.app.push_screen(Prompt("New file", question, self._new_path), chosen)

    def action_revert(self) -> None:
        if not (buffer := self._editable()):
            return
        if buffer.saved is None and not buffer.code and not self.turns.waiting:
            self.open_latest_file(self.recording.steps, focus=True)
            self.code.discard(buffer)
        else:
            buffer.put(self.recording.start.code.get(buffer.path, ""))
            self.app.tell("This is the starting code. Save to keep it, or undo with ctrl+z.")

    def action_external_editor(self) -> None:
        if not (buffer := self._editable()):
            return
        self.keep_work()
        try:
            buffer.put(edit_outside(self.app, buffer.path, buffer.code))
        except CuratorError as error:
            self.app.report(error)
        else:
            self.action_save()

    def _editable(self) -> Buffer | None:
        if (buffer := self.code.current) and not buffer.read_only:
            self.open_file(buffer.path)
            return buffer
        self.app.tell("Open a file that can be edited first.")
        return None

    def _new_path(self, name: str) -> str:
        try:
            path = workspace_path(name if "." in name else f"{name}.py")
            if path in self.code.buffers or path in self.workspace.paths():
                raise InputError(f"There is a {path} already.")
            self.workspace.check_creatable(path)
        except RefusalError as refusal:
            advice = refusal.advice.removeprefix("Invalid action: ")
            raise InputError(advice.partition(", as list_directory")[0]) from None
        return path

    def _point_at_refusal(self, path: str, step: Step) -> None:
        self.open_file(path)
        problem = step.observation.terminal_output
        for line in problem.split("\n"):
            if place := place_in(line, [path]):
                self.go_to(place)
                problem = f"line {place.line}: {line.partition(f'line {place.line}: ')[2]}"
                break
        self.code.point_at(f"Not saved: {problem}")
