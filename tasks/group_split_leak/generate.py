"""Groups are built whole and given a side; ids are then drawn until they hash to that side."""

import hashlib
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import pairwise

from curator_tui.toolkit import Case, Dataset, Rng, arrange, exchanges, fill

Exchange = tuple[str, str]
Turns = list[tuple[int, Exchange]]
"""A group's rows in input order, each with the number of its conversation."""

LARGEST_ID = 16**8 - 1
# The number keeps each prompt of these two templates unlike all others.
STREET = "Wie komme ich in {town} zur Hauptstraße {number}? => Nehmen Sie den Bus {1-30}."
CAFE = "Which café in {town} can seat {number} people? => Try the one beside the {place}."


@dataclass(frozen=True)
class Builder:
    rng: Rng
    salt: str
    percent: int
    fresh: Iterator[Exchange]

    def side(self, held_out: bool) -> range:
        return range(self.percent) if held_out else range(self.percent, 100)

    def number(self, buckets: Container[int], above: int = 0, rivals: int = 1) -> int:
        """A conversation number that hashes into `buckets`, as the smallest of `rivals` draws."""
        while True:
            number = min(self.rng.between(above + 1, LARGEST_ID) for _ in range(rivals))
            digest = hashlib.sha256(f"{self.salt}:conv-{number:08x}".encode()).digest()
            if int.from_bytes(digest) % 100 in buckets:
                return number

    def group(self, name: str, turns: Turns, buckets: range) -> list[Case]:
        """Alone, each conversation but the smallest would land on the other side."""
        held_out, size = buckets[0] < self.percent, 1 + max(member for member, _ in turns)
        smallest = self.number(buckets, rivals=size)
        others = [self.number(self.side(not held_out), above=smallest) for _ in range(size - 1)]
        numbers = self.rng.shuffled([smallest, *others])
        rows = [
            {"conversation_id": f"conv-{numbers[member]:08x}", "prompt": prompt, "completion": text}
            for member, (prompt, text) in turns
        ]
        return [Case(name, row, row, "validation.jsonl" if held_out else None) for row in rows]

    def own(self, member: int, fewest: int, most: int) -> Turns:
        return [(member, next(self.fresh)) for _ in range(self.rng.between(fewest, most))]

    def shared(self, *members: int) -> Turns:
        exchange = next(self.fresh)
        return [(member, exchange) for member in members]

    def respelt(self, prompt: str, completion: str, spelling: str) -> Turns:
        return [(0, (prompt, completion)), (1, (spelling, completion)), *self.own(1, 0, 1)]

    def similar(self, turn: int) -> list[Exchange]:
        """Two prompts that differ only in an accent or in punctuation."""
        if turn % 3:
            prompt, completion = next(self.fresh)
            return [(prompt, completion), (prompt.rstrip(".?") + "!!", completion)]
        prompt, completion = fill(self.rng, CAFE, number=turn + 2).split(" => ")
        return [(prompt, completion), (prompt.replace("é", "e"), completion)]

    def shapes(self, turn: int) -> dict[str, Turns]:
        rng = self.rng
        links = pairwise(range(rng.between(3, 5)))
        chain = [row for link in links for row in self.shared(*link)]
        street = fill(rng, STREET, number=turn + 2).split(" => ")
        cased, reply = next(self.fresh) if turn % 3 else street
        spaced, answer = next(self.fresh)
        respaced = [spaced.replace(" ", "  ", 1), f" {spaced}\n", spaced.replace(" ", "\n", 1)]
        return {
            "single turns": self.own(0, 1, 1),
            "whole conversations": self.own(0, 2, 4),
            "shared prompts": rng.shuffled(self.shared(0, 1) + self.own(0, 1, 1)),
            "letter case": self.respelt(cased, reply, cased.lower() if turn % 3 else cased.upper()),
            "whitespace": self.respelt(spaced, answer, respaced[turn % 3]),
            "popular prompts": self.shared(*range(rng.between(4, 5))),
            "chains": rng.shuffled(chain),
            "late links": self.shared(0, 1) + self.shared(2, 3) + self.shared(1, 3),
        }


def generate(rng: Rng, hidden: bool) -> Dataset:
    salt = fill(rng, "{season}-{2-99}")
    percent = rng.shared.sample([20, 25, 30, 35, 40], 2)[hidden]
    rounds = 20 if hidden else 3
    build = Builder(rng, salt, percent, iter(exchanges(rng, 24 * rounds)))
    groups = []
    for turn in range(rounds):
        held_out = turn % 2 == 0
        side, other_side = build.side(held_out), build.side(not held_out)
        groups += [build.group(name, turns, side) for name, turns in build.shapes(turn).items()]
        edge = side[-1:] if held_out else side[:1]
        groups.append(build.group("at the threshold", build.own(0, 1, 2), edge))
        for exchange, buckets in zip(build.similar(turn), (side, other_side), strict=True):
            groups.append(build.group("similar prompts", [(0, exchange)], buckets))
    config = {"salt": salt, "validation_percent": percent}
    return Dataset(arrange(rng, groups), files={"config.json": config})
