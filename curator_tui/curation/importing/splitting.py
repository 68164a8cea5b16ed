"""Split a user's rows into a visible and a hidden part, so that the fault shows in both."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.curation.comparison import key_of
from curator_tui.curation.importing.sources import Record, Request, Sources
from curator_tui.curation.outputs import Unreadable, canonical, parse_output
from curator_tui.curation.spec import Files
from curator_tui.data.content import Content
from curator_tui.sandbox import Job, Limits, RunResult, Sandbox
from curator_tui.toolkit import Case, Rng

LIMITS = Limits(seconds=120, memory_bytes=4 << 30, disk_bytes=1 << 30)

_USES_CLOCK = re.compile(r"^\s*(?:import|from) .*\b(?:date)?time\b", re.MULTILINE)
_Groups = list[list[int]]
"""Rows that must stay together, by index."""

_NOT_LETTERS = re.compile(r"[\W\d_]+")
_IS_ID = re.compile(r"(?i:(.*[_ -])?(id|uid|uuid|guid|key|index|idx))|.*Id")
_FIELDS_TRIED = 4
_AFFECTED, _OTHER = "affected rows", "other rows"
CLASSES = {
    _AFFECTED: "Rows that the broken pipeline got wrong are right.",
    _OTHER: "All other rows are right.",
}


@dataclass(frozen=True)
class PipelineRun:
    result: RunResult
    output: str

    @property
    def content(self) -> Content:
        return self.result.files.get(self.output) or Content(b"")

    @cached_property
    def rows(self) -> list[Any]:
        return parse_output(self.output, self.content)

    def agrees_with(self, other: "PipelineRun") -> bool:
        if self.content.read() == other.content.read():
            return True
        pairs = zip(map(text_of, self.rows), map(text_of, other.rows), strict=True)
        return self.rows == other.rows and all(ours == theirs for ours, theirs in pairs)


@dataclass(frozen=True)
class Outcome:
    """What both pipelines make of the same rows."""

    records: Sequence[Record]
    broken: PipelineRun
    fixed: PipelineRun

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
        return Outcome(records, PipelineRun(broken, self.output), PipelineRun(fixed, self.output))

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
    if not whole.fixed.agrees_with(PipelineRun(first, output)):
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


def looks_like_id(field: str) -> bool:
    return bool(_IS_ID.fullmatch(field))


def split(pipelines: Pipelines, records: Sequence[Record]) -> tuple[Outcome, Outcome] | None:
    """About a third is visible. Running the code, not pairing rows, finds the affected ones."""

    def run(groups: _Groups) -> Outcome:
        return pipelines.compare([records[i] for i in sorted(i for group in groups for i in group)])

    for groups in _groupings(records):
        if parts := _split_groups(groups, run):
            return parts
    return None


def _split_groups(
    groups: _Groups, run: Callable[[_Groups], Outcome]
) -> tuple[Outcome, Outcome] | None:
    """While only one side shows the fault, cut that side again; the other is shared out."""
    shown: _Groups = []
    hidden: _Groups = []
    while len(groups) > 1:
        first, second = _thirds(groups)
        outcomes = run(first), run(second)
        if all(shows := [outcome.shows_fault for outcome in outcomes]):
            if not shown:
                return outcomes
            outcomes = run(first + shown), run(second + hidden)
            return outcomes if all(outcome.shows_fault for outcome in outcomes) else None
        if not any(shows):
            return None
        groups, unaffected = (first, second) if shows[0] else (second, first)
        more_shown, more_hidden = _thirds(unaffected)
        shown, hidden = shown + more_shown, hidden + more_hidden
    return None


def _thirds(groups: _Groups) -> tuple[_Groups, _Groups]:
    cut = max(len(groups) // 3, 1)
    return groups[:cut], groups[cut:]


def _groupings(records: Sequence[Record]) -> Iterator[_Groups]:
    """A fault in deduplication shows only while a row and its copy are in the same part."""
    common = Counter(field for record in records for field in record.row)
    fields = [field for field, _ in common.most_common()]
    content = [field for field in fields if not looks_like_id(field)]
    for chosen in (content, *([field] for field in fields[:_FIELDS_TRIED])):
        exact, loose = _group(records, chosen, _words), _group(records, chosen, _letters)
        yield exact
        if len(loose) < len(exact):
            yield loose
    yield [[index] for index in range(len(records))]  # In order, for rows that affect the next.


def _group(records: Sequence[Record], fields: list[str], simplify: Callable[[str], str]) -> _Groups:
    groups = defaultdict(list)
    for index, record in enumerate(records):
        groups[simplify(" ".join([str(record.row.get(field)) for field in fields]))].append(index)
    return Rng(0, "split").shuffled(groups.values())


def _words(text: str) -> str:
    return " ".join(text.lower().split())


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())


def find_key(request: Request, whole: Outcome) -> str | None:
    """A field that is unique in the input and that the fix passes on."""
    inputs, outputs = [record.row for record in whole.records], whole.fixed.rows
    for field in [request.key] if request.key else filter(looks_like_id, inputs[0]):
        given, written = ({key_of(row, [field]) for row in rows} for rows in (inputs, outputs))
        is_unique = len(given) == len(inputs) and len(written) == len(outputs)
        if is_unique and None not in given and written <= given:
            return field
    if request.key:
        cause = f"{request.key!r} is not a field that is unique in both the data and the output"
        raise InputError(cause, "--key")
    return None


def label(outcome: Outcome, key: str | None) -> list[Case]:
    expected = outcome.fixed.rows
    actual = outcome.broken.rows if outcome.broken.result.succeeded else []
    spare = Counter(map(text_of, actual))
    cases = []
    for row in expected:
        text = text_of(row)
        cases.append(Case(_OTHER if spare[text] > 0 else _AFFECTED, None, row))
        spare[text] -= 1
    surplus = []
    for row in actual if +spare else ():
        if not isinstance(row, Unreadable) and spare[text := text_of(row)] > 0:
            surplus.append(row)
            spare[text] -= 1
    if key is None:
        return cases + [Case(_AFFECTED, row) for row in surplus]
    return _with_inputs(cases, [record.row for record in outcome.records], surplus, [key])


def _with_inputs(
    cases: list[Case], inputs: Sequence[Any], surplus: Sequence[Any], fields: list[str]
) -> list[Case]:
    """Give each case its input row, and add a case for each row that the fix drops."""
    left = {key_of(row, fields): row for row in inputs}
    for case in cases:
        case.row = left.pop(key_of(case.expected, fields), None)
    wrongly_kept = {key_of(row, fields) for row in surplus}
    return cases + [
        Case(_AFFECTED if k in wrongly_kept else _OTHER, row) for k, row in left.items()
    ]


def merge_unseen_classes(visible: list[Case], hidden: list[Case]) -> None:
    """Where tiny data leaves the two parts with different classes, use one class for all."""
    if {case.name for case in visible} != {case.name for case in hidden}:
        for case in visible + hidden:
            case.name = _AFFECTED
