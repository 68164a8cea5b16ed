"""95% confidence intervals for solve rates, and the precision that a planned study can reach.

One task's rate gets a Wilson interval. A mean over tasks is bootstrapped, because one person's
results are correlated, and so are one task's. People and tasks are resampled independently. The
replicates' percentiles are far too narrow with few of either, and have no width when everyone
solves everything, so their variance is turned into an effective sample size for a Wilson interval.
docs/reports.md has the measured coverage.
"""

import math
import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from operator import mul
from statistics import NormalDist, fmean
from typing import NamedTuple

from curator_tui.base.display import counted

_LEVEL = 0.95
Z = NormalDist().inv_cdf((1 + _LEVEL) / 2)

_MOST_DEGREES = 200
REPLICATES = 1000

Results = Sequence[Sequence[tuple[int, float]]]
"""For each task, its results from 0 to 1, each with the number of the person or the seed."""
_CORRELATION = 0.3
"""The correlation that planning assumes between one person's results on two tasks."""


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


@dataclass(frozen=True)
class Estimate:
    value: float
    these_tasks: Interval
    """The interval if the same tasks were played again, by other people or on other seeds."""
    similar_tasks: Interval | None
    """The interval if the tasks were drawn anew as well. None when there is only one task."""


def estimate(results: Results, *, people: bool, replicates: int = REPLICATES) -> Estimate:
    """The mean of the tasks' means. With `people`, results of one number are one person's."""
    means = [fmean(value for _, value in task) for task in results]
    mean, tasks = fmean(means), len(means)
    count = len({unit for task in results for unit, _ in task}) if people else 1
    by_people, by_both = replicate_means(results, people=count > 1, replicates=replicates)
    most = _independent_results(results)

    # A bootstrap of n things shows only (n - 1) / n of their variance, so the rest is added.
    from_people = _variance(by_people) * count / (count - 1) if count > 1 else 0.0
    size = _effective_size(mean, from_people, count - 1, most, count) if count > 1 else most
    these = wilson(mean, size)
    if tasks == 1:
        return Estimate(mean, these, None)
    from_tasks = _variance(means) / (tasks - 1)
    variance = _variance(by_both) + from_tasks / tasks + from_people / count
    fewest = min(tasks, count) if count > 1 else tasks
    size = _effective_size(mean, variance, fewest - 1, most, fewest)
    return Estimate(mean, these, wilson(mean, size).joined(these))


def difference(
    people: Results, agent: Results, *, replicates: int = REPLICATES
) -> tuple[Estimate, Estimate, Estimate]:
    """Estimates for people, for an agent, and for people minus the agent.

    For each result of a person, `agent` holds the agent's result on the same instance.
    """
    ours = estimate(people, people=True, replicates=replicates)
    theirs = estimate(agent, people=False, replicates=replicates)
    these = newcombe(ours.value, ours.these_tasks, theirs.value, theirs.these_tasks)
    # Pairing takes out what a task's difficulty does to both. Gaps are moved into 0 to 1, and back.
    gaps = [
        [(who, (own - other + 1) / 2) for (who, own), (_, other) in zip(*pair, strict=True)]
        for pair in zip(people, agent, strict=True)
    ]
    moved = estimate(gaps, people=True, replicates=replicates).similar_tasks
    similar = moved and Interval(2 * moved.low - 1, 2 * moved.high - 1).joined(these)
    return ours, theirs, Estimate(ours.value - theirs.value, these, similar)


def replicate_means(
    results: Results, *, people: bool, replicates: int
) -> tuple[list[float], list[float]]:
    """The overall mean in each replicate: with people resampled, and with tasks resampled too."""
    units = sorted({unit for task in results for unit, _ in task}) if people else []
    drawn = dict(zip(units, _times_drawn("people", len(units), replicates), strict=True))
    means, present = [], []
    for task in results:
        if people:
            sums, sizes = _weighted_sums(task, drawn)
            means.append([part / (size or 1) for part, size in zip(sums, sizes, strict=True)])
            present.append([size > 0 for size in sizes])
        else:
            means.append([fmean(value for _, value in task)] * replicates)
            present.append([True] * replicates)
    by_people, by_both = [], []
    tasks_drawn = _times_drawn("tasks", len(results), replicates)
    columns = (zip(*rows, strict=True) for rows in (means, present, tasks_drawn))
    for task_means, has_results, weights in zip(*columns, strict=True):
        by_people.append(sum(task_means) / sum(has_results))
        if weight := sum(map(mul, weights, has_results)):
            by_both.append(sum(map(mul, weights, task_means)) / weight)
    return by_people, by_both


def _weighted_sums(
    task: Iterable[tuple[int, float]], drawn: dict[int, bytearray]
) -> tuple[list[float], list[int]]:
    """In each replicate, the sum of a task's results and their number."""
    alike = defaultdict(list)  # There are at most three values, so this leaves the loops to `sum`.
    for person, value in task:
        alike[value].append(drawn[person])
    counts = list(zip(*(map(sum, zip(*rows, strict=True)) for rows in alike.values()), strict=True))
    return [sum(map(mul, alike, each)) for each in counts], list(map(sum, counts))


@lru_cache(maxsize=4)
def _times_drawn(what: str, count: int, replicates: int) -> list[bytearray]:
    """How often each thing is in each replicate. Seeded, so that a report can be made again."""
    rng, times = random.Random(what), [bytearray(replicates) for _ in range(count)]
    for replicate in range(replicates):
        for row in rng.choices(times, k=count):
            row[replicate] += 1
    return times


def _independent_results(results: Results) -> float:
    """Kish's sample size: how many independent results of equal weight these are worth."""
    weights: dict[tuple[int, int], float] = defaultdict(float)
    for index, task in enumerate(results):
        for unit, _ in task:
            weights[index, unit] += 1 / len(task) / len(results)
    return 1 / sum(weight * weight for weight in weights.values())


def _effective_size(mean: float, variance: float, degrees: int, most: float, fewest: int) -> float:
    if variance < 1e-12:  # All alike: nothing shows that there is more than one result in each.
        return min(most, fewest)
    return min(most, mean * (1 - mean) / variance) * (Z / student_t(degrees)) ** 2


def _variance(values: Sequence[float]) -> float:
    mean = fmean(values)
    return fmean((value - mean) ** 2 for value in values)


def precision(people: int, tasks: int, seeds: int) -> str:
    """Describe a planned study's intervals at a solve rate of 50%, where they are widest."""
    words = [
        f"With {counted(people, 'participant')}, a solve rate near 50% has a 95% "
        f"interval of about ±{_points(people)} points for each task."
    ]
    if tasks > 1 and people > 1:
        size = people * tasks / (1 + (tasks - 1) * _CORRELATION) * (Z / student_t(people - 1)) ** 2
        words.append(
            f"Over all {tasks} it is about ±{_points(size)}, if one person's results have a "
            f"correlation of {_CORRELATION}."
        )
    words.append(
        f"A model plays {counted(tasks * seeds, 'instance')}, for about "
        f"±{_points(tasks * seeds)}; more seeds narrow that. Only more tasks let you speak of "
        "tasks in general."
    )
    return " ".join(words)


def _points(size: float) -> int:
    return max(1, round(100 * (wilson(0.5, size).high - 0.5)))
