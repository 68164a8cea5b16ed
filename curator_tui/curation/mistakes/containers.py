"""Mistakes with keys, order, lists, sets and dictionaries."""

from collections.abc import Iterator

import libcst as cst

from curator_tui.curation.mistakes.mistake import Mistake, Site, build, source


class JoinedKey(Mistake):
    name = "key made by joining"
    hint = "Different pairs can be joined into the same text."

    def changes(self, site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
        match site.node:
            case cst.Tuple(elements=[first, second]) if _is_key(site):
                parts = {"A": first.value, "B": second.value}
                yield site.node, build("str(A) + str(B)", **parts)


class CutKey(Mistake):
    name = "key made by cutting"
    hint = "Only a part of a key is compared, so different rows share it."
    rewrites = {"X.hexdigest()": "X.hexdigest()[:8]", '" ".join(X)': '" ".join(X)[:40]'}

    def changes(self, site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
        yield from super().changes(site)
        if isinstance(node := site.node, cst.Tuple) and len(node.elements) > 1 and _is_key(site):
            for gone in node.elements:
                *others, last = [item for item in node.elements if item is not gone]
                ending = last.with_changes(comma=cst.MaybeSentinel.DEFAULT)
                yield node, node.with_changes(elements=[*others, ending]) if others else last.value


def _is_key(site: Site) -> bool:
    """A tuple that is made as a value, and not unpacked into."""
    parent = site.parent
    if isinstance(parent, cst.Assign):
        return isinstance(parent.targets[0].target, cst.Name)
    return isinstance(parent, cst.Return | cst.Lambda | cst.Index)


class FirstForLast(Mistake):
    name = "first for last"
    hint = "The wrong one of several is taken."
    rewrites = {
        "X[-1]": "X[0]",
        "X[0]": "X[-1]",
        "X[-1:]": "X[:1]",
        "X.pop(0)": "X.pop()",
        "X.pop()": "X.pop(0)",
        "X.rfind(*R)": "X.find(*R)",
        "X.find(*R)": "X.rfind(*R)",
        "X.rindex(*R)": "X.index(*R)",
        "reversed(X)": "X",
        "min(*R)": "max(*R)",
        "max(*R)": "min(*R)",
        "X.append(A)": "X.insert(0, A)",
    }


class LastCopyWins(Mistake):
    name = "wrong copy wins"
    hint = "Of two entries with one key, the wrong one stays."
    rewrites = {"X.setdefault(A, B)": "X.update({A: B})", "{**A, **B}": "{**B, **A}"}

    def changes(self, site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
        yield from super().changes(site)
        match site.node:
            case cst.SimpleStatementLine(
                body=[
                    cst.Assign(
                        targets=[cst.AssignTarget(target=cst.Subscript(slice=[key]) as target)],
                        value=value,
                    )
                ]
            ) if isinstance(key.slice, cst.Index):
                call = build("X.setdefault(A, B)", X=target.value, A=key.slice.value, B=value)
                yield site.node, site.node.with_changes(body=[cst.Expr(call)])


class OrderLostInSet(Mistake):
    name = "set loses order"
    hint = "A set has no order, and no repeats."
    rewrites = {
        "dict.fromkeys(X)": "set(X)",
        "sorted(X)": ("list(X)", "list(set(X))"),
        "list(X.values())": "[X[key] for key in set(X)]",
    }


class WrongSort(Mistake):
    name = "wrong or unstable sort"
    hint = "Check what is sorted by what, and what becomes of equal items."
    rewrites = {
        "sorted(X, key=K)": ("list(X)", "sorted(X)", "sorted(X, key=K, reverse=True)[::-1]"),
        "sorted(X, key=K, reverse=True)": ("sorted(X, key=K)[::-1]", "sorted(X, key=K)"),
    }
    keywords = {"sort key": [None], "sort reverse": [None], "min key": [None], "max key": [None]}


class RepeatsMiscounted(Mistake):
    name = "repeats miscounted"
    hint = "Check whether repeats should count once or every time."
    rewrites = {"len(set(X))": "len(X)", "Counter(X)": "Counter(set(X))"}


class OffByOne(Mistake):
    name = "off by one"
    hint = "A count, a range or a slice is out by one."
    rewrites = {
        "A + 1": "A",
        "A - 1": "A",
        "X[:A]": ("X[: A - 1]", "X[: A + 1]"),
        "X[A:]": "X[A + 1 :]",
        "enumerate(X, 1)": "enumerate(X)",
        "enumerate(X, start=1)": "enumerate(X)",
        "range(A)": "range(A - 1)",
    }

    def wrong_forms(self, node: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
        yield from super().wrong_forms(node)
        if isinstance(node, cst.Integer) and node.evaluated_value > 1:
            yield from (cst.Integer(str(node.evaluated_value + step)) for step in (1, -1))


class Overwritten(Mistake):
    name = "overwritten, not added to"
    hint = "Something that should grow is replaced."
    rewrites = {"X.setdefault(A, []).extend(B)": "X.update({A: B})"}

    def changes(self, site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
        yield from super().changes(site)
        match site.node:
            case cst.SimpleStatementLine(body=[cst.AugAssign(target=target, value=value)]):
                if isinstance(target, cst.BaseAssignTargetExpression):
                    assign = cst.Assign([cst.AssignTarget(target)], value)
                    yield site.node, site.node.with_changes(body=[assign])


class StateShared(Mistake):
    name = "state kept between items"
    hint = "Something that should start afresh for each item is made only once."

    def changes(self, site: Site) -> Iterator[tuple[cst.CSTNode, cst.CSTNode]]:
        node, parent = site
        if isinstance(node, cst.For) and isinstance(parent, cst.Module | cst.IndentedBlock):
            for line in node.body.body[:-1]:
                if isinstance(line, cst.SimpleStatementLine) and _starts_empty(line):
                    loop = node.with_deep_changes(
                        node.body, body=[other for other in node.body.body if other is not line]
                    )
                    place = parent.body.index(node)
                    body = [*parent.body[:place], line, loop, *parent.body[place + 1 :]]
                    yield parent, parent.with_changes(body=body)


def _starts_empty(line: cst.SimpleStatementLine) -> bool:
    first = line.body[0]
    empty = ("[]", "{}", "set()", "0", '""', "Counter()", "None", "False")
    return isinstance(first, cst.Assign) and source(first.value) in empty
