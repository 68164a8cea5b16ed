"""What a person types to filter, sort or count rows, such as `score > 10 and source == "a"`.

It is a small part of Python in which a bare name is a field. It is translated into Python source,
which runs here and which a model can be given to run too. Only what `_Translator` writes is ever
run: no attribute, import, loop without end or huge value can be asked for.
"""

import ast
import keyword
import re
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from functools import lru_cache
from types import SimpleNamespace
from typing import Any

from pydantic_core import SchemaError, SchemaValidator, core_schema

from curator_tui.base.errors import InputError

MAX_CHARS = 500
ATTEMPT = """def attempt(work):
    try:
        return work()
    except Exception:
        return None
"""
"""What `Expression.source` calls once it is `guarded`."""

_TOKEN = re.compile(
    r"""(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')|`(?P<field>[^`]+)`|[<>!=]=|<>|&&|\|\||=|\w+"""
)
_SPELLINGS = {
    "=": "==",
    "<>": "!=",
    "&&": " and ",
    "||": " or ",
    "null": "None",
    "NULL": "None",
    "true": "True",
    "false": "False",
    **{word.upper(): word for word in ("and", "or", "not", "in", "is")},
}
_KEYWORDS = {"and", "or", "not", "in", "is", "for", "None", "True", "False"}
_FUNCTIONS = {function.__name__: function for function in (len, abs, round, int, float, str)}
_METHODS = (
    *("lower", "upper", "casefold", "strip", "lstrip", "rstrip", "split", "splitlines", "count"),
    *("startswith", "endswith", "isascii", "isalpha", "isdigit", "islower", "isupper", "isspace"),
)
_COMPARISONS = {
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.NotIn: "not in",
    ast.Is: "==",
    ast.IsNot: "!=",
}
_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Div: "/", ast.FloorDiv: "//"}
_REPEATING = {ast.Mult: "*", ast.Mod: "%"}
"""On text these can make a value of any size, so a unary plus holds them to numbers."""


class Expression:
    """A bad one raises `InputError`. A row on which it fails, as `None > 1` does, gives None."""

    def __init__(
        self, text: str, numeric_cells: Collection[str] | None = None, *, to_sort: bool = False
    ) -> None:
        """In a table every cell is text, so `numeric_cells` names the columns that hold numbers.

        Such a column is read as a number when it is compared or computed with, or `to_sort` by.
        """
        self.text = text.strip()
        self.guarded = False
        """Whether it has failed on some row."""
        self.failures = 0
        """On how many rows it failed although their fields were filled, as with `"1,5" > 1`."""
        self._failed = False
        tree, quoted = _parse(self.text)
        translator = _Translator(quoted, numeric_cells)
        try:
            plain = translator.number(tree) if to_sort else translator.value(tree)
            safe = f"attempt(lambda: {plain})" if to_sort else translator.guarded(tree)
            self._plain, self._safe = (ast.unparse(ast.parse(code)) for code in (plain, safe))
        except (RecursionError, SyntaxError):
            raise InputError("That is nested too deeply.") from None
        self.fields = translator.fields
        self._fast, self._slow = (_compile(c, self._attempt) for c in (self._plain, self._safe))

    @property
    def source(self) -> str:
        """Python that gives the value for a row `r`: the plain form, unless that has failed."""
        return self._safe if self.guarded else self._plain

    def values(self, rows: list[dict[str, Any]]) -> list[Any]:
        with suppress(Exception):
            return self._fast(rows)
        self.guarded = True
        values = []
        for row in rows:
            self._failed = False
            values += self._slow([row])
            if self._failed and all(row.get(name) not in (None, "", []) for name in self.fields):
                self.failures += 1
        return values

    def _attempt(self, work: Callable[[], Any]) -> Any:
        try:
            return work()
        except Exception:
            self._failed = True
            return None


def spelled(path: Iterable[str]) -> str:
    """How a field, or a field within others, is typed."""
    return ".".join(name if _is_plain(name) else f"`{name}`" for name in path)


