"""The user's rows: read them, and write any selection of them in the form that they came in."""

import csv
import io
import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice, pairwise
from pathlib import Path
from typing import Any, NamedTuple, Self

from curator_tui.base.errors import InputError
from curator_tui.base.paths import require_existing
from curator_tui.data import SizeTally, parquet, parse_json, read_lines, read_records, read_table
from curator_tui.data.compression import split_compression
from curator_tui.data.content import Content
from curator_tui.data.formats import TABLE_SUFFIXES, pack, suffix_of, unpack
from curator_tui.data.shards import Shards, content_at
from curator_tui.data.tables import MAX_TITLE_ROWS, SEPARATOR_OF_SUFFIX, SEPARATORS, title_rows
from curator_tui.data.values import one_line

_MAX_ROWS = 1_000_000
_MAX_VALUES = 10_000_000
_DOCUMENT_SUFFIXES = (".md", ".rst", ".tex", ".html", ".htm", ".xml", ".py")
_SEPARATOR_ARGUMENT = re.compile(r"""\b(?:delim|delimiter|sep|separator) ?= ?["'](\\t|.)["']""")
_EMPTY_LAST_ROWS = re.compile(rf"(?<=\n)[\s{SEPARATORS}]+\Z")


class Record(NamedTuple):
    line: int
    """Or the row's number, in Parquet. It is 0 for a row that comes from another file."""
    row: dict[str, Any]
    text: str
    """As one line of JSON; the user's own line where there is one, escapes and all."""
    shard: int = 0
    borrowed: Mapping[str, int] | None = None
    """For a row made of two: the fields that came from the other, each with that row's line."""


_Row = tuple[int, Any, str]
"""A record's line, row and text."""


class _Header(NamedTuple):
    line: int
    separator: str
    cells: list[str]


