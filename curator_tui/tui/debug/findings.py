"""What the author has chosen to run, and what came of it. `examine` blocks."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from curator_tui.base.errors import InputError
from curator_tui.core.task import Code
from curator_tui.curation import CurationTask
from curator_tui.curation.authoring.workbench import ClassResult, Inspection, Variant, inspect
from curator_tui.curation.comparison import Difference
from curator_tui.curation.outputs import render_output
from curator_tui.curation.spec import NearMiss, broken_classes, choose_faults
from curator_tui.curation.task import CurationInstance
from curator_tui.data.content import Content
from curator_tui.sandbox import shared_sandbox
from curator_tui.toolkit import Case

MOST_ROWS = 200
"""Listed for each class. The files hold the rest."""

Row = Difference | Case
"""A row that came out wrong, or a case with nothing against it."""


@dataclass(frozen=True)
class Choice:
    """The code is the first of these that is set: played code, a near miss, or faults."""

    seed: int
    hidden: bool = True
    played: Code | None = None
    near_miss: str | None = None
    faults: tuple[str, ...] | None = None
    """None follows the seed."""

    def planted(self, task: CurationTask) -> tuple[str, ...]:
        if self.played is not None or self.near_miss:
            return ()
        return choose_faults(task.spec, self.seed) if self.faults is None else self.faults

    def with_faults(self, faults: tuple[str, ...] | None) -> "Choice":
        return Choice(self.seed, self.hidden, faults=faults)

    def fitted(self, task: CurationTask) -> "Choice":
        """Without the faults or the near miss that an edit has removed."""
        spec, chosen = task.spec, self.faults
        faults = chosen and tuple(fault.name for fault in spec.faults if fault.name in chosen)
        is_there = any(miss.name == self.near_miss for miss in spec.near_misses)
        return replace(self, faults=faults, near_miss=self.near_miss if is_there else None)

    def variant(self, task: CurationTask) -> Variant:
        """What to play. Played code is an answer, so playing again starts as the seed does."""
        return Variant(task, self.faults, self.near_miss)

    @property
    def label(self) -> str:
        if self.played is not None:
            return "your code"
        if self.near_miss:
            return f"near miss “{self.near_miss}”"
        if self.faults is None:
            return "the seed's faults"
        return "chosen faults" if self.faults else "the correct code"


@dataclass(frozen=True)
class Findings:
    task: CurationTask
    choice: Choice
    instance: CurationInstance
    """As a player of this seed gets it, so the score is what they would earn for `code`."""
    code: Code
    inspection: Inspection
    rows: Mapping[str, Sequence[Row]]
    """By class, the wrong ones first."""
    inputs: Mapping[str, Content]
    expected: Mapping[str, Content]

    def surprise(self, result: ClassResult) -> str:
        """How a class's verdict contradicts `task.toml`, if it does."""
        if self.choice.played is not None or self.choice.near_miss or not self.choice.hidden:
            return ""
        planted = self.choice.planted(self.task)
        surely, sometimes = broken_classes(self.task.spec, planted)
        if result.passed:
            return "It passes, though a fault that is on names it." * (result.name in surely)
        if not planted:
            return "The correct code fails it."
        is_named = result.name in surely | sometimes
        return "" if is_named else "It fails, though no fault that is on names it."


def examine(task: CurationTask, choice: Choice) -> Findings:
    instance, definition = _instance(task, choice.seed), task.definition
    if choice.played is not None:
        code = choice.played
    elif choice.near_miss:
        code = definition.code_of(_named_near_miss(task, choice.near_miss))
    else:
        code = definition.code_with(choice.planted(task))
    definition.load_grader()
    part = instance.hidden if choice.hidden else instance.visible
    try:
        expected = {name: _rendered(name, rows) for name, rows in part.expected.items() if rows}
    except (TypeError, ValueError) as error:
        raise InputError(f"an expected row cannot be written: {error}", task.folder) from None
    inspection = inspect(instance, code, shared_sandbox(trusted=True), hidden=choice.hidden)
    rows = _rows_by_class(inspection.classes, part.dataset.cases)
    return Findings(task, choice, instance, code, inspection, rows, part.files, expected)


@lru_cache(maxsize=1)
def _instance(task: CurationTask, seed: int) -> CurationInstance:
    """Switching a fault does not generate the data again."""
    return task.instance(seed)


def _named_near_miss(task: CurationTask, name: str) -> NearMiss:
    return next(miss for miss in task.spec.near_misses if miss.name == name)


def _rendered(name: str, rows: Sequence[object]) -> Content:
    return Content(render_output(name, rows).encode(errors="backslashreplace"))


def _rows_by_class(classes: Sequence[ClassResult], cases: Sequence[Case]) -> dict[str, list[Row]]:
    rows: dict[str, list[Row]] = defaultdict(list)
    wrong = set()
    for result in classes:
        rows[result.name] += result.differences[:MOST_ROWS]
        wrong |= {id(found.case) for found in result.differences if found.problem != "out of order"}
    for case in cases:
        if id(case) not in wrong and len(rows[case.name]) < MOST_ROWS:
            rows[case.name].append(case)
    return rows
