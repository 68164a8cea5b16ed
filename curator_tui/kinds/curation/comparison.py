"""Expected against actual output, by case class."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

from curator_tui.content import Content
from curator_tui.kinds.curation.alignment import align_by_key, align_by_sequence, key_of
from curator_tui.kinds.curation.outputs import (
    canonical,
    is_document,
    is_json_lines,
    parse_output,
)
from curator_tui.kinds.curation.parts import Part
from curator_tui.kinds.curation.spec import ORDER, STRAY
from curator_tui.toolkit.cases import Case

Problem = Literal["missing", "changed", "not dropped", "stray", "out of order"]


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
        content = files.get(name)
        if content and is_json_lines(name) and content.read() == part.expected_jsonl(name):
            comparison.right_rows += len(expected)
        else:
            rows = parse_output(name, content, most=50 * len(part.dataset.cases) + 10_000)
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
            elif not is_document(name):
                comparison.right_rows += 1
    absent = {index for index, row in enumerate(wanted) if row is not None}.difference(owners)
    found += (Difference(cases[i].name, "missing", name, cases[i]) for i in sorted(absent))
    for (before, _), (owner, row) in pairwise(placed if spec.rows.ordered else []):
        if owner < before:
            found.append(Difference(ORDER, "out of order", name, cases[owner], row))


def _align(part: Part, name: str, wanted: list[Any], rows: list[Any]) -> list[int | None]:
    cases, fields = part.dataset.cases, part.spec.rows.key
    if is_document(name):
        owner = next((index for index, row in enumerate(wanted) if row is not None), None)
        return [owner if isinstance(row, dict | list | str | int | float) else None for row in rows]
    if fields and all(key_of(row, fields) for row in part.expected[name]):
        return align_by_key(cases, wanted, rows, fields)
    return align_by_sequence(cases, wanted, rows)
