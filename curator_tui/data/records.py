"""How a file's bytes divide into rows, and what each row holds: JSON Lines, a table or text."""

import csv
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from pydantic_core import from_json

from curator_tui.base.errors import InputError
from curator_tui.data.json_files import MAX_DEPTH, parse_json
from curator_tui.data.size_limits import MAX_LINE_CHARS
from curator_tui.data.tables import SEPARATORS, find_header, has_spaced_separators
from curator_tui.data.values import ABSENT

MAX_ROW_BYTES = 2 << 20
_MAX_COLUMNS = 10_000

_MOST_PARTS_AT_A_GLANCE = 20_000
_UNDECODED_BYTE = re.compile("[\udc80-\udcff]")
_BLANK_LINE = re.compile(rb"\n[ \t\r]*+(?=\n)")


class Row(NamedTuple):
    text: str
    """As it stands in the file, without its line ending."""
    value: Any
    """What it holds; its text, unless it is `parsed`."""
    parsed: bool = False
    problem: str | None = None
    """Why it is broken."""

    @property
    def fields(self) -> dict[str, Any]:
        return self.value if isinstance(self.value, dict) else {}


@dataclass(frozen=True)
class TextForm:
    """Each line is a row, blank or not. The other forms build on this."""

    language: str = ""
    noun = "line"

    def whole_rows(self, block: bytes) -> int:
        """How many bytes of a block, which ends with a line, hold whole rows."""
        return len(block)

    def split(self, block: bytes) -> list[bytes]:
        return block.removesuffix(b"\n").split(b"\n")

    def count(self, block: bytes) -> tuple[int, int]:
        """The number of records, and how many of them are blank and so are no rows."""
        return block.count(b"\n") + (not block.endswith(b"\n")), 0

    def is_blank(self, record: bytes) -> bool:
        return False

    def read(self, record: bytes) -> Row:
        text = record.removesuffix(b"\r").decode(errors="surrogateescape")
        if len(record) >= MAX_ROW_BYTES or self.is_blank(record):
            return Row(text, text)
        if not text.isascii() and (found := _UNDECODED_BYTE.search(text)):
            return Row(text, text, problem=f"byte 0x{ord(found[0]) - 0xDC00:02X} is not UTF-8")
        return self._parse(text)

    def values(self, records: list[bytes]) -> list[Any]:
        """What each holds, or `ABSENT`. Other forms have a quicker way when all are sound."""
        return [row.value if row.parsed else ABSENT for row in map(self.read, records)]

    def glance(self, record: bytes) -> Row:
        """As `read`, but quick enough to draw with: a row of very many parts stays unparsed."""
        if record.count(b",") > _MOST_PARTS_AT_A_GLANCE:
            return TextForm().read(record)
        return self.read(record)

    def _parse(self, text: str) -> Row:
        return Row(text, text)


@dataclass(frozen=True)
class JsonForm(TextForm):
    language: str = "json"
    noun = "row"

    def count(self, block: bytes) -> tuple[int, int]:
        lines = b"\n" + block.removesuffix(b"\n") + b"\n"
        return lines.count(b"\n") - 1, len(_BLANK_LINE.findall(lines))

    def is_blank(self, record: bytes) -> bool:
        return not record.strip(b" \t\r")

    def values(self, records: list[bytes]) -> list[Any]:
        # Pydantic's parser is four times as fast as Python's, but it allows deeper nesting.
        if all(len(r) <= MAX_DEPTH or r.count(b"[") + r.count(b"{") <= MAX_DEPTH for r in records):
            with suppress(ValueError):
                return list(map(from_json, records))
        return super().values(records)

    def _parse(self, text: str) -> Row:
        try:
            return Row(text, parse_json(text), True)
        except InputError as error:
            return Row(text, text, problem=error.cause.removeprefix("is "))


