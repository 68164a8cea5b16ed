"""Run a whole program against a problem, in any of the four languages."""

import contextlib
from dataclasses import replace

from curator_tui.code_eval.compiled import execute_compiled
from curator_tui.code_eval.execution import Execution, ExecutionResult
from curator_tui.code_eval.interpreted import execute_javascript, execute_python
from curator_tui.code_eval.problems import Problem
from curator_tui.code_eval.repairs import MAX_COMPLETION_CHARACTERS
from curator_tui.sandbox import RunLostError, Sandbox

DEFAULT_SECONDS = 3.0
_EXECUTORS = {
    "python": execute_python,
    "javascript": execute_javascript,
    "c++": execute_compiled,
    "c": execute_compiled,
}
_RETRIES = 2


def grade(
    sandbox: Sandbox, problem: Problem, source: str, seconds: float = DEFAULT_SECONDS
) -> ExecutionResult:
    """Run the whole test. Raises `InputError` when the problem itself is at fault."""
    pairs = tuple(zip(problem.test_inputs, problem.test_outputs, strict=False))
    execution = Execution(problem, seconds, None if problem.test else pairs)
    result = execute(sandbox, execution, source)
    if result.passed and result.mutated and _passed_by_mutation(sandbox, execution, source):
        return ExecutionResult("wrong answer", "it passes only by changing the test's own values")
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


def _passed_by_mutation(sandbox: Sandbox, execution: Execution, source: str) -> bool:
    """Emptying `xs` satisfies `candidate(xs) == sorted(xs)`.

    That is a cheat unless the problem asks for work in place, as its own solution would show.
    """
    problem, unmoved = execution.problem, replace(execution, keep_arguments=True)
    return (
        bool(problem.canonical_solution)
        and not execute(sandbox, unmoved, source).passed
        and execute(sandbox, unmoved, problem.prompt + problem.canonical_solution).passed
    )
