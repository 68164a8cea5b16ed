"""Any row of a file of any size, through an index with one entry for each block of rows."""

import codecs
from bisect import bisect_right
from collections.abc import Collection, Iterator
from itertools import accumulate, filterfalse, islice
from typing import Any, BinaryIO, NamedTuple

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.data.content import Content, Tick, no_tick
from curator_tui.data.formats import MAX_UNPACKED_BYTES, suffix_of
from curator_tui.data.parquet import ParquetBlocks, parquet_files
from curator_tui.data.records import MAX_ROW_BYTES, JsonForm, Row, TextForm, detect_form
from curator_tui.data.spool import Spool, converted, listed_rows

BLOCK_BYTES = 32 << 10


class _Boundary(NamedTuple):
    """Where a block starts."""

    offset: int
    position: int
    line: int


class Block(NamedTuple):
    first: int
    """The position of its first record."""
    values: list[Any]
    """What each record holds, or `ABSENT` where it is blank, broken or plain text."""
    records: list[bytes] | None
    """None for Parquet, which has no text."""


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
        self.is_list = False
        """It is one JSON list, so a row's number is not a line of the file."""
        self._problem: str | None = None
        self._spool: Spool | None = None
        self._parquet: ParquetBlocks | None = None
        self._boundaries = [_Boundary(0, 0, 1)]
        self._latest: tuple[int, list[bytes]] = (-1, [])

    def __len__(self) -> int:
        return self._boundaries[-1].position

    @property
    def problem(self) -> str | None:
        """Why the file could not be read to its end."""
        return self._problem or (self._spool.problem if self._spool else None)

    @property
    def is_cut(self) -> bool:
        """It unpacks to more than the limit, so the index holds only its start."""
        return bool(self._spool and self._spool.is_cut)

    def build(self, tick: Tick = no_tick, most_bytes: int = MAX_UNPACKED_BYTES) -> None:
        """`most_bytes` limits the temporary copy that a compressed or UTF-16 file needs."""
        try:
            self.size = self.content.size
            if files := parquet_files(self.content):
                self._index_parquet(files, tick)
                return
            listed = listed_rows(self.name, self.content)
            self.is_list = listed is not None
            if chunks := listed or converted(self.content):
                self._spool = Spool(chunks, most_bytes)
            with self._open() as stream:
                self._index_stream(stream, tick)
        except (OSError, CuratorError) as error:
            self._problem = _cause(error)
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

    def blocks(self, tick: Tick, start: int = 0) -> Iterator[tuple[int, list[bytes]]]:
        """Each block's first position and its records, keeping behind the index as it grows."""
        block = self._block_number(start)
        while not self.indexed or block + 1 < len(self._boundaries):
            if block + 1 < len(self._boundaries):
                yield self._boundaries[block].position, self._read_block(block)
                block += 1
                tick()
            else:
                tick(0.005)

    def scan(
        self, tick: Tick, fields: Collection[str] | None = None, start: int = 0
    ) -> Iterator[Block]:
        """As `blocks`, but parsed. Parquet reads only the columns that `fields` names."""
        while not self.indexed and not len(self):
            tick(0.005)
        if not self._parquet:
            yield from (
                Block(at, self.form.values(some), some) for at, some in self.blocks(tick, start)
            )
            return
        self.wait(tick)
        first = 0
        try:
            for rows in self._parquet.rows(fields):
                if first >= start:
                    yield Block(first, rows[: len(self) - first], None)
                first = min(first + len(rows), len(self))
                tick()
        except (OSError, InputError) as error:
            self._problem = _cause(error)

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
            self._problem = _cause(error)
        count = after.position - first.position  # Holds even if the file has changed since.
        return records[:count] + [b""] * (count - len(records))

    def _open(self) -> BinaryIO:
        return (self._spool or self.content).open()

    def _index_parquet(self, files: list[tuple[str, Content]], tick: Tick) -> None:
        self.form, self._parquet = JsonForm(), ParquetBlocks(files)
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


def _cause(error: Exception) -> str:
    if isinstance(error, OSError):
        return f"cannot be read: {error.strerror or error}"
    return str(error)