@dataclass(frozen=True)
class TableForm(JsonForm):
    """A quoted cell may hold line feeds, so a row may span lines."""

    language: str = ""
    separator: str = ","
    header: tuple[str, ...] = ()
    spaced: bool = False
    """A space follows each separator."""

    def whole_rows(self, block: bytes) -> int:
        if b'"' not in block:
            return len(block)
        found = re.match(rb"(?:%s(?:\n|\Z))*+" % self._record(closed=True), block)
        return found.end() if found else 0

    def split(self, block: bytes) -> list[bytes]:
        if b'"' not in block:
            return super().split(block)
        return re.findall(rb"(%s)\n" % self._record(), block.removesuffix(b"\n") + b"\n")

    def count(self, block: bytes) -> tuple[int, int]:
        records = self.split(block)
        return len(records), sum(map(self.is_blank, records))

    def is_blank(self, record: bytes) -> bool:
        return not record.strip(b" \r" + self.separator.encode())

    def cells(self, text: str) -> list[str]:
        return next(self._reader([text]), [])

    def values(self, records: list[bytes]) -> list[Any]:
        with suppress(csv.Error, ValueError):
            rows = self._reader(map(bytes.decode, records))
            values = [dict(zip(self.header, cells, strict=True)) for cells in rows]
            if len(values) == len(records) and not any(map(self.is_blank, records)):
                return values
        return TextForm.values(self, records)

    def _reader(self, texts: Iterable[str]) -> Iterator[list[str]]:
        return csv.reader(
            texts, delimiter=self.separator, skipinitialspace=self.spaced, strict=True
        )

    def _parse(self, text: str) -> Row:
        try:
            cells = self.cells(text)
        except csv.Error as error:
            cause = str(error).replace("unexpected end of data", "a quote is never closed")
            return Row(text, text, problem=cause.partition(" - ")[0])
        if any(cell.strip() for cell in cells[len(self.header) :]):
            return Row(text, text, problem=f"{len(cells)} cells, not {len(self.header)}")
        return Row(text, dict(zip(self.header, cells, strict=False)), True)

    def _record(self, *, closed: bool = False) -> bytes:
        """A pattern for one record. Unless `closed`, a quote that never closes is plain text."""
        separator = re.escape(self.separator.encode())
        quoted = rb'"(?:[^"]++|"")*+"'
        opening = rb'(?:%s|(?!"))' % quoted if closed else rb"(?:%s)?+" % quoted
        cell = rb"%s%s[^%s\n]*+" % (b" *+" * self.spaced, opening, separator)
        return rb"%s(?:%s%s)*+" % (cell, separator, cell)


def detect_form(suffix: str, head: bytes) -> tuple[TextForm, int]:
    """The form of a file that starts with `head`, and the offset of its first row."""
    if suffix in (".csv", ".tsv"):
        return _detect_table(head)
    first = head.lstrip().partition(b"\n")[0].rstrip()
    looks_like_rows = suffix != ".txt" and first.startswith(b'{"') and first.endswith(b"}")
    if suffix in (".jsonl", ".ndjson") or looks_like_rows:
        return JsonForm(), 0
    return TextForm(suffix), 0


def _detect_table(head: bytes) -> tuple[TextForm, int]:
    csv.field_size_limit(MAX_LINE_CHARS)
    offset, hinted = find_header(head)
    rest = head[offset:]
    unquoted = re.sub(rb'"[^"]*"', b"x", rest).partition(b"\n")[0].decode(errors="replace")
    separator = hinted or max(SEPARATORS, key=unquoted.count)
    form = TableForm(separator=separator, spaced=has_spaced_separators(unquoted, separator))
    record = form.split(rest)[0]
    try:
        cells = form.cells(record.decode(errors="surrogateescape"))
    except csv.Error:
        return TextForm(), 0
    if len(cells) > _MAX_COLUMNS:
        return TextForm(), 0
    end = separator.encode()
    if cells[1:] and all(
        row.rstrip(b"\r").endswith(end) for row in form.split(rest)[:20] if row.strip()
    ):
        cells.pop()  # Every line ends with a separator.
    names: dict[str, None] = {}
    for number, cell in enumerate(map(str.strip, cells), 1):
        names[cell if cell and cell not in names else f"{cell}#{number}"] = None
    return replace(form, header=tuple(names)), offset + len(record) + 1
