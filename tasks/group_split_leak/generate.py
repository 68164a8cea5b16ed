"""Groups are built whole and given a side; ids are then drawn until they hash to that side."""

import hashlib
from collections.abc import Container, Iterator
from dataclasses import dataclass
from itertools import pairwise

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, exchanges, fill

Exchange = tuple[str, str]
Turns = list[tuple[int, Exchange]]
"""A group's rows in input order, each with the number of its conversation."""

LARGEST_ID = 16**8 - 1
# The number keeps each prompt of these two templates unlike all others.
STREET = "Wie komme ich in {town} zur Hauptstraße {number}? => Nehmen Sie den Bus {1-30}."
CAFE = "Which café in {town} can seat {number} people? => Try the one beside the {place}."
NEARLY_EQUAL = [
    ("Dog bites man.", "man. bites Dog"),
    ("Log in.", "Login."),
    ("Café.", "Cafe\u0301."),
    ("x²", "x2"),
    ("sık", "sik"),
    ("Very soon.", "Very very soon."),
    ("co\u200boperate", "cooperate"),
    ("Part 1", "Part 2"),
    ("Again " * 40 + "yes", "Again " * 40 + "no"),
]
EQUAL = [
    ("whitespace", "", " \n"),
    ("whitespace", "Is\u00a0it\t\u2003far?", "Is it far?"),
    ("letter case", "The ﬁrst ÉTÉ?", "the first été?"),
]
# As strings, the first of each pair is the smaller.
ID_PAIRS = [
    ("conv-1{10000-99999}", "conv-9{1000-9999}"),
    ("conv-Z{1000-9999}", "conv-a{1000-9999}"),
    ("Über-{1000-9999}", "über-{1000-9999}"),
]


@dataclass(frozen=True)
class Builder:
    rng: Rng
    salt: str
    percent: int
    fresh: Iterator[Exchange]

    def side(self, held_out: bool) -> range:
        """The buckets of one side, less the one that is kept for the threshold's own class."""
        return range(self.percent) if held_out else range(self.percent + 1, 100)

    def bucket(self, name: str) -> int:
        return int.from_bytes(hashlib.sha256(f"{self.salt}:{name}".encode()).digest()) % 100

    def number(self, buckets: Container[int], above: int = 0, rivals: int = 1) -> int:
        """A conversation number that hashes into `buckets`, as the smallest of `rivals` draws."""
        while True:
            number = min(self.rng.between(above + 1, LARGEST_ID) for _ in range(rivals))
            if self.bucket(f"conv-{number:08x}") in buckets:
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

    def named(self, name: str, templates: tuple[str, str], held_out: bool) -> list[Case]:
        """Two linked conversations, of which the first template gives the smaller id."""
        sides = self.side(held_out), self.side(not held_out)
        while True:
            ids = [fill(self.rng, template) for template in templates]
            if all(self.bucket(one) in side for one, side in zip(ids, sides, strict=True)):
                break
        prompt, text = next(self.fresh)
        rows = [{"conversation_id": one, "prompt": prompt, "completion": text} for one in ids[::-1]]
        return [Case(name, row, row, "validation.jsonl" if held_out else None) for row in rows]

    def unlinked(self) -> Iterator[tuple[str, Exchange, Exchange]]:
        """Exchanges that some misreading would link."""
        for first, second in NEARLY_EQUAL:
            prompt, reply = next(self.fresh)
            yield "similar prompts", (f"{prompt} {first}", reply), (f"{prompt} {second}", "No.")
        (prompt, reply), (other, _), (third, answer) = (next(self.fresh) for _ in range(3))
        yield "equal completions", (prompt, reply), (other, reply)
        yield "equal completions", (third, answer), (answer, third)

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
    salt = fill(rng, "{Season}-été-{2-99} ")
    percent = rng.shared.sample([20, 25, 30, 35, 40], 2)[hidden]
    rounds = 20 if hidden else 3
    build = Builder(rng, salt, percent, iter(exchanges(rng, 24 * rounds + 64)))
    groups = []
    for turn in range(rounds):
        held_out = turn % 2 == 0
        side, other_side = build.side(held_out), build.side(not held_out)
        groups += [build.group(name, turns, side) for name, turns in build.shapes(turn).items()]
        edge = side[-1:] if held_out else range(percent, percent + 1)
        groups.append(build.group("at the threshold", build.shared(0, 1), edge))
        for exchange, buckets in zip(build.similar(turn), (side, other_side), strict=True):
            groups.append(build.group("similar prompts", [(0, exchange)], buckets))
    config = {"salt": salt, "validation_percent": percent}
    return Dataset(arrange(rng, groups + edge_cases(build)), files={"config.json": config})


def edge_cases(build: Builder) -> list[list[Case]]:
    def side() -> range:
        return build.side(build.rng.chance(0.5))

    groups = [build.named("ids as strings", pair, build.rng.chance(0.5)) for pair in ID_PAIRS]
    for name, *pair in build.unlinked():
        groups += [build.group(name, [(0, one)], build.side(one is pair[0])) for one in pair]
    for name, first, second in EQUAL:
        groups.append(build.group(name, [(0, (first, "Yes.")), (1, (second, "No."))], side()))
    chain = [row for link in pairwise(range(9)) for row in build.shared(*link)]
    prompt, reply = next(build.fresh)
    repeats = [(0, (prompt, text)) for text in [reply, reply, *awkward(reply), ""]]
    return [
        *groups,
        build.group("chains", build.rng.shuffled(chain), side()),
        build.group("whole conversations", repeats, side()),
    ]
