"""Runs inside the sandbox: execute `snippet.py`, and describe its `x` as plain data.

Tuples, sets and objects take the shapes that jsonpickle writes, since sets expect those.
"""

import json
import sys
from pathlib import Path
from types import ModuleType
from typing import Any


def _as_data(value: Any) -> Any:
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, dict):
        return {str(key): _as_data(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_as_data(item) for item in value]
    if isinstance(value, tuple | set | frozenset):
        tag = "py/tuple" if isinstance(value, tuple) else "py/set"
        return {tag: [_as_data(item) for item in value]}
    return {"py/object": type(value).__name__, **_as_data(getattr(value, "__dict__", {}))}


def _describe() -> dict[str, Any]:
    module = sys.modules["__main__"] = ModuleType("__main__")
    try:
        exec(compile(Path("snippet.py").read_bytes(), "snippet.py", "exec"), vars(module))
    except BaseException as error:
        if not isinstance(error, SystemExit) or error.code:
            return {"error": f"{type(error).__name__}: {error}"}
    if "x" not in vars(module):
        return {"error": "it left nothing in x"}
    found = {"type": type(module.x).__name__, "repr": repr(module.x)}
    try:
        return {**found, "value": _as_data(module.x)}
    except RecursionError:  # It holds itself, so it equals no plain data.
        return {**found, "value": {"py/cycle": found["type"]}}


if __name__ == "__main__":
    result = Path("x.json").absolute()
    result.write_text(json.dumps(_describe()))
