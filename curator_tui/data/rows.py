"""The rows of a user's data set, whatever its format."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from curator_tui.data.content import Content
from curator_tui.data.formats import TABLE_SUFFIXES, suffix_of
from curator_tui.data.json_files import read_records
from curator_tui.data.shards import Shards, content_at
from curator_tui.data.tables import table_rows
from curator_tui.data.text import read_lines


def read_rows(path: Path, content: Content | None = None) -> Iterator[Any]:
    """Stream the rows of a file, or of a folder of shards. The first bad one raises `InputError`.

    A table gives dicts of text, a `.txt` file gives its lines, and the others give JSON values.
    With `content`, the path only names it.
    """
    if content is None and path.is_dir():
        content = content_at(path)
    if isinstance(content, Shards):
        return (row for name, file in content.files for row in read_rows(_place(name, file), file))
    suffix = suffix_of(path.name)
    if suffix == ".txt":
        return (line.removesuffix("\n") for _, line in read_lines(path, content))
    read = read_table if suffix in TABLE_SUFFIXES else read_records
    return (row for _, row in read(path, content=content))


def read_table(
    path: Path, column: str = "", content: Content | None = None, *, skip_spaces: bool = False
) -> Iterator[tuple[int, dict[str, str]]]:
    """Stream each row, keyed by the header, with the line that it starts on.

    Title rows above the header are passed over. The name of a `column` helps to find the header.
    With `skip_spaces`, spaces after a separator are passed over too, as in a table that was typed.
    """
    return table_rows(read_lines(path, content), path, column, skip_spaces=skip_spaces)


def _place(name: str, content: Content) -> Path:
    return content.source if isinstance(content.source, Path) else Path(name)
