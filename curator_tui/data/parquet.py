"""Parquet, through pyarrow. Rows come out as JSON values, a batch at a time."""

import io
import threading
import weakref
from collections import OrderedDict
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO, NamedTuple

from curator_tui.base.errors import InputError, require_extra
from curator_tui.data.content import Content
from curator_tui.data.shards import Shards
from curator_tui.data.values import json_value, one_line

MAGIC = b"PAR1\x15"
"""With the first byte of the header that always follows, since a text may start with PAR1."""
MAX_ROWS = 2_000_000_000

_BATCH_BYTES = 256 << 10
_MOST_BATCH_ROWS = 1024
_MOST_OPEN_SHARDS = 4
_MOST_BATCHES = 2_000_000
_CACHED_BYTES = 256 << 20


class Batch(NamedTuple):
    group: int
    number: int
    """Within its row group."""
    rows: int


class ParquetFile:
    """Opening one reads only its footer. Damage raises `InputError`, then or when it is reached."""

    def __init__(self, stream: BinaryIO) -> None:
        require_extra("data", "pyarrow")
        from pyarrow import parquet

        source = stream if stream.seekable() else io.BytesIO(stream.read())
        with _explained():
            self._file = parquet.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
            self.columns: list[str] = self._file.schema_arrow.names
            footer = self._file.metadata
            groups = [footer.row_group(n) for n in range(footer.num_row_groups)]
        self._group_rows: list[int] = [group.num_rows for group in groups]
        self.row_count = sum(self._group_rows)
        if self.row_count > MAX_ROWS:
            raise InputError(f"is over the limit of {MAX_ROWS:,} rows")
        fitting = _BATCH_BYTES * self.row_count // (sum(g.total_byte_size for g in groups) or 1)
        self._batch_rows = max(min(fitting, _MOST_BATCH_ROWS), self.row_count // _MOST_BATCHES, 1)
        # Two locks, so that a long read in one thread keeps no other from the cached batches.
        self._file_lock, self._cache_lock = threading.Lock(), threading.Lock()
        self._cache: OrderedDict[tuple[int, int], Any] = OrderedDict()
        self._cached_bytes = 0
        self._cursors = threading.local()

    def rows(self, columns: Collection[str] | None = None) -> Iterator[list[dict[str, Any]]]:
        """Every row, in batches. Only the named columns are read."""
        names = None if columns is None else [name for name in self.columns if name in columns]
        for group in range(len(self._group_rows)):
            batches = self._stream(group, names)
            while (batch := self._next(batches)) is not None:
                yield _as_rows(batch)

    def batches(self) -> Iterator[Batch]:
        for group, count in enumerate(self._group_rows):
            for number, start in enumerate(range(0, count, self._batch_rows)):
                yield Batch(group, number, min(self._batch_rows, count - start))

    def read(self, wanted: Batch, start: int = 0, count: int | None = None) -> list[dict[str, Any]]:
        """Rows of any batch. A row group can only be read from its start, so batches are cached."""
        with self._cache_lock:
            if (batch := self._cache.get(wanted[:2])) is not None:
                self._cache.move_to_end(wanted[:2])
        if batch is None:
            group, reached, batches = getattr(self._cursors, "place", (-1, 0, iter(())))
            if group != wanted.group or reached > wanted.number:
                reached, batches = 0, self._stream(wanted.group, None)
            self._cursors.place = (-1, 0, iter(()))
            for number in range(reached, wanted.number + 1):
                if (batch := self._next(batches)) is None:
                    raise InputError("the Parquet data is damaged or cut short")
                self._remember((wanted.group, number), batch)
            self._cursors.place = (wanted.group, wanted.number + 1, batches)
        assert batch is not None
        return _as_rows(batch.slice(start, count))

    def _stream(self, group: int, columns: list[str] | None) -> Iterator[Any]:
        yield from self._file.iter_batches(self._batch_rows, [group], columns, use_threads=False)

    def _next(self, batches: Iterator[Any]) -> Any:
        with self._file_lock, _explained():
            return next(batches, None)

    def _remember(self, place: tuple[int, int], batch: Any) -> None:
        with self._cache_lock:
            if place not in self._cache:
                self._cache[place] = batch
                self._cached_bytes += batch.get_total_buffer_size()
            while self._cached_bytes > _CACHED_BYTES:
                self._cached_bytes -= self._cache.popitem(last=False)[1].get_total_buffer_size()


def parquet_files(content: Content) -> list[tuple[str, Content]]:
    files = list(content.files) if isinstance(content, Shards) else [("", content)]
    return files if all(file.read(len(MAGIC)) == MAGIC for _, file in files) else []


class ParquetBlocks:
    """Blocks that are read straight from Parquet files. Indexing reads only their footers."""

    def __init__(self, files: list[tuple[str, Content]]) -> None:
        self._files = files
        self._blocks: list[tuple[int, Batch]] = []
        self._open: dict[int, ParquetFile] = {}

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

    def rows(self, columns: Collection[str] | None) -> Iterator[list[dict[str, Any]]]:
        for _, content in self._files:
            with content.open() as stream:
                yield from ParquetFile(stream).rows(columns)

    def _file(self, number: int) -> ParquetFile:
        if (file := self._open.get(number)) is None:
            name, content = self._files[number]
            try:
                stream = content.open()
                file = ParquetFile(stream)
                weakref.finalize(file, stream.close)
            except InputError as error:
                raise InputError(error.cause, name or None) from None
            self._open = dict([*list(self._open.items())[1 - _MOST_OPEN_SHARDS :], (number, file)])
        return file


def as_json_lines(stream: BinaryIO) -> Iterator[bytes]:
    for rows in ParquetFile(stream).rows():
        yield "".join([one_line(row) + "\n" for row in rows]).encode()


def write_parquet(rows: Sequence[Any]) -> bytes:
    """The columns are the fields of all the rows. Rows that fit no table raise `ValueError`."""
    require_extra("data", "pyarrow")
    import pyarrow
    from pyarrow import parquet

    if not all(isinstance(row, dict) for row in rows):
        raise ValueError("each row of a Parquet file must be a dict")
    names = dict.fromkeys(name for row in rows for name in row)
    sink = io.BytesIO()
    try:
        parquet.write_table(pyarrow.table({n: [row.get(n) for row in rows] for n in names}), sink)
    except (pyarrow.ArrowException, OverflowError) as error:
        raise ValueError(f"these rows cannot be written as Parquet: {error}") from None
    return sink.getvalue()


def _as_rows(batch: Any) -> list[dict[str, Any]]:
    with _explained():
        columns = [_values(column) for column in batch.columns]
    rows: list[dict[str, Any]] = [{} for _ in range(batch.num_rows)]
    for name, values in zip(batch.schema.names, columns, strict=True):
        for row, value in zip(rows, values, strict=True):
            row[name] = value
    return rows


def _values(column: Any) -> list[Any]:
    from pyarrow import types

    kind = column.type
    try:
        values: list[Any] = column.to_pylist()
    except (OverflowError, ValueError):
        if not types.is_temporal(kind):
            raise
        values = column.cast("string").to_pylist()  # Python's dates end with the year 9999.
    plain = (types.is_string, types.is_large_string, types.is_integer, types.is_boolean)
    inner = kind.value_type if types.is_list(kind) or types.is_large_list(kind) else kind
    return values if any(is_plain(inner) for is_plain in plain) else list(map(json_value, values))


@contextmanager
def _explained() -> Iterator[None]:
    from pyarrow import ArrowException

    try:
        yield
    except (ArrowException, OSError, ValueError, OverflowError, RecursionError, MemoryError):
        raise InputError("the Parquet data is damaged or cut short") from None
