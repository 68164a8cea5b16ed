"""Pair each row of an output with the case that it came from, in time linear in the rows."""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from typing import Any

from curator_tui.kinds.curation.outputs import Unreadable, canonical
from curator_tui.toolkit.cases import Case

Owners = list[int | None]
"""For each output row, the index of its case; None for a stray row."""

_NEARBY_CASES = 20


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
