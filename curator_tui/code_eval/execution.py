"""What a program is run against, how it did, and the tools that each language needs."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.code_eval.problems import Language, Problem
from curator_tui.code_eval.source import Pair
from curator_tui.data.content import Content
from curator_tui.sandbox import RunResult

Reason = Literal["passed", "wrong answer", "exception", "syntax error", "time-out", "early exit"]

Note = Literal["one_process", "solution_fails", "passes_in_one_process", "not_graded"]
"""What the reader of a verdict should know. docs/code-eval.md explains each."""

_LOAD_FAILED, _SYNTAX_ERROR = 70, 71


class MissingHeaderError(InputError):
    """A C or C++ problem needs a library that this machine lacks."""


@dataclass(frozen=True)
class Execution:
    """What a program is run against: the pairs if they are given, or else the whole test."""

    problem: Problem
    seconds: float
    pairs: Sequence[Pair] | None = None
    one_process: bool = False
    """Run the test beside the program, which could then tamper with it."""
    show_prints: bool = False
    keep_arguments: bool = False
    """Hide from the test what the program does to its arguments."""

    @property
    def test(self) -> str:
        return self.problem.test if self.pairs is None else ""


@dataclass(frozen=True)
class ExecutionResult:
    reason: Reason
    detail: str = ""
    """Why it failed. This may quote the test."""
    trials: Sequence[tuple[Reason, str]] = ()
    """For each pair that was tried: how it went, and what came back."""
    printed: str = ""
    mutated: bool = False
    """The program changed an argument."""
    unusable: bool = False
    """The test failed or ended before it had called the program."""
    note: Note | None = None

    @property
    def passed(self) -> bool:
        return self.reason == "passed"


def unusable(cause: str) -> ExecutionResult:
    return ExecutionResult("exception", cause, unusable=True)


def from_trials(execution: Execution, trials: Sequence[tuple[Reason, str]]) -> ExecutionResult:
    for (given, wanted), (reason, got) in zip(execution.pairs or (), trials, strict=True):
        if reason == "wrong answer":
            got = f"{f'got {got}, ' if got else ''}expected {wanted:.200} for {given:.200}"
        if reason != "passed":
            return ExecutionResult(reason, got, trials)
    return ExecutionResult("passed", trials=trials)


def from_ending(run: RunResult, seconds: float) -> ExecutionResult:
    """The result of a program that ended, or was stopped, before its test did."""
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
    return ExecutionResult(reason, detail, printed=run.stderr)


TOOLS: dict[Language, tuple[str, ...]] = {
    "javascript": ("node", "nodejs"),
    "c++": ("g++", "clang++", "c++"),
    "c": ("gcc", "clang", "cc"),
}
SUFFIXES: dict[Language, str] = {"python": "py", "javascript": "js", "c++": "cpp", "c": "c"}
NAMES: dict[Language, str] = {
    "python": "Python",
    "javascript": "JavaScript",
    "c++": "C++",
    "c": "C",
}


def find_tool(language: Language) -> str:
    """The path of the language's compiler or interpreter."""
    for name in TOOLS[language]:
        if path := shutil.which(name):
            return str(Path(path).absolute())
    raise CuratorError(
        f"{NAMES[language]} problems need {TOOLS[language][0]}, which is not on the PATH. "
        "Install it and try again."
    )


@cache
def harness_file(name: str) -> Content:
    return Content((Path(__file__).parent / "harness" / name).read_bytes())
