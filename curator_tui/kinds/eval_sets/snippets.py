"""Run the Python block of a reply. Only plain data comes back from the sandbox."""

import json
import re
from pathlib import Path
from textwrap import dedent
from typing import Any

from curator_tui.content import Content
from curator_tui.errors import InputError
from curator_tui.readers import parse_json, validated
from curator_tui.sandbox.job import Job, Sandbox
from curator_tui.schema import Strict

_MAX_VALUE_BYTES = 4 << 20

_OPENING = re.compile(r"```[ \t]*(?:python3?|py)\b[ \t]*", re.IGNORECASE)
# A block ends at a fence that starts a line; failing that, at any fence.
_CLOSINGS = (re.compile(r"^[ \t]*```", re.MULTILINE), re.compile("```"))


class Value(Strict):
    """What a block left in `x`, or why it left nothing."""

    value: Any = None
    type: str = ""
    repr: str = ""
    error: str | None = None
    timed_out: bool = False


def first_python_block(text: str) -> str | None:
    if not (opening := _OPENING.search(text)):
        return None
    rest = text[opening.end() :]
    closing = next(filter(None, (pattern.search(rest) for pattern in _CLOSINGS)), None)
    return dedent(rest[: closing.start() if closing else None].replace("\r\n", "\n")).strip()


def run_snippet(code: str, sandbox: Sandbox) -> Value:
    probe = Path(__file__).with_name("probe.py").read_bytes()
    files = {"probe.py": Content(probe), "snippet.py": Content(code.encode(errors="replace"))}
    run = sandbox.run(Job(files, "probe.py", ("x.json",)))
    result = run.files.get("x.json")
    if not run.succeeded or result is None:
        cause = run.explanation or "it stopped before x could be read"
        return Value(error=cause.rstrip("."), timed_out=run.ending == "timed_out")
    if result.size > _MAX_VALUE_BYTES:
        return Value(error=f"x is over the limit of {_MAX_VALUE_BYTES:,} bytes")
    try:
        return validated(Value, parse_json(result.read().decode(errors="replace")))
    except InputError as error:
        return Value(error=f"x could not be read: {error.cause}")


def comparable(data: Any) -> Any:
    """The data with each set in one order, and each class under its name alone."""
    if isinstance(data, list):
        return [comparable(item) for item in data]
    if not isinstance(data, dict):
        return data
    fields = {key: comparable(item) for key, item in data.items()}
    if isinstance(fields.get("py/object"), str):
        fields["py/object"] = fields["py/object"].rpartition(".")[2]
    if isinstance(fields.get("py/set"), list):
        fields["py/set"].sort(key=lambda item: json.dumps(item, sort_keys=True))
    return fields
