"""How a program did on a problem."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from curator_tui.base.errors import InputError
from curator_tui.code_eval.problems import Problem
from curator_tui.sandbox import Limits, RunResult

Reason = Literal["passed", "wrong answer", "exception", "syntax error", "time-out", "early exit"]
Pair = tuple[str, str]
"""A call's arguments and its right result, as source text."""

LIMITS = Limits(stretch=4)
"""A busy machine must not turn a right answer into a time-out."""

_LOAD_FAILED, _SYNTAX_ERROR = 70, 71


@dataclass(frozen=True)
class Exam:
    """What a program is put through: the pairs if they are given, or else the whole test."""

    problem: Problem
    seconds: float
    pairs: Sequence[Pair] | None = None
    show_prints: bool = False
    keep_arguments: bool = False
    """Hide from the test what the program does to its arguments."""

    @property
    def test(self) -> str:
        return self.problem.test if self.pairs is None else ""

    def unusable(self, cause: str) -> InputError:
        cause = f"problem {self.problem.task_id}: its test cannot be run: {cause}"
        return InputError(cause, self.problem.place or None)


@dataclass(frozen=True)
class Judgement:
    reason: Reason
    detail: str = ""
    """It may quote the test."""
    trials: Sequence[tuple[Reason, str]] = ()
    """For each pair that was tried: how it went, and what came back."""
    printed: str = ""
    mutated: bool = False
    """The program changed an argument."""

    @property
    def passed(self) -> bool:
        return self.reason == "passed"


def from_trials(exam: Exam, trials: Sequence[tuple[Reason, str]]) -> Judgement:
    for (given, wanted), (reason, got) in zip(exam.pairs or (), trials, strict=True):
        if reason == "wrong answer":
            got = f"{f'got {got}, ' if got else ''}expected {wanted:.200} for {given:.200}"
        if reason != "passed":
            return Judgement(reason, got, trials)
    return Judgement("passed", trials=trials)


def from_ending(run: RunResult, seconds: float) -> Judgement:
    """The judgement on a program that ended, or was stopped, before its test did."""
    last_line = run.stderr.strip().rpartition("\n")[2].strip()[:300]
    reason: Reason = "exception"
    if run.ending == "timed_out":
        reason, detail = "time-out", f"timed out after {seconds:g} s"
    elif run.ending != "exited":
        detail = run.explanation
    elif run.exit_code in (_LOAD_FAILED, _SYNTAX_ERROR) and last_line:
        reason, detail = "exception" if run.exit_code == _LOAD_FAILED else "syntax error", last_line
    else:
        reason, detail = "early exit", f"it left with code {run.exit_code} before the test ended"
    return Judgement(reason, detail, printed=run.stderr)
