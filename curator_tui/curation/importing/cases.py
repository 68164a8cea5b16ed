"""Turn what the fix and the broken pipeline make of the same rows into a task's cases."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.curation.comparison import compare, key_of
from curator_tui.curation.importing.inputs import Record
from curator_tui.curation.outputs import Unreadable, expected_output, is_document, is_table
from curator_tui.curation.parts import Part
from curator_tui.curation.spec import ORDER, Spec
from curator_tui.curation.tolerance import snap_to_expected
from curator_tui.data.content import Content
from curator_tui.data.shards import Shards, find_data
from curator_tui.data.values import canonical
from curator_tui.sandbox import RunResult
from curator_tui.toolkit import Case, Dataset

AFFECTED, OTHER = "affected rows", "other rows"
CLASSES = {
    AFFECTED: "Rows that the broken pipeline got wrong are right.",
    OTHER: "All other rows are right.",
}
_IS_ID = re.compile(r"(?i:(.*[_ -])?(id|uid|uuid|guid|key|index|idx))|.*Id")


def looks_like_id(field: str) -> bool:
    return bool(_IS_ID.fullmatch(field))


def rows_of(result: RunResult, name: str) -> list[Any]:
    content = find_data(result.files, name)
    return [] if content is None else expected_output(name, content)


def same_output(spec: Spec, name: str, first: RunResult, second: RunResult) -> bool:
    """Whether grading would take the second run's output for the first's."""
    contents = [find_data(run.files, name) or Content(b"") for run in (first, second)]
    if not isinstance(contents[0], Shards) and contents[0].read() == contents[1].read() != b"":
        return True
    wanted, found = rows_of(first, name), rows_of(second, name)
    if len(wanted) != len(found):
        return False
    if spec.rows.tolerance and not first_unreadable(wanted):
        cells = is_table(name, contents[1])
        found = snap_to_expected(found, wanted, spec.rows.tolerance, cells=cells)
    arrange = list if spec.rows.ordered else sorted
    return arrange(map(_text_of, wanted)) == arrange(map(_text_of, found))


def first_unreadable(rows: Iterable[Any]) -> Unreadable | None:
    return next((row for row in rows if isinstance(row, Unreadable)), None)


def _text_of(row: object) -> str:
    return repr(row) if isinstance(row, Unreadable) else canonical(row)


@dataclass(frozen=True)
class Outcome:
    """What both pipelines make of the same rows."""

    spec: Spec
    records: Sequence[Record]
    broken: RunResult
    fixed: RunResult

    @cached_property
    def expected(self) -> dict[str, list[Any]]:
        names = (self.spec.files.output, *self.spec.files.other_outputs)
        return {name: rows_of(self.fixed, name) for name in names}

    @cached_property
    def shows_fault(self) -> bool:
        if not (self.fixed.succeeded and self.broken.succeeded):
            return self.fixed.succeeded
        names = (self.spec.files.output, *self.spec.files.other_outputs)
        return not all(same_output(self.spec, name, self.fixed, self.broken) for name in names)


def find_key(whole: Outcome, wanted: str | None) -> str | None:
    """A field that is unique in the input and that the fix passes on."""
    inputs = [record.row for record in whole.records]
    for field in [wanted] if wanted else filter(looks_like_id, inputs[0]):
        given = {key_of(row, [field]) for row in inputs}
        is_key = len(given) == len(inputs) and None not in given
        for name, rows in whole.expected.items():
            written = {key_of(row, [field]) for row in rows}
            if name == whole.spec.files.output or written != {None}:
                is_key = is_key and len(written) == len(rows) and written <= given
        if is_key:
            return field
    if wanted:
        cause = f"{wanted!r} is not a field that is unique in both the data and the output"
        raise InputError(cause, "--key")
    return None


def label(outcome: Outcome, spec: Spec) -> list[Case]:
    """A case for each row that the fix writes or drops, by whether the fault changes it."""
    fields, main = spec.rows.key, spec.files.output
    inputs = {key_of(record.row, fields): record.row for record in outcome.records if fields}
    inputs.pop(None, None)
    cases, dropped = [], dict(inputs)
    for name, rows in outcome.expected.items():
        file = None if name == main else name
        for row in rows:
            key = key_of(row, fields) if fields else None
            cases.append(Case(OTHER, inputs.get(key), row, file))
            dropped.pop(key, None)
    cases += [Case(OTHER, row) for row in dropped.values()]
    # Only a case makes a file graded, so one that must stay empty gets a case with no row.
    empty = [name for name, rows in outcome.expected.items() if not rows and name != main]
    cases += [Case(cases[0].name if cases else OTHER, None, None, name) for name in empty]
    written = outcome.broken.files if outcome.broken.succeeded else {}
    dataset = Dataset(cases)
    for found in compare(Part(spec, {}, lambda: dataset), written).differences:
        if found.case and found.name != ORDER:
            found.case.name = AFFECTED
        elif not (found.case or fields or isinstance(found.actual, Unreadable)):
            cases += [] if is_document(found.file) else [Case(AFFECTED, found.actual)]
    return cases


def common_classes(parts: Iterable[list[Case]], allowed: Iterable[str] = CLASSES) -> dict[str, str]:
    """Where tiny data leaves the parts with different classes, all cases get the same one."""
    parts, allowed = list(parts), set(allowed)
    used = {frozenset(case.name for case in cases) for cases in parts}
    if len(used) > 1 or not min(used) <= allowed:
        only = AFFECTED if AFFECTED in allowed else min(allowed)
        for case in (case for cases in parts for case in cases):
            case.name = only
        used = {frozenset([only])}
    return {name: sentence for name, sentence in CLASSES.items() if name in min(used)}


def case_file(cases: Sequence[Case]) -> Content:
    lines = []
    for case in cases:
        fields: Mapping[str, Any] = {
            "name": case.name,
            "row": case.row,
            "expected": case.expected,
            "file": case.file,
        }
        lines.append(json.dumps({key: value for key, value in fields.items() if value is not None}))
    return Content.of("\n".join([*lines, ""]))
