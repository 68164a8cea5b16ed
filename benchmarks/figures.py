"""What a benchmark reports, and how it takes its timings."""

import statistics
import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Figure:
    work: str
    ours: str
    """Our measurement, with its unit."""
    peer: str
    """What it is compared with, and that one's measurement."""
    result: str
    """The ratio, such as `7.2 times as fast`."""
    target: str = ""
    met: bool = True


def speed_up(work: str, ours: float, peer: str, theirs: float, target: float = 0) -> Figure:
    """A figure from two times in seconds."""
    ratio = theirs / ours
    return Figure(
        work,
        f"{ours * 1000:.1f} ms",
        f"{peer}, {theirs * 1000:.1f} ms",
        f"{ratio:.1f} times as fast",
        f"at least {target}" if target else "",
        ratio >= target,
    )


def interleaved_medians(
    *rivals: Callable[[int], object], rounds: int, in_a_row: int = 1
) -> list[float]:
    """Median seconds for a call of each rival, which is told the call's number.

    They take turns of `in_a_row` calls, so that noise falls on all alike.
    """
    timings: list[list[float]] = [[] for _ in rivals]
    for first in range(0, rounds * in_a_row, in_a_row):
        for rival, seconds in zip(rivals, timings, strict=True):
            started = time.perf_counter()
            for number in range(first, first + in_a_row):
                rival(number)
            seconds.append((time.perf_counter() - started) / in_a_row)
    return [statistics.median(seconds) for seconds in timings]
