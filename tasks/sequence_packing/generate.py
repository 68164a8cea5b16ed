"""Rows assembled from the segments that they must become. Token ids stand for words."""

import re
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import islice
from typing import Any

from curator_tui.toolkit import Case, Dataset, Rng, arrange, exchange, paragraph

IGNORED = -100
OPENING = 70
Segment = tuple[list[int], list[int]]
"""Tokens, and their labels before the first is masked."""


@dataclass
class Notes:
    capacity: int
    end_id: int
    segments: dict[str, list[Segment]] = field(default_factory=dict)
    make_large: Callable[[], Dataset] | None = None


def generate(rng: Rng, hidden: bool) -> Dataset:
    capacity = rng.shared.sample([48, 56, 60, 72, 80], 2)[hidden]
    dataset = build(rng, capacity, size=500 if hidden else 150, each=8 if hidden else 2)
    if hidden:
        dataset.notes.make_large = cache(lambda: build(rng, rng.pick([20, 22, 24]), 30_000, 60))
    return dataset


def build(rng: Rng, capacity: int, size: int, each: int) -> Dataset:
    rows = Rows(rng, capacity, size)
    third = capacity // 3
    for _ in range(each):
        rows.document(
            "long documents", *[capacity] * rng.between(1, 3), rng.between(2, capacity - 1)
        )
        rows.document("long documents", capacity, 1)
        rows.document("long documents", capacity, capacity)
        rows.document("exact fits", capacity)
        rows.document("short documents", 1)
        rows.chat("long chats", capacity - 3, excess=[4], system=False)
        rows.chat("first exchange too long", 0, excess=[capacity + 1, 4], system=False)
        rows.document("interior end ids", rng.between(third, capacity - 1), interior_end=True)
        for system in (False, True):
            rows.chat("exact fits", capacity, system=system)
            rows.chat("long chats", capacity, excess=[rng.between(4, third)], system=system)
            # There is room for the next user turn, but not for its reply.
            rows.chat("long chats", capacity - third, excess=[third + 1, third], system=system)
            rows.chat(
                "first exchange too long", 0, excess=[capacity + 1 - 3 * system], system=system
            )
    rows.copy_of(rows.cases[0])
    rows.document("short documents")
    rows.repetitive()
    rows.with_empty_turns()
    # Pairs that fill a sequence, which cost a packer that gives up on a little room.
    for length in rng.cover([2, 3, 4, 4], size // 20):
        rows.document("short documents", length)
        rows.document("short documents", capacity - length)
    ordinary = len(rows.cases)
    while len(rows.cases) < size:
        # Short rows come first, which wastes room for a packer that does not sort.
        is_opening = len(rows.cases) < ordinary + OPENING
        length = rng.between(capacity // 6, third if is_opening else capacity * 5 // 6)
        if length >= 12 and rng.chance(0.6):
            rows.chat("short chats", length, system=rng.chance(0.3))
        else:
            rows.document("short documents", length)
    opening = rows.cases[ordinary : ordinary + OPENING]
    rest = rows.cases[:ordinary] + rows.cases[ordinary + OPENING :]
    files = {"config.json": {"capacity": capacity, "end_id": rows.notes.end_id}}
    return Dataset(arrange(rng, rest, opening=opening, id_field=None), files, notes=rows.notes)


def joined(turns: Sequence[dict[str, Any]]) -> Segment:
    pairs = [(token, turn["role"] == "assistant") for turn in turns for token in turn["tokens"]]
    return [token for token, _ in pairs], [token if said else IGNORED for token, said in pairs]


class Rows:
    def __init__(self, rng: Rng, capacity: int, size: int) -> None:
        self.notes = Notes(capacity, end_id=rng.between(1, 9))
        self.cases: list[Case] = []
        self._rng, self._ids = rng, iter(rng.ids(size))
        prompts, replies = zip(*(exchange(rng) for _ in range(80)), strict=True)
        prose = [paragraph(rng) for _ in range(30)]
        self._text = {
            role: [10 + zlib.crc32(word.encode()) % 7_990 for word in re.findall(r"\w+|\S", text)]
            for role, text in [
                ("document", " ".join(prose)),
                ("system", " ".join(prose)),
                ("user", " ".join(prompts)),
                ("assistant", " ".join(replies)),
            ]
        }

    def document(self, name: str, *lengths: int, interior_end: bool = False) -> None:
        """A document that becomes segments of these lengths."""
        tokens = self._tokens("document", sum(lengths))
        if interior_end:
            tokens[self._rng.between(1, len(tokens) - 3)] = self.notes.end_id
        stream = iter(tokens)
        pieces = [list(islice(stream, length)) for length in lengths]
        self._add(name, {"tokens": tokens}, [(piece, piece) for piece in pieces])

    def chat(self, name: str, length: int, *, system: bool, excess: Sequence[int] = ()) -> None:
        """A chat of which `length` tokens stay, and then exchanges of the `excess` lengths."""
        turns = [self._turn("system", 3)] if system else []
        if length:
            left = length - 3 * system
            count = self._rng.between(1, max(1, left // 16))
            for index in range(count):
                turns += self._exchange((left + index) // count)
        segments = [joined(turns)] if length else []
        turns += [turn for size in excess for turn in self._exchange(size)]
        self._add(name, {"turns": turns}, segments)

    def repetitive(self) -> None:
        """A document whose segments are all the same."""
        piece = self._tokens("document", self.notes.capacity)
        self._add("long documents", {"tokens": piece * 3}, [(piece, piece)] * 3)

    def with_empty_turns(self) -> None:
        capacity = self.notes.capacity
        # The lengths of the turns, and how many of the turns stay.
        for name, lengths, stay in [
            ("short chats", [0, 0], 0),
            ("short chats", [1, 0], 2),
            ("short chats", [0, 1], 2),
            ("short chats", [4, 0], 2),
            ("short chats", [0, 4], 2),
            ("short chats", [0, 3, 0, 3, 3], 5),
            ("long chats", [3, 3, capacity, 0], 2),
            ("long chats", [3, 3, 0, capacity], 2),
            ("long chats", [3, 0, 3, capacity], 2),
            ("first exchange too long", [0, capacity, 1], 0),
        ]:
            roles = ["system"] * (len(lengths) % 2) + ["user", "assistant"] * (len(lengths) // 2)
            turns = [self._turn(*turn) for turn in zip(roles, lengths, strict=True)]
            self._add(name, {"turns": turns}, [joined(turns[:stay])] if stay else [])

    def copy_of(self, case: Case) -> None:
        fields = {name: value for name, value in case.row.items() if name != "id"}
        self._add(case.name, fields, self.notes.segments[case.row["id"]])

    def _exchange(self, length: int) -> list[dict[str, Any]]:
        asked = self._rng.between(2, length // 2)
        return [self._turn("user", asked), self._turn("assistant", length - asked)]

    def _turn(self, role: str, length: int) -> dict[str, Any]:
        return {"role": role, "tokens": self._tokens(role, length)}

    def _tokens(self, role: str, length: int) -> list[int]:
        if not length:
            return []
        text = self._text[role]
        start = self._rng.between(0, len(text) - length)
        tokens = text[start : start + length]
        if self._rng.chance(0.2):
            tokens[length // 2] = 0
        if role in ("document", "assistant") and self._rng.chance(0.9):
            tokens[-1] = self.notes.end_id
        return tokens

    def _add(self, name: str, fields: dict[str, Any], segments: list[Segment]) -> None:
        label = next(self._ids)
        self.notes.segments[label] = segments
        self.cases.append(Case(name, {"id": label, **fields}))
