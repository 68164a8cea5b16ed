"""Save rows to a file, in the format that its name gives."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from curator_tui.base.atomic_write import atomic_write
from curator_tui.base.errors import InputError
from curator_tui.data.formats import pack, suffix_of
from curator_tui.data.tables import SEPARATOR_OF_SUFFIX
from curator_tui.data.values import one_line

_SUFFIXES = (".jsonl", ".ndjson", ".json", ".txt", *SEPARATOR_OF_SUFFIX)


def check_new_file(path: Path) -> None:
    if suffix_of(path.name) not in _SUFFIXES or ".npy" in path.suffixes:
        raise InputError("must end in .jsonl, .json, .csv, .tsv, .txt or .parquet", path.name)
    try:
        if path.exists():
            raise InputError("already exists; choose another name", path)
    except OSError as error:
        raise InputError(error.strerror or "is no name for a file", path) from None


def write_rows(path: Path, rows: Sequence[Any]) -> None:
    """A file that is already there is never replaced, and a failure leaves nothing behind."""
    check_new_file(path)
    try:
        text = "" if ".parquet" in path.suffixes else _as_text(suffix_of(path.name), rows)
        atomic_write(path, pack(path.name, text.encode(errors="backslashreplace"), rows))
    except ValueError as error:
        raise InputError(str(error), path) from None
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", path) from None


def _as_text(suffix: str, rows: Sequence[Any]) -> str:
    if suffix == ".json":
        return "[\n" + ",\n".join(map(one_line, rows)) + "\n]\n"
    if suffix not in SEPARATOR_OF_SUFFIX:
        return "".join(f"{_text(row) if suffix == '.txt' else one_line(row)}\n" for row in rows)
    if not all(isinstance(row, dict) for row in rows):
        raise ValueError("only rows with fields can be saved as a table")
    text = io.StringIO()
    names = list(dict.fromkeys(name for row in rows for name in row))
    writer = csv.writer(text, delimiter=SEPARATOR_OF_SUFFIX[suffix])
    writer.writerow(names)
    writer.writerows(["" if row.get(n) is None else _text(row[n]) for n in names] for row in rows)
    return text.getvalue()


def _text(value: Any) -> str:
    return value if isinstance(value, str) else one_line(value)
