"""Walk, compare and print JSON values. Parsing has already refused those nested too deeply."""

import base64
import datetime
import json
import math
import re
from collections.abc import Iterator
from typing import Any, Final

ABSENT: Final = object()

TYPE_NAMES: Final[dict[type, str]] = {
    str: "text",
    int: "integer",
    float: "number",
    bool: "boolean",
    list: "list",
    dict: "object",
    type(None): "null",
}

_MOST_LAID_OUT = 5000
_ESCAPE = re.compile(r'\\(?:u00[01][0-9a-f]|[bfnrt"\\])')
_LIST_OF_NUMBERS = re.compile(r"\[\n[-+.,\de\s]++\]")

one_line = json.JSONEncoder(ensure_ascii=False, check_circular=False).encode
canonical = json.JSONEncoder(sort_keys=True, check_circular=False).encode
"""Text that is equal only for equal values of equal types: `true`, `1` and `1.0` all differ."""


def json_value(value: Any) -> Any:
    """A value of Parquet or NumPy as JSON. What JSON has no type for becomes text."""
    if isinstance(value, float):
        return value if math.isfinite(value) else one_line(value)
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, list | tuple):
        return [json_value(item) for item in value]
    if isinstance(value, dict):
        return {name: json_value(item) for name, item in value.items()}
    if isinstance(value, bytes):
        return f"base64:{base64.b64encode(value).decode()}"
    if hasattr(value, "tolist"):
        return json_value(value.tolist()) if value.shape else str(value)
    return value.isoformat() if isinstance(value, datetime.date | datetime.time) else str(value)


def leaves(value: Any) -> Iterator[Any]:
    if isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from leaves(child)
    else:
        yield value


def differences(old: Any, new: Any, path: str = "") -> Iterator[tuple[str, Any, Any]]:
    """Each path at which two values differ, with both sides. One side may be `ABSENT`."""
    if isinstance(old, dict) and isinstance(new, dict):
        for name in old | new:
            inner = f"{path}.{name}" if path else name
            yield from differences(old.get(name, ABSENT), new.get(name, ABSENT), inner)
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) <= 200:
        for number, (one, other) in enumerate(zip(old, new, strict=True)):
            yield from differences(one, other, f"{path}[{number}]")
    elif type(old) is not type(new) or (
        old != new if type(old) in (str, int) else _differ(old, new)
    ):
        yield path, old, new


def _differ(old: Any, new: Any) -> bool:
    """`==` will not do: it takes 1 for True inside a list, and no NaN for another."""
    return canonical(old) != canonical(new) if isinstance(old, list) else repr(old) != repr(new)


def pretty_lines(value: Any) -> list[str]:
    """Indented JSON in which control characters, line feeds too, stand as themselves."""
    text = one_line(value)
    separators = len(text) - len(json.dumps(value, ensure_ascii=False, separators=(",", ":")))
    if separators <= _MOST_LAID_OUT:
        text = json.dumps(value, ensure_ascii=False, indent=2)
        text = _LIST_OF_NUMBERS.sub(lambda found: f"[{' '.join(found[0][1:-1].split())}]", text)
    return [_unescaped(line) for line in text.split("\n")]


def _unescaped(text: str) -> str:
    return _ESCAPE.sub(_character, text)


def _character(escape: re.Match[str]) -> str:
    return escape[0] if escape[0][1] in '"\\' else str(json.loads(f'"{escape[0]}"'))
