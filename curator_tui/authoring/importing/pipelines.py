"""Run the user's two pipelines on some of their rows."""

import re
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from curator_tui.authoring.importing.records import Record
from curator_tui.authoring.importing.request import Request
from curator_tui.authoring.importing.sources import Sources
from curator_tui.content import Content
from curator_tui.errors import InputError
from curator_tui.kinds.curation.outputs import Unreadable, canonical, parse_output
from curator_tui.kinds.curation.spec import Files
from curator_tui.sandbox import Job, Limits, RunResult, Sandbox

LIMITS = Limits(seconds=120, memory_bytes=4 << 30, disk_bytes=1 << 30)

_USES_CLOCK = re.compile(r"^\s*(?:import|from) .*\b(?:date)?time\b", re.MULTILINE)


@dataclass(frozen=True)
class Run:
    result: RunResult
    output: str

    @property
    def content(self) -> Content:
        return self.result.files.get(self.output) or Content(b"")

    @cached_property
    def rows(self) -> list[Any]:
        return parse_output(self.output, self.content)

    def agrees_with(self, other: "Run") -> bool:
        if self.content.read() == other.content.read():
            return True
        pairs = zip(map(text_of, self.rows), map(text_of, other.rows), strict=True)
        return self.rows == other.rows and all(ours == theirs for ours, theirs in pairs)


@dataclass(frozen=True)
class Outcome:
    """What both pipelines make of the same rows."""

    records: Sequence[Record]
    broken: Run
    fixed: Run

    @property
    def shows_fault(self) -> bool:
        if not self.fixed.result.succeeded:
            return False
        return not self.broken.result.succeeded or not self.broken.agrees_with(self.fixed)


def text_of(row: object) -> str:
    return repr(row) if isinstance(row, Unreadable) else canonical(row)


@dataclass(frozen=True)
class Pipelines:
    sources: Sources
    sandbox: Sandbox
    output: str

    def compare(self, records: Sequence[Record]) -> Outcome:
        data = self.sources.input_of(records)
        broken, fixed = (self.run(code, data) for code in (self.sources.broken, self.sources.fixed))
        return Outcome(records, Run(broken, self.output), Run(fixed, self.output))

    def run(self, code: Mapping[str, str], data: bytes) -> RunResult:
        sources = self.sources
        files = {name: Content(data) for name, data in sources.side_files.items()}
        files |= {name: Content.of(text) for name, text in code.items()}
        files[sources.input] = Content(data)
        return self.sandbox.run(Job(files, sources.entry, (self.output,), LIMITS, sources.packages))


def prepare(
    request: Request, sources: Sources, records: Sequence[Record], sandbox: Sandbox
) -> tuple[Pipelines, Outcome]:
    """Run on all the rows, and refuse a fix that fails, varies or changes nothing."""
    data = sources.input_of(records)
    first = Pipelines(sources, sandbox, "*").run(sources.fixed, data)
    if not first.succeeded:
        reason = first.explanation or "".join(first.stderr.strip().splitlines()[-1:])
        advice = f"\nThe data is given to it as {sources.input}; --input sets another name."
        advice *= "FileNotFoundError" in reason
        raise InputError(
            f"the fixed pipeline fails: {reason}{advice}", _failing_file(request, first)
        )
    output = request.output or _find_output(request, sources, first)
    pipelines = Pipelines(sources, sandbox, output)
    if _USES_CLOCK.search("\n".join(sources.fixed.values())):
        time.sleep(1)  # So that a time stamp in the output differs.
    whole = pipelines.compare(records)
    rows = whole.fixed.rows
    if not whole.fixed.agrees_with(Run(first, output)):
        cause = "the fix is not deterministic: two runs on the same data wrote different output"
        raise InputError(f"{cause}; seed its random numbers and leave the time out", request.fixed)
    if bad := next((row for row in rows if isinstance(row, Unreadable)), None):
        raise InputError(f"the fix writes an unreadable row to {output}: {bad.text}", request.fixed)
    if not rows:
        raise InputError(f"the fix writes no rows to {output}", request.fixed)
    if not whole.shows_fault:
        cause = f"the fix changes nothing: both pipelines write the same {output} for these rows"
        raise InputError(cause, request.data)
    return pipelines, whole


def _failing_file(request: Request, result: RunResult) -> Path:
    """Without the line, which formatting may have moved."""
    names = re.findall(r'File "(?:\./)?([^"<]+)", line', result.stderr)
    own = [request.fixed / name for name in names if (request.fixed / name).is_file()]
    return own[-1] if own else request.fixed


def _find_output(request: Request, sources: Sources, result: RunResult) -> str:
    if Files().output in result.files:
        return Files().output
    given = {sources.input, *sources.side_files, *sources.fixed}
    written = [name for name in result.files if name not in given and "__pycache__" not in name]
    if len(written) != 1:
        wrote = ", ".join(written[:5]) or "no new file"
        raise InputError(f"the fix writes {wrote}; name its output with --output", request.fixed)
    return written[0]
