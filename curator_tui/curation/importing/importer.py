"""Write the folder of an imported task, and warn of personal data in it."""

import json
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from curator_tui.base.errors import InputError
from curator_tui.core.moves import edit_between
from curator_tui.curation.comparison import compare
from curator_tui.curation.folder import free_folder, write_folder
from curator_tui.curation.importing.sources import Record, Request, Sources, read_data, read_sources
from curator_tui.curation.importing.splitting import (
    CLASSES,
    LIMITS,
    Outcome,
    find_key,
    label,
    merge_unseen_classes,
    prepare,
    split,
)
from curator_tui.curation.parts import Part
from curator_tui.curation.spec import EVERY_CLASS, FORMAT, RunLimits, Spec
from curator_tui.data import validated
from curator_tui.sandbox import shared_sandbox
from curator_tui.toolkit import Case, Dataset

_LINES_LISTED = 3
_PATTERNS = {
    "an email address": r"@(?<=\w@)[\w-]{1,63}(?:\.[\w-]{1,63}){0,5}\.[A-Za-z]{2}",
    "a phone number": r"\d(?<![\d.-]\d)\d\d\)?[ .-]\d{3}[ .-]\d{4}(?!\d)"
    r"|-(?<=\b1-)\d{3}-\d{3}-\d{4}|\+\d(?:[ ()-]{0,2}\d){8,14}(?!\d)",
    "a card or social security number": r"\d(?<![\w-]\d)\d\d"
    r"(?:-\d\d-|\d(?:[ -]\d{4}){2}[ -])\d{4}\b",
    "a key or token": r"(?:sk-|ghp_|hf_)[A-Za-z0-9_-]{30}|AKIA[A-Z0-9]{16}|PRIVATE KEY-----",
}
_TIME_TO_SPARE = 10
_LARGE_INPUT_BYTES = 16 << 20


def personal_data_warnings(records: Sequence[Record]) -> Iterator[str]:
    """They give line numbers, and never repeat what was found."""
    for kind, pattern in _PATTERNS.items():
        search = re.compile(pattern).search
        if lines := [record.line for record in records if search(record.text)]:
            places = ", ".join(map(str, lines[:_LINES_LISTED]))
            count = "1 row looks" if len(lines) == 1 else f"{len(lines):,} rows look"
            more = ", …" if len(lines) > _LINES_LISTED else ""
            plural = "s" * (len(lines) > 1)
            yield f"{count} like personal data: {kind} (line{plural} {places}{more})"


@dataclass(frozen=True)
class Imported:
    folder: Path
    visible_rows: int
    hidden_rows: int
    key: str | None
    warnings: Sequence[str]


def import_task(request: Request) -> Imported:
    """Raises `InputError`, and writes nothing, when these files cannot make a sound task."""
    folder = free_folder(request.task_id, request.into)
    if not request.objective.strip():
        raise InputError("is empty; say what the output must be", "--objective")
    sources, records = read_sources(request), read_data(request.data)
    pipelines, whole = prepare(request, sources, records, shared_sandbox(trusted=True))
    key, warnings = find_key(request, whole), list(_warnings(request, whole))
    if not (parts := split(pipelines, records)):
        cause = "too few rows show the fault to put some in both the visible and the hidden part"
        raise InputError(f"{cause}; add more rows that the fix changes", request.data)
    cases = [label(part, key) for part in parts]
    merge_unseen_classes(*cases)

    spec = _describe(request, sources, parts[1], cases[1], key)
    texts = {
        "task.toml": tomli_w.dumps(spec, multiline_strings=True),
        "objective.md": _objective(request, spec),
    }
    texts |= {f"code/{name}": text for name, text in sources.fixed.items()}
    files = {name: text.encode(errors="backslashreplace") for name, text in texts.items()}
    for name, part, labelled in zip(("visible", "hidden"), parts, cases, strict=True):
        data = sources.side_files | {sources.input: sources.input_of(part.records)}
        files |= {f"data/{name}/{file}": content for file, content in data.items()}
        files[f"cases/{name}.jsonl"] = "".join(map(_case_line, labelled)).encode()
    write_folder(folder, files)
    return Imported(folder, len(parts[0].records), len(parts[1].records), key, warnings)


def _warnings(request: Request, whole: Outcome) -> Iterator[str]:
    for warning in personal_data_warnings(whole.records):
        yield f"{request.data}: {warning}. The task and its recordings will hold this data."
    if whole.fixed.rows == [record.row for record in whole.records]:
        yield "the fix leaves every row as it is, so copying the input will solve this task."


def _describe(
    request: Request, sources: Sources, hidden: Outcome, cases: list[Case], key: str | None
) -> dict[str, Any]:
    """The contents of `task.toml`."""
    edits = []
    for name, text in sources.fixed.items():
        if edit := edit_between(name, text, sources.broken.get(name, "")):
            edits.append({"file": name, "old": edit.old_text, "new": edit.new_text})
    fault = {"name": "imported fault", "breaks": [EVERY_CLASS], "edits": edits}
    used = {case.name for case in cases}
    values = {
        "format": FORMAT,
        "title": request.title or request.task_id.replace("_", " ").replace("-", " ").capitalize(),
        "difficulty": request.difficulty,
        "version": 1,
        "hints": [],
        "packages": sources.packages,
        "files": {"entry": sources.entry, "input": sources.input, "output": hidden.fixed.output},
        "rows": {"key": key or []},
        "limits": _limits(hidden, len(edits)),
        "classes": {name: sentence for name, sentence in CLASSES.items() if name in used},
        "faults": [fault],
    }
    spec = validated(Spec, values, "the options")
    if hidden.broken.result.succeeded:
        part = Part(spec, {}, lambda: Dataset(cases))
        fault["breaks"] = sorted(compare(part, hidden.broken.result.files).failed)
    return values


def _limits(hidden: Outcome, files_to_edit: int) -> dict[str, int]:
    usual = RunLimits()
    limits = {
        "steps": max(usual.steps, 4 * files_to_edit),
        "seconds": math.ceil(max(usual.seconds, _TIME_TO_SPARE * hidden.fixed.result.seconds)),
    }
    if sum(len(record.text) for record in hidden.records) > _LARGE_INPUT_BYTES:
        limits |= {"memory_mb": LIMITS.memory_bytes >> 20, "disk_mb": LIMITS.disk_bytes >> 20}
    return limits


def _objective(request: Request, spec: dict[str, Any]) -> str:
    files = "`{entry}` reads `{input}` and writes `{output}`.".format_map(spec["files"])
    return f"{request.objective.strip()}\n\n{files} Your code is graded on other rows.\n"


def _case_line(case: Case) -> str:
    fields = {"name": case.name, "row": case.row, "expected": case.expected}
    return json.dumps({name: value for name, value in fields.items() if value is not None}) + "\n"
