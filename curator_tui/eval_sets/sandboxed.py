"""Run the Python block of a reply. Only plain data comes back from the sandbox.

Search with users' regular expressions. They run in the sandbox, as `re` cannot be stopped.
"""

import json
import re
from collections import defaultdict
from pathlib import Path
from textwrap import dedent
from typing import Any

from curator_tui.base.errors import InputError, SandboxError
from curator_tui.core.schema import Strict
from curator_tui.data import parse_json, validated
from curator_tui.data.content import Content
from curator_tui.sandbox.job import Job, Limits, Sandbox

PATTERN_SECONDS = 5.0

_SCRIPT = """\
import json, re
pattern, texts = json.load(open("question.json"))
json.dump([bool(re.search(pattern, text)) for text in texts], open("found.json", "w"))
"""
_MAX_VALUE_BYTES = 4 << 20

_OPENING = re.compile(r"```[ \t]*(?:python3?|py)\b[ \t]*", re.IGNORECASE)
# A block ends at a fence that starts a line; failing that, at any fence.
_CLOSINGS = (re.compile(r"^[ \t]*```", re.MULTILINE), re.compile("```"))


class Patterns:
    """Answers in two rounds, so that each pattern costs one run however many texts it meets.

    `search` notes a question that it cannot answer yet and says no; `settle` answers all of those.
    """

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._found: dict[tuple[str, str], bool] = {}
        self._asked: defaultdict[str, set[str]] = defaultdict(set)
        self.too_slow: list[str] = []
        """The patterns that were stopped. They match nothing."""

    def search(self, pattern: str, text: str) -> bool:
        if (pattern, text) not in self._found and pattern not in self.too_slow:
            self._asked[pattern].add(text)
        return self._found.get((pattern, text), False)

    def settle(self) -> bool:
        """True if anything had been asked, so that the questions are worth putting again."""
        asked, self._asked = self._asked, defaultdict(set)
        for pattern, texts in asked.items():
            self._answer(pattern, sorted(texts))
        return bool(asked)

    def _answer(self, pattern: str, texts: list[str]) -> None:
        question = json.dumps([pattern, texts])
        files = {"search.py": Content.of(_SCRIPT), "question.json": Content.of(question)}
        job = Job(files, "search.py", ("found.json",), Limits(seconds=PATTERN_SECONDS))
        run = self._sandbox.run(job)
        if run.ending in ("timed_out", "out_of_memory"):
            self.too_slow.append(pattern)
            return
        if not run.succeeded:
            raise SandboxError(f"A pattern could not be tried: {run.explanation or run.stderr}")
        answers = json.loads(run.files["found.json"].read())
        self._found |= {(pattern, text): found for text, found in zip(texts, answers, strict=True)}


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
