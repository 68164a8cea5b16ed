"""CSV and TSV, as spreadsheets save them."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

from curator_tui.base.errors import InputError
from curator_tui.data.content import Content
from curator_tui.data.table_header import (
    MAX_TITLE_ROWS,
    QUOTED,
    SEPARATORS,
    has_spaced_separators,
    title_rows,
)
from curator_tui.data.text import MAX_BLANK_LINES, MAX_LINE_CHARS, read_lines

_MAX_COLUMNS = 20_000
_MAX_ROW_SEPARATORS = 1_000_000

_EXCEL_HINT = re.compile(r"sep=(.)\n?", re.IGNORECASE)


def read_table(
    path: Path, column: str = "", content: Content | None = None, *, skip_spaces: bool = False
) -> Iterator[tuple[int, dict[str, str]]]:
    """Stream each row, keyed by the header, with the line that it starts on.

    Title rows above the header are passed over. The name of a `column` helps to find the header.
    With `skip_spaces`, spaces after a separator are passed over too, as in a table that was typed.
    """
    rows = _read_cells(path, _from_header(read_lines(path, content), column), skip_spaces)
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
        separator = max(SEPARATORS, key=QUOTED.sub("", first[: 1 << 20]).count)
    spaced = skip_spaces or has_spaced_separators(QUOTED.sub("x", first[: 1 << 20]), separator)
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
