"""A file's bytes: held in memory when small, left on disk when large."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO, Protocol, Self

_CHUNK_BYTES = 1 << 20


class Tick(Protocol):
    """What slow work on a file calls every millisecond or so. It raises to cancel the work."""

    def __call__(self, pause: float = 0) -> None: ...


def no_tick(pause: float = 0) -> None:
    """For work that nobody watches or cancels."""


@dataclass(frozen=True)
class Content:
    """Immutable bytes. A file behind one must not change while it is in use."""

    source: bytes | Path

    @classmethod
    def of(cls, text: str) -> Self:
        return cls(text.encode())

    @property
    def size(self) -> int:
        return len(self.source) if isinstance(self.source, bytes) else self.source.stat().st_size

    def open(self) -> BinaryIO:
        return io.BytesIO(self.source) if isinstance(self.source, bytes) else self.source.open("rb")

    def read(self, limit: int = -1) -> bytes:
        with self.open() as stream:
            return stream.read(limit)

    def chunks(self) -> Iterator[bytes]:
        with self.open() as stream:
            while chunk := stream.read(_CHUNK_BYTES):
                yield chunk

    def count_lines(self) -> int:
        lines, last = 0, b"\n"
        for chunk in filter(None, self.chunks()):
            lines, last = lines + chunk.count(b"\n"), chunk[-1:]
        return lines + (last != b"\n")
