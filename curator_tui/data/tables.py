"""CSV and TSV, as spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice, pairwise
from pathlib import Path

from curator_tui.base.errors import InputError
from curator_tui.data.size_limits import MAX_BLANK_LINES, MAX_LINE_CHARS

SEPARATORS = ",\t;|"
SEPARATOR_OF_SUFFIX = {".csv": ",", ".tsv": "\t"}
MAX_TITLE_ROWS = 20
_MAX_COLUMNS = 20_000
_MAX_ROW_SEPARATORS = 1_000_000

_QUOTED = re.compile(r'"[^"]*"')
_TABLE_START = re.compile(rb"(?:[ \t\r]*\n)*(?:sep=([!-~\t])\r?\n)?", re.IGNORECASE)
_EXCEL_HINT = re.compile(r"sep=(.)\n?", re.IGNORECASE)


def table_rows(
    lines: Iterator[tuple[int, str]], path: Path, column: str = "", *, skip_spaces: bool = False
) -> Iterator[tuple[int, dict[str, str]]]:
    """As `read_table`, from numbered lines."""
    rows = _read_cells(path, _from_header(lines, column), skip_spaces)
    header_line, header = next(rows, (1, []))
    if len(header) > _MAX_COLUMNS:
        raise InputError(f"is over the limit of {_MAX_COLUMNS:,} columns", path, header_line)
    names = [name.strip() for name in header]
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        raise InputError(f"the column {repeated[0]!r} appears twice", path, header_line)
    for line, cells in rows:
        if any(cell.strip() for cell in cells[len(names) :]):
            cause = f"the row has {len(cells)} cells, but the header on line {header_line} has"
            raise InputError(f"{cause} {len(names)}", path, line)
        padded = cells + [""] * (len(names) - len(cells))
        yield line, {name: cell for name, cell in zip(names, padded, strict=False) if name}


def find_header(head: bytes) -> tuple[int, str]:
    """The header's offset, and the separator that Excel's `sep=` line names, if there is one."""
    start = _TABLE_START.match(head)
    assert start  # All of the pattern is optional.
    top = head[start.end() :].split(b"\n", MAX_TITLE_ROWS)[:MAX_TITLE_ROWS]
    titles = title_rows([line.decode(errors="replace") for line in top])
    offset = start.end() + sum(len(line) + 1 for line in top[:titles])
    return offset, (start[1] or b"").decode().strip('"')


def title_rows(top: list[str]) -> int:
    """How many of a file's first lines stand above its header, as a spreadsheet's title does.

    Each fills at most its first cell. The header fills every cell, and the next row has as many.
    """
    lines = [_QUOTED.sub("x", line[: 1 << 20]).rstrip("\r\n") for line in top]
    for number, (line, below) in enumerate(pairwise(lines)):
        separator = max(SEPARATORS, key=line.count)
        cells = [cell.strip() for cell in line.split(separator)]
        if any(cells[1:]):
            # Otherwise `text`, then `a, b` and `c, d`, would be a title over a header.
            is_set_off = any(re.search(f"^$|[ {SEPARATORS}]", title) for title in lines[:number])
            is_header = all(cells[1:]) and below.count(separator) == len(cells) - 1
            return number if is_set_off and is_header else 0
    return 0


def has_spaced_separators(header: str, separator: str) -> bool:
    """Whether a table is written `a, b`, so that the spaces are no part of its cells."""
    return header.count(separator) == header.count(f"{separator} ") > 0


def _from_header(lines: Iterator[tuple[int, str]], column: str) -> Iterator[tuple[int, str]]:
    def letters(name: str) -> str:
        return re.sub(r"[\W_]", "", name).casefold()

    top = list(islice(lines, MAX_TITLE_ROWS))
    for index, (_, line) in enumerate(top if column else ()):
        if letters(column) in map(letters, re.split(f"[{SEPARATORS}]", line, maxsplit=1000)):
            return chain(top[index:], lines)
    hinted = bool(top and _EXCEL_HINT.fullmatch(top[0][1]))
    titles = title_rows([line for _, line in top[hinted:]])
    return chain(
        top[:hinted],
        [(number, "\n") for number, _ in top[hinted:][:titles]],
        top[hinted + titles :],
        lines,
    )


def _read_cells(
    path: Path, lines: Iterator[tuple[int, str]], skip_spaces: bool
) -> Iterator[tuple[int, list[str]]]:
    first_number, first = next(((n, line) for n, line in lines if line.strip()), (1, ""))
    if hint := _EXCEL_HINT.fullmatch(first):
        separator, first = hint[1], "\n"
    else:
        separator = max(SEPARATORS, key=_QUOTED.sub("", first[: 1 << 20]).count)
    spaced = skip_spaces or has_spaced_separators(_QUOTED.sub("x", first[: 1 << 20]), separator)
    csv.field_size_limit(MAX_LINE_CHARS)
    line, last_filled = first_number, first_number
    chars = separators = 0

    def bounded() -> Iterator[str]:
        """Quoted line feeds let one row go on for any number of lines."""
        nonlocal chars, separators
        for text in chain([first], (text for _, text in lines)):
            chars, separators = chars + len(text), separators + text.count(separator)
            if chars > MAX_LINE_CHARS or separators > _MAX_ROW_SEPARATORS:
                limits = f"{MAX_LINE_CHARS:,} characters or {_MAX_ROW_SEPARATORS:,} separators"
                raise InputError(f"the row is over the limit of {limits}", path, line)
            yield text

    reader = csv.reader(bounded(), delimiter=separator, skipinitialspace=spaced, strict=True)
    try:
        for cells in reader:
            if any(cell.strip() for cell in cells):
                yield line, cells
                last_filled = first_number + reader.line_num
            elif line - last_filled >= MAX_BLANK_LINES:
                raise InputError(f"is over the limit of {MAX_BLANK_LINES:,} empty rows", path, line)
            line, chars, separators = first_number + reader.line_num, 0, 0
    except csv.Error as error:
        raise InputError(f"not a valid table: {error}", path, line) from None
