"""Mistakes with missing values, numbers, conditions and the order of steps."""

from collections.abc import Iterator, Sequence
from typing import Any

import libcst as cst
import libcst.matchers as m

from curator_tui.curation.mistakes.mistake import Mistake, Site, build


class FalsyForNone(Mistake):
    name = "falsy taken for missing"
    hint = "Zero and the empty string are false in Python, but they are not missing."
    rewrites = {
        "A if A is not None else B": "A or B",
        "B if A is None else A": "A or B",
        "X is None": "not X",
        "X is not None": "X",
        "X.get(A, B)": "X.get(A) or B",
        'X != ""': "X",
    }


class NoneForFalsy(Mistake):
    name = "only None taken for missing"
    hint = "A test knows one way of being empty, and the data has several."
    rewrites = {"X.get(A) or B": "X.get(A, B)"}

    def changes(self, site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
        yield from super().changes(site)
        node, parent = site
        is_test = isinstance(parent, cst.If | cst.CompIf | cst.IfExp) and parent.test is node
        if is_test and isinstance(node, cst.Name | cst.Subscript):
            yield node, build("X is not None", X=node)
            yield node, build('X != ""', X=node)


class DefaultHidesMissing(Mistake):
    name = "default hides a missing field"
    hint = "A default stands in for a value that is missing, so nothing notices."
    rewrites = {
        "X.get(A)": ('X.get(A, "")', "X.get(A, 0)"),
        "None if X is None else F(X)": "F(X or 0)",
        "A not in X": "not X.get(A)",
        "A in X": "X.get(A)",
    }


class Rounding(Mistake):
    name = "rounding"
    hint = "A number is rounded the wrong way, or too early."
    rewrites = {
        "round(X)": "int(X)",
        "round(X, A)": ("round(X, A - 1)", "X"),
        "int(X)": "round(X)",
        "math.ceil(X)": ("round(X)", "int(X)"),
        "math.floor(X)": "round(X)",
        "A / B": ("A // B", "round(A / B, 1)"),
        "A // B": "round(A / B)",
        "float(X)": "int(float(X))",
        "Fraction(A, B)": "A / B",
        "Fraction(X)": "float(X)",
        "Decimal(X)": "float(X)",
    }


class LeftUnparsed(Mistake):
    name = "value left unparsed"
    hint = 'A value is used as the text that it came in, where "9" sorts after "10".'
    rewrites = {"int(X)": "X", "float(X)": "X", "str(X)": "X", "json.loads(X)": "X", "abs(X)": "X"}


class TimeZoneLost(Mistake):
    name = "time zone lost"
    hint = "Times with different offsets are compared by the clock, not as instants."
    rewrites = {
        "X.fromisoformat(A)": ("A", "X.fromisoformat(A).replace(tzinfo=None)"),
        "X.astimezone(A)": "X.replace(tzinfo=A)",
    }


class Boundary(Mistake):
    name = "boundary on the wrong side"
    hint = "Look at values that are exactly at a limit."
    rewrites = {"A < B": "A <= B", "A <= B": "A < B", "A > B": "A >= B", "A >= B": "A > B"}


class OneSided(Mistake):
    name = "one-sided check"
    hint = "A check catches too many or too few, but not both."
    rewrites = {
        "len(A) != B": ("len(A) < B", "len(A) > B"),
        "len(A) == B": ("len(A) >= B", "len(A) <= B"),
    }


class AnyForAll(Mistake):
    name = "any for all"
    hint = "A condition asks about one item where it should ask about all, or the reverse."
    rewrites = {"any(X)": "all(X)", "all(X)": "any(X)", "A and B": "A or B", "A or B": "A and B"}


class ConditionForgotten(Mistake):
    name = "condition forgotten"
    hint = "A part of a rule is never tested."
    rewrites = {"A and B": ("A", "B"), "A or B": ("A", "B"), "A if B else C": ("A", "C")}

    def wrong_forms(self, node: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
        yield from super().wrong_forms(node)
        if isinstance(node, cst.BaseComp) and node.for_in.ifs:
            yield node.with_deep_changes(node.for_in, ifs=node.for_in.ifs[:-1])


class EntryForgotten(Mistake):
    name = "entry forgotten"
    hint = "A list of special values lacks one."

    def wrong_forms(self, node: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
        if isinstance(node, cst.List | cst.Set | cst.Tuple) and len(node.elements) > 1:
            *others, last = node.elements
            if all(isinstance(item.value, cst.SimpleString) for item in node.elements):
                for gone in others[:_MOST_ENTRIES]:
                    yield node.with_changes(elements=[e for e in node.elements if e is not gone])
                comma = last.comma if len(others) > 1 else cst.Comma()
                yield node.with_changes(
                    elements=[*others[:-1], others[-1].with_changes(comma=comma)]
                )


_MOST_ENTRIES = 8


class OnceForWhile(Mistake):
    name = "once, not until done"
    hint = "Something is done once that may be needed several times."

    def changes(self, site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
        if isinstance(node := site.node, cst.While) and not m.findall(node, _JUMP):
            yield node, cst.If(node.test, node.body, leading_lines=node.leading_lines)


_JUMP = m.Break() | m.Continue()


class WrongExit(Mistake):
    name = "wrong way out"
    hint = "After an odd item, the code should neither stop early nor go on as if all were well."

    def changes(self, site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
        match node := site.node:
            case cst.SimpleStatementLine(body=[cst.Continue()]):
                yield node, node.with_changes(body=[cst.Break()])
            case cst.SimpleStatementLine(body=[cst.Break()]):
                yield node, node.with_changes(body=[cst.Continue()])
            case cst.If(body=cst.IndentedBlock(body=[cst.SimpleStatementLine() as line])):
                if isinstance(line.body[0], cst.Raise):
                    for way_out in (cst.Return(cst.List([])), cst.Continue()):
                        yield node, node.with_deep_changes(line, body=[way_out])


class StepForgotten(Mistake):
    name = "step forgotten"
    hint = "A step of the contract is missing from the code."

    def changes(self, site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
        node, block = site
        if isinstance(block, cst.Module | cst.IndentedBlock) and _is_step(node):
            place = block.body.index(node)
            statements: Sequence[Any] = block.body  # Each kind has its own `leading_lines`.
            before, (gone, *after) = statements[:place], statements[place:]
            if after:  # The comments and blank lines above it stay.
                lines = [*gone.leading_lines, *(n for n in after[0].leading_lines if n.comment)]
                after[0] = after[0].with_changes(leading_lines=lines)
            if before or after:
                yield block, block.with_changes(body=[*before, *after])


class StepsSwapped(Mistake):
    name = "steps swapped"
    hint = "Two steps are done in the wrong order."

    def changes(self, site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
        node, block = site
        if isinstance(node, cst.Call):
            yield from ((node, swapped) for swapped in _swapped_methods(node))
        elif isinstance(block, cst.Module | cst.IndentedBlock) and _is_step(node):
            place = block.body.index(node)
            before, (first, *after) = block.body[:place], block.body[place:]
            if after and _is_step(after[0]):
                yield block, block.with_changes(body=[*before, after[0], first, *after[1:]])


class SomeItemsOnly(Mistake):
    name = "some items only"
    hint = "A loop does not see every item."

    def changes(self, site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
        node, parent = site
        if isinstance(parent, cst.For | cst.CompFor) and parent.iter is node:
            is_list = isinstance(node, cst.Name | cst.Subscript)
            for template in ("X[:1]", "X[1:]", "X[:-1]"):
                yield node, build(template if is_list else template.replace("X", "list(X)"), X=node)


def _swapped_methods(outer: cst.Call) -> Iterator[cst.Call]:
    match outer.func:
        case cst.Attribute(value=cst.Call(func=cst.Attribute() as inner_method) as inner):
            if not m.matches(inner_method.value, _MODULE):
                first = inner.with_deep_changes(inner_method, attr=outer.func.attr)
                method = outer.func.with_changes(
                    value=first.with_changes(args=outer.args), attr=inner_method.attr
                )
                yield outer.with_changes(func=method, args=inner.args)


def _is_step(node: cst.CSTNode) -> bool:
    """A statement that changes something, and is not the first to define a name."""
    match node:
        case cst.If():
            return not m.findall(node.test, m.Name("__name__"))
        case cst.SimpleStatementLine(body=[cst.Assign(targets=[first], value=value)]):
            if not isinstance(name := first.target, cst.Name):
                return isinstance(name, cst.Subscript | cst.Attribute)
            return bool(m.findall(value, m.Name(name.value)))
        case cst.SimpleStatementLine(body=[cst.Expr(value=cst.Call()) | cst.AugAssign()]):
            return True
    return isinstance(node, cst.For | cst.While) or m.matches(node, _DELETION)


_MODULE = m.Name(m.MatchRegex("pd|pl|np|re|json|os|hashlib|unicodedata"))
_DELETION = m.SimpleStatementLine([m.Del()])
