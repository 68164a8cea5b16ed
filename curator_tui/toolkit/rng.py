"""Seeded choices that are the same on every version of Python."""

import hashlib
import random
from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

Item = TypeVar("Item")
Value = TypeVar("Value", bound=Hashable)

_TRIES_PER_VALUE = 50


class Rng:
    """A stream of choices. Streams of one seed with different names are unrelated.

    Python promises only that `Random.random` stays the same, so all else is built on it.
    """

    def __init__(self, seed: int, name: str = "") -> None:
        self._seed = seed
        digest = hashlib.sha256(f"{seed}/{name}".encode()).digest()
        self.random: Callable[[], float] = random.Random(int.from_bytes(digest)).random

    @cached_property
    def shared(self) -> "Rng":
        """A stream that gives the visible and the hidden part the same choices."""
        return Rng(self._seed, "shared")

    def between(self, low: int, high: int) -> int:
        """A whole number from `low` to `high`, both included."""
        return low + int(self.random() * (high - low + 1))

    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def pick(self, items: Sequence[Item]) -> Item:
        return items[int(self.random() * len(items))]

    def picks(self, items: Sequence[Item], count: int) -> list[Item]:
        """Items that may repeat."""
        draw, size = self.random, len(items)
        return [items[int(draw() * size)] for _ in range(count)]

    def sample(self, items: Sequence[Item], count: int) -> list[Item]:
        """Items from `count` different positions."""
        if count > len(items):
            raise ValueError(f"cannot sample {count} of {len(items)} items")
        draw, pool = self.random, list(items)
        for index in range(count):
            other = index + int(draw() * (len(pool) - index))
            pool[index], pool[other] = pool[other], pool[index]
        return pool[:count]

    def shuffled(self, items: Iterable[Item]) -> list[Item]:
        if isinstance(items, set | frozenset):
            raise TypeError("a set has another order in each process; sort it first")
        draw = self.random
        return sorted(items, key=lambda _: draw())

    def cover(self, items: Sequence[Item], count: int) -> list[Item]:
        """`count` items in a random order, each about equally often."""
        rounds, rest = divmod(count, len(items))
        return self.shuffled([*items] * rounds + self.sample(items, rest))

    def distinct(self, count: int, make: Callable[[], Value]) -> list[Value]:
        """Call `make` until it has given `count` different values."""
        found = dict.fromkeys([make() for _ in range(count)])
        for _ in range(_TRIES_PER_VALUE * count):
            if len(found) == count:
                break
            found[make()] = None
        if len(found) < count:
            raise ValueError(f"found only {len(found)} different values of the {count} wanted")
        return list(found)

    def digits(self, count: int) -> str:
        """A string of digits, which may begin with zeros."""
        return "".join(self.picks("0123456789", count))

    def ids(self, count: int) -> list[str]:
        """Different ids that say nothing about their rows."""
        draw = self.random
        return self.distinct(count, lambda: int(draw() * 2**40).to_bytes(5).hex())
