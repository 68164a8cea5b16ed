"""The user's data: read as they saved it, and written as their pipeline reads it."""

import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from curator_tui.errors import InputError
from curator_tui.kinds.curation.outputs import render_output
from curator_tui.readers import Holding, parse_json, read_lines, read_records, read_table

_MAX_ROWS = 1_000_000
_MAX_VALUES = 10_000_000

_TABLES = {".csv", ".tsv"}
# One cell with blank ones beside it, as a spreadsheet saves a title or a merged heading.
_TITLE_ROW = re.compile(r"(?!sep=)[,;]*+[^,;]++[,;]++", re.IGNORECASE)


class Record(NamedTuple):
    line: int
    row: dict[str, Any]
    text: str
    """As one line of JSON; the user's own line where there is one, escapes and all."""


def read_data(path: Path) -> list[Record]:
    records, holding = [], Holding(path, _MAX_VALUES)
    for record in islice(_read(path), _MAX_ROWS + 1):
        if not isinstance(record.row, dict):
            raise InputError("a row must be a JSON object", path, record.line)
        records.append(record)
        holding.add(record.text, record.row)
        if len(records) > _MAX_ROWS:
            raise InputError(f"is over the limit of {_MAX_ROWS:,} rows; use a sample", path)
    if len(records) < 2:
        raise InputError("needs at least two rows: one to show, and one to hide", path)
    return records


def _read(path: Path) -> Iterator[Record]:
    is_table = Path(path.name.lower().removesuffix(".gz")).suffix in _TABLES
    first_line, first = next(_filled_lines(path), (1, ""))
    if is_table and _TITLE_ROW.fullmatch(first):
        raise InputError("is not a header that names every column; remove it", path, first_line)
    if not is_table and first.startswith("{") and first.endswith("}"):
        for line, text in _filled_lines(path):
            yield Record(line, parse_json(text, path, line), text)
    else:
        for line, row in read_table(path) if is_table else read_records(path):
            yield Record(line, row, json.dumps(row, ensure_ascii=False))


def _filled_lines(path: Path) -> Iterator[tuple[int, str]]:
    for line, text in read_lines(path):
        if (text := text.strip("\ufeff \t\n")) and not text.isspace():
            yield line, text


def render_input(name: str, records: Sequence[Record]) -> bytes:
    suffix = PurePosixPath(name).suffix
    if suffix in _TABLES:
        columns = dict.fromkeys((field for record in records for field in record.row), "")
        text = render_output(name, [columns | record.row for record in records])
    elif suffix == ".json":
        text = "[\n" + ",\n".join(record.text for record in records) + "\n]\n"
    else:
        text = "".join(f"{record.text}\n" for record in records)
    return text.encode(errors="backslashreplace")
