"""Check Python's syntax and format it with black, in this process."""

import ast
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

# `catch_warnings` swaps global state, and Python 3.11 cannot build two syntax trees at once.
_PARSER_LOCK = threading.Lock()


def check_syntax(text: str) -> None:
    """Raise `SyntaxError` unless Python would compile `text` as a file. Runs none of it."""
    try:
        with _parser():
            compile(text.encode(), "<edit>", "exec", dont_inherit=True)
    except (RecursionError, MemoryError):
        raise SyntaxError("too deeply nested") from None
    except ValueError as error:  # Python 3.11 reports a null byte in this way.
        raise SyntaxError(str(error)) from None


def parse_python(text: str) -> ast.Module:
    """Raises `SyntaxError`."""
    check_syntax(text)
    with _parser():
        return ast.parse(text)


def format_python(text: str) -> str:
    """Black's formatting of valid Python, or the text itself where black cannot manage."""
    import black  # Not at the top: it takes longer to import than the first frame may.

    try:
        return black.format_str(text, mode=black.Mode())
    except Exception:  # Black has no base class for the ways in which it gives up.
        return text


def same_program(first: str, second: str) -> bool:
    """Whether two texts differ only as two versions of black might make them."""
    if first == second:
        return True
    # `black.assert_equivalent` would write the code to a log file whenever the two differ.
    from black.parsing import stringify_ast

    try:
        with _parser():
            one, other = (list(stringify_ast(ast.parse(text.encode()))) for text in (first, second))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return False
    return one == other


@contextmanager
def _parser() -> Iterator[None]:
    with _PARSER_LOCK, warnings.catch_warnings(action="ignore"):
        yield
