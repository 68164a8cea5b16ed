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


def interleaved_medians(*rivals: Callable[[int], object], rounds: int) -> list[float]:
    """Median seconds for each rival. They take turns, so that noise falls on all alike."""
    timings: list[list[float]] = [[] for _ in rivals]
    for round_number in range(rounds):
        for rival, seconds in zip(rivals, timings, strict=True):
            started = time.perf_counter()
            rival(round_number)
            seconds.append(time.perf_counter() - started)
    return [statistics.median(seconds) for seconds in timings]
