"""95% intervals that have a formula."""

import math
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

_LEVEL = 0.95
Z = NormalDist().inv_cdf((1 + _LEVEL) / 2)

_MOST_DEGREES = 200


class Interval(NamedTuple):
    low: float
    high: float

    def joined(self, other: "Interval") -> "Interval":
        return Interval(min(self.low, other.low), max(self.high, other.high))


def wilson(rate: float, trials: float) -> Interval:
    """`trials` may be an effective sample size, which need not be whole."""
    pull = Z * Z / trials
    centre = (rate + pull / 2) / (1 + pull)
    reach = math.sqrt(pull * rate * (1 - rate) + pull * pull / 4) / (1 + pull)
    return Interval(0.0 if rate == 0 else centre - reach, 1.0 if rate == 1 else centre + reach)


def newcombe(first: float, around: Interval, second: float, about: Interval) -> Interval:
    """For `first - second`, from the intervals of two independent rates."""
    return Interval(
        first - second - math.hypot(first - around.low, about.high - second),
        first - second + math.hypot(around.high - first, second - about.low),
    )


def student_t(degrees: float) -> float:
    """Student's counterpart of `Z`. Rounding the degrees of freedom down errs on the wide side."""
    return _student_t(max(1, int(min(degrees + 1e-9, _MOST_DEGREES))))


@cache
def _student_t(degrees: int) -> float:
    low, high = Z, 13.0
    while high - low > 1e-10:
        middle = (low + high) / 2
        low, high = (middle, high) if _chance_within(middle, degrees) < _LEVEL else (low, middle)
    return high


def _chance_within(t: float, degrees: int) -> float:
    """P(|T| < t), which is a finite series for whole degrees of freedom."""
    angle, is_odd = math.atan(t / math.sqrt(degrees)), degrees % 2
    term, total = math.cos(angle) if is_odd else 1.0, 0.0
    for power in range(is_odd, degrees - 1, 2):
        total += term
        term *= math.cos(angle) ** 2 * (power + 1) / (power + 2)
    within = math.sin(angle) * total
    return 2 / math.pi * (angle + within) if is_odd else within
