"""Any row of a file of any size, through an index with one entry for each block of rows."""

import codecs
import gzip
import io
import json
import tempfile
import weakref
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate, filterfalse, islice
from pathlib import Path
from typing import BinaryIO, NamedTuple

from curator_tui.data.content import Content, Tick, no_tick
from curator_tui.data.records import MAX_ROW_BYTES, Row, TextForm, detect_form

BLOCK_BYTES = 32 << 10
_MAX_CONVERTED_BYTES = 1 << 30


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
        self._plain = content
        self._boundaries = [_Boundary(0, 0, 1)]
        self._latest: tuple[int, list[bytes]] = (-1, [])

    def __len__(self) -> int:
        return self._boundaries[-1].position

    def build(self, tick: Tick = no_tick) -> None:
        try:
            self.size = self.content.size
            self._convert_if_needed(tick)
            with self._plain.open() as stream:
                self._index_stream(stream, tick)
        except OSError as error:
            self.problem = f"cannot be read: {error.strerror or error}"
        finally:
            self.indexed = True

    def wait(self, tick: Tick) -> None:
        while not self.indexed:
            tick(0.005)

    def record(self, position: int) -> bytes:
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

    def _read_block(self, block: int) -> list[bytes]:
        first, after = self._boundaries[block : block + 2]
        records = []
        try:
            with self._plain.open() as stream:
                stream.seek(first.offset)
                size = min(after.offset - first.offset, BLOCK_BYTES + MAX_ROW_BYTES)
                records = self.form.split(stream.read(size))
        except OSError as error:
            self.problem = f"cannot be read: {error.strerror or error}"
        count = after.position - first.position  # Holds even if the file has changed since.
        return records[:count] + [b""] * (count - len(records))

    def _index_stream(self, stream: BinaryIO, tick: Tick) -> None:
        mark = len(codecs.BOM_UTF8) if stream.read(3) == codecs.BOM_UTF8 else 0
        stream.seek(mark)
        head = stream.read(BLOCK_BYTES) + stream.readline(MAX_ROW_BYTES)
        self.form, start = detect_form(self.name, head)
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

    def _convert_if_needed(self, tick: Tick) -> None:
        """Copy gzip, UTF-16 or lines that end in a bare return to a plain temporary file."""
        head = self.content.read(BLOCK_BYTES)
        zipped = head.startswith(b"\x1f\x8b")
        bare_returns = b"\r" in head[:-1] and b"\n" not in head
        if not (zipped or bare_returns or not json.detect_encoding(head).startswith("utf-8")):
            return
        with self.content.open() as source, tempfile.NamedTemporaryFile(delete=False) as copy:
            weakref.finalize(self, Path(copy.name).unlink, missing_ok=True)
            self._plain = Content(Path(copy.name))
            try:
                for chunk in _as_utf8(gzip.GzipFile(fileobj=source) if zipped else source):
                    copy.write(chunk)
                    tick()
                    if copy.tell() > _MAX_CONVERTED_BYTES:
                        self.problem = "only its first 1 GB is shown"
                        return
            except (EOFError, zlib.error, gzip.BadGzipFile):
                self.problem = "the gzip data is damaged or cut short"


def _as_utf8(stream: BinaryIO | gzip.GzipFile) -> Iterator[bytes]:
    encoding = json.detect_encoding(stream.read(4))
    stream.seek(0)
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    text = io.TextIOWrapper(stream, encoding, errors)
    while chunk := text.read(BLOCK_BYTES):
        yield chunk.encode(errors="surrogateescape")
