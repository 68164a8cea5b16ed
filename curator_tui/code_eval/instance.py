"""A problem in play: a run tries a few examples, and submitting runs the whole test."""

import json
import time
from collections.abc import Iterable
from functools import cached_property

from curator_tui.base.errors import InputError
from curator_tui.code_eval import grading
from curator_tui.code_eval.execution import SUFFIXES, Execution, ExecutionResult, Reason, find_tool
from curator_tui.code_eval.problems import Problem, outline
from curator_tui.code_eval.source import Pair, literal_pairs
from curator_tui.core.formatting import format_python
from curator_tui.core.schema import Grade, Layout, Verdict
from curator_tui.core.task import Attempt, Code, Solution
from curator_tui.data.content import Content
from curator_tui.sandbox import Ending, Limits, RunResult, Sandbox

MAX_EXAMPLES = 3
_SECONDS = Limits().seconds
_OBJECTIVE = """\
Complete `{name}` in `{entry}` so that it does what its description there says.

{examples} Submitting runs a hidden test of the function: the score is 1 if all of it passes, \
and 0 otherwise. Only what the function does counts, not what it prints.
"""
_SUMMARIES: dict[Reason, str] = {
    "passed": "The whole test passed.",
    "wrong answer": "The hidden test got a wrong answer.",
    "exception": "The code raised an exception or crashed in the hidden test.",
    "syntax error": "The code has a syntax error.",
    "time-out": "The hidden test timed out.",
    "early exit": "The code exited before the hidden test ended.",
}


class ProblemInstance:
    hints = ()
    tools = None

    def __init__(self, problem: Problem) -> None:
        self._problem, self._is_python = problem, problem.language == "python"
        if not self._is_python:
            find_tool(problem.language)  # Said now, and not after the code has been written.
        grading.check_problem(problem)
        self._name = problem.entry_point if self._is_python else outline(problem).name
        self._examples = _examples(problem)
        entry = f"solution.{SUFFIXES[problem.language]}"
        self.layout = Layout(
            entry=entry, input="examples.jsonl", output="results.jsonl", key="call"
        )
        self.code = {entry: problem.prompt}
        rows = ({"call": self._call(given), "expected": wanted} for given, wanted in self._examples)
        self.data = {self.layout.input: _json_lines(rows)}

    @cached_property
    def objective(self) -> str:
        examples = f"A run tries the calls in `{self.layout.input}`."
        if not self._examples:
            examples = "This problem has no examples, so a run only loads the code."
        return _OBJECTIVE.format(name=self._name, entry=self.layout.entry, examples=examples)

    def run(self, code: Code, sandbox: Sandbox) -> RunResult:
        started = time.monotonic()
        execution = Execution(self._problem, _SECONDS, self._examples, show_prints=True)
        result = grading.execute(sandbox, execution, code[self.layout.entry])
        if result.unusable:
            raise grading.faulty_test(self._problem, result)
        rows = [
            {"call": self._call(given), "expected": wanted, "got": got, "result": reason}
            for (given, wanted), (reason, got) in zip(self._examples, result.trials, strict=False)
        ]
        raised = any(reason == "exception" for reason, _ in result.trials)
        finished = result.reason in ("passed", "wrong answer") and not raised
        ending: Ending = "timed_out" if result.reason == "time-out" else "exited"
        return RunResult(
            ending,
            exit_code=0 if finished else 1,
            stdout=result.printed + _report(rows, result),
            stderr="",
            seconds=time.monotonic() - started,
            files={self.layout.output: _json_lines(rows)},
        )

    def grade(self, attempt: Attempt, sandbox: Sandbox) -> Grade:
        result = grading.grade(sandbox, self._problem, attempt.code[self.layout.entry], _SECONDS)
        return Grade(
            score=float(result.passed),
            summary=_SUMMARIES[result.reason],
            verdicts=(Verdict(name="hidden test", passed=result.passed, broken_at_start=True),),
            timed_out=result.reason == "time-out",
        )

    def solution(self) -> Solution:
        problem = self._problem
        if not problem.canonical_solution:
            raise InputError("canonical_solution: is missing", f"problem {problem.task_id}")
        source = problem.prompt + problem.canonical_solution
        return Solution([{self.layout.entry: format_python(source) if self._is_python else source}])

    def _call(self, given: str) -> str:
        given = given.strip()
        if self._is_python and given.startswith("(") and given.endswith(")"):
            given = given[1:-1].removesuffix(",")
        return f"{self._name}({given})"


def _examples(problem: Problem) -> list[Pair]:
    """The first few pairs, and never more than half of several."""
    pairs = list(zip(problem.test_inputs, problem.test_outputs, strict=False))
    # A file's own pairs lose the quotes of a text, and some were noted after being changed.
    from_test = literal_pairs(problem.test) if problem.language == "python" else []
    if len(from_test) == len(pairs) or not pairs:
        pairs = from_test
    return pairs[: min(MAX_EXAMPLES, max(1, len(pairs) // 2))]


def _json_lines(rows: Iterable[dict[str, str]]) -> Content:
    text = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
    return Content(text.encode(errors="backslashreplace"))


def _report(rows: list[dict[str, str]], result: ExecutionResult) -> str:
    lines = [""] if result.printed and not result.printed.endswith("\n") else []
    for row in rows:
        passed = row["result"] == "passed"
        lines.append(f"{'PASS' if passed else 'FAIL'} {row['call']}")
        if not passed:
            lines.append(f"  expected {row['expected']}")
        if not passed and row["got"]:
            lines.append(f"  {'raised' if row['result'] == 'exception' else 'got':8} {row['got']}")
    if rows:
        passes = sum(row["result"] == "passed" for row in rows)
        lines.append(f"Examples passed: {passes} of {len(rows)}.")
    elif result.passed:
        lines.append("The code loads.")
    else:
        lines.append(f"{result.reason.capitalize()}: {result.detail}")
    return "\n".join(lines) + "\n"
