"""Small changes to correct code. One that still scores 1 shows a gap in the hidden data."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

_COMPARISONS: dict[type[ast.cmpop], tuple[type[ast.cmpop], ...]] = {
    ast.Lt: (ast.LtE, ast.GtE),
    ast.LtE: (ast.Lt, ast.Gt),
    ast.Gt: (ast.GtE, ast.LtE),
    ast.GtE: (ast.Gt, ast.Lt),
    ast.Eq: (ast.NotEq,),
    ast.NotEq: (ast.Eq,),
    ast.In: (ast.NotIn,),
    ast.NotIn: (ast.In,),
    ast.Is: (ast.IsNot,),
    ast.IsNot: (ast.Is,),
}
_ARITHMETIC: dict[type[ast.operator], type[ast.operator]] = {ast.Add: ast.Sub, ast.Sub: ast.Add}
_OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}
_TIDYING_METHODS = {"strip", "lstrip", "rstrip", "lower", "upper", "casefold", "replace"}
_DROPPABLE = (ast.Expr, ast.Assign, ast.AugAssign, ast.If, ast.Continue, ast.Break, ast.Delete)
_SHOWN_CHARS = 70


@dataclass(frozen=True)
class Mutant:
    file: str
    line: int
    change: str
    text: str
    """The whole file after the change."""


def mutants_of(file: str, text: str) -> Iterator[Mutant]:
    tree = ast.parse(text)
    for holder, key, node in sorted(_sites(tree), key=lambda site: site[2].lineno):
        for replacement in _replacements(node):
            holder[key] = replacement
            changed = ast.unparse(tree)
            holder[key] = node
            after = "(dropped)" if isinstance(replacement, ast.Pass) else _shown(replacement)
            yield Mutant(file, node.lineno, f"{_shown(node)}  ->  {after}", changed)


def _sites(parent: ast.AST) -> Iterator[tuple[Any, Any, ast.expr | ast.stmt]]:
    """Each node with the list or dictionary that holds it, and its place there."""
    for name, value in ast.iter_fields(parent):
        holder = value if isinstance(value, list) else vars(parent)
        for key, node in enumerate(value) if isinstance(value, list) else [(name, value)]:
            if isinstance(node, ast.AST) and not _is_beside_the_point(node):
                if isinstance(node, ast.expr | ast.stmt):
                    yield holder, key, node
                yield from _sites(node)


def _is_beside_the_point(node: ast.AST) -> bool:
    """Docstrings, progress messages and JSON's layout are never graded."""
    match node:
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"), keywords=[])):
            return True
        case ast.keyword("ensure_ascii" | "indent" | "sort_keys" | "exist_ok" | "parents"):
            return True
    return False


def _replacements(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Compare():
            yield from _flipped(node)
        case ast.BoolOp(operator, values):
            yield ast.BoolOp(ast.Or() if isinstance(operator, ast.And) else ast.And(), values)
        case ast.UnaryOp(ast.Not(), operand):
            yield operand
        case ast.BinOp(left, operator, right) if type(operator) in _ARITHMETIC:
            yield ast.BinOp(left, _ARITHMETIC[type(operator)](), right)
        case ast.Constant(int(number)):
            yield ast.Constant(not number if isinstance(number, bool) else number + 1)
        case ast.Call(ast.Name(name), arguments, keywords) if name in _OPPOSITES:
            yield ast.Call(ast.Name(_OPPOSITES[name]), arguments, keywords)
        case ast.Call(ast.Attribute(owner, method)) if method in _TIDYING_METHODS:
            yield owner
        case _ if isinstance(node, _DROPPABLE):
            yield ast.Pass()


def _flipped(node: ast.Compare) -> Iterator[ast.Compare]:
    for index, operator in enumerate(node.ops):
        for other in _COMPARISONS[type(operator)]:
            operators = [*node.ops[:index], other(), *node.ops[index + 1 :]]
            yield ast.Compare(node.left, operators, node.comparators)


def _shown(node: ast.AST) -> str:
    text = ast.unparse(node).partition("\n")[0]
    return text if len(text) <= _SHOWN_CHARS else f"{text[:_SHOWN_CHARS]}…"
