"""Write the folder of a multiplied task: the old one's code and data, with new faults."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import tomli_w

from curator_tui.base.errors import InputError
from curator_tui.curation import CurationTask
from curator_tui.curation.authoring.mutation import list_mutants
from curator_tui.curation.families.composer import Composition
from curator_tui.curation.folder import (
    RELEASED_FORM,
    files_under,
    free_folder,
    new_folder,
    write_files,
)
from curator_tui.curation.importing.cases import CLASSES, case_file
from curator_tui.curation.importing.importer import PARTS, require_passing
from curator_tui.curation.mistakes import MISTAKES
from curator_tui.curation.multiplying.trials import Confirmed, ProgressBar, Tally, Trials
from curator_tui.curation.spec import FORMAT
from curator_tui.curation.task import CurationInstance, load_task
from curator_tui.data.content import Content
from curator_tui.toolkit import Rng

_OPENING = "This pipeline gets some of its output wrong. Repair it.\n\n{{symptoms}}\n\n"
_HINTS = (
    "Run the pipeline, and compare the rows in the objective with what it makes of them.",
    "{{fault_hints}}",
)
_ROWS = "rows"
_FEWEST_STEPS = 25
_SETS_TRIED_PER_FAULT = 2
_RANKS = {mistake.name: rank for rank, mistake in enumerate(MISTAKES)}


@dataclass(frozen=True)
class Multiplied:
    folder: Path
    mistakes: Tally
    sets: Tally
    untried: int


def multiply(
    task: CurationTask,
    task_id: str,
    into: Path,
    *,
    seed: int,
    most_mutants: int,
    workers: int,
    progress: ProgressBar,
) -> Multiplied:
    """Mistakes are confirmed on the data of `seed`, so the new task has that data on every seed."""
    folder = free_folder(task_id, into)
    with new_folder(folder) as draft:
        source = task.instance(seed)
        values = _spec_without_faults(source, task_id)
        write_files(draft, _files(source, values))
        # A stand-in, so that the draft loads and the trials see just what the new task will.
        _write_spec(draft, values | {"faults": [{"name": "?", "edits": [{"old": "?", "new": ""}]}]})
        blank = load_task(draft)
        mutants = list_mutants(blank)
        sample = Rng(seed, "mutants").shuffled(mutants)[:most_mutants]
        # The library lists its most telling mistakes first, and of two alike the first is kept.
        sample.sort(key=lambda mutant: (_RANKS[mutant.mistake], mutant.file, mutant.line))
        trials = Trials(blank.instance(0, faults=()), workers, progress)
        if not (kept := trials.confirm(sample)):
            raise InputError(_nothing_kept(trials.mistakes), task.info.id)
        sets = [[one] for one in kept] + trials.combine(kept, _SETS_TRIED_PER_FAULT * len(kept))
        _write_spec(draft, values | _faults(kept, Rng(seed, "order").shuffled(sets)))
        require_passing(draft, "the task would fail `task check`, so it was not made")
    return Multiplied(folder, trials.mistakes, trials.sets, len(mutants) - len(sample))


def _nothing_kept(tally: Tally) -> str:
    if not tally.tried:
        return "has no editable Python code in which a known mistake can be made"
    reasons = "".join(f"\n{count:6}  {why}" for why, count in tally.dropped.most_common())
    return f"none of the {tally.tried} mistakes tried was kept; more varied rows may help:{reasons}"


def _spec_without_faults(source: CurationInstance, task_id: str) -> dict[str, Any]:
    spec = source.definition.spec
    shared = {"packages", "versions", "files", "run", "rows", "limits"}
    values = {
        "format": FORMAT,
        "title": task_id.replace("_", " ").replace("-", " ").capitalize(),
        "difficulty": "easy" if spec.difficulty == "tutorial" else spec.difficulty,
        "version": 1,
        "hints": _HINTS,
        "partial_credit": "faults",
        **spec.model_dump(include=shared, exclude_defaults=True),
    }
    steps = {"steps": max(spec.limits.steps, _FEWEST_STEPS)}
    values["limits"] = spec.limits.model_dump(exclude_defaults=True) | steps
    if source.definition.is_generated and not isinstance(source.definition, Composition):
        values["data_seed"] = source.seed if spec.data_seed is None else spec.data_seed
    # An imported task's classes are about its own fault, which the new task does not have.
    is_imported = not source.definition.is_generated and spec.classes.keys() <= CLASSES.keys()
    return values | {"classes": {_ROWS: "Every row is right."} if is_imported else spec.classes}


def _files(source: CurationInstance, values: dict[str, Any]) -> dict[str, Content]:
    definition, files = source.definition, {}
    is_composed = isinstance(definition, Composition)
    for name, path in () if is_composed else files_under(definition.folder).items():
        if not RELEASED_FORM.fullmatch(name):
            files[name] = Content(path)
    for name, part in zip(PARTS, (source.visible, source.hidden), strict=True):
        if is_composed:  # A family's pipeline and data exist only in memory.
            files |= {f"data/{name}/{file}": content for file, content in part.files.items()}
            files[f"cases/{name}.jsonl"] = case_file(part.dataset.cases)
        elif values["classes"] != definition.spec.classes:
            cases = [replace(case, name=_ROWS) for case in part.dataset.cases]
            files[f"cases/{name}.jsonl"] = case_file(cases)
    contract = definition.contract.strip()
    heading = "" if contract.startswith("## ") else "## Contract\n\n"
    texts = {f"code/{name}": text for name, text in definition.correct_code.items()}
    texts["objective.md"] = f"{_OPENING}{heading}{contract}\n"
    return files | {name: Content.of(text) for name, text in texts.items()}


def _faults(kept: Sequence[Confirmed], sets: Sequence[Sequence[Confirmed]]) -> dict[str, Any]:
    return {
        "fault_sets": [[one.fault.name for one in members] for members in sets],
        "faults": [one.fault.model_dump(exclude_defaults=True) for one in kept],
    }


def _write_spec(folder: Path, values: dict[str, Any]) -> None:
    (folder / "task.toml").write_bytes(tomli_w.dumps(values, multiline_strings=True).encode())
