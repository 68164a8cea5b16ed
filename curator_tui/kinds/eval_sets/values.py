"""What an argument may be: exact, one of a list, a substring or a pattern."""

import json
import re
import warnings
from collections.abc import Callable
from typing import Any

from curator_tui.errors import InputError

MATCHERS = ("exact", "one_of", "contains", "pattern")
_MAX_PATTERN_CHARS = 1000

Search = Callable[[str, str], bool]
"""Whether a pattern occurs in a text."""

_BRIEF_CHARS = 60


def matcher_of(wanted: Any) -> tuple[str, Any]:
    """The kind of test and its operand. Anything but a one-key matcher object is exact."""
    if isinstance(wanted, dict) and len(wanted) == 1 and (kind := next(iter(wanted))) in MATCHERS:
        return kind, wanted[kind]
    return "exact", wanted


def literal(value: Any) -> Any:
    """What to write so that this very value is expected."""
    return value if matcher_of(value)[1] is value else {"exact": value}


def alternatives(wanted: Any) -> list[tuple[str, Any]]:
    """Each test that would do, with every `one_of` spelled out."""
    kind, operand = matcher_of(wanted)
    if kind != "one_of":
        return [(kind, operand)]
    return [test for option in operand for test in alternatives(option)]


def check_matcher(wanted: Any, place: str) -> None:
    kind, operand = matcher_of(wanted)
    if kind == "one_of":
        if not isinstance(operand, list) or not operand:
            raise InputError(f"{place}.one_of: must be a list of one or more values")
        for index, option in enumerate(operand):
            check_matcher(option, f"{place}.one_of[{index}]")
    elif kind != "exact" and not isinstance(operand, str):
        raise InputError(f"{place}.{kind}: must be text")
    elif kind == "pattern":
        _check_pattern(operand, f"{place}.pattern")


def satisfies(value: Any, wanted: Any, search: Search) -> bool:
    def passes(kind: str, operand: Any) -> bool:
        if kind == "exact":
            return same_data(value, operand)
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return operand in text if kind == "contains" else search(operand, text)

    return any(passes(*test) for test in alternatives(wanted))


def same_data(first: Any, second: Any) -> bool:
    """Equality as JSON has it: 1 is 1.0, but true is not 1."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same_data(first[k], second[k]) for k in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same_data, first, second))
    return isinstance(first, bool) == isinstance(second, bool) and bool(first == second)


def describe_wanted(wanted: Any) -> str:
    def describe(kind: str, operand: Any) -> str:
        if kind == "pattern":
            return f"text matching /{operand}/"
        return f"text containing {brief(operand)}" if kind == "contains" else brief(operand)

    return " or ".join(describe(*test) for test in alternatives(wanted))


def brief(value: Any, start: int = 0) -> str:
    """A value as short JSON. A text is shown from `start` on."""
    if isinstance(value, str):
        end = start + _BRIEF_CHARS
        part = "…" * (start > 0) + value[start:end] + "…" * (len(value) > end)
        return json.dumps(part, ensure_ascii=False)
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _BRIEF_CHARS else f"{text[:_BRIEF_CHARS]}…"


def _check_pattern(pattern: str, place: str) -> None:
    if len(pattern) > _MAX_PATTERN_CHARS:
        raise InputError(f"{place}: is over the limit of {_MAX_PATTERN_CHARS:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise InputError(f"{place}: not a valid regular expression: {error}") from None
