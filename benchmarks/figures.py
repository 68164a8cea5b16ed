"""What a benchmark reports, and how it takes its timings."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass

# A child inherits its parent's peak memory, so a bare interpreter starts the one that is measured.
_METER = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, capture_output=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss)
"""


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


def command_cost(*arguments: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes of a whole `curator-tui` command."""
    metered = [sys.executable, "-c", _METER, sys.executable, "-m", "curator_tui", *arguments]
    seconds, peak = map(float, subprocess.check_output(metered, text=True).split())
    return seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6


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
