"""Parse what a player's code wrote. It is forgiven a byte-order mark, and nothing else."""

import codecs
import csv
import io
import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import PurePosixPath
from typing import Any, BinaryIO

from curator_tui.base.errors import InputError
from curator_tui.data import parquet
from curator_tui.data.binary import describe_array, describe_bytes, describes_bytes
from curator_tui.data.compression import compression_of, decompress, split_compression
from curator_tui.data.content import Content
from curator_tui.data.formats import as_stream, suffix_of, unpack
from curator_tui.data.shards import Shards
from curator_tui.data.tables import SEPARATOR_OF_SUFFIX
from curator_tui.data.values import canonical as canonical
from curator_tui.toolkit.files import jsonl

_MAX_LINES = 5_000_000
_MAX_DEPTH = 200
_BOMS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_ROW_SUFFIXES = (".jsonl", ".ndjson", ".json", ".parquet", ".npy", ".txt", *SEPARATOR_OF_SUFFIX)
_MAX_UNPACKED_BYTES = 256 << 20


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


def is_document(name: str, expected: Sequence[Any] = ()) -> bool:
    """A `.json` file, an array and a file that is compared by its bytes are each one row."""
    return name.endswith(".json") or _suffix(name) == ".npy" or _is_bytes(expected)


def is_json_lines(name: str, expected: Sequence[Any] = ()) -> bool:
    """Whether the bytes of the right output are its expected rows as JSON Lines."""
    is_text = not (is_packed_name(name) or is_document(name, expected))
    return is_text and _suffix(name) not in (".txt", *SEPARATOR_OF_SUFFIX)


def is_packed_name(name: str) -> bool:
    """Whether it names Parquet, a compressed file or a folder of shards."""
    return name.endswith((".parquet", "/")) or "*" in name or bool(split_compression(name)[1])


def is_table(name: str, content: Content | None) -> bool:
    """Whether its cells are all text."""
    return suffix_of(name, content) in SEPARATOR_OF_SUFFIX


def expected_output(name: str, content: Content) -> list[Any]:
    """What to expect of a file, given a right one. With no rows to read, its bytes must match."""
    rows = parse_output(name, content)
    is_other = _suffix(name) not in _ROW_SUFFIXES and not isinstance(content, Shards)
    if is_other and _has_unreadable(rows):
        return [describe_bytes(content)]
    return rows


def parse_output(
    name: str, content: Content | None, most: int = _MAX_LINES, expected: Sequence[Any] = ()
) -> list[Any]:
    """The rows of a file, by its extension. Past `most` lines, the rest is one `Unreadable`.

    `expected` is needed only to learn that a file is compared by its bytes, or keeps its mark.
    """
    if content is None:
        return []
    if isinstance(content, Shards):
        rows: list[Any] = []
        for shard, file in content.files:
            if len(rows) > most:
                return [*rows, Unreadable("(too many lines)")]
            is_other = _suffix(shard) not in _ROW_SUFFIXES
            rows += expected_output(shard, file) if is_other else _parse_file(shard, file, most)
        return rows
    if _is_bytes(expected):
        return [describe_bytes(content)]
    if name.endswith(".json"):
        return [_parse_json(_without_bom(content.read()))] if content.size else []
    # Release 1 imported a byte-order mark as a part of the first line, or of a column's name.
    keep_bom = repr(expected[:1]).startswith(("['\\ufeff", "[{'\\ufeff"))
    return _parse_file(name, content, most, keep_bom)


def render_output(name: str, rows: Sequence[Any]) -> str:
    """The text that these rows have in a file of this name, once it is unpacked."""
    suffix = _suffix(name)
    if suffix == ".txt":
        return "".join(f"{row}\n" for row in rows)
    if suffix not in SEPARATOR_OF_SUFFIX or not rows:
        return jsonl(rows)
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), delimiter=SEPARATOR_OF_SUFFIX[suffix])
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _suffix(name: str) -> str:
    return PurePosixPath(split_compression(name)[0]).suffix


def _has_unreadable(rows: list[Any]) -> bool:
    return any(isinstance(row, Unreadable) for row in rows)


def _is_bytes(expected: Sequence[Any]) -> bool:
    return len(expected) == 1 and describes_bytes(expected[0])


def _parse_file(name: str, content: Content, most: int, keep_bom: bool = False) -> list[Any]:
    try:
        with _open(name, content) as stream:
            return _parse(_suffix(name), stream, most, keep_bom)
    except InputError as error:
        return [Unreadable(f"({error.cause})")]


def _open(name: str, content: Content) -> BinaryIO:
    """A file must be in the format that its name gives."""
    head, kind = content.read(8), split_compression(name)[1]
    if kind and compression_of(head) != kind:
        raise InputError(f"the file is not {kind}")
    if not kind and _suffix(name) == ".parquet" and not head.startswith(parquet.MAGIC):
        raise InputError("the file is not Parquet")
    limit = max(_MAX_UNPACKED_BYTES, 10 * content.size)
    if _suffix(name) == ".npy":
        return as_stream(decompress(content.open(), kind)) if kind else content.open()
    return (
        as_stream(unpack(content, limit)) if kind or name.endswith(".parquet") else content.open()
    )


def _parse(suffix: str, stream: BinaryIO, most: int, keep_bom: bool) -> list[Any]:
    if suffix == ".npy":
        return [describe_array(stream)]
    lines = list(islice(stream, most))
    excess = [Unreadable("(too many lines)")] if stream.read(1) else []
    if lines and lines[0].startswith(tuple(_BOMS)) and not keep_bom:
        lines = list(io.BytesIO(_without_bom(b"".join(lines))))
    if suffix in SEPARATOR_OF_SUFFIX:
        return [*_parse_table(lines, SEPARATOR_OF_SUFFIX[suffix]), *excess]
    if suffix == ".txt":
        return [line.rstrip(b"\r\n").decode(errors="surrogateescape") for line in lines] + excess
    rows = [_parse_json(line) for line in lines if not line.isspace()] + excess
    # A shard or a compressed file that is named `.json` is mostly JSON Lines, but may be one value.
    if suffix == ".json" and not excess and _has_unreadable(rows):
        document = [_parse_json(b"".join(lines))]
        return rows if _has_unreadable(document) else document
    return rows


def _without_bom(data: bytes) -> bytes:
    """As plain UTF-8, where a byte-order mark names the encoding."""
    for mark, encoding in _BOMS.items():
        if data.startswith(mark):
            with suppress(UnicodeError):
                return data[len(mark) :].decode(encoding).encode()
    return data.removeprefix(codecs.BOM_UTF8)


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
