"""Files that hold no rows: a NumPy array counts by its type, shape and values, others by bytes."""

import hashlib
import io
from collections.abc import Iterator
from typing import Any, BinaryIO

from curator_tui.base.errors import InputError, require_extra
from curator_tui.data.content import Content
from curator_tui.data.values import json_value, one_line

NPY_MAGIC = b"\x93NUMPY"

_MAX_ARRAY_BYTES = 1 << 30
_MOST_LISTED_VALUES = 500_000
_VALUES_AT_ONCE = 10_000


def describe_bytes(content: Content) -> dict[str, Any]:
    """A JSON value that is equal only for equal files."""
    digest = hashlib.sha256()
    for chunk in content.chunks():
        digest.update(chunk)
    return {"$bytes": content.size, "sha256": digest.hexdigest()}


def describes_bytes(value: Any) -> bool:
    return isinstance(value, dict) and value.keys() == {"$bytes", "sha256"}


def describe_array(stream: BinaryIO) -> dict[str, Any]:
    """A JSON value that is equal only for equal arrays, whatever their layout in memory."""
    array = _load(stream)
    if array.size > _MOST_LISTED_VALUES:
        return _header(array) | {"sha256": hashlib.sha256(array.tobytes()).hexdigest()}
    return _header(array) | {"values": json_value(array.ravel().tolist())}


def array_as_json_lines(stream: BinaryIO) -> Iterator[bytes]:
    """The type and shape, and then a line for each entry along the first axis."""
    array = _load(stream)
    yield f"{one_line(_header(array))}\n".encode()
    entries = array.reshape(array.shape or 1)
    step = max(_VALUES_AT_ONCE * len(entries) // (array.size or 1), 1)
    for start in range(0, len(entries) if array.size else 0, step):
        values = json_value(entries[start : start + step].tolist())
        yield "".join([one_line(value) + "\n" for value in values]).encode(errors="replace")


def _header(array: Any) -> dict[str, Any]:
    return {"dtype": str(array.dtype), "shape": list(array.shape)}


def _load(stream: BinaryIO) -> Any:
    require_extra("data", "numpy")
    from numpy.lib.format import read_array

    data = stream.read(_MAX_ARRAY_BYTES + 1)
    if len(data) > _MAX_ARRAY_BYTES:
        raise InputError("the array is over the limit of 1 GB")
    try:
        array = read_array(io.BytesIO(data), allow_pickle=False)
        if array.size > len(data):  # Entries of no width, which a header may claim without end.
            raise ValueError
    except Exception:  # NumPy parses the header as Python, and lets that raise what it will.
        raise InputError("the array is damaged, or holds pickled objects") from None
    return array.astype(array.dtype.newbyteorder("="), copy=False)
