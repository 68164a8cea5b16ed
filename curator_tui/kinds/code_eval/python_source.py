"""Read Python source without running it."""

import ast
import contextlib
import re
import warnings
from collections.abc import Iterable
from functools import lru_cache
from types import CodeType

from curator_tui.kinds.code_eval.judgement import Pair

FILE = "solution.py"

# What the compiler thinks of a completion's escapes is no news for whoever is scoring it.
warnings.filterwarnings("ignore", module=r"solution(\.py)?$")


@lru_cache(maxsize=8)
def compile_program(source: str) -> CodeType | str:
    """The code, or why there is none."""
    try:
        return compile(source, FILE, "exec", dont_inherit=True, optimize=0)
    except SyntaxError as error:
        return f"{error.msg} (line {error.lineno})" if error.lineno else error.msg
    except (ValueError, OverflowError) as error:
        return str(error)
    except (MemoryError, RecursionError):
        return "it is nested too deeply"


def compiles(source: str) -> bool:
    return isinstance(compile_program(source), CodeType)


def parse(source: str) -> list[ast.stmt]:
    """The top-level statements; none if it does not parse."""
    try:
        return ast.parse(source, FILE).body
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return []


def names_in(nodes: Iterable[ast.AST]) -> set[str]:
    return {part.id for node in nodes for part in ast.walk(node) if isinstance(part, ast.Name)}


def defines(code: str, name: str, indent: str = "") -> bool:
    start = rf"^{indent}(?:(?:async +)?def +{name} *[(\[]|class +{name}\b|{name} *= *lambda\b)"
    return re.search(start, code, re.MULTILINE) is not None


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
    """The calls in a test that are as plain as `assert candidate(1, 2) == 3`."""
    checks = [s.body for s in parse(test) if isinstance(s, ast.FunctionDef) and s.name == "check"]
    pairs = []
    for statement in checks[-1] if checks else ():
        match statement:
            case ast.Assert(
                ast.Compare(
                    ast.Call(ast.Name("candidate"), arguments, []), [ast.Eq() | ast.Is()], [wanted]
                )
            ):
                with contextlib.suppress(ValueError, TypeError):
                    given = tuple(map(ast.literal_eval, arguments))
                    pairs.append((repr(given), repr(ast.literal_eval(wanted))))
    return pairs
