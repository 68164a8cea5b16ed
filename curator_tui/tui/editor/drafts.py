"""Unsaved text, kept beside the app's other state so that a crash does not lose it."""

import hashlib
import json
from contextlib import suppress
from typing import Literal

from curator_tui.base.atomic_write import atomic_write
from curator_tui.base.errors import InputError
from curator_tui.base.paths import state_folder
from curator_tui.core.recording import Start
from curator_tui.core.schema import Strict
from curator_tui.data import read_json, validated


class _DraftFile(Strict):
    format: Literal[1]
    files: dict[str, str]


class Drafts:
    def __init__(self, start: Start) -> None:
        name = hashlib.sha256(ascii((start.episode_id, start.started_at)).encode()).hexdigest()
        self.path = state_folder() / "drafts" / f"{name[:32]}.json"
        self._kept: dict[str, str] = {}

    def read(self) -> dict[str, str]:
        with suppress(InputError):  # There is none, or it is past saving.
            self._kept = validated(_DraftFile, read_json(self.path), self.path).files
        return self._kept

    def write(self, files: dict[str, str]) -> None:
        """Raises `OSError`."""
        if files == self._kept:
            return
        if files:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            atomic_write(self.path, json.dumps({"format": 1, "files": files}).encode())
        else:
            self.path.unlink(missing_ok=True)
        self._kept = files
