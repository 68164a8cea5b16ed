"""Every format as lines of text, so that one set of readers serves them all, and back again.

A compressed file gives its text, Parquet and NumPy give JSON Lines, and shards are joined. A new
format is a module that yields such lines, with its first bytes in `_DECODERS`.
"""

import codecs
import io
import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, BinaryIO

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.data import binary, parquet
from curator_tui.data.compression import compress, compression_of, decompress, split_compression
from curator_tui.data.content import Content
from curator_tui.data.shards import Shards
from curator_tui.data.tables import find_header, table_rows
from curator_tui.data.values import one_line

MAX_UNPACKED_BYTES = 1 << 30
TABLE_SUFFIXES = (".csv", ".tsv")
ROW_A_LINE_SUFFIXES = (".jsonl", ".ndjson", *TABLE_SUFFIXES)

_DECODERS: dict[bytes, Callable[[BinaryIO], Iterator[bytes]]] = {
    parquet.MAGIC: parquet.as_json_lines,
    binary.NPY_MAGIC: binary.array_as_json_lines,
}
_HEAD_BYTES = 8
_CHUNK_BYTES = 64 << 10


def suffix_of(name: str, content: Content | None = None) -> str:
    """The suffix that says how to divide the text into rows: `.csv` for `Rows.CSV.gz`."""
    if isinstance(content, Shards):
        suffixes = {suffix_of(shard) for shard, _ in content.files}
        is_mixed = len(suffixes) > 1 and not suffixes.isdisjoint(TABLE_SUFFIXES)
        name = "rows.jsonl" if is_mixed else content.files[0][0]
    suffix = PurePosixPath(split_compression(name.lower())[0]).suffix
    return ".jsonl" if suffix in (".parquet", ".npy") else suffix


def is_packed(content: Content) -> bool:
    """Whether its bytes are something other than its text."""
    if isinstance(content, Shards):
        return True
    head = content.read(_HEAD_BYTES)
    return bool(compression_of(head)) or head.startswith(tuple(_DECODERS))


def unpack(content: Content, limit: int | None = None) -> Iterator[bytes]:
    """The text, in pieces. Damage, or more bytes than `limit`, raises `InputError` when reached."""
    size = 0
    for chunk in _joined(content) if isinstance(content, Shards) else _unpack_file(content):
        size += len(chunk)
        if limit is not None and size > limit:
            raise InputError(f"is over the limit of {limit >> 20:,} MB when unpacked")
        yield chunk


def unpack_stream(stream: io.BufferedReader) -> Iterator[bytes]:
    """As `unpack`, for what can be read only once."""
    if kind := compression_of(stream.peek(_HEAD_BYTES)):
        stream = as_stream(decompress(stream, kind))
    head = stream.peek(_HEAD_BYTES)
    for magic, decode in _DECODERS.items():
        if head.startswith(magic):
            return decode(stream)
    return iter(lambda: stream.read1(_CHUNK_BYTES), b"")


def readable(content: Content) -> Content:
    """What to show a player. Where reading fails, a last line in brackets says why."""
    return _Unpacked(packed=content) if is_packed(content) else content


def pack(name: str, text: bytes, rows: Sequence[Any] | None = None) -> bytes:
    """The bytes of a file with this name, from its text or, for Parquet, from its rows."""
    inner, kind = split_compression(name)
    is_parquet = inner.endswith(".parquet") and not text.startswith(parquet.MAGIC)
    data = parquet.write_parquet([text] if rows is None else rows) if is_parquet else text
    return compress(data, kind) if kind and not compression_of(data) else data


def as_stream(chunks: Iterator[bytes]) -> io.BufferedReader:
    return io.BufferedReader(_Chunks(chunks), _CHUNK_BYTES)


def is_plain_utf8(head: bytes) -> bool:
    """Whether a text that starts so is UTF-8 whose lines end in line feeds."""
    bare_returns = head[:-1].count(b"\r") - head.count(b"\r\n")
    return json.detect_encoding(head).startswith("utf-8") and bare_returns <= head.count(b"\n")


