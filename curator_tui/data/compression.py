"""gzip and zstd. A reader tells them by their first bytes, and a writer by the file's name."""

import gzip
import sys
import zlib
from collections.abc import Iterator
from typing import BinaryIO, Literal

from curator_tui.base.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Compression = Literal["gzip", "zstd"]

_SUFFIXES: dict[str, Compression] = {"gz": "gzip", "gzip": "gzip", "zst": "zstd", "zstd": "zstd"}
_STARTS: dict[bytes, Compression] = {
    b"\x1f\x8b": "gzip",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x50\x2a\x4d\x18": "zstd",  # The frame that pzstd puts first.
}
_CHUNK_BYTES = 64 << 10


def compression_of(head: bytes) -> Compression | None:
    return next((kind for start, kind in _STARTS.items() if head.startswith(start)), None)


def split_compression(name: str) -> tuple[str, Compression | None]:
    """`rows.csv.gz` gives `rows.csv` and `gzip`."""
    stem, _, suffix = name.rpartition(".")
    kind = _SUFFIXES.get(suffix.lower()) if stem else None
    return (stem if kind else name), kind


def compress(data: bytes, kind: Compression) -> bytes:
    return gzip.compress(data, 6, mtime=0) if kind == "gzip" else zstd.compress(data)


def decompress(stream: BinaryIO, kind: Compression) -> Iterator[bytes]:
    # Public dumps are often packed with `zstd --long=31`, which the default window refuses.
    window: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
    file = gzip.open(stream) if kind == "gzip" else zstd.ZstdFile(stream, options=window)  # noqa: SIM115
    try:
        with file:
            while chunk := file.read1(_CHUNK_BYTES):
                yield chunk
    except (EOFError, zlib.error, gzip.BadGzipFile, zstd.ZstdError):
        raise InputError(f"the {kind} data is damaged or cut short") from None
