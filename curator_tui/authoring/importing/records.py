"""The user's data: read as they saved it, and written as their pipeline reads it."""

import csv
import io
import json
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from curator_tui.errors import InputError
from curator_tui.readers import Holding, parse_json, read_lines, read_records, read_table
from curator_tui.readers.tables import SEPARATORS

_MAX_ROWS = 1_000_000
_MAX_VALUES = 10_000_000

_TABLES = {".csv": ",", ".tsv": "\t"}
_SEPARATOR_ARGUMENT = re.compile(r'\b(?:delimiter|sep)="(\\t|.)"')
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


def _is_table(path: Path) -> bool:
    return Path(path.name.lower().removesuffix(".gz")).suffix in _TABLES


def _read(path: Path) -> Iterator[Record]:
    is_table = _is_table(path)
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


def own_separator(path: Path, code: str) -> str | None:
    """The table's separator, if the code asks for it. Otherwise it is only how it was saved."""
    _, header = next(_filled_lines(path), (1, ""))
    asked_for = {found.replace("\\t", "\t") for found in _SEPARATOR_ARGUMENT.findall(code)}
    separator = max(SEPARATORS, key=header.count)
    return separator if _is_table(path) and separator in asked_for else None


def render_input(name: str, records: Sequence[Record], separator: str | None = None) -> bytes:
    suffix = PurePosixPath(name).suffix
    if suffix in _TABLES:
        columns = list(dict.fromkeys(field for record in records for field in record.row))
        table = io.StringIO()
        writer = csv.DictWriter(table, columns, delimiter=separator or _TABLES[suffix])
        writer.writeheader()
        writer.writerows(record.row for record in records)
        text = table.getvalue()
    elif suffix == ".json":
        text = "[\n" + ",\n".join(record.text for record in records) + "\n]\n"
    else:
        text = "".join(f"{record.text}\n" for record in records)
    return text.encode(errors="backslashreplace")
