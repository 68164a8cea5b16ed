"""From what a person types at the console to the code of a `run_python` step."""

import ast
import io
import re
import tokenize
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

from curator_tui.core.formatting import parse_python

_SQL = re.compile(
    r"\s*(?:select\s+[^\s=]|pragma\s+\w|with\s+(?:recursive\s+)?\w+\s*(?:\([\w\s,]*\))?\s*as\s*\()",
    re.IGNORECASE,
)
_MUTATORS = {"append", "extend", "insert", "add", "update", "setdefault", "sort", "remove", "pop"}
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)


def is_sql(text: str) -> bool:
    return _SQL.match(text) is not None


def is_unfinished(text: str) -> bool:
    """Whether Enter should start another line. A blank line finishes anything."""
    last = text.rpartition("\n")[2]
    if not last.strip():
        return False
    if is_sql(text):
        bare = re.sub(r"'[^']*'", "", text)
        return bare.count("(") > bare.count(")") or bare.rstrip().endswith(",")
    try:
        tokens = list(tokenize.generate_tokens(io.StringIO(text).readline))
    except tokenize.TokenError:
        return True
    except SyntaxError:
        return False
    words = [token.string for token in tokens if token.type != tokenize.COMMENT]
    is_in_block = tokens[-2].type == tokenize.DEDENT
    return is_in_block or [word for word in words if word.strip()][-1:] == [":"]


def code_for_file(path: str) -> str:
    """Runs a file as `python PATH` would: as the main module, with its neighbours importable."""
    folder = path.rpartition("/")[0]
    neighbours = f"import sys\nsys.path.insert(0, {folder!r})\n" if folder else ""
    return f'{neighbours}import runpy\n_ = runpy.run_path({path!r}, run_name="__main__")'


def keeping_value(code: str, name: str) -> str:
    """The code with its closing expression assigned to a name, and so no longer shown."""
    *earlier, last = [statement.source for statement in _statements(code)] or ["[]"]
    return "\n".join([*earlier, f"{name} = ({last})" if "\n" in last else f"{name} = {last}"])


class Namespace:
    """Lets a question use the names that earlier ones defined.

    Each step runs in a new process, so the statements that it needs are put before it. The
    recorded code then stands alone, as a model's must.
    """

    def __init__(self) -> None:
        self._earlier: list[_Statement] = []

    def code_for(self, typed: str) -> str:
        if is_sql(typed):
            query = typed.strip()
            is_plain = query.isprintable() and not re.search(r'["\\]', query)
            return f'sql("{query}")' if is_plain else f"sql({query!r})"
        needed, defined, kept = set[str](), set[str](), list[str]()
        for statement in _statements(typed):
            needed |= statement.reads - defined
            defined |= statement.defines
        for statement in reversed(self._earlier):
            if needed & (statement.defines | statement.changes):
                kept.insert(0, statement.source)
                needed = (needed - statement.defines) | statement.reads
        return "\n".join([*kept, typed])

    def remember(self, typed: str) -> None:
        """Call it once that question has run without an error."""
        self._earlier += _statements(typed)


@dataclass(frozen=True)
class _Statement:
    source: str
    reads: set[str]
    defines: set[str]
    changes: set[str]
    """Names whose objects it alters, as in `counts[key] += 1` or `seen.add(key)`."""

    @classmethod
    def of(cls, node: ast.stmt, text: str) -> Self:
        inner = list(ast.walk(node))
        names = [one for one in inner if isinstance(one, ast.Name)]
        loaded = {name.id for name in names if isinstance(name.ctx, ast.Load)}
        local = {name.id for name in names if isinstance(name.ctx, ast.Store)}
        local |= {one.arg for one in inner if isinstance(one, ast.arg)}
        outer = list(_outside_functions(node))
        defines = {name for one in outer for name in _defined_by(one)}
        assignments = (one for one in outer if isinstance(one, ast.Assign | ast.AugAssign))
        # `x = x + 1` and `x += 1` need the earlier x, but `for x in xs: print(x)` does not.
        updated = {
            name
            for one in assignments
            for name in _updated_by(one)
            if one is node or isinstance(one, ast.AugAssign)
        }
        changes = {name for one in outer if (name := _changed_by(one))}
        decorators = getattr(node, "decorator_list", ())
        source = "".join(f"@{ast.unparse(one)}\n" for one in decorators)
        source += ast.get_source_segment(text, node) or ""
        return cls(source, (loaded - local) | updated, defines, changes - local)


def _statements(text: str) -> list[_Statement]:
    with suppress(SyntaxError, RecursionError):
        return [_Statement.of(node, text) for node in parse_python(text).body]
    return []


def _outside_functions(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    if not isinstance(node, (*_DEFINITIONS, ast.Lambda, ast.comprehension)):
        for child in ast.iter_child_nodes(node):
            yield from _outside_functions(child)


def _defined_by(node: ast.AST) -> Iterable[str]:
    if isinstance(node, ast.alias):
        return [(node.asname or node.name).partition(".")[0]]
    if isinstance(node, _DEFINITIONS):
        return [node.name]
    return [node.id] if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store) else []


def _updated_by(node: ast.Assign | ast.AugAssign) -> set[str]:
    def names(*trees: ast.AST) -> set[str]:
        return {one.id for tree in trees for one in ast.walk(tree) if isinstance(one, ast.Name)}

    if isinstance(node, ast.AugAssign):
        return {node.target.id} if isinstance(node.target, ast.Name) else set()
    return names(*node.targets) & names(node.value)


def _changed_by(node: ast.AST) -> str | None:
    target: ast.AST | None = None
    if isinstance(node, ast.Subscript | ast.Attribute) and not isinstance(node.ctx, ast.Load):
        target = node
    elif isinstance(node, ast.Call) and getattr(node.func, "attr", "") in _MUTATORS:
        target = node.func
    while isinstance(target, ast.Subscript | ast.Attribute):
        target = target.value
    return target.id if isinstance(target, ast.Name) else None
