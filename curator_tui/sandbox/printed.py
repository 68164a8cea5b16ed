"""What a run prints. It goes to a file with no name, so printing never wakes the engine."""

import os
import tempfile
from collections.abc import Iterable

SHOWN_CHARACTERS = 12_000
_READ_BYTES = 16 * SHOWN_CHARACTERS
_GAP = "\n[... output left out ...]\n"


class Printed:
    def __init__(self, root: bytes) -> None:
        if hasattr(os, "memfd_create"):
            self._file = open(os.memfd_create("printed"), "r+b", buffering=0)  # noqa: SIM115
        else:
            self._file = tempfile.TemporaryFile(buffering=0, dir=root)  # noqa: SIM115
        self.descriptor = self._file.fileno()

    @property
    def size(self) -> int:
        return os.fstat(self.descriptor).st_size

    def text(self, most_bytes: int, aliases: Iterable[tuple[bytes, bytes]] = ()) -> str:
        """The first `most_bytes`, with paths replaced, and shortened in the middle if long."""
        size = min(self.size, most_bytes)
        if not size:
            return ""
        if size <= 2 * _READ_BYTES:
            data = self._read(0, size)
        else:
            data = self._read(0, _READ_BYTES) + self._read(size - _READ_BYTES, _READ_BYTES)
        for path, alias in aliases:
            data = data.replace(path, alias)
        text = data.decode("utf-8", "replace")
        return text if len(text) <= SHOWN_CHARACTERS else _shorten(text)

    def _read(self, start: int, size: int) -> bytes:
        self._file.seek(start)
        return self._file.read(size)

    def close(self) -> None:
        self._file.close()


def _shorten(text: str) -> str:
    half = (SHOWN_CHARACTERS - len(_GAP)) // 2
    head, tail = text[:half], text[-half:]
    # Whole lines, unless that would lose most of what there is room for.
    if (end := head.rfind("\n")) > half // 2:
        head = head[:end]
    if 0 <= (start := tail.find("\n")) < half // 2:
        tail = tail[start + 1 :]
    return head + _GAP + tail
