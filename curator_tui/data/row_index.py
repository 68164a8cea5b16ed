"""Any row of a file of any size, through an index with one entry for each block of rows."""

import codecs
import io
import json
import tempfile
import threading
import weakref
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, filterfalse, islice
from typing import Any, BinaryIO, NamedTuple

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.data import parquet
from curator_tui.data.content import Content, Tick, no_tick
from curator_tui.data.formats import MAX_UNPACKED_BYTES, as_stream, is_packed, suffix_of, unpack
from curator_tui.data.records import MAX_ROW_BYTES, JsonForm, Row, TextForm, detect_form
from curator_tui.data.shards import Shards
from curator_tui.data.values import one_line

BLOCK_BYTES = 32 << 10
_MOST_OPEN_SHARDS = 4


class _Boundary(NamedTuple):
    """Where a block starts."""

    offset: int
    position: int
    line: int


class RowIndex:
    """One thread runs `build`; meanwhile any thread may read the rows that it has reached.

    A position counts records from 0. Blank lines are records, but a table's header is not.
    """

    def __init__(self, name: str, content: Content) -> None:
        self.name, self.content = name, content
        self.form = TextForm()
        self.size = 0
        self.row_count = 0
        self.indexed = False
        self.problem: str | None = None
        """Why the file could not be read to its end."""
        self.is_cut = False
        """It unpacks to more than the limit, so the index holds only its start."""
        self._spool: _Spool | None = None
        self._parquet: _ParquetBlocks | None = None
        self._boundaries = [_Boundary(0, 0, 1)]
        self._latest: tuple[int, list[bytes]] = (-1, [])

    def __len__(self) -> int:
        return self._boundaries[-1].position

    def build(self, tick: Tick = no_tick, most_bytes: int = MAX_UNPACKED_BYTES) -> None:
        """`most_bytes` limits the temporary copy that a compressed or UTF-16 file needs."""
        try:
            self.size = self.content.size
            if files := _parquet_files(self.content):
                self._index_parquet(files, tick)
                return
            if _needs_converting(self.content):
                self._spool = _Spool(self._converted(most_bytes))
            with self._open() as stream:
                self._index_stream(stream, tick)
        except (OSError, CuratorError) as error:
            self.problem = _cause(error)
        finally:
            self.indexed = True

    def wait(self, tick: Tick) -> None:
        while not self.indexed:
            tick(0.005)

    def record(self, position: int) -> bytes:
        if self._parquet:  # Its blocks are long, and a sorted view takes one row from each.
            block = self._block_number(position)
            return self._read_block(block, position - self._boundaries[block].position)[0]
        records, first = self._block_at(position)
        return records[position - first.position]

    def row(self, position: int) -> Row:
        return self.form.read(self.record(position))

    def line(self, position: int) -> int:
        """The number of the line that a record starts on."""
        block = self._block_number(position)
        first, after = self._boundaries[block : block + 2]
        before = position - first.position
        if after.line - first.line > after.position - first.position:
            before += sum(record.count(b"\n") for record in self._block_at(position)[0][:before])
        return first.line + before

    @property
    def last_line(self) -> int:
        return self._boundaries[-1].line - 1

    def position_of(self, line: int) -> int:
        """The record that holds a line, or the nearest one."""
        blocks = self._boundaries[:-1]
        if not blocks or line <= blocks[0].line:
            return 0
        first = blocks[bisect_right(blocks, line, key=lambda block: block.line) - 1]
        records, _ = self._block_at(first.position)
        starts = accumulate((record.count(b"\n") + 1 for record in records), initial=first.line)
        return first.position + min(bisect_right(list(starts), line), len(records)) - 1

    def blocks(self, tick: Tick) -> Iterator[tuple[int, list[bytes]]]:
        """Each block's first position and its records, keeping behind the index as it grows."""
        block = 0
        while not self.indexed or block + 1 < len(self._boundaries):
            if block + 1 < len(self._boundaries):
                yield self._boundaries[block].position, self._read_block(block)
                block += 1
                tick()
            else:
                tick(0.005)

    def first_records(self, count: int) -> list[bytes]:
        """Up to `count` that are not blank, all from the first block."""
        records = self._block_at(0)[0] if len(self) else []
        return list(islice(filterfalse(self.form.is_blank, records), count))

    def _block_number(self, position: int) -> int:
        return bisect_right(self._boundaries, position, key=lambda block: block.position) - 1

    def _block_at(self, position: int) -> tuple[list[bytes], _Boundary]:
        block = self._block_number(position)
        latest = self._latest
        if latest[0] != block:
            latest = self._latest = block, self._read_block(block)
        return latest[1], self._boundaries[block]

    def _read_block(self, block: int, only: int | None = None) -> list[bytes]:
        first, after = self._boundaries[block : block + 2]
        records = []
        try:
            if self._parquet:
                records = self._parquet.records(block, only)
            else:
                with self._open() as stream:
                    stream.seek(first.offset)
                    size = min(after.offset - first.offset, BLOCK_BYTES + MAX_ROW_BYTES)
                    records = self.form.split(stream.read(size))
        except (OSError, InputError) as error:
            self.problem = _cause(error)
        count = after.position - first.position  # Holds even if the file has changed since.
        return records[:count] + [b""] * (count - len(records))

    def _open(self) -> BinaryIO:
        return io.BufferedReader(_SpoolReader(self._spool)) if self._spool else self.content.open()

    def _index_parquet(self, files: list[tuple[str, Content]], tick: Tick) -> None:
        self.form, self._parquet = JsonForm(), _ParquetBlocks(files)
        for count, rows in enumerate(self._parquet.index()):
            self.row_count += rows
            self._boundaries.append(_Boundary(0, self.row_count, self.row_count + 1))
            if not count % 256:
                tick()

    def _index_stream(self, stream: BinaryIO, tick: Tick) -> None:
        mark = len(codecs.BOM_UTF8) if stream.read(3) == codecs.BOM_UTF8 else 0
        stream.seek(mark)
        head = stream.read(BLOCK_BYTES) + stream.readline(MAX_ROW_BYTES)
        self.form, start = detect_form(suffix_of(self.name, self.content), head)
        last = self._boundaries[0] = _Boundary(mark + start, 0, 1 + head.count(b"\n", 0, start))
        stream.seek(last.offset)
        while block := self._next_block(stream, tick):
            records, blank = self.form.count(block)
            lines = block.count(b"\n") + (not block.endswith(b"\n"))
            last = _Boundary(stream.tell(), last.position + records, last.line + lines)
            self._boundaries.append(last)
            self.row_count += records - blank
            tick()

    def _next_block(self, stream: BinaryIO, tick: Tick) -> bytes:
        """Read whole rows, of which only the last can be long. One over the limit is cut."""
        start = stream.tell()
        block = stream.read(BLOCK_BYTES) + stream.readline(MAX_ROW_BYTES)
        whole = self.form.whole_rows(block)
        if block and not whole:  # The first row has a quoted cell that runs on past the block.
            stream.seek(start)
            block = stream.read(MAX_ROW_BYTES)
            whole = len(self.form.split(block)[0]) + 1
        if whole < len(block):
            stream.seek(start + whole)
            return block[:whole]
        end = block
        while end and not end.endswith(b"\n"):
            end = stream.readline(MAX_ROW_BYTES)
            tick()
        return block

    def _converted(self, most_bytes: int) -> Iterator[bytes]:
        """The text as UTF-8 with line feeds. It ends where the file is damaged or too long."""
        index = weakref.proxy(self)  # So that the copy goes as soon as the index does.

        def chunks(content: Content, size: int = 0) -> Iterator[bytes]:
            try:
                for chunk in _as_utf8(as_stream(unpack(content))):
                    yield chunk
                    if (size := size + len(chunk)) > most_bytes:
                        index.is_cut = True
                        raise InputError(f"only its first {most_bytes >> 20:,} MB are shown")
            except CuratorError as error:
                index.problem = _cause(error)

        return chunks(self.content)


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"cannot be read: {error.strerror or error}"
    return str(error)


