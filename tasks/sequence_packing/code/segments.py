"""Turn a row into pieces that fit a sequence."""

from collections import namedtuple

Segment = namedtuple("Segment", "id tokens trained")


def split(row_id, tokens, trained, capacity):
    return [
        Segment(row_id, tokens[start:][:capacity], trained[start:][:capacity])
        for start in range(0, len(tokens), capacity)
    ]


def shorten(turns, capacity):
    while sum(len(turn["tokens"]) for turn in turns) > capacity:
        turns = turns[:-2]
    return turns if len(turns) > 1 else []


def to_segments(row, capacity):
    if "tokens" in row:
        return split(row["id"], row["tokens"], [True] * len(row["tokens"]), capacity)
    tokens, trained = [], []
    for turn in shorten(row["turns"], capacity):
        tokens += turn["tokens"]
        trained += [turn["role"] == "assistant"] * len(turn["tokens"])
    return split(row["id"], tokens, trained, capacity)
