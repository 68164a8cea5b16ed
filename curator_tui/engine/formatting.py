"""Check Python's syntax and format it with black, in this process."""

import threading
import warnings

# `catch_warnings` swaps global state, and Python 3.11 cannot build two syntax trees at once.
_PARSER_LOCK = threading.Lock()


def check_syntax(text: str) -> None:
    """Raise `SyntaxError` unless Python would compile `text` as a file. Runs none of it."""
    try:
        with _PARSER_LOCK, warnings.catch_warnings(action="ignore"):
            compile(text.encode(), "<edit>", "exec", dont_inherit=True)
    except (RecursionError, MemoryError):
        raise SyntaxError("too deeply nested") from None
    except ValueError as error:  # Python 3.11 reports a null byte in this way.
        raise SyntaxError(str(error)) from None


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
    import black

    try:
        with _PARSER_LOCK:
            black.assert_equivalent(first, second)
    except (AssertionError, RecursionError, black.parsing.ASTSafetyError):
        return False
    return True
