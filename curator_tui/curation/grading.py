"""Grade an attempt: run it on a part of the task, decide each case class, and give a score."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.core.formatting import same_program
from curator_tui.core.schema import Grade, Verdict
from curator_tui.core.task import Code
from curator_tui.curation.comparison import Comparison, compare, compare_copy
from curator_tui.curation.outputs import (
    Unreadable,
    canonical,
    is_document,
    is_packed_name,
    parse_output,
)
from curator_tui.curation.parts import Part, generated_part
from curator_tui.curation.spec import BUILT_IN_CLASSES, STRAY, Spec, broken_classes
from curator_tui.data.content import Content
from curator_tui.data.shards import find_data
from curator_tui.sandbox.job import RunResult, Sandbox
from curator_tui.toolkit.cases import Dataset, Trial

Grader = Callable[[Trial], Mapping[str, bool]]
Mark = str | tuple[str, int]
"""Something that can be right or wrong: a case class, or one case of it by its place."""
_MAX_PARTIAL_SCORE = 0.9
RUINOUS_SHARE = 0.75


def run_code(part: Part, code: Code, sandbox: Sandbox, *, collect_all: bool = False) -> RunResult:
    return sandbox.run(part.spec.job(code, part.files, collect_all=collect_all))


@dataclass
class Runner:
    """Runs one attempt as often as a grader asks, and remembers how each run ended."""

    code: Code
    sandbox: Sandbox
    collect_all: bool

    def __post_init__(self) -> None:
        self.results: list[RunResult] = []

    def run(self, part: Part) -> "CodeTrial":
        result = run_code(part, self.code, self.sandbox, collect_all=self.collect_all)
        self.results.append(result)
        return CodeTrial(self, part, result)


@dataclass
class CodeTrial:
    """One run of an attempt on one part. It is what `grade.py` sees as the toolkit's `Trial`."""

    runner: Runner
    part: Part
    result: RunResult

    @property
    def dataset(self) -> Dataset:
        return self.part.dataset

    @property
    def succeeded(self) -> bool:
        return self.result.succeeded

    @cached_property
    def comparison(self) -> Comparison:
        return compare(self.part, self.result.files)

    @cached_property
    def verdicts(self) -> Mapping[str, bool]:
        names = [*dict.fromkeys(case.name for case in self.dataset.cases), *BUILT_IN_CLASSES]
        failed = self.comparison.failed if self.succeeded else set(names)
        known = self.part.spec.all_classes
        return {name: name not in failed for name in names if name in known}

    @cached_property
    def files(self) -> Mapping[str, bytes]:
        return {name: content.read() for name, content in self._files_left().items()}

    def rows(self, file: str | None = None) -> list[Any]:
        return [row for row in self.parsed(file) if not isinstance(row, Unreadable)]

    def parsed(self, file: str | None = None) -> list[Any]:
        name = file or self.part.spec.files.output
        content = find_data(self.result.files, name)
        return parse_output(name, content, expected=self.part.expected.get(name, ()))

    def run(self, dataset: Dataset) -> "CodeTrial":
        return self.runner.run(generated_part(self.part.spec, dataset))

    def again(self) -> "CodeTrial":
        return self.runner.run(Part(self.part.spec, self._files_left(), lambda: self.dataset))

    def _files_left(self) -> dict[str, Content]:
        linked = {n: file for n, file in self.part.files.items() if isinstance(file.source, Path)}
        written = {
            name: content
            for name, content in self.result.files.items()
            if name not in self.runner.code and "__pycache__" not in name
        }
        return written | linked


@dataclass(frozen=True)
class Judgement:
    """Which case classes an attempt fails."""

    trial: CodeTrial
    failed: frozenset[str]
    worthless: str = ""
    """When the attempt scores 0 whichever classes pass, the reason, worded for the player."""
    grader_error: str = ""
    """What `grade.py` raised, for its author."""

    @cached_property
    def marks(self) -> frozenset[Mark]:
        """The cases that are wrong, and the failed classes that no one case is to blame for."""
        trial, rows = self.trial, set[tuple[str, int]]()
        if any(trial.part.expected.values()):
            places = {id(case): place for place, case in enumerate(trial.dataset.cases)}
            for found in trial.comparison.differences:
                if found.case and found.case.name == found.name and found.name in self.failed:
                    rows.add((found.name, places[id(found.case)]))
        return frozenset[Mark](rows).union(self.failed - {name for name, _ in rows})

    @property
    def timed_out(self) -> bool:
        return any(result.ending == "timed_out" for result in self.trial.runner.results)