def _is_plain(name: str) -> bool:
    return name.isascii() and name.isidentifier() and name not in {*_KEYWORDS, *_SPELLINGS}


def _parse(text: str) -> tuple[ast.expr, dict[str, str]]:
    """The tree, and the real name of each field that Python's own parser could not take."""
    quoted: dict[str, str] = {}

    def respell(token: re.Match[str]) -> str:
        word = token[0]
        is_name = word.isidentifier() and (keyword.iskeyword(word) or not word.isascii())
        if token["field"] or (is_name and word not in _KEYWORDS):
            stand_in = f"_quoted{len(quoted)}_"
            quoted[stand_in] = token["field"] or word
            return stand_in
        if token["text"] and not text.endswith("r", 0, token.start()):
            return re.sub(r"""\\(?![\\'"ntrxuUN0])|\\.""", _kept_escape, word)
        return _SPELLINGS.get(word, word)

    if len(text) > MAX_CHARS:
        raise InputError(f"That is over the limit of {MAX_CHARS} characters.")
    try:
        return ast.parse(_TOKEN.sub(respell, text).strip(), mode="eval").body, quoted
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise InputError('That cannot be read. Write it as in: score > 10 and id == "a"') from None


def _kept_escape(escape: re.Match[str]) -> str:
    """A backslash that starts no escape stands for itself, as a pattern's `\\d` needs."""
    return escape[0] if len(escape[0]) > 1 else "\\\\"


class _Translator:
    def __init__(self, quoted: dict[str, str], numeric_cells: Collection[str] | None) -> None:
        self.fields: set[str] = set()
        self._quoted, self._numeric_cells = quoted, numeric_cells
        self._item: str | None = None

    def guarded(self, node: ast.expr) -> str:
        """Each side of `and` and `or` fails by itself, so `n > 1 or n == null` finds nulls."""
        if isinstance(node, ast.BoolOp):
            return _joined(node, map(self.guarded, node.values))
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return f"(not {self.guarded(node.operand)})"
        return f"attempt(lambda: {self.value(node)})"

    def value(self, node: ast.expr) -> str:  # noqa: C901 (one case for each kind of node)
        match node:
            case ast.Constant(value=None | bool() | int() | float() | str()):
                return f"({ast.unparse(node)})"
            case ast.Name(id=name) if name == self._item:
                return "item"
            case ast.Name(id=name):
                self.fields.add(name := self._quoted.get(name, name))
                return f"r.get({name!r})"
            case ast.Attribute(value=owner, attr=name):
                return f"({self.value(owner)} or {{}}).get({self._quoted.get(name, name)!r})"
            case ast.Subscript(value=owner, slice=ast.Slice(lower=low, upper=high, step=None)):
                ends = (self.value(end) if end else "" for end in (low, high))
                return f"{self.value(owner)}[{':'.join(ends)}]"
            case ast.Subscript(value=owner, slice=index):
                return f"{self.value(owner)}[{self.value(index)}]"
            case ast.List(elts=items):
                return f"[{', '.join(map(self.value, items))}]"
            case ast.Tuple(elts=items):
                return f"({''.join(f'{self.value(item)},' for item in items)})"
            case ast.Dict(keys=[]):
                return "{}"
            case ast.BoolOp(values=parts):
                return _joined(node, map(self.value, parts))
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                return f"(not {self.value(operand)})"
            case ast.UnaryOp(op=ast.USub(), operand=operand):
                return f"(-{self.number(operand)})"
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _OPERATORS:
                return f"({self.number(left)} {_OPERATORS[type(op)]} {self.number(right)})"
            case ast.BinOp(left=left, op=op, right=right) if type(op) in _REPEATING:
                sides = ("+" * (not _is_number(s)) + self.number(s) for s in (left, right))
                return f"({f' {_REPEATING[type(op)]} '.join(sides)})"
            case ast.Compare():
                return self._comparison(node)
            case ast.Call(keywords=[]):
                return self._call(node)
        raise InputError(f"{ast.unparse(node)[:40]} cannot be used here.")

    def number(self, node: ast.expr, *, surely: bool = False) -> str:
        source = self.value(node)
        if self._numeric_cells is None or not isinstance(node, ast.Name):
            return source
        is_numeric = surely or self._quoted.get(node.id, node.id) in self._numeric_cells
        return f"float({source})" if is_numeric else source

    def _comparison(self, node: ast.Compare) -> str:
        sides = [node.left, *node.comparators]
        listed = [item for side in sides for item in getattr(side, "elts", [side])]
        surely = any(map(_is_number, listed))
        if surely or not any(isinstance(item, ast.Constant) for item in listed):
            first, *others = (self.number(side, surely=surely) for side in sides)
        else:
            first, *others = map(self.value, sides)
        signs = (_COMPARISONS[type(op)] for op in node.ops)
        return f"({first} {' '.join(f'{s} {o}' for s, o in zip(signs, others, strict=True))})"

    def _call(self, node: ast.Call) -> str:
        match node.func, node.args:
            case ast.Attribute(value=owner, attr=name), arguments if name in _METHODS:
                return f"{self.value(owner)}.{name}({', '.join(map(self.value, arguments))})"
            case ast.Name(id="str"), [argument] if "str(" in ast.unparse(argument):
                raise InputError("str cannot be used inside str.")  # Each would double the text.
            case ast.Name(id=name), [argument] if name in _FUNCTIONS:
                read = self.number if name in ("abs", "round") else self.value
                return f"{name}({read(argument)})"
            case ast.Name(id="round"), [argument, ast.Constant(value=int(digits))] if digits < 20:
                return f"round({self.number(argument)}, {digits})"
            case ast.Name(id="type"), [argument]:
                return f"type({self.value(argument)}).__name__"
            case ast.Name(id="matches"), [argument, ast.Constant(value=str(pattern))]:
                _pattern(pattern)
                return f"bool(re.search({pattern!r}, {self.value(argument)}))"
            case ast.Name(id="any" | "all" | "sum" as name), [ast.GeneratorExp() as inner]:
                return f"{name}({self._generator(inner)})"
        known = f"{', '.join(_FUNCTIONS)}, type, matches, any, all and sum"
        raise InputError(f"{ast.unparse(node)[:30]} is not understood. The functions are {known}.")

    def _generator(self, node: ast.GeneratorExp) -> str:
        match node.generators:
            case [ast.comprehension(target=ast.Name(id=name), iter=over, ifs=[])] if not self._item:
                items, self._item = self.value(over), name
                each, self._item = self.value(node.elt), None
                return f"{each} for item in {items}"
        raise InputError("Only one loop is understood, as in: any(m.role == 'user' for m in chat)")


