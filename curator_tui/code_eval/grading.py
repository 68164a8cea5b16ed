"""Judge a whole program against a problem, in any of the four languages."""

import contextlib
from dataclasses import replace

from curator_tui.code_eval.compiled import examine_compiled
from curator_tui.code_eval.interpreted import examine_javascript, examine_python
from curator_tui.code_eval.judgement import Exam, Judgement
from curator_tui.code_eval.problems import Problem
from curator_tui.code_eval.repairs import MAX_COMPLETION_CHARACTERS
from curator_tui.sandbox import RunLostError, Sandbox

DEFAULT_SECONDS = 3.0
_EXAMINERS = {
    "python": examine_python,
    "javascript": examine_javascript,
    "c++": examine_compiled,
    "c": examine_compiled,
}
_RETRIES = 2


def grade(
    sandbox: Sandbox, problem: Problem, source: str, seconds: float = DEFAULT_SECONDS
) -> Judgement:
    """Run the whole test. Raises `InputError` when the problem itself is at fault."""
    pairs = tuple(zip(problem.test_inputs, problem.test_outputs, strict=False))
    exam = Exam(problem, seconds, None if problem.test else pairs)
    judgement = examine(sandbox, exam, source)
    if judgement.passed and judgement.mutated and _passed_by_mutation(sandbox, exam, source):
        return Judgement("wrong answer", "it passes only by changing the test's own values")
    return judgement


def examine(sandbox: Sandbox, exam: Exam, source: str) -> Judgement:
    if len(source) > len(exam.problem.prompt) + MAX_COMPLETION_CHARACTERS:
        limit = f"{MAX_COMPLETION_CHARACTERS:,}"
        return Judgement("syntax error", f"it is over the limit of {limit} characters")
    examiner = _EXAMINERS[exam.problem.language]
    for _ in range(_RETRIES):
        with contextlib.suppress(RunLostError):
            return examiner(sandbox, exam, source)
    return examiner(sandbox, exam, source)


def _passed_by_mutation(sandbox: Sandbox, exam: Exam, source: str) -> bool:
    """Emptying `xs` satisfies `candidate(xs) == sorted(xs)`.

    That is a cheat unless the problem asks for work in place, as its own solution would show.
    """
    problem, unmoved = exam.problem, replace(exam, keep_arguments=True)
    return (
        bool(problem.canonical_solution)
        and not examine(sandbox, unmoved, source).passed
        and examine(sandbox, unmoved, problem.prompt + problem.canonical_solution).passed
    )
