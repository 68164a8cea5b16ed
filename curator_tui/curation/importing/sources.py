"""Read what `task import` is given: two versions of a pipeline, and the rows that it reads."""

import ast
import csv
import io
import json
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib.util import find_spec
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from curator_tui.base.errors import InputError
from curator_tui.base.paths import require_existing
from curator_tui.core.edits import MAX_FILE_BYTES
from curator_tui.core.formatting import check_syntax, format_python
from curator_tui.core.schema import Difficulty
from curator_tui.curation.folder import files_under
from curator_tui.curation.spec import Files
from curator_tui.data import (
    SizeTally,
    parse_json,
    read_lines,
    read_records,
    read_table,
    read_text,
    validated,
)
from curator_tui.data.tables import SEPARATORS

_MAX_ROWS = 1_000_000
_MAX_VALUES = 10_000_000

_TABLES = {".csv": ",", ".tsv": "\t"}
_SEPARATOR_ARGUMENT = re.compile(r'\b(?:delimiter|sep)="(\\t|.)"')
# One cell with blank ones beside it, as a spreadsheet saves a title or a merged heading.
_TITLE_ROW = re.compile(r"(?!sep=)[,;]*+[^,;]++[,;]++", re.IGNORECASE)
_MAX_FILES = 200
_MAX_SIDE_FILE_BYTES = 64 << 20


@dataclass(frozen=True)
class Request:
    """What is None is worked out from the files."""

    task_id: str
    broken: Path
    fixed: Path
    data: Path
    objective: str
    into: Path
    title: str | None = None
    difficulty: Difficulty = "medium"
    entry: str | None = None
    input: str | None = None
    output: str | None = None
    key: str | None = None


class Record(NamedTuple):
    line: int
    row: dict[str, Any]
    text: str
    """As one line of JSON; the user's own line where there is one, escapes and all."""


def read_data(path: Path) -> list[Record]:
    records, holding = [], SizeTally(path, _MAX_VALUES)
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


@dataclass(frozen=True)
class Sources:
    broken: dict[str, str]
    fixed: dict[str, str]
    """Formatted Python, and any other text file that the fix changes."""
    side_files: dict[str, bytes]
    """The remaining files, which become data."""
    entry: str
    input: str
    packages: tuple[str, ...]
    separator: str | None
    """Of a table that the code reads, where it is not the one that its extension implies."""

    def input_of(self, records: Sequence[Record]) -> bytes:
        return render_input(self.input, records, self.separator)


def read_sources(request: Request) -> Sources:
    folders = [_files_of(folder, request) for folder in (request.broken, request.fixed)]
    broken, fixed = (
        {name: _read_python(path) for name, path in files.items() if name.endswith(".py")}
        for files in folders
    )
    entry = _find_entry(request, broken, fixed)
    input_name = request.input or _find_input(request.data, fixed)
    output = request.output or Files().output
    validated(Files, {"entry": entry, "input": input_name, "output": output}, "the options")
    side_files = {}
    for name in sorted({*folders[0], *folders[1]} - {*broken, *fixed, input_name, output}):
        if name not in folders[0] and PurePosixPath(name).name not in "".join(fixed.values()):
            continue  # Such as notes on the fix, which would give it away.
        versions = [_read_side_file(files[name]) for files in folders if name in files]
        if versions[0] == versions[-1]:
            side_files[name] = versions[0]
        else:
            broken[name], fixed[name] = (read_text(files[name]) for files in folders)
    # Players cannot delete a file, so one that the fix no longer needs is simply left.
    fixed |= {name: text for name, text in broken.items() if not fixed.get(name, "").strip()}
    if broken == fixed:
        cause = f"the fix changes nothing: once formatted, its code is that of {request.broken}"
        raise InputError(cause, request.fixed)
    separator = own_separator(request.data, "".join(fixed.values()))
    return Sources(
        broken, fixed, side_files, entry, input_name, _packages(broken, fixed), separator
    )


def _files_of(folder: Path, request: Request) -> dict[str, Path]:
    require_existing(folder, "folder")
    if folder.is_file() and folder.suffix == ".py":
        return {request.entry or Files().entry: folder}
    if not folder.is_dir():
        raise InputError("is neither a folder nor a .py file", folder)
    data = request.data.resolve()
    files = {name: path for name, path in files_under(folder).items() if path.resolve() != data}
    if len(files) > _MAX_FILES:
        cause = (
            f"holds over {_MAX_FILES} files; copy just the pipeline's into a folder of their own"
        )
        raise InputError(cause, folder)
    return files


def _read_python(path: Path) -> str:
    text = read_text(path, MAX_FILE_BYTES)
    try:
        check_syntax(text)
    except SyntaxError as error:
        raise InputError(f"not valid Python: {error.msg}", path, error.lineno) from None
    return format_python(text)


def _read_side_file(path: Path) -> bytes:
    try:
        if not path.is_file() or path.stat().st_size > _MAX_SIDE_FILE_BYTES:
            raise InputError(f"is not a file of at most {_MAX_SIDE_FILE_BYTES >> 20} MB", path)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None


def _find_entry(request: Request, broken: dict[str, str], fixed: dict[str, str]) -> str:
    entry = request.entry or (next(iter(broken)) if len(broken) == 1 else Files().entry)
    for folder, code in ((request.broken, broken), (request.fixed, fixed)):
        if entry not in code:
            raise InputError(f"holds no {entry}; name the script to run with --entry", folder)
    return entry


def _find_input(data: Path, code: dict[str, str]) -> str:
    """The usual name, unless the code mentions only the data file's own."""
    text, usual = "".join(code.values()), Files().input
    own = data.name.removesuffix(".gz")
    return own if own in text and usual not in text else usual


def _packages(*versions: dict[str, str]) -> tuple[str, ...]:
    imported, local = set[str](), set[str]()
    for name, text in (item for code in versions for item in code.items()):
        local |= {*PurePosixPath(name.removesuffix(".py")).parts}
        for node in ast.walk(ast.parse(text if name.endswith(".py") else "")):
            if isinstance(node, ast.Import):
                imported |= {alias.name.partition(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                imported.add(node.module.partition(".")[0])
    # An import that is not installed may be optional. If it is not, the first run says so.
    return tuple(
        sorted(filter(find_spec, imported - local - sys.stdlib_module_names - {"__main__"}))
    )