def judge(
    code: Code, sandbox: Sandbox, part: Part, visible: Part, grader: Grader | None
) -> Judgement:
    _ = part.dataset  # Read first: a damaged file of cases is the task's fault, not the player's.
    trial = Runner(code, sandbox, collect_all=grader is not None).run(part)
    everything = frozenset(part.spec.all_classes)
    if not trial.succeeded:
        # The run's own output is left out: it could quote hidden rows.
        how = "timed out" if trial.result.ending == "timed_out" else "failed"
        return Judgement(trial, everything, f"The pipeline {how} on the hidden data.")
    try:
        failed = trial.comparison.failed if grader is None else _failed_by_grader(grader, trial)
    except InputError as error:
        # `grade.py` usually raises because the output is odd, so the attempt fails.
        return Judgement(trial, everything, "The output does not have the right shape.", str(error))
    worthless = _why_worthless(trial, visible) if failed else ""
    # A grader may accept other rows than the expected ones, and then they tell nothing.
    if failed and not worthless and any(part.expected.values()):
        worthless = _why_like_a_copy(trial) if trial.comparison.failed <= failed else ""
    return Judgement(trial, frozenset(failed), worthless)


def _failed_by_grader(grader: Grader, trial: CodeTrial) -> set[str]:
    spec = trial.part.spec
    verdicts = dict.fromkeys(BUILT_IN_CLASSES, True) | dict(grader(trial))
    failed = {name for name in spec.all_classes if not verdicts.get(name)}
    patterns = spec.files.output_patterns
    outputs = [n for n in trial.result.files if any(fnmatchcase(n, p) for p in patterns)]
    for name in outputs:
        is_json = (
            name == spec.files.output or name.endswith((".json", ".jsonl")) or is_packed_name(name)
        )
        if is_json and any(isinstance(row, Unreadable) for row in trial.parsed(name)):
            failed.add(STRAY)
    return failed


def _why_worthless(trial: CodeTrial, visible: Part) -> str:
    part, files = trial.part, trial.part.spec.files
    rows = trial.rows()
    if not rows:
        return "The output is empty."
    lines = trial.parsed()  # Unreadable ones too, since an input may have them.
    for name in (files.input, files.output):
        given = parse_output(name, find_data(part.files, name), 2 * len(lines))
        if _same(rows, given) or (len(lines) > len(rows) and lines == given):
            return "The output is a copy of the input."
    has_expected = any(rows for name, rows in part.expected.items() if not is_document(name, rows))
    if has_expected and not trial.comparison.right_rows:
        return "No row of the output is right."
    if part is not visible and _same(rows, visible.expected[files.output]):
        return "The output is the answer for the visible data, not for the hidden data."
    return ""


def _why_like_a_copy(trial: CodeTrial) -> str:
    """Output that passes no class that a copy of the input fails, as a copy less one row does."""
    copy = compare_copy(trial.part)
    needing_work = copy.failed.difference(BUILT_IN_CLASSES)
    if not needing_work or not needing_work <= trial.comparison.failed:
        return ""
    if all(fault.breaks for fault in trial.part.spec.faults):
        return "The output gets nothing right that a copy of the input would not."
    # Such a task has few, broad classes, and one wrong row in each is no sign of a copy.
    copied, ours = (
        {id(found.case) for found in one.differences if found.name in needing_work}
        for one in (copy, trial.comparison)
    )
    if len(copied & ours) > RUINOUS_SHARE * len(copied):
        return "The output gets little right that a copy of the input would not."
    return ""


def _same(rows: list[object], others: list[object]) -> bool:
    return rows == others and canonical(rows) == canonical(others)


