"""A plain UTF-8 copy of a file that cannot be indexed as it lies on disk."""

import io
import tempfile
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.data.content import Content
from curator_tui.data.formats import as_stream, as_utf8, is_packed, is_plain_utf8, suffix_of, unpack
from curator_tui.data.json_files import parse_json
from curator_tui.data.shards import Shards
from curator_tui.data.text import join_lines, read_lines
from curator_tui.data.values import one_line

_HEAD_BYTES = 32 << 10


class Spool:
    """A nameless temporary file that fills as it is read, so the first rows need not wait."""

    def __init__(self, chunks: Iterator[bytes], most_bytes: int) -> None:
        self.problem: str | None = None
        """Why it ends early."""
        self.is_cut = False
        self._chunks, self._most_bytes = chunks, most_bytes
        self._size, self._lock = 0, threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(1 << 20, buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def open(self) -> BinaryIO:
        return io.BufferedReader(_Reader(self))

    def read(self, offset: int, size: int) -> bytes:
        while offset >= self._size and not self.problem and self._grow():
            pass
        with self._lock:
            self._file.seek(offset)
            return self._file.read(max(min(size, self._size - offset), 0))

    def _grow(self) -> bool:
        try:
            chunk = next(self._chunks, None)
        except CuratorError as error:
            self.problem = str(error)
            return False
        if chunk is None:
            return False
        if self._size + len(chunk) > self._most_bytes:
            self.is_cut = True
            self.problem = f"only its first {self._most_bytes >> 20:,} MB are shown"
            chunk = chunk[: chunk.find(b"\n") + 1]
        try:
            with self._lock:
                self._file.seek(self._size)
                while chunk:
                    written = self._file.write(chunk)
                    self._size, chunk = self._size + written, chunk[written:]
        except OSError as error:
            self.problem = f"cannot be unpacked into the temporary folder: {error.strerror}"
        return True


class _Reader(io.RawIOBase):
    def __init__(self, spool: Spool) -> None:
        self._spool, self._offset = spool, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._offset = offset + (self._offset if whence == io.SEEK_CUR else 0)
        return self._offset

    def readinto(self, buffer: Any) -> int:
        data = self._spool.read(self._offset, len(buffer))
        buffer[: len(data)] = data
        self._offset += len(data)
        return len(data)


def converted(content: Content) -> Iterator[bytes] | None:
    """The text as UTF-8 with line feeds, or None when the file is that already."""
    if is_packed(content) or not is_plain_utf8(content.read(_HEAD_BYTES)):
        return as_utf8(as_stream(unpack(content)))
    return None


def listed_rows(name: str, content: Content) -> Iterator[bytes] | None:
    """JSON Lines for a `.json` file that is one list of objects, as many public data sets are."""
    if suffix_of(name, content) != ".json":
        return None
    rows = []
    for _, file in content.files if isinstance(content, Shards) else [(name, content)]:
        try:
            first = next((line for _, line in read_lines(Path(name), file) if line.strip()), "")
            if not first.lstrip().startswith("["):
                return None
            rows += parse_json(join_lines(read_lines(Path(name), file), Path(name)))
        except InputError:
            return None
    if not rows or not all(isinstance(row, dict) for row in rows):
        return None
    return (f"{one_line(row)}\n".encode(errors="backslashreplace") for row in rows)
