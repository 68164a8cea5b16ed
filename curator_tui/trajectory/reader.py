"""Read trajectory files."""

import os
from collections.abc import Callable, Iterable, Iterator
from hashlib import blake2b
from pathlib import Path
from typing import Any, get_args

from curator_tui.errors import InputError
from curator_tui.readers import parse_json, read_lines, validated
from curator_tui.trajectory.events import FORMAT, End, Event, Start, Step
from curator_tui.trajectory.recording import Recording

_EVENT_TYPES: dict[str, type[Event]] = {
    model.model_fields["type"].default: model for model in get_args(Event)
}


def read_recording(path: Path) -> Recording:
    recording: Recording | None = None
    torn: InputError | None = None
    steps = 0
    for number, line in read_lines(path):
        if not line.strip():
            continue
        if torn:
            raise torn
        try:
            fields = parse_json(line, path, number)
        except InputError as error:
            if recording is None:
                raise
            torn = error
            continue
        if recording is None:
            recording = Recording(_as_start(fields, path, number), path=path)
            continue
        event = _as_event(fields, path, number)
        steps += isinstance(event, Step)
        _check_order(recording, event, steps, number)
        recording.events.append(event)
    if recording is None:
        raise InputError("is empty, so it is not a recording", path)
    if torn:
        recording.warning = f"{path}:{torn.line}: the last line is torn, and was dropped"
    return recording


def find_recordings(paths: Iterable[Path]) -> list[Path]:
    """The files that are named, and those below the folders that are, each once."""
    return list(walk_recordings(paths))


def walk_recordings(paths: Iterable[Path]) -> Iterator[Path]:
    """The same, one at a time: a `Path` for each file of a large corpus adds up."""
    seen: set[bytes] = set()
    for path in paths:
        if not path.exists():
            raise InputError("there is no such file or folder", path)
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
        try:
            yield read_recording(path)
        except InputError as error:
            on_damaged(error)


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
    if not isinstance(fields, dict) or fields.get("type") != "start":
        raise InputError("not a recording: it does not begin with a start event", path, line)
    version = fields.get("format")
    if isinstance(version, int) and version > FORMAT:
        cause = f"format {version} is newer than this version reads ({FORMAT}); upgrade curator-tui"
        raise InputError(cause, path, line)
    if version != FORMAT:
        raise InputError(f"format: must be {FORMAT}", path, line)
    return validated(Start, fields, path, line)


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