@dataclass(frozen=True)
class Damage:
    """What the planted faults break, by which an attempt's progress is measured."""

    broken: frozenset[Mark]
    """Wrong in the code that the player starts with."""
    by_fault: Sequence[frozenset[Mark]]
    """For each fault, the part of `broken` that no other fault touches."""
    excused: frozenset[Mark] = frozenset()
    """May be wrong at the start, so it counts neither as repaired nor as newly broken."""
    by_row: bool = False

    @property
    def classes(self) -> set[str]:
        return {mark if isinstance(mark, str) else mark[0] for mark in self.broken}


def declared_damage(spec: Spec, planted: Collection[str]) -> Damage:
    broken, uncertain = broken_classes(spec, planted)
    by_fault = []
    for name in planted:
        others = broken_classes(spec, [other for other in planted if other != name])
        by_fault.append(frozenset[Mark](broken.difference(*others)))
    return Damage(frozenset(broken), by_fault, frozenset(uncertain))


def found_damage(together: Judgement, alone: Sequence[Judgement]) -> Damage:
    """From a run of all the planted faults, and a run of each."""
    times = Counter(mark for judgement in alone for mark in judgement.marks)
    by_fault = [frozenset(m for m in one.marks & together.marks if times[m] == 1) for one in alone]
    return Damage(together.marks, by_fault, frozenset(times) - together.marks, by_row=True)


def score_judgement(
    spec: Spec, planted: Collection[str], judgement: Judgement, damage: Damage | None = None
) -> Grade:
    damage = damage or declared_damage(spec, planted)
    if not judgement.failed:
        score, summary = 1.0, "Solved: the output is right on the hidden data."
    elif judgement.worthless:
        score, summary = 0.0, judgement.worthless
    else:
        share, summary = _progress(spec, damage, judgement)
        score = round(min(max(share, 0.0), _MAX_PARTIAL_SCORE), 4)
    verdicts = _verdicts(spec, judgement.failed, damage.classes)
    return Grade(score=score, summary=summary, verdicts=verdicts, timed_out=judgement.timed_out)


def _progress(spec: Spec, damage: Damage, judgement: Judgement) -> tuple[float, str]:
    """The share that is repaired, less what is newly broken over what was broken at the start."""
    failed = judgement.marks if damage.by_row else judgement.failed
    repaired, spoiled = damage.broken - failed, failed - damage.broken - damage.excused
    total, faults = max(len(damage.broken), 1), len(damage.by_fault)
    unit = "rows" if damage.by_row else "case classes"
    shares = [len(own - failed) / len(own) for own in damage.by_fault if own]
    if spec.partial_credit == "classes" or faults < 2 or not shares:
        summary = f"Repaired {len(repaired)} of {len(damage.broken)} broken {unit}"
        summary += f", and newly broke {len(spoiled)}." if spoiled else "."
        return (len(repaired) - len(spoiled)) / total, summary
    share = sum(shares) / len(shares)
    if len(shares) < faults:  # A fault such as slowness shows only once all the others are gone.
        share = min(share, 1 - 1 / faults)
    summary = f"The output shows {shares.count(1)} of {faults} faults repaired"
    if partly := sum(0 < one < 1 for one in shares):
        summary += f" and {partly} partly repaired"
    elif shares.count(1) == faults and not spoiled:
        summary += ", but is not all right yet"
    summary += f"; {unit} newly broken: {len(spoiled)}." if spoiled else "."
    return share - len(spoiled) / total, summary


def score_untouched(spec: Spec, planted: Collection[str], damage: Damage | None = None) -> Grade:
    broken = (damage or declared_damage(spec, planted)).classes
    verdicts = _verdicts(spec, broken, broken)
    return Grade(score=0, summary="The code was not changed.", verdicts=verdicts)


def _verdicts(spec: Spec, failed: Collection[str], broken: Collection[str]) -> tuple[Verdict, ...]:
    return tuple(
        Verdict(name=name, passed=name not in failed, broken_at_start=name in broken, detail=detail)
        for name, detail in spec.all_classes.items()
    )


def is_same_program(code: Code, start: Code) -> bool:
    """True when nothing but comments and layout differs."""
    return code.keys() == start.keys() and all(
        text == start[name] or (name.endswith(".py") and same_program(text, start[name]))
        for name, text in code.items()
    )
