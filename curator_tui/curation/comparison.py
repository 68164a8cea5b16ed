"""Compare an output with the expected rows, and blame each difference on a case class."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

from curator_tui.curation.outputs import (
    Unreadable,
    is_document,
    is_json_lines,
    is_packed_name,
    is_table,
    parse_output,
)
from curator_tui.curation.parts import Part
from curator_tui.curation.spec import ORDER, STRAY
from curator_tui.curation.tolerance import snap_to_expected
from curator_tui.data.content import Content
from curator_tui.data.pairing import UNPAIRED, Pairing
from curator_tui.data.shards import find_data
from curator_tui.data.values import canonical
from curator_tui.toolkit.cases import Case

_NEARBY_CASES = 20
Problem = Literal["missing", "changed", "not dropped", "stray", "out of order"]


def key_of(row: Any, fields: Sequence[str]) -> str | None:
    if isinstance(row, dict) and all(field in row for field in fields):
        return repr([row[field] for field in fields])
    return None


def _case_key(case: Case, fields: Sequence[str]) -> str | None:
    if case.key is not None:
        return repr(list(case.key) if len(fields) > 1 else [case.key])
    return key_of(case.expected, fields) or key_of(case.row, fields)


def _pair_by_key(
    cases: Sequence[Case], wanted: Sequence[Any], rows: Sequence[Any], fields: Sequence[str]
) -> Pairing:
    """`wanted` is what each case should put in this file. Cases that share a key take turns."""
    order = sorted(range(len(cases)), key=lambda index: wanted[index] is None)
    pairing = Pairing(len(cases), len(rows))
    pairing.pair_in_turn(
        ((index, key) for index in order if (key := _case_key(cases[index], fields))),
        ((place, key) for place, row in enumerate(rows) if (key := key_of(row, fields))),
    )
    return pairing


def _pair_by_sequence(cases: Sequence[Case], wanted: Sequence[Any], rows: Sequence[Any]) -> Pairing:
    """Pair the right rows, then those that should have gone, then the changed ones."""
    pairing = Pairing(len(cases), len(rows))
    texts = [(n, canonical(row)) for n, row in enumerate(rows) if not isinstance(row, Unreadable)]
    right = ((index, canonical(row)) for index, row in enumerate(wanted) if row is not None)
    pairing.pair_in_place(right, texts)
    gone = ((n, case.expected or case.row) for n, case in enumerate(cases) if wanted[n] is None)
    pairing.pair_in_place(
        ((index, canonical(row)) for index, row in gone if not isinstance(row, bytes)),
        (text for text in texts if pairing.old_of[text[0]] == UNPAIRED),
        anchor=False,
    )
    # Some class must take the blame for a changed row, so the nearest will do, however unlike.
    for low, high, places in pairing.gaps():
        reached = low
        for place in places:
            nearby = range(reached + 1, min(high, reached + 1 + _NEARBY_CASES))
            free = [index for index in nearby if pairing.new_of[index] == UNPAIRED]
            if free and not isinstance(rows[place], Unreadable):
                models = [wanted[i] if wanted[i] is not None else cases[i].row for i in free]
                reached = free[_most_similar(rows[place], models)]
                pairing.join(reached, place)
    return pairing


def _most_similar(row: Any, models: list[Any]) -> int:
    """The first model that shares most of its words with the row, or else the closest."""
    if len(models) == 1:
        return 0
    words, shares = set(repr(row).lower().split()), []
    for model in models:
        others = set(repr(model).lower().split())
        shares.append(len(words & others) / len(words | others))
        if shares[-1] > 0.7:
            break
    return shares.index(max(shares))


@dataclass(frozen=True)
class Difference:
    """One thing that is wrong with an output. It quotes hidden rows, so it is for authors only."""

    name: str
    """The case class that it breaks."""
    problem: Problem
    file: str
    case: Case | None = None
    actual: Any = None


@dataclass
class Comparison:
    differences: list[Difference] = field(default_factory=list)
    right_rows: int = 0
    """Of the files that hold rows, so not counting a `.json` summary."""

    @property
    def failed(self) -> set[str]:
        return {difference.name for difference in self.differences}


def compare(part: Part, files: Mapping[str, Content]) -> Comparison:
    comparison = Comparison()
    for name, expected in part.expected.items():
        content = find_data(files, name)
        is_plain = is_json_lines(name, expected)
        if content and is_plain and content.read() == part.expected_jsonl(name):
            comparison.right_rows += len(expected)
            continue
        rows = parse_output(name, content, 50 * len(part.dataset.cases) + 10_000, expected)
        if tolerance := part.spec.rows.tolerance:
            rows = snap_to_expected(rows, expected, tolerance, cells=is_table(name, content))
        _compare_file(part, name, rows, comparison)
    return comparison


def compare_copy(part: Part) -> Comparison:
    """How an attempt would do that passed the input's rows through."""
    files = part.spec.files
    given = find_data(part.files, files.input)
    if given and not (is_packed_name(files.input) or is_packed_name(files.output)):
        return compare(part, {files.output: given})
    comparison = Comparison()
    for name in part.expected:
        rows = parse_output(files.input, given) if name == files.output else []
        _compare_file(part, name, rows, comparison)
    return comparison


def _compare_file(part: Part, name: str, rows: list[Any], comparison: Comparison) -> None:
    spec, cases = part.spec, part.dataset.cases
    wanted = [case.expected if (case.file or spec.files.output) == name else None for case in cases]
    owners = _align(part, name, wanted, rows)
    found = comparison.differences
    placed = []
    for row, owner in zip(rows, owners, strict=True):
        if owner is None:
            found.append(Difference(STRAY, "stray", name, None, row))
        elif wanted[owner] is None:
            found.append(Difference(cases[owner].name, "not dropped", name, cases[owner], row))
        else:
            placed.append((owner, row))
            if canonical(row) != canonical(wanted[owner]):
                found.append(Difference(cases[owner].name, "changed", name, cases[owner], row))
            elif not is_document(name, part.expected[name]):
                comparison.right_rows += 1
    absent = {index for index, row in enumerate(wanted) if row is not None}.difference(owners)
    found += (Difference(cases[i].name, "missing", name, cases[i]) for i in sorted(absent))
    for (before, _), (owner, row) in pairwise(placed if spec.rows.ordered else []):
        if owner < before:
            found.append(Difference(ORDER, "out of order", name, cases[owner], row))


def _align(part: Part, name: str, wanted: list[Any], rows: list[Any]) -> list[int | None]:
    """For each output row, the index of its case; None for a stray row."""
    cases, fields = part.dataset.cases, part.spec.rows.key
    if is_document(name, part.expected[name]):
        owner = next((index for index, row in enumerate(wanted) if row is not None), None)
        return [owner if isinstance(row, dict | list | str | int | float) else None for row in rows]
    if fields and all(key_of(row, fields) for row in part.expected[name]):
        pairing = _pair_by_key(cases, wanted, rows, fields)
    else:
        pairing = _pair_by_sequence(cases, wanted, rows)
    return [None if owner == UNPAIRED else owner for owner in pairing.old_of]
