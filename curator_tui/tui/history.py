"""A line about each recording in a folder, read from the two ends of its file."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.core.recording import Recording, episode_identity
from curator_tui.core.recording_files import read_recording

_HEAD_BYTES = 4096
_TAIL_BYTES = 8192
_END_OF_HEADER = b', "observation": {'


@dataclass(frozen=True)
class Entry:
    path: Path
    identity: str
    task_id: str
    seed: int
    player: str
    started_at: datetime
    by_person: bool
    is_branch: bool
    is_debug: bool
    outcome: str | None
    """None while it can be resumed."""
    score: float
    faults: tuple[str, ...]

    @property
    def result(self) -> str:
        if self.outcome in (None, "gave_up", "error"):
            return (self.outcome or "unfinished").replace("_", " ")
        return "solved" if self.score == 1 else "failed"

    @property
    def words(self) -> str:
        """What a filter searches."""
        labels = ["branch"] * self.is_branch + ["debug"] * self.is_debug
        facts = (self.task_id, self.player, f"seed={self.seed}", self.result)
        return " ".join([*facts, *labels, *self.faults])

    def is_own(self, player: str) -> bool:
        """The player's own attempt, from the start and with nobody's help."""
        return self.by_person and self.player == player and not (self.is_branch or self.is_debug)


@dataclass(frozen=True)
class Standing:
    """How a player has done on one task."""

    attempts: int = 0
    best: float | None = None
    unfinished: Entry | None = None
    """The latest attempt, if it can be resumed."""


def read_history(folder: Path) -> list[Entry]:
    """Newest first. A file that is not a recording is left out."""
    entries = []
    for parent, _, names in os.walk(folder):
        for name in names:
            if name.lower().endswith((".jsonl", ".jsonl.gz")) and not name.startswith("."):
                entries.append(_current_entry(os.path.join(parent, name)))  # noqa: PTH118 - speed
    return sorted(filter(None, entries), key=lambda entry: entry.started_at, reverse=True)


def standings(history: Iterable[Entry], player: str) -> dict[str, Standing]:
    found: dict[str, Standing] = {}
    for entry in history:
        if entry.is_own(player):
            so_far = found.get(entry.task_id, Standing(unfinished=None if entry.outcome else entry))
            best = so_far.best
            if entry.outcome not in (None, "error"):
                best = max(best or 0, entry.score)
            found[entry.task_id] = Standing(so_far.attempts + 1, best, so_far.unfinished)
    return found


def _current_entry(path: str) -> Entry | None:
    try:
        status = os.stat(path)  # noqa: PTH116 - speed
        return _entry(path, status.st_size, status.st_mtime_ns) if status.st_size else None
    except OSError:
        return None


@lru_cache(100_000)
def _entry(name: str, size: int, modified: int) -> Entry | None:
    path = Path(name)
    with suppress(InputError):
        return skim_entry(path) or entry_of(path, read_recording(path))
    return None


def skim_entry(path: Path) -> Entry | None:
    """None if it is compressed, torn or saved by another program: only the full reader can tell."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError):
        return _summarise(path, *_skim(path))
    return None


def entry_of(path: Path, recording: Recording) -> Entry | None:
    """None if its date cannot be read."""
    end = recording.end.model_dump() if recording.end else {}
    with suppress(ValueError, OverflowError):
        return _summarise(path, recording.start.model_dump(exclude={"code", "data"}), end)
    return None


def _skim(path: Path) -> tuple[Any, Any]:
    """The start event without its files, and the end event if there is one."""
    with path.open("rb") as stream:
        head = stream.read(_HEAD_BYTES)
        stream.seek(max(0, stream.seek(0, os.SEEK_END) - _TAIL_BYTES))
        tail = stream.read().rstrip()
    start = json.loads(head[: head.index(_END_OF_HEADER)] + b"}")
    last = json.loads(tail[tail.rindex(b"\n") :])
    return start, last if last["type"] == "end" else {}


def _summarise(path: Path, start: dict[str, Any], end: dict[str, Any]) -> Entry:
    return Entry(
        path,
        episode_identity(start["episode_id"], start["started_at"], start["task_id"], start["seed"]),
        str(start["task_id"]),
        int(start["seed"]),
        str(start["player"]["name"]),
        datetime.fromisoformat(start["started_at"]).astimezone(),
        by_person=start["player"]["actor"] == "human",
        is_branch=start["parent"] is not None,
        is_debug=bool(start["labels"]["debug"]),
        outcome=str(end["outcome"]) if end else None,
        score=float(end.get("score", 0)),
        faults=tuple(map(str, end.get("faults") or ())),
    )
