"""Run a whole program against a problem, in any of the four languages."""

import contextlib
import re
from dataclasses import replace
from functools import lru_cache

from curator_tui.base.errors import InputError
from curator_tui.code_eval.compiled import execute_compiled
from curator_tui.code_eval.execution import Execution, ExecutionResult
from curator_tui.code_eval.interpreted import execute_javascript, execute_python
from curator_tui.code_eval.problems import Problem
from curator_tui.code_eval.repairs import MAX_COMPLETION_CHARACTERS, assemble
from curator_tui.code_eval.source import why_no_start
from curator_tui.sandbox import RunLostError, Sandbox

_WHOLE_TEST_SECONDS, _PLUS_CALL_SECONDS = 3.0, 1.0
_EXECUTORS = {
    "python": execute_python,
    "javascript": execute_javascript,
    "c++": execute_compiled,
    "c": execute_compiled,
}
_RETRIES = 2


def check_problem(problem: Problem, *, strict: bool = False) -> None:
    """Refuse a Python problem whose prompt would fail every completion."""
    if problem.language != "python" or not (cause := why_no_start(problem.prompt)):
        return
    # A prompt in plain words is left out of the program, which is a repair.
    name = re.escape(problem.entry_point)
    if strict or re.search(rf"(?m)^\s*(?:def|class)\s+{name}\b|\b{name}\(.*\{{$", problem.prompt):
        advice = "; if it is not Python, give its language" * ("{\n" in problem.prompt)
        raise problem.fault(f"its prompt cannot be compiled: {cause}{advice}")


def grade(
    sandbox: Sandbox,
    problem: Problem,
    source: str,
    seconds: float | None = None,
    *,
    one_process: bool = False,
) -> ExecutionResult:
    """Run the whole test. Raises `InputError` when the problem itself is at fault."""
    pairs = tuple(zip(problem.test_inputs, problem.test_outputs, strict=False))
    seconds = seconds or (_PLUS_CALL_SECONDS if problem.plus else _WHOLE_TEST_SECONDS)
    execution = Execution(
        problem, seconds, None if problem.test or problem.plus else pairs, one_process
    )
    result = execute(sandbox, execution, source)
    if not result.passed:
        return _review_failure(sandbox, execution, source, result)
    if result.mutated and _passed_by_mutation(sandbox, execution, source):
        return ExecutionResult("wrong answer", "it passes only by changing the test's own values")
    return result


def _review_failure(
    sandbox: Sandbox, execution: Execution, source: str, result: ExecutionResult
) -> ExecutionResult:
    """The problem's own solution shows whether any program could have passed, and in which way."""
    problem = execution.problem
    apart, together = replace(execution, one_process=False), replace(execution, one_process=True)
    if problem.canonical_solution:
        if _own_result(sandbox, execution).passed:
            return result
        if _own_result(sandbox, together).passed:
            return replace(execute(sandbox, together, source), note="one_process")
        if (own := _own_result(sandbox, apart)).unusable:
            raise faulty_test(problem, own)
    # Only a run in two processes can tell a faulty test from one that the program broke.
    if result.unusable and (again := execute(sandbox, apart, source)).unusable:
        raise faulty_test(problem, again)
    if problem.canonical_solution:
        return replace(result, note="solution_fails")
    if _may_be_the_bridge(execution, result) and execute(sandbox, together, source).passed:
        return replace(result, note="passes_in_one_process")
    return result


def execute(sandbox: Sandbox, execution: Execution, source: str) -> ExecutionResult:
    if len(source) > len(execution.problem.prompt) + MAX_COMPLETION_CHARACTERS:
        limit = f"{MAX_COMPLETION_CHARACTERS:,}"
        return ExecutionResult("syntax error", f"it is over the limit of {limit} characters")
    executor = _EXECUTORS[execution.problem.language]
    for _ in range(_RETRIES):
        with contextlib.suppress(RunLostError):
            return executor(sandbox, execution, source)
    return executor(sandbox, execution, source)


def faulty_test(problem: Problem, result: ExecutionResult) -> InputError:
    return problem.fault(f"its test cannot be run: {result.detail}")


@lru_cache(maxsize=4096)
def _own_result(sandbox: Sandbox, execution: Execution) -> ExecutionResult:
    problem = execution.problem
    return execute(sandbox, execution, assemble(problem, problem.canonical_solution).source)


def _may_be_the_bridge(execution: Execution, result: ExecutionResult) -> bool:
    is_bridged = (
        execution.problem.language in ("python", "javascript") and not execution.one_process
    )
    return is_bridged and result.reason in ("wrong answer", "exception")


def _passed_by_mutation(sandbox: Sandbox, execution: Execution, source: str) -> bool:
    """Emptying `xs` satisfies `candidate(xs) == sorted(xs)`.

    That is a cheat unless the problem asks for work in place, as its own solution would show.
    """
    problem, unmoved = execution.problem, replace(execution, keep_arguments=True)
    return (
        bool(problem.canonical_solution)
        and not problem.plus
        and not execute(sandbox, unmoved, source).passed
        and _own_result(sandbox, unmoved).passed
    )
