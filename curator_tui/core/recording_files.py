"""Read and write recordings. A kill at any moment loses no step that was shown."""

import io
import json
import os
import secrets
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from hashlib import blake2b
from itertools import chain, islice
from pathlib import Path
from typing import Any, Self, get_args

from curator_tui.base.atomic_write import atomic_write
from curator_tui.base.errors import InputError, RecordingError
from curator_tui.base.file_lock import lock
from curator_tui.base.paths import require_existing
from curator_tui.core.recording import FORMAT, End, Event, Recording, Start, Step
from curator_tui.data import SizeTally, parse_json, read_lines, refuse_newer_format, validated

MAX_LINES = 250_000

_EVENT_TYPES: dict[str, type[Event]] = {
    model.model_fields["type"].default: model for model in get_args(Event)
}

_Line = tuple[int, Any]
"""A line's number, and its JSON or the `InputError` that says why it is not JSON."""


def read_recording(path: Path) -> Recording:
    return _as_recording(_parsed_lines(path), path)


def read_episodes(
    path: Path,
    on_damaged: Callable[[InputError], object],
    on_participant: Callable[[dict[str, Any]], object] | None = None,
) -> Iterator[Recording]:
    """A file's one recording, or each of those in the file that a study's participant sent.

    That has a line about the participant first. One damaged episode does not hide the others.
    """
    try:
        lines = _parsed_lines(path)
        first = list(islice(lines, 1))
        if not first or _type_of(first[0][1]) != "participant":
            yield _as_recording(chain(first, lines), path)
            return
        _check_format(first[0][1], path, first[0][0])
        if on_participant:
            on_participant(first[0][1])
        for episode in _split_episodes(lines):
            try:
                yield _as_recording(episode, path)
            except InputError as error:
                on_damaged(error)
    except InputError as error:
        on_damaged(error)


def find_recordings(paths: Iterable[Path]) -> list[Path]:
    """The files that are named, and those below the folders that are, each once."""
    return list(walk_recordings(paths))


def walk_recordings(paths: Iterable[Path]) -> Iterator[Path]:
    """The same, one at a time: a `Path` for each file of a large corpus adds up."""
    seen: set[bytes] = set()
    for path in paths:
        require_existing(path)
        for file in filter(_looks_like_recording, _below(path)) if path.is_dir() else [path]:
            key = blake2b(bytes(file.resolve()), digest_size=12).digest()
            if key not in seen:
                seen.add(key)
                yield file


def read_recordings(
    paths: Iterable[Path], on_damaged: Callable[[InputError], object]
) -> Iterator[Recording]:
    """Read files and folders a recording at a time. A damaged file does not hide the others."""
    for path in find_recordings(paths):
        yield from read_episodes(path, on_damaged)


def _parsed_lines(path: Path) -> Iterator[_Line]:
    tally = SizeTally(path)
    for number, line in read_lines(path):
        if number > MAX_LINES:
            raise InputError(f"is over the limit of {MAX_LINES:,} lines", path)
        if not line.isspace():
            try:
                fields = parse_json(line, path, number)
            except InputError as error:
                fields = InputError(error.cause, path, error.line)  # Its traceback holds the line.
            tally.add(line, fields)
            yield number, fields


def _type_of(fields: Any) -> object:
    return fields.get("type") if isinstance(fields, dict) else None


def _split_episodes(lines: Iterable[_Line]) -> Iterator[list[_Line]]:
    episode: list[_Line] = []
    for number, fields in lines:
        if episode and _type_of(fields) == "start":
            yield episode
            episode = []
        episode.append((number, fields))
        if _type_of(fields) == "end":
            yield episode
            episode = []
    if episode:
        yield episode


def _as_recording(lines: Iterable[_Line], path: Path) -> Recording:
    recording: Recording | None = None
    torn: InputError | None = None
    steps = 0
    for number, fields in lines:
        if torn:
            raise torn
        if isinstance(fields, InputError):
            if recording is None:
                cause = f"{fields.cause}; a recording has a JSON object on each line"
                raise InputError(cause, path, fields.line)
            torn = fields
        elif recording is None:
            recording = Recording(_as_start(fields, path, number), path=path)
        else:
            event = _as_event(fields, path, number)
            steps += isinstance(event, Step)
            _check_order(recording, event, steps, number)
            recording.events.append(event)
    if recording is None:
        raise InputError("is empty, so it is not a recording", path)
    if torn:
        recording.warning = f"{path}:{torn.line}: the last line is torn, and was dropped"
    return recording


