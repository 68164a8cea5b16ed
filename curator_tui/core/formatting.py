"""Check Python's syntax and format it with black, in this process."""

import ast
import re
import threading
import warnings
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import accumulate

# `catch_warnings` swaps global state, and Python 3.11 cannot build two syntax trees at once.
_PARSER_LOCK = threading.Lock()

_DEFINITION = re.compile(r"@|(?:async def|def|class) ")
_AFTER_A_DEFINITION = re.compile(r"\Z|\n\n\S")
_FUSSY_TEXT = re.compile(r"fmt:|yapf:|[\r\f]")
_REMEMBERED_TEXTS = 256

_recently_formatted: OrderedDict[str, None] = OrderedDict()


def check_syntax(text: str) -> None:
    """Raise `SyntaxError` unless Python would compile `text` as a file. Runs none of it."""
    try:
        with _parser():
            compile(text.encode(), "<edit>", "exec", dont_inherit=True)
    except (RecursionError, MemoryError):
        raise SyntaxError("too deeply nested") from None
    except ValueError as error:  # Python 3.11 reports a null byte in this way.
        raise SyntaxError(str(error)) from None


def format_python(text: str, before: str | None = None) -> str:
    """Black's formatting of valid Python, or the text itself where black cannot manage.

    Given the text `before` an edit, the result is the same but may come sooner.
    """
    import black  # Not at the top: it takes longer to import than the first frame may.

    above, changed, below, mode = "", text, "", black.Mode()
    if before is not None and before in _recently_formatted:
        _remember(before)
        if parts := _around_changed_definition(before, text):
            above, changed, below = parts
            # Any version gives the same layout here, and naming one saves black a search.
            mode = black.Mode({black.mode.TargetVersion.PY311})
    try:
        formatted = above + black.format_str(changed, mode=mode) + below
    except Exception:  # Black has no base class for the ways in which it gives up.
        return text
    _remember(formatted)
    return formatted


def same_program(first: str, second: str) -> bool:
    """Whether two texts differ only as two versions of black might make them."""
    if first == second:
        return True
    import black

    try:
        with _parser():
            black.assert_equivalent(first, second)
    except (AssertionError, RecursionError, black.parsing.ASTSafetyError):
        return False
    return True


def _remember(formatted: str) -> None:
    with _PARSER_LOCK:
        _recently_formatted[formatted] = None
        _recently_formatted.move_to_end(formatted)
        if len(_recently_formatted) > _REMEMBERED_TEXTS:
            _recently_formatted.popitem(last=False)


def _around_changed_definition(before: str, text: str) -> tuple[str, str, str] | None:
    """Split off the one top-level definition that changed, if it can be formatted by itself."""
    try:
        with _parser():
            tree = ast.parse(text)
    except (SyntaxError, RecursionError):
        return None
    if _FUSSY_TEXT.search(text) or any(map(_depends_on_python_version, ast.walk(tree))):
        return None
    lines = text.split("\n")
    starts = [0, *accumulate(len(line) + 1 for line in lines)]
    for node in tree.body:
        first = min(part.lineno for part in (node, *getattr(node, "decorator_list", ())))
        start, stop = starts[first - 1], starts[node.end_lineno or first]
        above, below = text[:start], text[stop:]
        if (
            before.startswith(above)
            and before[start:].endswith(below)
            and (not above or above.endswith("\n\n\n"))
            and _DEFINITION.match(text, start)
            and _DEFINITION.match(before, start)
            and _AFTER_A_DEFINITION.match(below)
        ):
            return above, text[start:stop], below
    return None


def _depends_on_python_version(node: ast.AST) -> bool:
    """Black guesses the version from the whole file, and lays these out according to it."""
    match node:
        case ast.Starred() | ast.keyword(arg=None) | ast.NamedExpr():
            return True
        case ast.arguments():
            return bool(node.vararg or node.kwarg or node.kwonlyargs or node.posonlyargs)
        case ast.ExceptHandler():
            return isinstance(node.type, ast.Tuple)
        case ast.With() | ast.AsyncWith():
            return len(node.items) > 1
    return False


@contextmanager
def _parser() -> Iterator[None]:
    with _PARSER_LOCK, warnings.catch_warnings(action="ignore"):
        yield
