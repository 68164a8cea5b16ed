"""How often a report's 95% intervals hold the truth, in simulated studies."""

import math
import random
from collections import Counter
from dataclasses import dataclass
from statistics import NormalDist, fmean, quantiles

from benchmarks.figures import Figure
from curator_tui.report.intervals import difference, replicate_means

STUDIES, REPLICATES, LEAST = 400, 200, 0.92
SIZES = ((3, 3), (5, 3), (20, 3), (5, 10), (20, 10), (30, 20))
_chance = NormalDist().cdf


@dataclass(frozen=True)
class World:
    """A probit model: the means and spreads of skill, difficulty and an agent's own knack."""

    people: float
    agent: float
    between_people: float
    between_tasks: float
    knack: float = 0.5


WORLDS = {
    "even": World(0, 0.3, 0.6, 0.6),
    "easy": World(1.5, 0.5, 0.6, 0.6),
    "varied": World(0.4, -0.4, 1.0, 1.2),
}


def measure() -> list[Figure]:
    figures = []
    for people, tasks in SIZES:
        found = [simulate(world, people, tasks, STUDIES) for world in WORLDS.values()]
        for name in (name for name in found[0] if name != "percentile"):
            shares = [each[name] for each in found]
            plain = [each["percentile"] for each in found]
            figures.append(
                Figure(
                    f"{people} people, {tasks} tasks: {name}",
                    _span(shares),
                    f"percentiles: {_span(plain)}" if name == "people, similar tasks" else "",
                    f"{min(shares):.1%} at worst",
                    f"at least {LEAST:.0%}",
                    min(shares) >= LEAST,
                )
            )
    return figures


def simulate(world: World, people: int, tasks: int, studies: int) -> dict[str, float]:
    """The share of studies in which each interval held what it is an interval for."""
    rng, held = random.Random(f"{world} {people} {tasks}"), Counter[str]()
    ours = _mean_chance(world.people, world.between_people, world.between_tasks)
    theirs = _mean_chance(world.agent, world.knack, world.between_tasks)
    for _ in range(studies):
        skills = [rng.gauss(world.people, world.between_people) for _ in range(people)]
        eases = [rng.gauss(0, world.between_tasks) for _ in range(tasks)]
        chances = [_chance(rng.gauss(world.agent, world.knack) + ease) for ease in eases]
        results = [
            [(who, float(rng.random() < _chance(skill + ease))) for who, skill in enumerate(skills)]
            for ease in eases
        ]
        by_seed = [[float(rng.random() < chance) for _ in range(3)] for chance in chances]
        beside = [[(who % 3, seeds[who % 3]) for who in range(people)] for seeds in by_seed]
        here = fmean(_mean_chance(world.people + ease, world.between_people) for ease in eases)
        truths = {
            "people": (here, ours),
            "agent": (fmean(chances), theirs),
            "difference": (here - fmean(chances), ours - theirs),
        }
        estimates = difference(results, beside, replicates=REPLICATES)
        for (name, (these, similar)), found in zip(truths.items(), estimates, strict=True):
            held[f"{name}, these tasks"] += _holds(found.these_tasks, these)
            held[f"{name}, similar tasks"] += _holds(found.similar_tasks, similar)
        cuts = quantiles(replicate_means(results, people=True, replicates=REPLICATES)[1], n=40)
        held["percentile"] += _holds((cuts[0], cuts[-1]), ours)
    return {name: count / studies for name, count in held.items()}


def _mean_chance(centre: float, *spreads: float) -> float:
    return _chance(centre / math.hypot(1, *spreads))


def _holds(interval: tuple[float, float] | None, truth: float) -> bool:
    return interval is not None and interval[0] <= truth <= interval[1]


def _span(shares: list[float]) -> str:
    return f"{min(shares):.1%} to {max(shares):.1%}"
