"""Read source code without running it: what a prompt defines, and whether Python compiles."""

import ast
import codeop
import contextlib
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

Pair = tuple[str, str]
"""A call's arguments and its right result, as source text."""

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
_PYTHON_DEFINITION = re.compile(
    r"^( *+)(?:(?:async +)?def +(\w+) *[(\[]|class +(\w+)|(\w++) *= *lambda\b)", re.MULTILINE
)
FILE = "solution.py"

# What the compiler thinks of a completion's escapes is no news for whoever is scoring it.
warnings.filterwarnings("ignore", module=r"(solution(\.py)?|<test>|<prompt>)$")


@dataclass(frozen=True)
class Definition:
    name: str
    start: int
    header: str
    """All before its opening brace, less comments."""
    is_open: bool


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


@lru_cache(maxsize=8)
def compile_program(source: str, file: str = FILE) -> CodeType | str:
    """The code, or why there is none."""
    try:
        return compile(source, file, "exec", dont_inherit=True, optimize=0)
    except SyntaxError as error:
        return f"{error.msg} (line {error.lineno})" if error.lineno else error.msg
    except (ValueError, OverflowError) as error:
        return str(error)
    except (MemoryError, RecursionError):
        return "it is nested too deeply"


def compiles(source: str) -> bool:
    return isinstance(compile_program(source), CodeType)


def why_no_start(prompt: str) -> str:
    """Why no program can begin with these whole lines; empty if one can."""
    try:
        codeop.compile_command(prompt[: prompt.rfind("\n") + 1], FILE, "exec")
    except (SyntaxError, ValueError, OverflowError, MemoryError, RecursionError):
        return "" if compiles(prompt) else str(compile_program(prompt))
    return ""


def parse(source: str) -> list[ast.stmt]:
    """The top-level statements; none if it does not parse."""
    try:
        return ast.parse(source, FILE).body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return []


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)}


def defines(code: str, name: str, *, at_any_depth: bool = False) -> bool:
    found = _PYTHON_DEFINITION.finditer(code)
    return any(name in each.groups() and (at_any_depth or not each[1]) for each in found)


@lru_cache(maxsize=2048)
def prelude(prompt: str, name: str) -> str:
    """The part of a prompt that stands by itself: its imports and helpers."""
    starts = [found.start() for found in re.finditer(r"^[^\s#]", prompt, re.MULTILINE)]
    last_definition = next((s for s in reversed(starts) if defines(prompt[s:], name)), None)
    is_last = last_definition is not None and not re.search(
        r"\n(?:def|class|import|from) |\n\w+ *=", prompt[last_definition:]
    )
    ends = [start for start in starts if not is_last or start <= (last_definition or 0)]
    ends += [] if is_last else [len(prompt)]
    return next((prompt[:end] for end in reversed(ends[-50:]) if compiles(prompt[:end])), "")


def literal_pairs(test: str) -> list[Pair]:
    """The calls in a test's `check` that are as plain as `assert candidate(1, 2) == 3`."""
    checks = [s.body for s in parse(test) if isinstance(s, ast.FunctionDef) and s.name == "check"]
    return asserted_pairs(checks[-1] if checks else (), "candidate")


def asserted_pairs(statements: Iterable[ast.stmt], name: str) -> list[Pair]:
    pairs = []
    for statement in statements:
        match statement:
            case ast.Assert(
                ast.Compare(
                    ast.Call(ast.Name(called), arguments, []), [ast.Eq() | ast.Is()], [wanted]
                )
            ) if called == name:
                with contextlib.suppress(ValueError, TypeError):
                    given = tuple(map(ast.literal_eval, arguments))
                    pairs.append((repr(given), repr(ast.literal_eval(wanted))))
    return pairs
