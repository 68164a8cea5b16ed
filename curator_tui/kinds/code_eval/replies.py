"""From a model's completion to a whole program."""

from curator_tui.kinds.code_eval.brace_repairs import brace_program
from curator_tui.kinds.code_eval.problems import Problem
from curator_tui.kinds.code_eval.python_repairs import python_programs
from curator_tui.kinds.code_eval.python_source import compiles
from curator_tui.kinds.code_eval.reply_parts import Program

MAX_COMPLETION_CHARACTERS = 1 << 20


def assemble(problem: Problem, completion: str, *, strict: bool = False) -> Program:
    """The prompt and the completion, mended only where they would not run as they are."""
    as_given = Program(problem.prompt + completion)
    if strict or len(completion) > MAX_COMPLETION_CHARACTERS:
        return as_given
    if problem.language != "python":
        return brace_program(problem, completion)
    return next((p for p in python_programs(problem, completion) if compiles(p.source)), as_given)