def _needs_converting(content: Content) -> bool:
    head = content.read(BLOCK_BYTES)
    bare_returns = b"\r" in head[:-1] and b"\n" not in head
    return bare_returns or not json.detect_encoding(head).startswith("utf-8") or is_packed(content)


def _as_utf8(stream: io.BufferedReader) -> Iterator[bytes]:
    encoding = json.detect_encoding(stream.peek(4)[:4])
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(errors), True)
    while chunk := stream.read1():
        yield decoder.decode(chunk).encode(errors="surrogateescape")
    yield decoder.decode(b"", True).encode(errors="surrogateescape")


class _Spool:
    """A nameless temporary file that fills as it is read, so the first rows need not wait."""

    def __init__(self, chunks: Iterator[bytes]) -> None:
        self._chunks, self._size, self._lock = chunks, 0, threading.Lock()
        self._file = tempfile.SpooledTemporaryFile(1 << 20, buffering=0)  # noqa: SIM115
        weakref.finalize(self, self._file.close)

    def read(self, offset: int, size: int) -> bytes:
        while offset >= self._size and (chunk := next(self._chunks, None)) is not None:
            with self._lock:
                self._file.seek(self._size)
                while chunk:
                    written = self._file.write(chunk)
                    self._size, chunk = self._size + written, chunk[written:]
        with self._lock:
            self._file.seek(offset)
            return self._file.read(size)


class _SpoolReader(io.RawIOBase):
    def __init__(self, spool: _Spool) -> None:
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


def _parquet_files(content: Content) -> list[tuple[str, Content]]:
    files = list(content.files) if isinstance(content, Shards) else [("", content)]
    return files if all(file.read(len(parquet.MAGIC)) == parquet.MAGIC for _, file in files) else []


class _ParquetBlocks:
    """Blocks that are read straight from Parquet files. Indexing reads only their footers."""

    def __init__(self, files: list[tuple[str, Content]]) -> None:
        self._files = files
        self._blocks: list[tuple[int, parquet.Batch]] = []
        self._open: dict[int, parquet.ParquetFile] = {}

    def index(self) -> Iterator[int]:
        """How many rows each block has."""
        for number in range(len(self._files)):
            for batch in self._file(number).batches():
                self._blocks.append((number, batch))
                yield batch.rows

    def records(self, block: int, only: int | None) -> list[bytes]:
        number, batch = self._blocks[block]
        rows = self._file(number).read(batch, only or 0, None if only is None else 1)
        return [one_line(row).encode() for row in rows]

    def _file(self, number: int) -> parquet.ParquetFile:
        if (file := self._open.get(number)) is None:
            name, content = self._files[number]
            try:
                file = parquet.ParquetFile(content.open())
            except InputError as error:
                raise InputError(error.cause, name or None) from None
            self._open = dict([*list(self._open.items())[1 - _MOST_OPEN_SHARDS :], (number, file)])
        return file
