"""The ways in which a Python completion may have been meant."""

import ast
import re
import textwrap
from collections.abc import Iterator

from curator_tui.kinds.code_eval import python_source
from curator_tui.kinds.code_eval.problems import Problem
from curator_tui.kinds.code_eval.python_source import defines, names_in
from curator_tui.kinds.code_eval.reply_parts import (
    MOST_READINGS,
    Program,
    Repair,
    code_blocks,
    with_helpers,
)

_FUTURE = re.compile(r"^from __future__ import .*\n", re.MULTILINE)
_CODE_START = re.compile(r"^(?:def |class |import |from \S+ import |@|[ \t]+\S)", re.MULTILINE)
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Import, ast.ImportFrom)


def python_programs(problem: Problem, completion: str) -> Iterator[Program]:
    """Readings of the completion, from the most literal on."""
    yield from _fitted(problem, completion, ())
    for code in _extracts(completion, problem.entry_point):
        yield from _fitted(
            problem, _without_demonstration(code, problem.entry_point), ("extracted",)
        )


def _fitted(problem: Problem, code: str, repairs: tuple[Repair, ...]) -> Iterator[Program]:
    prompt, name = problem.prompt, problem.entry_point
    if name in code and not defines(code, name) and defines(flush := textwrap.dedent(code), name):
        yield Program(f"{prompt}\n{flush}", (*repairs, "reindented"))
    yield Program(prompt + code, repairs)
    if defines(code, name):
        start = "".join(_FUTURE.findall(code)) + python_source.prelude(prompt, name)
        yield Program(f"{start}\n{_FUTURE.sub('', code)}", (*repairs, "restated"))
    indent = _body_indent(prompt)
    spaced = re.sub(r"(?m)^[ \t]+", lambda found: found[0].expandtabs(4), code)
    body, rest = re.match(r"(?s)(.*?)(\n(?:def |class |if __name__).*)?\Z", spaced).groups("")  # type: ignore[union-attr]
    for mended in (
        indent + spaced.lstrip(),
        textwrap.indent(textwrap.dedent(body), indent) + rest,
        textwrap.indent(textwrap.dedent(spaced), indent),
    ):
        yield Program(prompt.rstrip() + "\n" + mended, (*repairs, "reindented"))


def _body_indent(prompt: str) -> str:
    indents = re.findall(r"(?m)^def .*:[ \t]*\n\s*?^([ \t]+)\S", prompt)
    return str(indents[-1]) if indents else "    "


def _extracts(reply: str, name: str) -> Iterator[str]:
    blocks = code_blocks(reply)
    whole = [block for block in blocks if defines(block, name, indent=" *")]
    helpers = [b for b in blocks if b not in whole and _is_helper(b, name)]
    for block in reversed(whole):
        yield with_helpers(textwrap.dedent(block), helpers, _defined_names)
    if not whole:
        yield from (block for block in blocks if not _only_defines(python_source.parse(block)))
    # No fences: prose may come before the code, and prose or a cut-off sequel after it.
    reply = reply.rpartition("</think>")[2]
    if not blocks and (start := _CODE_START.search(reply)):
        code = reply[start.start() :]
        cuts = [found.start() for found in re.finditer(r"\n(?=[^\s)\]}])", code)]
        yield from (code[:end] + "\n" for end in [len(code), *reversed(cuts[:MOST_READINGS])])


def _only_defines(statements: list[ast.stmt]) -> bool:
    return bool(statements) and all(isinstance(each, _DEFINITIONS) for each in statements)


def _is_helper(block: str, name: str) -> bool:
    statements = python_source.parse(block)
    rest = [each for each in statements if not isinstance(each, _DEFINITIONS)]
    sets_constants = all(isinstance(each, ast.Assign | ast.AnnAssign) for each in rest)
    return sets_constants and not {name, "input"} & (names_in(rest) | _defined_names(block))


def _defined_names(code: str) -> set[str]:
    """What its top level defines. An `import *` counts as `def`, which every function needs."""
    names: set[str] = set()
    for statement in python_source.parse(code):
        match statement:
            case ast.Import(aliases) | ast.ImportFrom(names=aliases):
                given = (alias.asname or alias.name.partition(".")[0] for alias in aliases)
                names.update(name.replace("*", "def") for name in given)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
                names.add(name)
            case ast.Assign(targets):
                names |= names_in(targets)
            case ast.AnnAssign(target):
                names |= names_in([target])
    return names


def _without_demonstration(code: str, name: str) -> str:
    """Chat replies often end by trying their function out, and that part may not run."""
    statements = python_source.parse(code)
    last = max((n for n, each in enumerate(statements) if _only_defines([each])), default=None)
    if last is None or not defines(code, name):
        return code
    triers = {name, "input"}
    functions = [each for each in statements if isinstance(each, ast.FunctionDef)]
    triers |= {function.name for function in functions if triers & names_in([function])}
    for statement in statements[last + 1 :]:
        called = (node.func for node in ast.walk(statement) if isinstance(node, ast.Call))
        if any(_dotted(function) in {*triers, "unittest.main"} for function in called):
            return "\n".join(code.split("\n")[: statement.lineno - 1]) + "\n"
    return code


def _dotted(node: ast.expr) -> str:
    match node:
        case ast.Name(name):
            return name
        case ast.Attribute(ast.Name(module), name):
            return f"{module}.{name}"
    return ""
