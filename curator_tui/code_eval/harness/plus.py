"""The test of HumanEval+ and MBPP+: on every input, agree with the problem's own solution.

The rules, and the problems that are exceptions to them, are those of EvalPlus 0.3.1.
"""

import json
import math
import time
from collections.abc import Callable, Collection
from typing import Any

REFERENCE_SECONDS = 60.0
"""How long the problem's own solution may take over one input."""

_SLOWER = 4
_FLOAT_TOLERANCE, _RELATIVE_TOLERANCE = 1e-6, 1e-7

# JSON has no tuples. For these MBPP+ problems: which arguments hold some, and at what depths.
_EVERY = range(100)
_TUPLES: list[tuple[Collection[int], Collection[int], str]] = [
    (_EVERY, [0], "2 116 132 143 222 261 273 394 399 421 424 429 470 560 579 596 616 630 726"),
    (_EVERY, [0], "740 744 809"),
    (_EVERY, [1], "63 64 70 94 120 237 272 299 400 409 417 438 473 614 780"),
    (_EVERY, [0, 1], "259 278 401 445"),
    (_EVERY, _EVERY, "580 615 791"),
    ([0], [0], "250 307 405 446 617 720 763 808"),
    ([0], [1], "75 413 444 722 753"),
    ([1], [0], "106 750"),
]
_OTHER_TYPES: dict[str, Callable[..., list[Any]]] = {
    "115": lambda items: [[set(item) if item and type(item) is list else {} for item in items]],
    "124": lambda real, number: [float(real), complex(number)],
    "252": lambda number: [complex(number)],
}
_UNORDERED = ["2", "7", "111", "140", "232", "249", "579", "769"]
_MATCH_OR_NONE = ["737", "787", "794"]


class MismatchError(AssertionError):
    """Its arguments are the input's name, the input, what came back and what was wanted."""


def arguments_of(task_id: str, given: list[Any]) -> list[Any]:
    """An input as the function takes it."""
    if not task_id.startswith("Mbpp/"):
        return given
    if convert := _OTHER_TYPES.get(number := task_id.removeprefix("Mbpp/")):
        return convert(*given)
    for places, depths, numbers in _TUPLES:
        if number in numbers.split():
            return [_tupled(v, depths, 0) if n in places else v for n, v in enumerate(given)]
    return given


def _tupled(value: Any, depths: Collection[int], depth: int) -> Any:
    if depth > max(depths) or not isinstance(value, list | dict):
        return value
    if isinstance(value, dict):
        return {key: _tupled(item, depths, depth + 1) for key, item in value.items()}
    items = [_tupled(item, depths, depth + 1) for item in value]
    return tuple(items) if depth in depths else items


def compare(
    task_id: str, plus: str, reference: Any, candidate: Any, allow: Callable[[float], None]
) -> None:
    """Raise at the first input on which they differ. `allow` sets the next call's time limit."""
    # A copy for each of them to change, and one for the judging and the message.
    copies = [json.loads(plus) for _ in range(3)]
    for part in ("base_input", "plus_input"):
        tolerance = copies[0]["atol"]
        for index, inputs in enumerate(zip(*(copy[part] for copy in copies), strict=True)):
            ours, theirs, given = (arguments_of(task_id, each) for each in inputs)
            allow(REFERENCE_SECONDS)
            started = time.process_time()
            wanted = reference(*ours)
            allow(_SLOWER * (time.process_time() - started))
            got = candidate(*theirs)
            if not tolerance and _holds_floats(wanted):
                tolerance = _FLOAT_TOLERANCE
            if not _agrees(task_id, given, got, wanted, tolerance):
                raise MismatchError(f"{part}[{index}]", given, got, wanted)


def _agrees(task_id: str, given: list[Any], got: Any, wanted: Any, tolerance: float) -> bool:
    number = task_id.removeprefix("Mbpp/") if task_id.startswith("Mbpp/") else ""
    if task_id == "HumanEval/32":  # Any zero of the polynomial will do.
        return bool(abs(sum(c * math.pow(got, n) for n, c in enumerate(given[0]))) <= tolerance)
    if number in _UNORDERED:
        return set(got) == set(wanted)
    if number in _MATCH_OR_NONE:
        return (got if isinstance(got, bool) else got is not None) == (wanted is not None)
    if got == wanted or _is_other_reading(number, given, got, tolerance):
        return True
    return bool(tolerance) and type(got) is type(wanted) and _close(got, wanted, tolerance)


def _is_other_reading(number: str, given: list[Any], got: Any, tolerance: float) -> bool:
    """A few statements can be read in a second way, and that answer counts too."""
    if number == "558":  # The shorter number is padded with zeros.
        width = max(len(str(each)) for each in given)
        digits = zip(*(map(int, str(each).zfill(width)) for each in given), strict=True)
        return bool(got == sum(abs(first - second) for first, second in digits))
    if number == "581":  # The pyramid's height is measured upright.
        edge, height = given
        area = edge**2 + 2 * edge * math.sqrt((edge / 2) ** 2 + height**2)
        return bool(abs(got - round(area)) <= tolerance)
    return number == "164" or (number == "295" and got == 0)


def _holds_floats(value: Any) -> bool:
    items = value if isinstance(value, list | tuple) and value else [value]
    return all(isinstance(item, float) for item in items)


def _close(got: Any, wanted: Any, tolerance: float) -> bool:
    if isinstance(got, list | tuple) and isinstance(wanted, list | tuple):
        pairs = zip(got, wanted, strict=False)
        return len(got) == len(wanted) and all(_close(*pair, tolerance) for pair in pairs)
    if not (isinstance(got, int | float | complex) and isinstance(wanted, int | float | complex)):
        return False
    return (
        got == wanted
        or abs(got - wanted) <= tolerance + _RELATIVE_TOLERANCE * abs(wanted) < math.inf
    )
