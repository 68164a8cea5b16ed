"""Find the function that a JavaScript, C++ or C prompt leaves open."""

import re
from dataclasses import dataclass
from functools import lru_cache

from curator_tui.kinds.code_eval.problems import Problem

_COMMENT_OR_STRING = r"""//[^\n]*|/\*.*?(?:\*/|\Z)|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
_TEMPLATE = r"`(?:\\.|[^`\\])*`"
# A slash divides where a value comes before it, and starts a regular expression elsewhere.
_REGEX = (
    r"(?:(?<=[(,=:\[!&|?;>\n])|(?<=\breturn))[ \t]{0,80}"
    r"/(?![/*])(?:\\.|\[(?:\\.|[^\]\\\n]){0,100}+\]|[^/\\\n\[]){1,300}+/"
)
_NOT_C = re.compile(_COMMENT_OR_STRING, re.DOTALL)
_NOT_JAVASCRIPT = re.compile(f"{_COMMENT_OR_STRING}|{_TEMPLATE}|{_REGEX}", re.DOTALL)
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


def blank(source: str, language: str) -> str:
    """The source with spaces in place of its comments, strings and regular expressions."""
    not_code = _NOT_JAVASCRIPT if language == "javascript" else _NOT_C
    return not_code.sub(lambda found: re.sub(r".", " ", found[0]), source)


def definitions(source: str, language: str) -> list[Definition]:
    """Each top-level statement that has a name and a body in braces."""
    code, found = blank(source, language), []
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
