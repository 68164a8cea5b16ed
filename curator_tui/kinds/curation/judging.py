"""Run code on hidden data and decide each case class."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from curator_tui.engine.task import Code
from curator_tui.errors import InputError
from curator_tui.kinds.curation.comparison import compare
from curator_tui.kinds.curation.outputs import Unreadable, canonical, is_document, parse_output
from curator_tui.kinds.curation.parts import Part
from curator_tui.kinds.curation.spec import BUILT_IN_CLASSES, STRAY
from curator_tui.kinds.curation.trial import CodeTrial, Runner
from curator_tui.sandbox.job import Sandbox
from curator_tui.toolkit.cases import Trial

Grader = Callable[[Trial], Mapping[str, bool]]


@dataclass(frozen=True)
class Judgement:
    trial: CodeTrial
    failed: frozenset[str]
    worthless: str = ""
    """Why it earns nothing whatever its classes say, as a sentence for the player."""
    grader_error: str = ""
    """What `grade.py` raised, for its author."""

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
        failed = trial.comparison.failed if grader is None else _ask(grader, trial)
    except InputError as error:
        # Odd output is the usual cause, and it must not turn a failure into an error of ours.
        return Judgement(trial, everything, "The output does not have the right shape.", str(error))
    worthless = _why_worthless(trial, visible) if failed else ""
    if failed and not worthless and grader is None and _is_no_better_than_a_copy(part, failed):
        worthless = "The output gets nothing right that a copy of the input would not."
    return Judgement(trial, frozenset(failed), worthless)


def _ask(grader: Grader, trial: CodeTrial) -> set[str]:
    spec = trial.part.spec
    verdicts = dict.fromkeys(BUILT_IN_CLASSES, True) | dict(grader(trial))
    failed = {name for name in spec.all_classes if not verdicts.get(name)}
    patterns = (spec.files.output, *spec.files.other_outputs)
    outputs = [n for n in trial.result.files if any(fnmatchcase(n, p) for p in patterns)]
    for name in outputs:
        is_json = name == spec.files.output or name.endswith((".json", ".jsonl"))
        if is_json and any(isinstance(row, Unreadable) for row in trial.parsed(name)):
            failed.add(STRAY)
    return failed


def _why_worthless(trial: CodeTrial, visible: Part) -> str:
    part, files = trial.part, trial.part.spec.files
    rows = trial.rows()
    if not rows:
        return "The output is empty."
    lines = trial.parsed()  # Unreadable ones too, since an input may have them.
    for name in filter(part.files.__contains__, (files.input, files.output)):
        given = parse_output(name, part.files[name], 2 * len(lines))
        if _same(rows, given) or (len(lines) > len(rows) and lines == given):
            return "The output is a copy of the input."
    has_expected = any(rows for name, rows in part.expected.items() if not is_document(name))
    if has_expected and not trial.comparison.right_rows:
        return "No row of the output is right."
    if part is not visible and _same(rows, visible.expected[files.output]):
        return "The output is the answer for the visible data, not for the hidden data."
    return ""


def _is_no_better_than_a_copy(part: Part, failed: set[str]) -> bool:
    """Catches a copy in disguise, such as one that lacks a row or has one more."""
    files = part.spec.files
    copied = compare(part, {files.output: part.files[files.input]})
    needing_work = copied.failed.difference(BUILT_IN_CLASSES)
    return bool(needing_work) and needing_work <= failed


def _same(rows: list[object], others: list[object]) -> bool:
    return rows == others and canonical(rows) == canonical(others)
