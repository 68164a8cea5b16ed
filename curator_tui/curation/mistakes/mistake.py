"""What a mistake is, and the rewriting of expressions that most mistakes are written in.

In a rewrite, a capital letter stands for any expression and `*R` for a call's other arguments.
`{"X.casefold()": "X.lower()"}` is a whole rule. A tuple gives several wrong forms.
"""

import dataclasses
import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import Any, ClassVar, NamedTuple

import libcst as cst

Bindings = dict[str, Any]
Rewrites = Mapping[str, str | tuple[str, ...]]

_EMPTY = cst.Module([])
_LAYOUT = re.compile(r".*whitespace.*|[lr](par|bracket|brace)|comma|equal|dot|.*colon")
_LOOSE = (
    cst.BinaryOperation,
    cst.BooleanOperation,
    cst.Comparison,
    cst.UnaryOperation,
    cst.IfExp,
    cst.Lambda,
    cst.NamedExpr,
    cst.GeneratorExp,
    cst.Tuple,
)
_OPERATORS = (cst.Attribute, cst.Subscript, cst.StarredElement, cst.ComparisonTarget, *_LOOSE[:4])


class Site(NamedTuple):
    node: cst.CSTNode
    parent: cst.CSTNode


class Mistake:
    """Subclasses give `rewrites` or `keywords`, or override `wrong_forms` or `changes`."""

    name: ClassVar[str]
    hint: ClassVar[str]
    """What a player is told to look for."""
    rewrites: ClassVar[Rewrites] = {}
    keywords: ClassVar[Mapping[str, Sequence[str | None]]] = {}
    """`"sort_values kind"` names a function and its keyword, with wrong values; None omits it."""

    def changes(self, site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
        """Pairs of a node and what replaces it."""
        if isinstance(node := site.node, cst.BaseExpression):
            for wrong in self.wrong_forms(node):
                yield node, _fitted(wrong, node, site.parent)

    def wrong_forms(self, node: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
        for pattern, templates in self._rules:
            bound: Bindings = {}
            if type(pattern) is type(node) and _matches(pattern, node, bound):
                yield from (build(template, **bound) for template in templates)
        if self.keywords and isinstance(node, cst.Call):
            for key, values in self.keywords.items():
                function, keyword = key.split()
                if function == called(node):
                    yield from (with_keyword(node, keyword, value) for value in values)

    @cached_property
    def _rules(self) -> list[tuple[cst.BaseExpression, Sequence[str]]]:
        return [
            (_parsed(right), [wrong] if isinstance(wrong, str) else wrong)
            for right, wrong in self.rewrites.items()
        ]


def source(node: cst.CSTNode) -> str:
    return _EMPTY.code_for_node(node)


def called(call: cst.Call) -> str:
    """The name of the function or method."""
    name = call.func.attr if isinstance(call.func, cst.Attribute) else call.func
    return name.value if isinstance(name, cst.Name) else ""


def with_keyword(call: cst.Call, keyword: str, value: str | None) -> cst.Call:
    place = next((n for n, a in enumerate(call.args) if _keyword(a) == keyword), None)
    arguments = list(call.args)
    if value is None:
        if place is not None:
            gone = arguments.pop(place)
            if arguments and place == len(arguments):
                ending = {"comma": gone.comma, "whitespace_after_arg": gone.whitespace_after_arg}
                arguments[-1] = arguments[-1].with_changes(**ending)
    elif place is not None:
        arguments[place] = arguments[place].with_changes(value=_parsed(value))
    else:
        arguments = [a.with_changes(value=_bracketed(a.value)) for a in arguments]
        arguments += cst.ensure_type(_parsed(f"f({keyword}={value})"), cst.Call).args
    return call.with_changes(args=arguments)


def _keyword(argument: cst.Arg) -> str | None:
    return argument.keyword.value if argument.keyword else None


@cache
def _parsed(expression: str) -> cst.BaseExpression:
    return cst.parse_expression(expression)


def _letter(node: object) -> str | None:
    is_letter = isinstance(node, cst.Name) and len(node.value) == 1 and node.value.isupper()
    return node.value if is_letter and isinstance(node, cst.Name) else None


def _rest_letter(node: object) -> str | None:
    return _letter(node.value) if isinstance(node, cst.Arg) and node.star == "*" else None


@cache
def _fields(kind: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(kind) if not _LAYOUT.fullmatch(field.name)]


def _matches(pattern: Any, node: Any, bound: Bindings) -> bool:
    if letter := _letter(pattern):
        if not isinstance(node, cst.BaseExpression):
            return False
        return source(bound.setdefault(letter, node)) == source(node)
    if isinstance(pattern, list | tuple):
        if pattern and (rest := _rest_letter(pattern[-1])):
            pattern, node, bound[rest] = (
                pattern[:-1],
                node[: len(pattern) - 1],
                node[len(pattern) - 1 :],
            )
        pairs = zip(pattern, node, strict=False)
        return len(pattern) == len(node) and all(_matches(p, n, bound) for p, n in pairs)
    if not isinstance(pattern, cst.CSTNode):
        return bool(pattern == node)
    if type(pattern) is not type(node):
        return False
    if isinstance(pattern, cst.SimpleString) and isinstance(node, cst.SimpleString):
        return pattern.raw_value == node.raw_value and pattern.prefix == node.prefix
    fields = _fields(type(pattern))
    return all(_matches(getattr(pattern, name), getattr(node, name), bound) for name in fields)


def build(template: str, **bound: Any) -> cst.BaseExpression:
    """The template, with each capital letter replaced."""
    built: cst.BaseExpression = _filled(_parsed(template), _EMPTY, bound)
    return built


def _filled(node: Any, parent: cst.CSTNode, bound: Bindings) -> Any:
    if letter := _letter(node):
        value = bound[letter]
        is_sole_argument = isinstance(value, cst.GeneratorExp) and isinstance(parent, cst.Arg)
        return (
            value if is_sole_argument else _bracketed(value, always=isinstance(parent, _OPERATORS))
        )
    if isinstance(node, list | tuple):
        items: list[Any] = []
        for item in node:
            rest = _rest_letter(item)
            items += bound[rest] if rest else [_filled(item, parent, bound)]
        if node and (rest := _rest_letter(node[-1])) and not bound[rest] and items:
            items[-1] = items[-1].with_changes(comma=cst.MaybeSentinel.DEFAULT)
        return items
    if not isinstance(node, cst.CSTNode):
        return node
    filled = {name: _filled(getattr(node, name), node, bound) for name in _fields(type(node))}
    return node.with_changes(**filled)


def _bracketed(node: cst.BaseExpression, *, always: bool = False) -> cst.BaseExpression:
    """In brackets, where it would otherwise merge with its neighbours."""
    if node.lpar or not isinstance(node, _LOOSE if always else (cst.GeneratorExp, cst.Tuple)):
        return node
    return node.with_changes(lpar=[cst.LeftParen()], rpar=[cst.RightParen()])


def _fitted(
    new: cst.BaseExpression, old: cst.BaseExpression, parent: cst.CSTNode
) -> cst.BaseExpression:
    if old.lpar:  # These brackets may be all that lets it span several lines.
        return new.with_changes(lpar=old.lpar, rpar=old.rpar)
    is_condition = isinstance(parent, cst.BooleanOperation)
    binds_tighter = is_condition and not isinstance(new, cst.BooleanOperation | cst.IfExp)
    if type(new) is type(old) or binds_tighter or not isinstance(parent, _OPERATORS):
        return new
    return _bracketed(new, always=True)
