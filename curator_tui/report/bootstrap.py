"""Intervals for a mean over tasks, where one person's results, and one task's, go together.

People and tasks are resampled independently of each other. The replicates' percentiles are far too
narrow with few of either, and have no width when everyone solves everything. So their variance is
turned into an effective sample size, for a Wilson interval. docs/reports.md has the coverage.
"""

import random
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from operator import mul
from statistics import fmean

from curator_tui.report.intervals import Interval, Z, newcombe, student_t, wilson

REPLICATES = 1000

Results = Sequence[Sequence[tuple[int, float]]]
"""For each task, its results from 0 to 1, each with the number of the person or the seed."""


@dataclass(frozen=True)
class Estimate:
    value: float
    these_tasks: Interval
    """Were the same tasks played again, by other people or on other seeds."""
    similar_tasks: Interval | None
    """Were the tasks drawn anew as well. One task says nothing of others."""


def estimate(results: Results, *, people: bool, replicates: int = REPLICATES) -> Estimate:
    """The mean of the tasks' means. Without `people`, a number means nothing across tasks."""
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
    """People, an agent, and people less the agent.

    Beside each result of a person, `agent` has its own on that very instance.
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
    """Kish's sample size: what the results would be worth if none went together."""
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
