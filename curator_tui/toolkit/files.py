"""Write rows as JSON Lines or CSV, and say what is expected of a file that has no rows."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from curator_tui.data.binary import NPY_MAGIC, describe_array, describe_bytes
from curator_tui.data.content import Content

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, check_circular=False)
_GAP = "\x00gap between rows\x00"
_ENCODED_GAP = f", {_ENCODER.encode(_GAP)}, "


def json_lines(rows: Sequence[Any]) -> list[str]:
    """Each row as JSON, without a line feed."""
    if not rows:
        return []
    # One call for all the rows takes under half the time of a call for each.
    spaced = [_GAP] * (2 * len(rows) - 1)
    spaced[::2] = rows
    return _ENCODER.encode(spaced)[1:-1].split(_ENCODED_GAP)


def jsonl(rows: Iterable[Any]) -> str:
    """JSON Lines, with characters outside ASCII written as they are."""
    return "\n".join([*json_lines(list(rows)), ""])


def csv_text(rows: Sequence[Mapping[str, object]]) -> str:
    """CSV whose header is the keys of the first row."""
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[0]), lineterminator="\n")
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def whole_file(data: bytes) -> dict[str, Any]:
    """The `expected` of a case that stands for a whole output: a `.npy` array, or any bytes."""
    content = Content(data)
    return describe_array(content.open()) if data.startswith(NPY_MAGIC) else describe_bytes(content)
