"""Hand a file's text to the user's own editor, and take back what it leaves."""

import os
import shlex
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from curator_tui.base.errors import CuratorError
from curator_tui.data import read_text

_USUAL_EDITORS = ("nano", "vim", "vi", "notepad")


def edit_outside(app: App[Any], name: str, text: str) -> str:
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
