"""A model that continues a file goes on past the function. Keep its helpers, and drop the rest."""

import ast
import re

from curator_tui.kinds.code_eval.problems import Problem
from curator_tui.kinds.code_eval.python_source import names_in, parse

_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_UNINDENTED_LINE = re.compile(r"^(?=\S)", re.MULTILINE)
_END_OF_A_BLOCK = re.compile(r"^\};?[ \t]*(?:\n|\Z)", re.MULTILINE)
_DEMONSTRATION = re.compile(r"^(?:(?:int|void) main\s*\(|console\.|module\.|```)", re.MULTILINE)


def without_run_on(problem: Problem, text: str) -> str:
    if problem.language == "python":
        return _python(problem, text)
    ends = list(_END_OF_A_BLOCK.finditer(_DEMONSTRATION.split(text, maxsplit=1)[0]))
    return text[: ends[-1].end()] if ends else text


def _python(problem: Problem, text: str) -> str:
    # The token limit may have struck anywhere, so look for the longest part that is whole.
    cuts = [*(line.start() for line in _UNINDENTED_LINE.finditer(text)), len(text)]
    for cut in filter(None, reversed(cuts)):
        if statements := parse(problem.prompt + text[:cut]):
            prompt_lines = problem.prompt.count("\n")
            added = (node for node in statements if node.lineno > prompt_lines + 1)
            used = names_in(node for node in statements if isinstance(node, _DEFINITIONS))
            stray = next((n for n in added if _is_stray(n, problem.entry_point, used)), None)
            if stray is None:
                return text[:cut]
            first = min(node.lineno for node in [stray, *getattr(stray, "decorator_list", ())])
            return "".join(f"{line}\n" for line in text.split("\n")[: first - 1 - prompt_lines])
    return text


def _is_stray(node: ast.stmt, entry_point: str, used: set[str]) -> bool:
    """Whether it tries the function out or replaces it, rather than helping it."""
    if isinstance(node, _DEFINITIONS):
        return node.name == entry_point
    if isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        runs_code = any(isinstance(part, ast.Call) for part in ast.walk(node))
        is_idle = runs_code and used.isdisjoint(names_in(targets))
        return is_idle or bool(names_in([node]) & {entry_point, "input"})
    return not isinstance(node, ast.Import | ast.ImportFrom)