class Shard:
    """One file of rows."""

    def __init__(self, path: Path, name: str, number: int, tally: SizeTally) -> None:
        self.path, self.name, self.suffix = path, name, suffix_of(path.name)
        self.is_parquet = Content(path).read(len(parquet.MAGIC)) == parquet.MAGIC
        self.is_document = split_compression(name.lower())[0].endswith(_DOCUMENT_SUFFIXES)
        """In a folder of pages or source files, each file is one row."""
        self.wrapper: tuple[dict[str, Any], str] | None = None
        """The object around the rows, and their field, in a file such as `{"data": [...]}`."""
        self.records: list[Record] = []
        for line, row, text in islice(self._unwrapped(self._read()), _MAX_ROWS + 1):
            if not isinstance(row, dict):
                raise InputError("a row must be a JSON object", path, line)
            tally.add(text, row)
            self.records.append(Record(line, row, text, number))

    def _unwrapped(self, rows: Iterator[_Row]) -> Iterator[_Row]:
        first = list(islice(rows, 2))
        only = first[0][1] if len(first) == 1 and self.suffix == ".json" and not self.name else None
        fields = only.items() if isinstance(only, dict) and not self._is_list else ()
        lists = {name: one for name, one in fields if isinstance(one, list) and one}
        lists = {name: one for name, one in lists.items() if isinstance(one[0], dict)}
        if not lists:
            return chain(first, rows)
        field = max(lists, key=lambda name: len(lists[name]))
        self.wrapper = first[0][1], field
        return ((number, row, one_line(row)) for number, row in enumerate(lists[field], 1))

    def _read(self) -> Iterator[_Row]:
        if self.is_document:
            row = {"text": b"".join(unpack(Content(self.path))).decode(errors="replace")}
            return iter([(1, row, one_line(row))])
        if self.suffix == ".txt":
            texts = ((line, text.removesuffix("\n")) for line, text in read_lines(self.path))
            return ((line, {"text": text}, one_line({"text": text})) for line, text in texts)
        if self.suffix in TABLE_SUFFIXES:
            rows = read_table(self.path, self.header.cells[-1] if self.header.line > 1 else "")
        elif self.is_json_lines:
            lines = _filled_lines(self.path)
            return ((line, parse_json(text, self.path, line), text) for line, text in lines)
        else:
            rows = read_records(self.path)
        return ((line, row, one_line(row)) for line, row in rows)

    @cached_property
    def is_json_lines(self) -> bool:
        _, first = next(_filled_lines(self.path), (1, "{}"))
        return first.startswith("{") and first.endswith("}")

    @cached_property
    def _is_list(self) -> bool:
        return next(_filled_lines(self.path), (1, ""))[1].startswith("[")

    @cached_property
    def header(self) -> _Header:
        """A title, which fills only the first cell of its row, is passed over."""
        rows, top = [], list(islice(read_lines(self.path), MAX_TITLE_ROWS))
        for line, text in top[title_rows([text for _, text in top]) :]:
            text = text[: 1 << 20]
            separator = max(SEPARATORS, key=re.sub(r'"[^"]*"', "", text).count)
            if text.strip(f"{SEPARATORS} \n") and not text.lower().startswith("sep="):
                csv.field_size_limit(max(csv.field_size_limit(), len(text)))
                rows.append(_Header(line, separator, next(csv.reader([text], delimiter=separator))))
        wide = [row for row in rows if any(cell.strip() for cell in row.cells[1:])]
        # Text in a table of one column may hold a separator too, though not on every line.
        if wide and len(rows[0].cells) == 1 and wide != rows[rows.index(wide[0]) :]:
            wide = []
        return next(iter(wide + rows), _Header(1, ",", [""]))

    @cached_property
    def _saved(self) -> tuple[str, list[str], dict[int, int]]:
        """Its encoding, its lines with their own endings, and the last line of each record."""
        data = b"".join(unpack(Content(self.path)))
        encoding = json.detect_encoding(data[:4])
        lines = io.StringIO(data.decode(encoding), newline="").readlines()
        if lines and not lines[-1].endswith(("\n", "\r")):
            lines[-1] += "\n"
        starts = [*(record.line for record in self.records), len(lines) + 1]
        return encoding, lines, {start: after - 1 for start, after in pairwise(starts)}

    def _saved_text(self, record: Record) -> str | None:
        _, lines, ends = self._saved
        is_own = record.line and record.borrowed is None
        return "".join(lines[record.line - 1 : ends[record.line]]) if is_own else None

    @cached_property
    def is_tidy(self) -> bool:
        """Whether tidying it changes nothing."""
        name, records = self.path.name, self.records
        return self.is_parquet or self.render(name, records, "") == self.render(name, records, None)

    def render(self, name: str, records: Sequence[Record], code: str | None) -> bytes:
        """A file of this name: tidied for the `code` that reads it, or with None as saved."""
        suffix = suffix_of(name)
        if self.is_document:
            if len(records) > 1:
                raise InputError("is one document, so rows cannot be added to it", name)
            is_own = records[0].borrowed is None
            return self.path.read_bytes() if is_own else pack(name, records[0].row["text"].encode())
        if split_compression(name.lower())[0].endswith(".parquet"):
            return self._parquet(name, records)
        is_as_saved = code is None and suffix == self.suffix and not self.is_parquet
        if suffix in TABLE_SUFFIXES:
            text = self._table(suffix, records, None if is_as_saved else code or "")
        elif suffix == ".json" and self.wrapper:
            around, field = self.wrapper
            text = json.dumps(around | {field: [record.row for record in records]}, indent=1) + "\n"
        elif suffix == ".json" and (self.suffix != ".json" or self._is_list):
            text = "[\n" + ",\n".join(record.text for record in records) + "\n]\n"
        else:
            is_text = suffix == self.suffix == ".txt"
            keeps_lines = is_as_saved and (is_text or self.is_json_lines)
            text = "".join(
                (keeps_lines and self._saved_text(record))
                or f"{record.row.get('text', '') if is_text else record.text}\n"
                for record in records
            )
        return pack(
            name, text.encode(self._saved[0] if is_as_saved else "utf-8", "backslashreplace")
        )

    def _table(self, suffix: str, records: Sequence[Record], code: str | None) -> str:
        separator = SEPARATOR_OF_SUFFIX[suffix]
        if self.suffix in TABLE_SUFFIXES and self.records:
            # Unless the code asks for the table's own separator, that is only how it was saved.
            asked = {
                found.replace("\\t", "\t") for found in _SEPARATOR_ARGUMENT.findall(code or "")
            }
            if code is None or self.header.separator in {separator, *asked}:
                return self._own_table(records, tidy=code is not None)
        columns = list(dict.fromkeys(field for record in records for field in record.row))
        rows = ([record.row.get(column) for column in columns] for record in records)
        return _table_line(columns, separator) + "".join(_table_line(r, separator) for r in rows)

    def _own_table(self, records: Sequence[Record], *, tidy: bool) -> str:
        """Each row keeps its own quoting, from which some readers tell text from numbers."""
        line, separator, columns = self.header
        pieces = ["".join(self._saved[1][line - 1 if tidy else 0 : self.records[0].line - 1])]
        for record in records:
            cells = [record.row.get(column.strip()) for column in columns]
            pieces.append(self._saved_text(record) or _table_line(cells, separator))
        if tidy:
            pieces = [_EMPTY_LAST_ROWS.sub("", re.sub(r"\r\n?", "\n", piece)) for piece in pieces]
        return "".join(pieces)

    @cached_property
    def _arrow_table(self) -> Any:
        from pyarrow import parquet as arrow_parquet

        return arrow_parquet.ParquetFile(self.path).read()

    def _parquet(self, name: str, records: Sequence[Record]) -> bytes:
        """The columns keep their types, which JSON could not tell apart."""
        try:
            if not self.is_parquet:
                return pack(name, b"", [record.row for record in records])
            return _parquet_of(self._arrow_table, records)
        except (ValueError, TypeError, NotImplementedError, OverflowError) as error:
            raise InputError(f"the rows do not fit its columns: {error}", name) from None


