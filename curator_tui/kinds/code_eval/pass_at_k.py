"""pass@k, from how many samples each problem had and how many of them passed."""

import math
from collections.abc import Collection
from dataclasses import dataclass

_Z_95 = 1.959963984540054


@dataclass(frozen=True)
class Estimate:
    value: float
    ci_low: float
    ci_high: float


def chance(samples: int, passed: int, k: int) -> float:
    """That k of a problem's samples, drawn without replacement, include one that passed."""
    return 1 - math.comb(samples - passed, k) / math.comb(samples, k)


def pass_at_k(counts: Collection[tuple[int, int]], k: int) -> Estimate:
    """The mean over problems, with Wilson's 95% interval.

    Each problem's chance lies between 0 and 1, so it varies no more than a coin with the same
    mean. The interval is therefore the usual one at one sample a problem, and cautious at more.
    """
    size = len(counts)
    mean = math.fsum(chance(samples, passed, k) for samples, passed in counts) / size
    pull = _Z_95**2 / size
    centre = (mean + pull / 2) / (1 + pull)
    margin = math.sqrt(pull * mean * (1 - mean) + pull**2 / 4) / (1 + pull)
    return Estimate(mean, max(0, min(mean, centre - margin)), min(1, max(mean, centre + margin)))
