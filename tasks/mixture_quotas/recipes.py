"""Mixes worked out backwards: the quotas are chosen first, and the weights made to fit them.

With `unit` weight to a row, a source that stays open has the share `weight / unit`, and any source
with more weight than `unit` times its supply ends up giving all of that supply.
"""

from dataclasses import dataclass
from typing import NamedTuple

from curator_tui.toolkit import Rng


class Share(NamedTuple):
    source: str
    weight: int
    quota: int


class Recipe(NamedTuple):
    shares: list[Share]
    shortfall: int = 0


@dataclass(frozen=True)
class Sources:
    ample: list[str]
    """Sources with more rows than any quota, all of them good."""
    scarce: list[str]
    patchy: str
    """An ample source with poor rows among its first."""
    thinned: str
    """A source that has few rows once the poor ones are gone."""
    empty: list[str]
    supply: dict[str, int]


# Tenths of a row left over for each source, and whether it is rounded up.
REMAINDERS = [
    [(4, 1), (3, 0), (3, 0)],
    [(6, 0), (7, 1), (7, 1)],
    [(4, 1), (3, 0), (2, 0), (1, 0)],
    [(6, 0), (7, 1), (8, 1), (9, 1)],
]
# The number of sources with equal remainders, and the spare rows.
TIES = [(3, 1), (3, 2), (4, 1), (4, 3)]


def recipes(rng: Rng, sources: Sources, turn: int) -> dict[str, Recipe]:
    unit, supply = rng.pick([1, 2, 5]), sources.supply

    def even(count: int = 2, unit: int = unit) -> list[Share]:
        quotas = zip(rng.sample(sources.ample, count), rng.picks(range(4, 8), count), strict=True)
        return [Share(name, quota * unit, quota) for name, quota in quotas]

    def drained(name: str, excess: int, unit: int = unit) -> Share:
        return Share(name, (supply[name] + excess) * unit, supply[name])

    def uneven(remainders: list[tuple[int, int]], unit: int) -> list[Share]:
        floors = rng.sample(range(1, 7), len(remainders))
        return [
            Share(name, floor * unit + remainder, floor + extra)
            for name, floor, (remainder, extra) in zip(
                rng.shuffled(sources.ample), floors, remainders, strict=False
            )
        ]

    first, second = rng.sample(sources.scarce, 2)
    plenty = rng.pick(sources.ample)
    tied, spare = TIES[turn % 4]
    shuffled = {
        "even shares": even(3),
        "rounding": uneven(REMAINDERS[turn % 4], 10),
        "poor rows": [*even(), Share(sources.patchy, 5 * unit, 5)],
        "zero weights": [*even(unit=1), Share(first, 0, 0)],
        "empty sources": [*even(), *(drained(name, 4) for name in sources.empty)],
        "exhausted sources": [*even(), drained(first, 8)],
        "exhausted by filtering": [*even(), drained(sources.thinned, 8)],
        # The first takes so much of the target that the second has enough until the first closes.
        "second exhaustion": [*even(3), drained(first, 40), drained(second, 2)],
        "rounding after exhaustion": [*uneven(REMAINDERS[turn % 4], 10), drained(first, 9, 10)],
    }
    everything = [drained(first, 20), drained(second, 9), Share(plenty, 1, supply[plenty])]
    return {name: Recipe(rng.shuffled(shares)) for name, shares in shuffled.items()} | {
        "tied remainders": Recipe(uneven([(spare, i < spare) for i in range(tied)], tied)),
        "target above supply": Recipe(
            rng.shuffled([*everything, Share(sources.patchy, 0, 0)]), rng.between(3, 12)
        ),
    }


def edge_cases(rng: Rng, sources: Sources) -> list[tuple[str, Recipe]]:
    supply, (first, second) = sources.supply, sources.scarce
    one, two, three, four = rng.shuffled(sources.ample)

    def tie(*listed: tuple[str, int]) -> tuple[str, Recipe]:
        """Each share is a whole number and a third, which floats make unequal."""
        shares = [
            Share(name, 3 * n + 1, n + (place == 0)) for place, (name, n) in enumerate(listed)
        ]
        return "tied remainders", Recipe(shares)

    def short(name: str, weight: int) -> Share:
        return Share(name, weight, supply[name])

    huge, thinned = 10**17, sources.thinned
    nearly_short = Share(first, 10 * supply[first] - 7, supply[first] - 1)
    return [
        tie((one, 1), (two, 4), (three, 8)),
        tie((three, 8), (two, 4), (one, 1)),
        tie((two, 4), (three, 0), (one, 8)),
        ("exact arithmetic", Recipe([Share(one, huge, 2), Share(two, huge + 1, 3)])),
        ("rounding", Recipe([Share(one, 1, 0), Share(two, 50, 5)])),
        # Its share is above its supply by under a row, and has the largest remainder.
        (
            "short by a fraction",
            Recipe([short(first, 10 * supply[first] + 7), Share(one, 41, 4), Share(two, 52, 6)]),
        ),
        (
            "short by a fraction",
            Recipe([short(first, 10 * supply[first] + 4), Share(one, 43, 4), Share(two, 53, 6)]),
        ),
        # Rounding down would fit its supply, but it closes, and that moves the spare row.
        (
            "short by a fraction",
            Recipe(
                [short(first, 100 * supply[first] + 30), Share(one, 136, 1), Share(two, 834, 9)]
            ),
        ),
        # Its share is below its supply by under a row, so it stays open and is rounded down.
        ("rounding", Recipe([nearly_short, Share(one, 47, 5), Share(two, 50, 5)])),
        (
            "second exhaustion",
            Recipe([short(thinned, 4), Share(four, 9, 9), short(second, 60), short(first, 2000)]),
        ),
        *(
            (
                "rounding after exhaustion",
                Recipe([Share(a, 3, 3), short(first, 999), Share(b, 3, 2)]),
            )
            for a, b in [(one, two), (two, one)]
        ),
        ("nothing to draw", Recipe([Share(one, 2, 0), Share(two, 3, 0)])),
        ("nothing to draw", Recipe([Share(one, 0, 0), Share(two, 0, 0)], 4)),
        ("nothing to draw", Recipe([Share(sources.empty[0], 1, 0)], 4)),
    ]