def _below(folder: Path) -> Iterator[Path]:
    try:
        names = sorted(os.listdir(folder))  # noqa: PTH208 (names are much smaller than paths)
    except PermissionError:
        return
    for path in map(folder.joinpath, names):
        yield from _below(path) if path.is_dir() and not path.is_symlink() else [path]


def _looks_like_recording(path: Path) -> bool:
    name = path.name.lower()
    return name.endswith((".jsonl", ".jsonl.gz")) and not name.startswith(".") and path.is_file()


def _as_start(fields: Any, path: Path, line: int) -> Start:
    if _type_of(fields) == "participant":
        cause = "is a participant's file, with several episodes; `study unpack` takes them out"
        raise InputError(cause, path)
    if _type_of(fields) != "start":
        raise InputError("not a recording: it does not begin with a start event", path, line)
    _check_format(fields, path, line)
    return validated(Start, fields, path, line)


def _check_format(fields: dict[str, Any], path: Path, line: int) -> None:
    refuse_newer_format(fields, FORMAT, path, line)
    if fields.get("format") not in range(1, FORMAT + 1):
        raise InputError(f"format: must be a number from 1 to {FORMAT}", path, line)


def _as_event(fields: Any, path: Path, line: int) -> Event:
    name = str(fields.get("type")) if isinstance(fields, dict) else None
    if name == "start":
        raise InputError("a second start event; a file holds one episode", path, line)
    if name not in _EVENT_TYPES:
        raise InputError(f"type: must be one of {', '.join(_EVENT_TYPES)}", path, line)
    return validated(_EVENT_TYPES[name], fields, path, line)


def _check_order(recording: Recording, event: Event, steps: int, line: int) -> None:
    if recording.events and isinstance(recording.events[-1], End):
        raise InputError("an event follows the end", recording.path, line)
    if isinstance(event, Step) and event.number != steps:
        raise InputError(f"step {event.number} where step {steps} belongs", recording.path, line)


class Writer:
    """Holds one file open and locked, so that no two processes go on with one episode."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with _reported(path):
            self._file = io.FileIO(path, "r+")
        if not lock(self._file.fileno()):
            self._file.close()
            raise RecordingError(f"{path}: this episode is being played somewhere else")

    @classmethod
    def create(cls, folder: Path, recording: Recording) -> Self:
        """Start a new file that holds the recording so far."""
        return cls(store(folder, encode([recording.start, *recording.events])))

    def continuing(self, recording: Recording) -> Self:
        """Make the file hold exactly what was read from it, ready for more."""
        clean = encode([recording.start, *recording.events])
        with _reported(self.path):
            self._file.seek(0)
            if self._file.readall().startswith(clean):
                self._file.truncate(len(clean))  # Drops a torn last line.
                return self
            self.close()
            atomic_write(self.path, clean)  # Another program saved it in a style of its own.
        return type(self)(self.path)

    def append(self, events: Iterable[Event]) -> None:
        """Write all of the events, or none of them."""
        unwritten = memoryview(encode(events))
        with _reported(self.path):
            size = self._file.seek(0, io.SEEK_END)
            try:
                while unwritten:
                    unwritten = unwritten[self._file.write(unwritten) :]
            except OSError:
                with suppress(OSError):
                    self._file.truncate(size)
                raise

    def close(self) -> None:
        self._file.close()


def check_writable(folder: Path) -> None:
    """Make the folder, and raise `RecordingError` now if recording there would fail later."""
    with _reported(folder):
        folder.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryFile(dir=folder, buffering=0) as probe:
            probe.write(b"\n")


def store(folder: Path, data: bytes) -> Path:
    """Write a recording under a new name, which owes nothing to its task or its id."""
    path = folder / f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{secrets.token_hex(6)}.jsonl"
    with _reported(folder):
        folder.mkdir(parents=True, exist_ok=True)
        atomic_write(path, data)
    return path


def encode(events: Iterable[Start | Event]) -> bytes:
    # ASCII only: lone surrogates survive, and no reader takes U+2028 for the end of a line.
    lines = (json.dumps({"type": event.type, **event.model_dump()}) + "\n" for event in events)
    return "".join(lines).encode("ascii")


@contextmanager
def _reported(place: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = "it is not a folder" if isinstance(error, FileExistsError) else error.strerror
        raise RecordingError(f"{place}: cannot record the episode: {cause}") from None
