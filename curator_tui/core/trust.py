"""Whose code may run on a machine that cannot confine it."""

import hashlib
from contextlib import suppress
from pathlib import Path

from curator_tui.base.paths import state_folder
from curator_tui.core.recording import Recording
from curator_tui.sandbox import Sandbox, shared_sandbox


def remember_own(recording: Recording) -> None:
    """Note that an episode began here, since nothing in a file can prove whose it is."""
    with suppress(OSError):
        marker = _marker(recording)
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()


def sandbox_for(recording: Recording, allow_unconfined: bool = False) -> Sandbox:
    """A sandbox to replay in. Without confinement, only one's own edits are trusted."""
    trusted = False
    if all(step.actor != "model" for step in recording.steps):
        with suppress(OSError):
            trusted = _marker(recording).exists()
    return shared_sandbox(trusted=trusted, allow_unconfined=allow_unconfined)


def _marker(recording: Recording) -> Path:
    start = recording.start
    name = hashlib.sha256(ascii((start.episode_id, start.started_at)).encode()).hexdigest()
    return state_folder() / "own-episodes" / name
