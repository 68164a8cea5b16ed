"""Mistakes that people make in data pipelines, and every way to make one of them in a file.

Importing this loads LibCST, which is slow, so import it where it is used.
"""

import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

import libcst as cst
from libcst.metadata import MetadataWrapper, ParentNodeProvider, PositionProvider

from curator_tui.curation.mistakes import containers, logic, tables, text
from curator_tui.curation.mistakes.mistake import Mistake, Site, source

__all__ = ["MISTAKES", "Mutant", "mutants_of"]

MISTAKES = tuple(
    kind()
    for module in (text, containers, tables, logic)
    for kind in vars(module).values()
    if isinstance(kind, type) and issubclass(kind, Mistake) and kind.__module__ == module.__name__
)
_SHOWN_CHARS = 70


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int
    mistake: str
    hint: str
    change: str
    """The code before and after, shortened to one line."""
    text: str
    """The whole file after the change. Its comments and layout are as they were."""


def mutants_of(file: str, code: str) -> Iterator[Mutant]:
    """Each different file that one mistake gives, from the top down, if the code parses."""
    try:
        wrapper = MetadataWrapper(cst.parse_module(code), unsafe_skip_copy=True)
    except (cst.ParserSyntaxError, RecursionError):
        return
    module, parents = wrapper.module, wrapper.resolve(ParentNodeProvider)
    places, seen = wrapper.resolve(PositionProvider), {code}
    for node in _nodes(module):
        site = Site(node, parents[node])
        for mistake in MISTAKES:
            for old, new in mistake.changes(site):
                changed = module.deep_replace(old, new)
                assert isinstance(changed, cst.Module)
                if (after := changed.code) not in seen and _compiles(after):
                    seen.add(after)
                    result = _shown(new) if old is node else f"({mistake.name})"
                    change = f"{_shown(node)}  ->  {result}"
                    line = places[node].start.line
                    yield Mutant(file, line, mistake.name, mistake.hint, change, after)


def _nodes(parent: cst.CSTNode) -> Iterator[cst.CSTNode]:
    for node in parent.children:
        if not _is_never_graded(node):
            if isinstance(node, cst.BaseExpression | cst.BaseStatement):
                yield node
            yield from _nodes(node)


def _is_never_graded(node: cst.CSTNode) -> bool:
    """Docstrings, imports, annotations, messages and the layout of JSON."""
    match node:
        case cst.SimpleStatementLine(body=[cst.Expr(value=cst.Call() as call)]):
            is_redirected = any(a.keyword and a.keyword.value == "file" for a in call.args)
            is_message = re.fullmatch(r"print|_?log(ger|ging)?\.\w+", source(call.func), re.I)
            return bool(is_message) and not is_redirected
        case cst.SimpleStatementLine(body=[cst.Expr(value=cst.BaseString())]):
            return True
        case cst.SimpleStatementLine(body=[cst.Import() | cst.ImportFrom() | cst.Raise()]):
            return True
        case cst.Arg(keyword=cst.Name(value="indent" | "exist_ok" | "parents" | "help")):
            return True
    return isinstance(node, cst.Annotation)


def _compiles(code: str) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(code, "", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return False
    return True


def _shown(node: cst.CSTNode) -> str:
    lines = [line.strip() for line in source(node).splitlines()]
    line = " ".join(line for line in lines if line and not line.startswith("#"))
    return line if len(line) <= _SHOWN_CHARS else f"{line[:_SHOWN_CHARS]}…"
