"""Run an app in this terminal, so that no way of leaving it loses work."""

import asyncio
import gc
import os
import shlex
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from curator_tui.base.errors import CuratorError, InputError

if TYPE_CHECKING:
    from curator_tui.tui.app import CuratorApp

GC_THRESHOLD = 50_000


def require_terminal(instead: str = "curator-tui run --agent SPEC") -> None:
    in_browser = "web_driver" in os.environ.get("TEXTUAL_DRIVER", "")
    streams = (sys.stdin, sys.stdout, sys.stderr)  # Textual draws on stderr.
    if not in_browser and not all(stream and stream.isatty() for stream in streams):
        raise InputError(f"this needs a terminal; without one, use `{instead}`")


def check_out_folder(out: Path) -> None:
    """Refuse a folder that could not hold recordings, without creating it."""
    try:
        nearest = next(path for path in (out, *out.absolute().parents) if os.path.lexists(path))
        if not nearest.is_dir():
            raise InputError(f"cannot record episodes: {nearest} is not a folder", out)
    except OSError as error:
        raise InputError(f"cannot record episodes: {error.strerror}", out) from None
    if not os.access(nearest, os.W_OK | os.X_OK):
        raise InputError(f"cannot record episodes: {nearest} is not writable; try --out", out)


def launch(app: "CuratorApp") -> None:
    require_terminal()
    # Drawing makes many short-lived objects, and looking among them so often costs a fifth.
    gc.set_threshold(GC_THRESHOLD)
    app.call_later(_leave_on_signals, app)
    try:
        app.run()
    finally:
        _close_sessions(app)
    if app.return_code:
        raise CuratorError("The screen failed. Every step that it showed is recorded.")


def farewell(app: "CuratorApp") -> list[str]:
    """Where each episode went, and how to go on with it."""
    lines = []
    options = "".join(f" --tasks {shlex.quote(str(path))}" for path in app.task_paths)
    for recording in (session.recording for session in dict.fromkeys(app.sessions)):
        task, path, end = recording.start.task_id, recording.path, recording.end
        if path and end:
            lines.append(f"{task}: score {end.score:.2f}, recorded in {path}")
        elif path:
            command = f"curator-tui play --resume {shlex.quote(str(path))}{options}"
            lines.append(f"{task}: unfinished. To go on: {command}")
    return lines if app.policy.host_access else []


def _close_sessions(app: "CuratorApp") -> None:
    if app.sessions:
        from curator_tui.tui.playground import close_sessions

        close_sessions(app.sessions)


def _leave_on_signals(app: "CuratorApp") -> None:
    if sys.platform == "win32":
        return
    loop = asyncio.get_running_loop()

    def hang_up() -> None:
        # Textual would wait for ever to draw its last frame on a terminal that has gone.
        app.keep_work()
        _close_sessions(app)
        signal.signal(signal.SIGHUP, signal.SIG_DFL)
        signal.raise_signal(signal.SIGHUP)

    loop.add_signal_handler(signal.SIGHUP, hang_up)
    for number in (signal.SIGTERM, signal.SIGINT):
        loop.add_signal_handler(number, app.call_later, app.action_quit)
