"""Expected against actual output, by case class.

Pair each row of an output with the case that it came from, in time linear in the rows.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, Literal

from curator_tui.curation.outputs import (
    Unreadable,
    canonical,
    is_document,
    is_json_lines,
    parse_output,
)
from curator_tui.curation.parts import Part
from curator_tui.curation.spec import ORDER, STRAY
from curator_tui.data.content import Content
from curator_tui.toolkit.cases import Case

Owners = list[int | None]
"""For each output row, the index of its case; None for a stray row."""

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


def align_by_key(
    cases: Sequence[Case], wanted: Sequence[Any], rows: Sequence[Any], fields: Sequence[str]
) -> Owners:
    """`wanted` is what each case should put in this file. Cases that share a key take turns."""
    waiting: defaultdict[str | None, deque[int]] = defaultdict(deque)
    for index in sorted(range(len(cases)), key=lambda index: wanted[index] is None):
        waiting[_case_key(cases[index], fields)].append(index)
    waiting.pop(None, None)
    queues = (waiting.get(key_of(row, fields)) for row in rows)
    return [queue.popleft() if queue else None for queue in queues]


def align_by_sequence(cases: Sequence[Case], wanted: Sequence[Any], rows: Sequence[Any]) -> Owners:
    """A diff: rows that occur once on each side are anchors, and the rest fit between them."""
    texts = ["" if isinstance(row, Unreadable) else canonical(row) for row in rows]
    right: defaultdict[str, deque[int]] = defaultdict(deque)
    copied: defaultdict[str, deque[int]] = defaultdict(deque)
    for index, (case, row) in enumerate(zip(cases, wanted, strict=True)):
        if row is not None:
            right[canonical(row)].append(index)
        elif not isinstance(passed_on := case.expected or case.row, bytes):
            copied[canonical(passed_on)].append(index)
    counts = Counter(texts)
    owners: Owners = [
        right[text].pop() if counts[text] == 1 == len(right.get(text, ())) else None
        for text in texts
    ]
    _match_equal(owners, texts, right, len(cases))
    _match_equal(owners, texts, copied, len(cases))
    _match_nearby(owners, rows, cases, wanted)
    return owners


def _next_owners(owners: Owners, end: int) -> list[int]:
    """For each row, the case of the next row that has one."""
    following = []
    for owner in reversed(owners):
        following.append(end)
        end = end if owner is None else owner
    return following[::-1]


def _match_equal(owners: Owners, texts: list[str], queues: dict[str, deque[int]], end: int) -> None:
    """Give rows to equal cases: first to one between the row's neighbours, then to any."""
    passed: defaultdict[str, deque[int]] = defaultdict(deque)
    low = -1
    for place, high in enumerate(_next_owners(owners, end)):
        if owners[place] is None and (queue := queues.get(texts[place])):
            while queue and queue[0] < low:
                passed[texts[place]].append(queue.popleft())
            if queue and queue[0] < high:
                owners[place] = queue.popleft()
        low = low if (owner := owners[place]) is None else owner
    for place, text in enumerate(texts):
        if owners[place] is None and (queue := passed.get(text) or queues.get(text)):
            owners[place] = queue.popleft()


def _match_nearby(
    owners: Owners, rows: Sequence[Any], cases: Sequence[Case], wanted: Sequence[Any]
) -> None:
    """Give each changed row to the most similar free case between its neighbours."""
    taken = set(owners)
    low = -1
    for place, high in enumerate(_next_owners(owners, len(cases))):
        if owners[place] is None and not isinstance(rows[place], Unreadable):
            nearby = range(low + 1, min(high, low + 1 + _NEARBY_CASES))
            if free := [index for index in nearby if index not in taken]:
                models = [wanted[i] if wanted[i] is not None else cases[i].row for i in free]
                owners[place] = free[_most_similar(rows[place], models)]
                taken.add(owners[place])
        low = low if (owner := owners[place]) is None else owner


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