def as_utf8(stream: io.BufferedReader) -> Iterator[bytes]:
    encoding = json.detect_encoding(stream.peek(4)[:4])
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)
    while chunk := stream.read1():
        yield decoder.decode(chunk).encode(errors="surrogateescape")
    yield decoder.decode(b"", True).encode(errors="surrogateescape")


class _Chunks(io.RawIOBase):
    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._rest = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        rest = self._rest or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(rest))
        buffer[:size], self._rest = rest[:size], rest[size:]
        return size


@dataclass(frozen=True)
class _Unpacked(Content):
    source: bytes = b""
    packed: Content = Content(b"")  # noqa: RUF009 (it is frozen)

    @property
    def size(self) -> int:
        return sum(map(len, self.chunks()))

    def open(self) -> BinaryIO:
        return as_stream(self.chunks())

    def count_lines(self) -> int:
        try:
            return sum(_parquet_rows(file) for file in _files_of(self.packed))
        except CuratorError:
            return super().count_lines()

    def chunks(self) -> Iterator[bytes]:
        chunk = b"\n"
        try:
            for chunk in unpack(self.packed, MAX_UNPACKED_BYTES):
                yield chunk
        except CuratorError as error:
            # The command that installs an extra names a path, which no observation may hold.
            cause = error.cause if isinstance(error, InputError) else "it needs the data extra"
            start = "" if chunk.endswith(b"\n") else "\n"
            yield f"{start}[The file cannot be read further: {cause}.]\n".encode()


def _files_of(content: Content) -> list[Content]:
    return [file for _, file in content.files] if isinstance(content, Shards) else [content]


def _parquet_rows(content: Content) -> int:
    if content.read(len(parquet.MAGIC)) != parquet.MAGIC:
        raise InputError("is not Parquet")
    with content.open() as stream:
        return parquet.ParquetFile(stream).row_count


def _unpack_file(content: Content) -> Iterator[bytes]:
    with content.open() as stream:
        yield from unpack_stream(io.BufferedReader(stream))  # type: ignore[arg-type]


def _joined(shards: Shards) -> Iterator[bytes]:
    """Each shard is UTF-8 and ends with a line feed, and a table's header is given once.

    Tables among shards of another format are given as JSON Lines.
    """
    header, is_table = b"", suffix_of("", shards) in TABLE_SUFFIXES
    for name, content in shards.files:
        try:
            stream = as_stream(_unpack_file(content))
            if not is_plain_utf8(stream.peek()):
                stream = as_stream(as_utf8(stream))
            if not is_table and suffix_of(name) in TABLE_SUFFIXES:
                stream = as_stream(_table_as_json_lines(stream, name))
            chunk = stream.read(_CHUNK_BYTES).removeprefix(codecs.BOM_UTF8)
            if is_table and chunk.strip():
                chunk += stream.readline(_CHUNK_BYTES << 4)
                own, _, rows = chunk[find_header(chunk)[0] :].partition(b"\n")
                if header and own.rstrip() != header:
                    raise InputError("its columns differ from those of the first shard")
                header, chunk = own.rstrip(), rows if header else chunk
            yield chunk
            for chunk in iter(stream.read1, b""):
                yield chunk
            yield b"\n" if chunk and not chunk.endswith(b"\n") else b""
        except InputError as error:
            place = f"{name}:{error.line}" if error.line else name
            raise InputError(f"{place}: {error.cause}") from None


def _table_as_json_lines(stream: BinaryIO, name: str) -> Iterator[bytes]:
    lines = io.TextIOWrapper(stream, "utf-8-sig", "surrogateescape")
    for _, row in table_rows(enumerate(lines, 1), Path(name)):
        yield f"{one_line(row)}\n".encode(errors="surrogateescape")
