"""A curator's marks on episodes. They are kept beside the recording, which never changes."""

import hashlib
from pathlib import Path
from typing import Literal, Protocol

from pydantic import Field

from curator_tui.base.atomic_write import atomic_write
from curator_tui.base.errors import RecordingError
from curator_tui.core.schema import Strict
from curator_tui.data import read_json, refuse_newer_format, validated

_FORMAT = 1


class Marks(Strict):
    verdict: Literal["accepted", "rejected"] | None = None
    tags: tuple[str, ...] = ()
    notes: dict[int, str] = Field(default_factory=dict)
    """Why a step was taken, by its number."""
    context_only: tuple[int, ...] = ()
    """The numbers of the steps that a model should see and not learn."""


class _Episode(Protocol):
    """A `Recording`, or as much of one as a list of thousands can afford to read."""

    @property
    def path(self) -> Path | None: ...

    @property
    def identity(self) -> str: ...


class _MarksFile(Strict):
    format: int = _FORMAT
    episodes: dict[str, Marks] = Field(default_factory=dict)
    """A participant's file holds several episodes."""


def marks_path(recording_file: Path) -> Path:
    return recording_file.with_name(f"{recording_file.name}.marks.json")


def read_marks(recording: _Episode) -> Marks:
    """Raises `InputError` for a damaged file, since it may have held a rejection."""
    stored = _read(marks_path(recording.path)) if recording.path else _MarksFile()
    return stored.episodes.get(_key(recording), Marks())


def write_marks(recording: _Episode, marks: Marks) -> None:
    assert recording.path, "only a recording that was read from a file is reviewed"
    path = marks_path(recording.path)
    episodes = _read(path).episodes | {_key(recording): marks}
    stored = _MarksFile(episodes={key: one for key, one in episodes.items() if one != Marks()})
    try:
        if stored.episodes:
            atomic_write(path, stored.model_dump_json(indent=1).encode())
        else:
            path.unlink(missing_ok=True)
    except OSError as error:
        raise RecordingError(f"{path}: cannot store the marks: {error.strerror}") from None


def _read(path: Path) -> _MarksFile:
    if not path.exists():
        return _MarksFile()
    fields = read_json(path)
    refuse_newer_format(fields, _FORMAT, path)
    return validated(_MarksFile, fields, path)


def _key(recording: _Episode) -> str:
    return hashlib.sha256(recording.identity.encode()).hexdigest()[:16]
