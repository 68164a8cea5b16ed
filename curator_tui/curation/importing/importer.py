"""Write the folder of an imported task, once it has passed every check."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from curator_tui.base.display import counted
from curator_tui.base.errors import InputError
from curator_tui.core.edits import MAX_FILE_BYTES
from curator_tui.core.moves import edit_between
from curator_tui.curation import load_task
from curator_tui.curation.authoring.check_runner import check_tasks
from curator_tui.curation.folder import free_folder, new_folder, write_files
from curator_tui.curation.importing.cases import Outcome, case_file, common_classes, find_key, label
from curator_tui.curation.importing.inputs import read_data
from curator_tui.curation.importing.pipelines import Pipelines, prepare
from curator_tui.curation.importing.privacy import key_warnings, personal_data_warnings
from curator_tui.curation.importing.sources import Request
from curator_tui.curation.importing.splitting import Split, split
from curator_tui.curation.importing.watching import LIMITS, with_values
from curator_tui.curation.spec import FORMAT, RunLimits, Spec
from curator_tui.curation.versions import installed_versions
from curator_tui.data.binary import describes_bytes
from curator_tui.data.content import Content
from curator_tui.sandbox import shared_sandbox

PARTS = ("visible", "hidden")
_TIME_TO_SPARE = 10
_LARGE_BYTES = 16 << 20


@dataclass(frozen=True)
class Imported:
    folder: Path
    visible_rows: int
    hidden_rows: int
    notes: Sequence[str]
    warnings: Sequence[str]


def import_task(request: Request) -> Imported:
    """Raises `InputError`, and writes nothing, when these files cannot make a sound task."""
    folder = free_folder(request.task_id, request.into)
    if not request.objective.strip():
        raise InputError("is empty; say what the output must be", "--objective")
    data = read_data(request.usage.data[0])
    if len(data.records) < 2:
        raise InputError("needs at least two rows: one to show, and one to hide", data.path)
    pipelines, whole = prepare(request, data, shared_sandbox(trusted=True))
    key = find_key(whole, request.key)
    if not (parts := split(whole, pipelines.run)):
        cause = "too few rows show the fault to put some in both the visible and the hidden part"
        raise InputError(f"{cause}; add more rows that the fix changes", data.path)

    spec = with_values(pipelines.spec, "rows", key=(key,) if key else ())
    outcomes = dict(zip(PARTS, (parts.visible, parts.hidden), strict=True))
    cases = {part: label(outcome, spec) for part, outcome in outcomes.items()}
    values = _describe(request, spec, pipelines, whole, common_classes(cases.values()))
    texts = {
        "task.toml": tomli_w.dumps(values, multiline_strings=True),
        "objective.md": _objective(request, spec),
    }
    texts |= {f"code/{name}": text for name, text in pipelines.sources.fixed.items()}
    files = {name: Content(text.encode(errors="backslashreplace")) for name, text in texts.items()}
    for part, outcome in outcomes.items():
        files |= {f"data/{part}/{n}": file for n, file in pipelines.files(outcome.records).items()}
        files[f"cases/{part}.jsonl"] = case_file(cases[part])
    with new_folder(folder) as draft:
        write_files(draft, files)
        require_passing(draft, "the task would fail `task check`, so it was not made")
    notes, warnings = list(_notes(pipelines)), list(_warnings(pipelines, whole, parts))
    return Imported(folder, len(parts.visible.records), len(parts.hidden.records), notes, warnings)


def require_passing(folder: Path, refusal: str) -> None:
    (report,) = check_tasks([load_task(folder)], [0])
    lines = []
    for problem in report.problems:
        lines += [
            f"  [{problem.check}] {problem.message}",
            textwrap.indent(problem.example, "    "),
        ]
    if lines:
        found = "\n".join(filter(None, lines)).replace(f"{folder.absolute()}/", "")
        raise InputError(f"{refusal}:\n{found}")


def _describe(
    request: Request, spec: Spec, pipelines: Pipelines, whole: Outcome, classes: dict[str, str]
) -> dict[str, Any]:
    """The contents of `task.toml`."""
    sources, edits = pipelines.sources, []
    for name, text in sources.fixed.items():
        if edit := edit_between(name, text, sources.broken.get(name, "")):
            edits.append({"file": name, "old": edit.old_text, "new": edit.new_text})
    locked = [name for name, text in sources.fixed.items() if len(text.encode()) > MAX_FILE_BYTES]
    values = {
        "format": FORMAT,
        "title": request.title or request.task_id.replace("_", " ").replace("-", " ").capitalize(),
        "difficulty": request.difficulty,
        "version": 1,
        "hints": [],
        "partial_credit": "faults",
        "packages": spec.packages,
        "versions": installed_versions(spec.packages),
        "files": {
            name: value for name, value in (dict(spec.files) | {"locked": locked}).items() if value
        },
        "run": spec.run.model_dump(exclude_defaults=True),
        "rows": spec.rows.model_dump(exclude_defaults=True),
        "limits": _limits(whole, len(edits)),
        "classes": classes,
        "faults": [{"name": "imported fault", "edits": edits}],
    }
    return {name: value for name, value in values.items() if value != {}}


def _limits(whole: Outcome, files_to_edit: int) -> dict[str, int]:
    usual = RunLimits()
    limits = {
        "steps": max(usual.steps, 4 * files_to_edit),
        "seconds": math.ceil(max(usual.seconds, _TIME_TO_SPARE * whole.fixed.seconds)),
    }
    is_large = sum(file.size for file in whole.fixed.files.values()) > _LARGE_BYTES
    if is_large or whole.spec.packages:
        limits |= {"memory_mb": LIMITS["memory_mb"], "disk_mb": LIMITS["disk_mb"]}
    return limits


def _objective(request: Request, spec: Spec) -> str:
    files = spec.files
    outputs = ", ".join(f"`{name}`" for name in (files.output, *files.other_outputs))
    run = f"`{spec.run.command or files.entry}` reads `{files.input}` and writes {outputs}."
    order = "" if spec.rows.ordered else " The order of the rows does not matter."
    return f"{request.objective.strip()}\n\n{run}{order} Your code is graded on other rows.\n"


def _notes(pipelines: Pipelines) -> Iterator[str]:
    spec, sources = pipelines.spec, pipelines.sources
    yield f"Copied, editable: {', '.join(sources.fixed)}"
    yield f"Copied, as data: {', '.join([spec.files.input, *pipelines.side_data])}"
    within = f" (floats within {spec.rows.tolerance:g})" if spec.rows.tolerance else ""
    yield f"Graded: {', '.join([spec.files.output, *spec.files.other_outputs])}{within}"
    if versions := installed_versions(spec.packages):
        yield f"Packages: {', '.join(f'{name} {version}' for name, version in versions.items())}"
    if spec.run.processes:
        yield "It starts processes, so playing it confined needs bubblewrap."
    if sources.uncommented:
        yield f"Comments such as TODO were taken out of: {', '.join(sources.uncommented)}"
    yield from pipelines.notes


def _warnings(pipelines: Pipelines, whole: Outcome, parts: Split) -> Iterator[str]:
    data, sources = pipelines.data, pipelines.sources
    for warning in personal_data_warnings([(data.place(one), one.text) for one in data.records]):
        yield f"{data.path}: {warning}. The task and its recordings will hold this data."
    for code in dict.fromkeys(
        warning
        for texts in (sources.broken, sources.fixed)
        for warning in key_warnings({name: Content.of(text) for name, text in texts.items()})
    ):
        yield f"{code} The task and its recordings will hold it."
    for warning in key_warnings(pipelines.side_data):
        yield f"{warning} The task and its recordings will hold it."
    if whole.expected[whole.spec.files.output] == [record.row for record in whole.records]:
        yield "the fix leaves every row as it is, so copying the input will solve this task."
    for name, rows in whole.expected.items():
        if rows and describes_bytes(rows[0]):
            yield (
                f"{name} is compared by its bytes, so a right solution that writes it in another "
                "way will fail. To leave it out, name the other outputs with --output."
            )
    if parts.shared_fields is not None:
        lines = ", ".join(map(data.place, parts.shared[:5]))
        fields = ", ".join(map(repr, parts.shared_fields)) or "nothing"
        yield (
            f"only line {lines} shows the fault, so a hidden row borrows its {fields}. A solution "
            "that handles just that value will score 1; add other such rows with `task add`."
        )
    elif parts.shared:
        yield (
            "the fault shows in no two separate parts of the data, so the hidden part is all of "
            f"it, and includes the {counted(len(parts.shared), 'visible row')}."
        )
