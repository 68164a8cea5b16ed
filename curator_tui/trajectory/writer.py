"""Write trajectory files, so that a kill at any moment loses no step that was shown."""

import io
import json
import secrets
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from curator_tui.errors import RecordingError
from curator_tui.trajectory.events import Event, Start
from curator_tui.trajectory.recording import Recording
from curator_tui.whole_files import write_whole


class Writer:
    """Holds one file open and locked, so that no two processes go on with one episode."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with _reported(path):
            self._file = io.FileIO(path, "r+")
        if not _try_lock(self._file):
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
            write_whole(self.path, clean)  # Another program saved it in a style of its own.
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
        write_whole(path, data)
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


def _try_lock(file: io.FileIO) -> bool:
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError as error:  # Some network file systems have no locks at all.
            return not isinstance(error, BlockingIOError)
    return True
