"""Any layout is right if it conserves the segments, keeps their invariants and is tight enough."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from generate import IGNORED, Notes

from curator_tui.toolkit import Trial, at_scale

ARRAYS = ("input_ids", "labels", "position_ids")


class Packed(NamedTuple):
    tokens: list[int]
    labels: list[int]
    positions: list[int]


def grade(trial: Trial) -> dict[str, bool]:
    return at_scale(trial, "full size", trial.dataset.notes.make_large, judge)


def judge(trial: Trial) -> dict[str, bool]:
    notes: Notes = trial.dataset.notes
    rows = trial.rows()
    if not all(is_sequence(row, notes) for row in rows):
        return {"stray rows": False}
    found: defaultdict[str, list[Packed]] = defaultdict(list)
    for row in rows:
        for label, segment in unpack(row):
            found[label].append(segment)

    verdicts: dict[str, bool] = {}
    for case in trial.dataset.cases:
        for name, passed in check_row(case.name, notes, case.row["id"], found[case.row["id"]]):
            verdicts[name] = verdicts.get(name, True) and passed
    lengths = [len(segment.tokens) for segments in found.values() for segment in segments]
    fits = all(len(row["input_ids"]) <= notes.capacity for row in rows)
    tight = fits and 100 * len(rows) <= 102 * best_fit_count(lengths, notes.capacity)
    return {**verdicts, "capacity": fits, "sequence count": tight}


def is_sequence(row: Any, notes: Notes) -> bool:
    if not isinstance(row, dict) or row.keys() != {"segments", *ARRAYS}:
        return False
    if not all(isinstance(value, list) and value for value in row.values()):
        return False
    if not all(is_entry(entry, notes) for entry in row["segments"]):
        return False
    total = sum(entry["length"] for entry in row["segments"])
    return all(len(row[name]) == total and set(map(type, row[name])) == {int} for name in ARRAYS)


def is_entry(entry: Any, notes: Notes) -> bool:
    match entry:
        case {"id": str(label), "length": int(length), **rest}:
            return label in notes.segments and type(length) is int and length > 0 and not rest
    return False


def unpack(row: dict[str, Any]) -> Iterator[tuple[str, Packed]]:
    end = 0
    for entry in row["segments"]:
        start, end = end, end + entry["length"]
        yield entry["id"], Packed(*[row[name][start:end] for name in ARRAYS])


def check_row(
    name: str, notes: Notes, label: str, found: list[Packed]
) -> Iterator[tuple[str, bool]]:
    """A row's own class is about its tokens. The rest is judged where those are right."""
    wanted = notes.segments[label]
    yield name, sorted(item.tokens for item in found) == sorted(tokens for tokens, _ in wanted)
    for tokens, labels in wanted:
        for item in (item for item in found if item.tokens == tokens):
            counted = item.positions == list(range(len(tokens)))
            yield name if name == "interior end ids" else "positions", counted
            yield "first labels", item.labels[0] == IGNORED
            # A wrong position moves a mask too, which is no second mistake.
            yield "loss masks", not counted or item.labels[1:] == labels[1:]


def best_fit_count(lengths: list[int], capacity: int) -> int:
    """Best-fit decreasing needs only to know how many sequences have each amount of room."""
    with_room = [0] * capacity + [len(lengths)]
    for length in sorted(lengths, reverse=True):
        room = next(room for room in range(length, capacity + 1) if with_room[room])
        with_room[room] -= 1
        with_room[room - length] += 1
    return sum(with_room[:capacity])
