"""Try to fool a task with answers that are wrong in ways which `task check` does not try."""

import difflib
import time
from collections.abc import Iterator
from dataclasses import dataclass

from curator_tui.core.edits import split_lines
from curator_tui.core.task import Code
from curator_tui.curation import CurationTask
from curator_tui.curation.authoring.mutation import list_mutants, try_mutants
from curator_tui.curation.grading import judge
from curator_tui.curation.parts import Part
from curator_tui.curation.task import CurationInstance
from curator_tui.data.content import Content
from curator_tui.data.shards import data_names
from curator_tui.sandbox import Sandbox, shared_sandbox
from curator_tui.toolkit import Rng

_MUTANT_SECONDS = 60
_HUNKS_TRIED = 12


@dataclass(frozen=True)
class Fooling:
    lazy_answers: int
    mutants: int
    survivors: list[str]
    """Each one that scores 1."""


def try_to_fool(task: CurationTask, most_mutants: int) -> Fooling:
    instance, sandbox = task.instance(0), shared_sandbox(trusted=True)
    lazy = [*_parts_of_the_fix(instance, sandbox), *_side_files_ignored(instance, sandbox)]
    survivors = [what for what, survives in lazy if survives]
    mutants = Rng(0, "mutants").shuffled(list_mutants(task) if most_mutants else [])
    fixed = task.definition.correct_code
    mutants.sort(key=lambda mutant: instance.code.get(mutant.file) == fixed[mutant.file])
    mutants, tried, deadline = mutants[:most_mutants], [], time.monotonic() + _MUTANT_SECONDS
    for mutant, survives in zip(
        mutants, try_mutants(task, mutants, [0]) if mutants else (), strict=True
    ):
        tried.append((mutant.file, mutant.line, mutant.change, survives))
        if time.monotonic() > deadline:
            break
    survivors += [f"code/{file}:{line}: {what}" for file, line, what, kept in sorted(tried) if kept]
    return Fooling(len(lazy), len(tried), survivors)


def _parts_of_the_fix(instance: CurationInstance, sandbox: Sandbox) -> Iterator[tuple[str, bool]]:
    """The fix with one of its changes left out."""
    fixed = instance.definition.correct_code
    partial: dict[str, Code] = {}
    for name, text in fixed.items():
        new, old = split_lines(text), split_lines(instance.code.get(name, text))
        for kind, start, stop, first, last in difflib.SequenceMatcher(None, new, old).get_opcodes():
            if kind != "equal" and any(map(_is_code, new[start:stop] + old[first:last])):
                undone = "".join([*new[:start], *old[first:last], *new[stop:]])
                partial[f"the fix without its change at code/{name}:{start + 1}"] = {
                    **fixed,
                    name: undone,
                }
    for what, code in list(partial.items())[: _HUNKS_TRIED if len(partial) > 1 else 0]:
        yield what, not instance.judge(code, sandbox).failed


def _is_code(line: str) -> bool:
    return line.strip()[:1] not in ("", "#")


def _side_files_ignored(instance: CurationInstance, sandbox: Sandbox) -> Iterator[tuple[str, bool]]:
    """The fix on the hidden rows, but with what the player saw of a side file."""
    spec, fixed, hidden = (
        instance.definition.spec,
        instance.definition.correct_code,
        instance.hidden,
    )
    settings = {
        name: Content.of(text)
        for name, text in fixed.items()
        if not name.endswith((".py", ".sh", ".sql"))
    }
    shown = settings | dict(instance.data)
    for name in sorted(shown.keys() - {*data_names(shown, spec.files.input)}):
        survives = name not in hidden.files or hidden.files[name].read() == shown[name].read()
        if not survives:
            part = Part(spec, {**hidden.files, name: shown[name]}, lambda: hidden.dataset)
            survives = not judge(fixed, sandbox, part, instance.visible, None).failed
        yield f"code that ignores {name} and hard-codes what it says", survives