def _joined(node: ast.BoolOp, parts: Iterable[str]) -> str:
    return f"({(' and ' if isinstance(node.op, ast.And) else ' or ').join(parts)})"


def _is_number(node: ast.expr) -> bool:
    inner = node.operand if isinstance(node, ast.UnaryOp) else node
    return isinstance(inner, ast.Constant) and type(inner.value) in (int, float)


@lru_cache(16)
def _pattern(pattern: str) -> SchemaValidator:
    """Pydantic's engine takes linear time. Python's could hold the screen for good."""
    try:
        re.compile(pattern)
        return SchemaValidator(core_schema.str_schema(pattern=pattern, strict=True))
    except (SchemaError, re.error, OverflowError, UnicodeError):
        cause = "That pattern is not valid. Look-arounds and back-references are not supported."
        raise InputError(cause) from None


def _search(pattern: str, text: object) -> bool:
    if not isinstance(text, str):
        raise TypeError("only text can match")
    return _pattern(pattern).isinstance_python(text)


def _compile(source: str, attempt: object) -> Callable[[list[dict[str, Any]]], list[Any]]:
    allowed = (*_FUNCTIONS.values(), type, bool, any, all, sum)
    names: dict[str, Any] = {
        "__builtins__": {function.__name__: function for function in allowed},
        "attempt": attempt,
        "re": SimpleNamespace(search=_search),
    }
    return eval(f"lambda rows: [{source} for r in rows]", names)  # type: ignore[no-any-return]
