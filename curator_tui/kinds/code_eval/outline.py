"""Find the function that a JavaScript, C++ or C prompt leaves open."""

import re
from dataclasses import dataclass
from functools import lru_cache

from curator_tui.kinds.code_eval.problems import Problem

_NOT_CODE = re.compile(
    r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`""", re.S
)
_MARKS = re.compile(r"[(){}]|^[A-Za-z_$]", re.MULTILINE)
_JAVASCRIPT_NAME = re.compile(r"\b(?:const|let|var|class|function)\b[\s*]*([\w$]+)")
_C_NAME = re.compile(r"\b(?:struct|class)\s+(\w+)\s*$|(\w+)\s*\(")


@dataclass(frozen=True)
class Definition:
    name: str
    start: int
    header: str
    """All before its opening brace, less comments."""
    is_open: bool


@dataclass(frozen=True)
class Outline:
    name: str
    """Not always `entry_point`: some public files give a helper's name there."""
    header: str
    prelude: str
    """What the prompt has before the function."""


def blank(source: str) -> str:
    """The source with spaces in place of its comments and strings."""
    return _NOT_CODE.sub(lambda found: re.sub(r".", " ", found[0]), source)


def definitions(source: str, language: str) -> list[Definition]:
    """Each top-level statement that has a name and a body in braces."""
    code, found = blank(source), []
    depth = start = 0
    opened: tuple[int, int] | None = None
    for mark in _MARKS.finditer(code):
        if mark[0] == "{" and not depth:
            opened = start, mark.start()
        if mark[0] in "({":
            depth += 1
        elif mark[0] in ")}":
            depth = max(depth - 1, 0)
            if opened and not depth:
                found.append((*opened, False))
                opened, start = None, mark.end()
        elif not depth:
            start = mark.start()
    found += [(*opened, True)] if opened else []
    pattern = _JAVASCRIPT_NAME if language == "javascript" else _C_NAME
    named = (
        (pattern.search(code[begin:end]), begin, end, is_open) for begin, end, is_open in found
    )
    return [
        Definition(name[name.lastindex or 0], begin, code[begin:end].strip(), is_open)
        for name, begin, end, is_open in named
        if name
    ]


@lru_cache(maxsize=2048)
def outline(problem: Problem) -> Outline:
    prompt = problem.prompt
    for each in definitions(prompt, problem.language):
        if each.is_open:
            return Outline(each.name, each.header, prompt[: each.start])
    for each in definitions(prompt + problem.canonical_solution, problem.language):
        if each.name == problem.entry_point:
            return Outline(each.name, each.header, prompt[: each.start])
    return Outline(problem.entry_point, "", prompt)
