"""What lies behind a solve rate: repeated attempts, effort, cost, failures and ways of working."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import comb
from statistics import fmean, median

from curator_tui.report.episodes import EpisodeResult, Names
from curator_tui.report.intervals import wilson
from curator_tui.report.selection import grouped

Prices = Mapping[str, tuple[float, float]]
"""For a model's name, or "" for any model, the price of a million prompt and completion tokens."""

_MEASURES: dict[str, Callable[[EpisodeResult], float | None]] = {
    "steps": lambda one: one.steps,
    "seconds": lambda one: one.seconds,
    "tokens": lambda one: one.tokens and sum(one.tokens),
}


@dataclass(frozen=True)
class PassAt:
    """The chance that one of `k` attempts solves an instance of a task."""

    player: str
    task_id: str
    k: int
    instances: int
    value: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class Curve:
    player: str
    kind: str
    measure: str
    points: list[tuple[float, float]]
    """Each amount at which a solve came, with the share of episodes solved within it."""


@dataclass(frozen=True)
class Spending:
    player: str
    episodes: int
    solved: int
    prompt_tokens: int
    completion_tokens: int
    cost: float | None


@dataclass(frozen=True)
class Tally:
    """How many of a player's episodes something is true of, and which those are."""

    player: str
    task_id: str
    """The task or the family. Empty for a habit, which is counted over all of them."""
    name: str
    episodes: int
    files: list[str]


@dataclass(frozen=True)
class TaskDifficulty:
    task_id: str
    tier: str
    solve_rates: dict[str, float]
    """By the kind of player."""
    median_steps_to_solve: float | None


def pass_rates(
    attempts: Sequence[EpisodeResult], names: Names, sizes: Sequence[int]
) -> Iterator[PassAt]:
    """Without `sizes`, only repeated attempts are given: for 1, and for as many as all had."""
    cells = grouped(attempts, lambda one: (names.player(one), names.task(one)))
    for cell, own in sorted(cells.items()):
        by_seed = grouped(own, lambda one: one.seed).values()
        counts = [(len(tries), sum(one.solved for one in tries)) for tries in by_seed]
        fewest = min(tries for tries, _ in counts)
        for k in sizes or ((1, fewest) if fewest > 1 and not own[0].is_person else ()):
            if enough := [(n, solved) for n, solved in counts if n >= k]:
                value = fmean(1 - comb(n - solved, k) / comb(n, k) for n, solved in enough)
                # The estimate is at least as precise as disjoint sets of k attempts would be.
                trials = len(enough) ** 2 / sum(1 / (n // k) for n, _ in enough)
                yield PassAt(*cell, k, len(enough), value, *wilson(value, trials))


def curves(groups: Mapping[str, Sequence[EpisodeResult]], names: Names) -> Iterator[Curve]:
    for measure, amount in _MEASURES.items():
        for player, own in groups.items():
            if known := [one for one in own if amount(one) is not None]:
                solves = Counter(amount(one) or 0 for one in known if one.solved)
                amounts = sorted(solves)
                shares = (n / len(known) for n in accumulate(solves[at] for at in amounts))
                points = list(zip(amounts, shares, strict=True))
                yield Curve(player, names.kind(own[0]), measure, points)


def spending(episodes: Sequence[EpisodeResult], names: Names, prices: Prices) -> Iterator[Spending]:
    for player, own in sorted(grouped((e for e in episodes if e.tokens), names.group).items()):
        prompt, completion = map(sum, zip(*(one.tokens or (0, 0) for one in own), strict=True))
        name = own[0].who.name
        price = prices.get(name) or prices.get(name.partition(":")[2]) or prices.get("")
        cost = (prompt * price[0] + completion * price[1]) / 1e6 if price else None
        yield Spending(player, len(own), sum(one.solved for one in own), prompt, completion, cost)


def by_fault(episodes: Sequence[EpisodeResult], names: Names) -> Iterator[Tally]:
    """The unsolved episodes, among those in which each fault was planted."""
    return _failures(episodes, names, lambda one: ((name, one.solved) for name in one.faults))


def by_class(episodes: Sequence[EpisodeResult], names: Names) -> Iterator[Tally]:
    """The episodes that failed each case class, among those graded on it."""
    return _failures(episodes, names, lambda one: one.verdicts)


def _failures(
    episodes: Sequence[EpisodeResult],
    names: Names,
    results: Callable[[EpisodeResult], Iterable[tuple[str, bool]]],
) -> Iterator[Tally]:
    totals: Counter[tuple[str, str, str]] = Counter()
    failed: dict[tuple[str, str, str], list[str]] = {}
    for one in episodes:
        for name, passed in results(one):
            totals[key := (names.group(one), one.family or names.task(one), name)] += 1
            if not passed:
                failed.setdefault(key, []).append(one.file)
    for key in sorted(failed, key=lambda key: (key[0], -len(failed[key]), key)):
        yield Tally(*key, totals[key], failed[key])


def habits(groups: Mapping[str, Sequence[EpisodeResult]]) -> Iterator[Tally]:
    for player, own in groups.items():
        if stepwise := [one for one in own if one.habits]:
            for name in stepwise[0].habits or ():
                files = [one.file for one in stepwise if one.habits and one.habits[name]]
                yield Tally(player, "", name, len(stepwise), files)


def difficulties(episodes: Sequence[EpisodeResult], names: Names) -> Iterator[TaskDifficulty]:
    for task_id, own in sorted(grouped(episodes, names.task).items()):
        kinds = grouped(own, names.kind)
        rates = {kind: fmean(one.solved for one in alike) for kind, alike in kinds.items()}
        # A script knows the answer, so its steps say nothing of how hard the task is.
        steps = [one.steps for one in own if one.solved and names.kind(one) != "script"]
        yield TaskDifficulty(task_id, own[0].difficulty, rates, median(steps) if steps else None)
