"""Parse what a player's code wrote. Unlike a user's file, it is forgiven nothing."""

import csv
import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath
from typing import Any

from curator_tui.data.content import Content
from curator_tui.data.values import canonical as canonical
from curator_tui.toolkit.files import jsonl

_MAX_LINES = 5_000_000
_MAX_DEPTH = 200
_SEPARATORS = {".csv": ",", ".tsv": "\t"}


@dataclass(frozen=True)
class Unreadable:
    """A line that is not a row."""

    text: str


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    value = dict(pairs)
    if len(value) != len(pairs):
        raise ValueError("a key is repeated")
    return value


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


_DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats, parse_constant=_refuse)


def is_document(name: str) -> bool:
    """A `.json` file is one row, however many lines it has."""
    return name.endswith(".json")


def is_json_lines(name: str) -> bool:
    return PurePosixPath(name).suffix not in {".json", ".txt", *_SEPARATORS}


def parse_output(name: str, content: Content | None, most: int = _MAX_LINES) -> list[Any]:
    """The rows of a file, by its extension. Past `most` lines, the rest is one `Unreadable`."""
    if content is None:
        return []
    if is_document(name):
        return [_parse_json(content.read())] if content.size else []
    suffix = PurePosixPath(name).suffix
    with content.open() as stream:
        lines = list(islice(stream, most))
        excess = [Unreadable("(too many lines)")] if stream.read(1) else []
    if suffix in _SEPARATORS:
        return [*_parse_table(lines, _SEPARATORS[suffix]), *excess]
    if suffix == ".txt":
        return [line.rstrip(b"\r\n").decode(errors="surrogateescape") for line in lines] + excess
    return [_parse_json(line) for line in lines if not line.isspace()] + excess


def render_output(name: str, rows: Sequence[Any]) -> str:
    """The text that `parse_output` reads as these rows."""
    suffix = PurePosixPath(name).suffix
    if suffix == ".txt":
        return "".join(f"{row}\n" for row in rows)
    if suffix not in _SEPARATORS or not rows:
        return jsonl(rows)
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=_SEPARATORS[suffix])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _parse_json(data: bytes) -> Any:
    try:
        value = _DECODER.decode(data.decode())
        if data.count(b"[") + data.count(b"{") > _MAX_DEPTH and _is_too_deep(value):
            raise ValueError("nested too deeply to compare")
    except (ValueError, RecursionError):
        return Unreadable(data[:200].decode(errors="replace").rstrip())
    return value


def _is_too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(_MAX_DEPTH):
        nested = [item for item in level if isinstance(item, (dict, list))]
        if not nested:
            return False
        level = [v for item in nested for v in (item.values() if isinstance(item, dict) else item)]
    return True


def _parse_table(lines: list[bytes], separator: str) -> Iterator[Any]:
    csv.field_size_limit(max(csv.field_size_limit(), 32 << 20))
    reader = csv.reader((line.decode() for line in lines), delimiter=separator, strict=True)
    try:
        header = next(reader, [])
        for cells in filter(None, reader):
            row = dict(zip(header, cells, strict=False))
            whole = len(row) == len(header) == len(cells)
            yield row if whole else Unreadable(separator.join(cells)[:200])
    except (csv.Error, UnicodeDecodeError) as error:
        yield Unreadable(str(error))
