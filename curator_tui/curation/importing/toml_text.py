"""Write the few shapes of TOML that `task.toml` has."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

_BARE_KEY = re.compile(r"[A-Za-z0-9_-]+")
_UNFIT_FOR_LITERAL = re.compile(r"'''|[\x00-\x08\x0b-\x1f\x7f]")


def toml_text(values: Mapping[str, Any]) -> str:
    return "\n".join(_lines(values, "")) + "\n"


def _lines(values: Mapping[str, Any], prefix: str) -> Iterator[str]:
    tables: list[tuple[str, str, Mapping[str, Any]]] = []
    for key, value in values.items():
        path = prefix + key
        if isinstance(value, dict):
            tables.append((f"[{path}]", path, value))
        elif isinstance(value, list | tuple) and value and isinstance(value[0], dict):
            tables += [(f"[[{path}]]", path, item) for item in value]
        else:
            yield f"{key if _BARE_KEY.fullmatch(key) else _value(key)} = {_value(value)}"
    for header, path, table in tables:
        yield f"\n{header}"
        yield from _lines(table, f"{path}.")


def _value(value: object) -> str:
    if isinstance(value, str) and value.endswith("\n") and not _UNFIT_FOR_LITERAL.search(value):
        return f"'''\n{value}'''"
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
