"""Let floats differ a little, for a task that states a tolerance."""

import math
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from curator_tui.curation.outputs import Unreadable
from curator_tui.data.values import canonical

_FLOAT_CELL = re.compile(r"-?(?:\d+\.\d+(?:e[-+]?\d+)?|\d+e[-+]\d+)", re.IGNORECASE)


def snap_to_expected(
    rows: Sequence[Any], expected: Sequence[Any], tolerance: float, *, cells: bool
) -> list[Any]:
    """Put in each row's place an expected row that differs only by floats within the tolerance.

    The exact comparison then does the rest. With `cells`, text such as `0.25` is a float.
    """
    wanted = [_split(row, cells) for row in expected]
    # Rows that are equal but for their floats, sorted by the floats' mean so that few are tried.
    groups: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
    for index, (shape, floats) in enumerate(wanted):
        groups[shape].append((_mean(floats), index))
    for group in groups.values():
        group.sort()
    snapped, upcoming = [], 0
    taken: set[int] = set()

    def fits(index: int, shape: str, floats: list[float]) -> bool:
        if index >= len(wanted) or index in taken or wanted[index][0] != shape:
            return False
        pairs = zip(floats, wanted[index][1], strict=True)
        return all(math.isclose(a, b, rel_tol=tolerance, abs_tol=tolerance) for a, b in pairs)

    def nearest(shape: str, floats: list[float]) -> int | None:
        group, mean = groups.get(shape, []), _mean(floats)
        reach = 2 * tolerance * (1 + _mean(list(map(abs, floats)))) / (1 - tolerance)
        near = group[bisect_left(group, (mean - reach,)) : bisect_left(group, (mean + reach,))]
        near.sort(key=lambda entry: abs(entry[0] - mean))
        return next((index for _, index in near if fits(index, shape, floats)), None)

    for row in rows:
        shape, floats = ("", []) if isinstance(row, Unreadable) else _split(row, cells)
        found = upcoming if fits(upcoming, shape, floats) else None
        if found is None and floats:
            found = nearest(shape, floats)
        if found is not None:
            taken.add(found)
            upcoming = found + 1
        snapped.append(row if found is None else expected[found])
    return snapped


def _split(row: Any, cells: bool) -> tuple[str, list[float]]:
    """The row with each float made 0.0, as text, and those floats."""
    floats: list[float] = []

    def without_floats(value: Any) -> Any:
        if isinstance(value, dict):
            return {name: without_floats(value[name]) for name in sorted(value)}
        if isinstance(value, list | tuple):
            return [without_floats(item) for item in value]
        is_cell = cells and isinstance(value, str) and _FLOAT_CELL.fullmatch(value)
        if is_cell or isinstance(value, float):
            floats.append(float(value))
            return 0.0
        return value

    return canonical(without_floats(row)), floats


def _mean(floats: list[float]) -> float:
    return sum(value / len(floats) for value in floats)
