"""Check the files that a user asks to preview, and find the field that pairs their rows."""

import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.base.paths import require_existing
from curator_tui.data.content import Content
from curator_tui.data.formats import MAX_UNPACKED_BYTES
from curator_tui.data.row_index import RowIndex
from curator_tui.data.shards import content_at
from curator_tui.data.text import open_bytes

_SAMPLED_ROWS = 200
_KEY_NAMES = (r"_?(id|uid|uuid|guid)", r".*[_ ](id|uid|uuid)|(?-i:.*[a-z]Id)", r"key|url|idx|index")


class _SampledError(Exception):
    pass


def open_data(path: Path) -> Content:
    """A file or a folder of shards. A pipe is read into memory, since rows are read many times."""
    require_existing(path)
    if path.is_dir() or path.is_file():
        content = content_at(path)
    else:
        with open_bytes(path) as stream:
            content = Content(stream.read(MAX_UNPACKED_BYTES + 1))
        if content.size > MAX_UNPACKED_BYTES:
            raise InputError("is over the limit of 1 GB for a pipe", path)
    _first_rows(str(path), content)
    return content


def pairing_key(files: Sequence[tuple[str, Content]], wanted: str | None) -> str | None:
    """`wanted`, once checked; or a field that is named like an id and is one in the first rows."""
    samples = {name: _first_rows(name, content) for name, content in files}
    if wanted is not None:
        for name, rows in samples.items():
            fields = {field for row in rows for field in row}
            if rows and wanted not in fields:
                similar = "".join(
                    f"; did you mean {n}?" for n in get_close_matches(wanted, fields, 1)
                )
                raise InputError(f"its first rows have no field {wanted!r}{similar}", name)
        return wanted
    names = next((rows[0] for rows in samples.values() if rows), {})
    candidates = (n for like in _KEY_NAMES for n in names if re.fullmatch(like, n, re.IGNORECASE))
    return next((n for n in candidates if all(_is_key(n, rows) for rows in samples.values())), None)


def _is_key(name: str, rows: list[dict[str, Any]]) -> bool:
    """A few repeats are allowed, since finding them may be the point."""
    return len({str(row[name]) for row in rows if row.get(name) is not None}) >= 0.8 * len(rows)


def _first_rows(name: str, content: Content) -> list[dict[str, Any]]:
    index = RowIndex(name, content)

    def stop_when_sampled(pause: float = 0) -> None:
        if len(index) >= _SAMPLED_ROWS:
            raise _SampledError

    with suppress(_SampledError):
        index.build(stop_when_sampled)
    rows = [index.row(position) for position in range(min(len(index), _SAMPLED_ROWS))]
    if index.problem and not any(row.text for row in rows):
        raise InputError(index.problem, name)
    return [row.fields for row in rows if row.fields]
