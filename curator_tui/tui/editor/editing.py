"""The code pane of a player: it saves to a session, and keeps drafts of unsaved text."""

import os
import shlex
import shutil
import subprocess
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from textual import getters
from textual.app import App, SuspendNotSupported
from textual.message import Message

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.core.formatting import check_syntax
from curator_tui.core.recording import Step
from curator_tui.core.rewards import RefusalError
from curator_tui.core.session import Session
from curator_tui.core.workspace import workspace_path
from curator_tui.data import read_text
from curator_tui.tui.dialogs import Prompt
from curator_tui.tui.editor.drafts import Drafts
from curator_tui.tui.editor.pane import Buffer, CodePane
from curator_tui.tui.screen import BaseApp
from curator_tui.tui.threads import in_thread

_USUAL_EDITORS = ("nano", "vim", "vi", "notepad")
_DRAFT_SECONDS = 0.25


class Editor(CodePane):
    app = getters.app(BaseApp)

    class SaveWanted(Message):
        """An external editor has changed the open file."""

    @dataclass
    class Refused(Message):
        """A file was not saved. The line is known for a syntax error."""

        path: str
        line: int | None
        problem: str

    def __init__(self, session: Session, command_keys: Iterable[str]) -> None:
        super().__init__(session.workspace, command_keys)
        self._session, self._drafts = session, Drafts(session.recording.start)
        self._drafts_fail = False

    def is_read_only(self, path: str) -> bool:
        return path in self.workspace.layout.locked

    def restore_drafts(self) -> list[str]:
        """Bring back the text that was unsaved, and keep it from now on. Gives the files."""
        for path, text in self._drafts.read().items():
            if self.workspace.is_editable(path) or path not in self.workspace.paths():
                self.buffer(path).put(text)
        self.set_interval(_DRAFT_SECONDS, self.keep_drafts)
        return list(self.unsaved())

    def keep_drafts(self) -> None:
        try:
            self._drafts.write({} if self._session.done else self.unsaved())
        except OSError as error:
            if not self._drafts_fail:
                cause = f"Unsaved text would not survive a crash: {error.strerror}."
                self.app.tell(cause, "warning")
            self._drafts_fail = True

    async def save(self, texts: dict[str, str]) -> bool:
        """Save each file in turn, as one step each. False if one is refused."""
        for path, text in texts.items():
            buffer = self.buffer(path)
            if buffer.is_news(text):
                step = await in_thread(self._session.save, path, text)
                if step and step.refused:
                    self.post_message(self.Refused(path, *_why_refused(path, text, step)))
                    return False
            buffer.accept(text, self._session.workspace.code[path])
        self.point_at(None)
        self.refresh_title()
        return True

    async def save_what_is_valid(self) -> None:
        """For when time is up. A file that does not parse keeps its saved text."""
        for path, text in self.unsaved().items():
            with suppress(SyntaxError):
                if path.endswith(".py"):
                    check_syntax(text)
                await self.save({path: text})

    def editable(self) -> Buffer | None:
        """The open file, brought into view. If it cannot be edited, the player is told."""
        if (buffer := self.current) and not buffer.read_only:
            self.show(buffer)
            self.take_focus()
            return buffer
        self.app.tell("Open a file that can be edited first.")
        return None

    def action_comment(self) -> None:
        if buffer := self.editable():
            buffer.toggle_comment()

    def action_new_file(self) -> None:
        def chosen(path: str | None) -> None:
            if path:
                self.show(self.buffer(path))
                self.take_focus()

        question = "Name it, as in helpers.py. Saving it creates it."
        self.app.push_screen(Prompt("New file", question, self._new_path), chosen)

    def action_external_editor(self) -> None:
        if not (buffer := self.editable()):
            return
        self.keep_drafts()
        try:
            buffer.put(edit_outside(self.app, buffer.path, buffer.code))
        except CuratorError as error:
            self.app.report(error)
        else:
            self.post_message(self.SaveWanted())

    def _new_path(self, name: str) -> str:
        try:
            path = workspace_path(name if "." in name else f"{name}.py")
            if path in self.buffers or path in self.workspace.paths():
                raise InputError(f"There is a {path} already.")
            self.workspace.check_creatable(path)
        except RefusalError as refusal:
            raise InputError(refusal.advice) from None
        return path


def _why_refused(path: str, text: str, step: Step) -> tuple[int | None, str]:
    try:
        if path.endswith(".py"):
            check_syntax(text)
    except SyntaxError as error:
        if error.lineno:
            return error.lineno, f"line {error.lineno}: {type(error).__name__}: {error.msg}"
    return None, step.observation.terminal_output


def edit_outside(app: App[Any], name: str, text: str) -> str:
    """Hand the text to the user's own editor, and give back what that leaves."""
    command = _editor_command()
    try:
        with tempfile.TemporaryDirectory(prefix="curator-") as folder:
            copy = Path(folder, Path(name).name)
            copy.write_bytes(text.encode(errors="replace"))
            with app.suspend():
                problem = _run([*command, str(copy)])
            if problem:
                raise CuratorError(f"{command[0]} {problem}, so nothing was changed.")
            return read_text(copy)
    except SuspendNotSupported:
        raise CuratorError("An external editor needs a real terminal.") from None
    except OSError as error:
        raise CuratorError(f"No copy could be made for the editor: {error.strerror}") from None


def _run(command: list[str]) -> str | None:
    """Never raises, since Textual would then stay suspended."""
    try:
        code = subprocess.run(command, check=False).returncode
    except OSError as error:
        return f"did not start ({error.strerror})"
    return f"ended with exit code {code}" if code else None


def _editor_command() -> list[str]:
    chosen = os.environ.get("VISUAL", "").strip() or os.environ.get("EDITOR", "").strip()
    if not chosen:
        chosen = next(filter(shutil.which, _USUAL_EDITORS), "")
    if not chosen:
        raise CuratorError("Set $EDITOR to the command of your editor.")
    try:
        return [chosen] if shutil.which(chosen) else shlex.split(chosen)
    except ValueError as error:
        raise CuratorError(f"$EDITOR is not a command: {error}") from None