def _parquet_of(table: Any, records: Sequence[Record]) -> bytes:
    import pyarrow
    from pyarrow import parquet as arrow_parquet

    own, added = [r for r in records if r.line], [r.row for r in records if not r.line]
    columns = []
    for name, column in zip(table.column_names, table.columns, strict=True):
        places = [(record.borrowed or {}).get(name, record.line) - 1 for record in own]
        chunks = column.take(pyarrow.array(places, pyarrow.int64())).chunks
        more = [pyarrow.array([row.get(name) for row in added]).cast(column.type)] if added else []
        columns.append(pyarrow.chunked_array(chunks + more, column.type))
    sink = io.BytesIO()
    arrow_parquet.write_table(pyarrow.table(columns, schema=table.schema), sink)
    return sink.getvalue()


def _table_line(cells: Sequence[object], separator: str) -> str:
    line = io.StringIO()
    csv.writer(line, delimiter=separator).writerow(cells)
    return line.getvalue().removesuffix("\r\n") + "\n"


def _filled_lines(path: Path) -> Iterator[tuple[int, str]]:
    for line, text in read_lines(path):
        if (text := text.strip("\ufeff \t\n")) and not text.isspace():
            yield line, text


@dataclass(frozen=True)
class Data:
    """The file, or the folder of shards, whose rows are split."""

    path: Path
    shards: Sequence[Shard]
    code: str | None = ""
    """The code that reads it. With None, its files are written exactly as they were saved."""

    @cached_property
    def records(self) -> list[Record]:
        return [record for shard in self.shards for record in shard.records]

    def forms(self, code: str) -> Iterator[Self]:
        """Tidied, and then as saved, for a fault or a pipeline that depends on how it was saved."""
        yield replace(self, code=code)
        if not all(shard.is_tidy for shard in self.shards):
            yield self.as_saved()

    def as_saved(self) -> Self:
        return replace(self, code=None)

    def files(self, name: str, records: Sequence[Record]) -> dict[str, Content]:
        """These rows under that name. In a folder, each row stays in its own shard."""
        by_shard = defaultdict(list)
        for record in records:
            by_shard[record.shard].append(record)
        files = {}
        for number, own in sorted(by_shard.items()):
            path = name + self.shards[number].name
            files[path] = Content(self.shards[number].render(path, own, self.code))
        return files

    def place(self, record: Record) -> str:
        shard = self.shards[record.shard]
        return f"{shard.name}:{record.line}" if shard.name else str(record.line)


def read_data(path: Path) -> Data:
    require_existing(path)
    if not (path.is_file() or path.is_dir()):
        raise InputError("is a pipe or a device; save its rows in a file", path)
    content, tally = content_at(path), SizeTally(path, _MAX_VALUES)
    shards: list[Shard] = []
    rows = 0
    for name in [name for name, _ in content.files] if isinstance(content, Shards) else [""]:
        shards.append(Shard(path / name, name, len(shards), tally))
        rows += len(shards[-1].records)
        if rows > _MAX_ROWS:
            raise InputError(f"is over the limit of {_MAX_ROWS:,} rows; use a sample", path)
    return Data(path, shards)
