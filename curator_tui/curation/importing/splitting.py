"""Split a user's rows into a visible and a hidden part, so that the fault shows in both."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from curator_tui.curation.importing.cases import Outcome, looks_like_id
from curator_tui.curation.importing.inputs import Record
from curator_tui.data.values import one_line
from curator_tui.toolkit import Rng

_Groups = list[list[int]]
"""Rows that must stay together, by index."""
_Run = Callable[[Sequence[Record]], Outcome]

_NOT_LETTERS = re.compile(r"[\W\d_]+")
_FIELDS_TRIED = 4
_FIELDS_REPLACED = 8
_TWELFTHS_TRIED = ((0, 4), (0, 6), (6, 12), (0, 9), (3, 12), (0, 11), (1, 12))


class Split(NamedTuple):
    visible: Outcome
    hidden: Outcome
    shared: Sequence[Record] = ()
    """Visible rows that the hidden part repeats, because the fault shows nowhere else."""
    shared_fields: Sequence[str] | None = None
    """The fields that it repeats, where that is not all of them."""


class _Culprit(NamedTuple):
    """The one group of rows that shows the fault, and the others shared out."""

    rows: list[int]
    visible: _Groups
    hidden: _Groups


def split(whole: Outcome, run: _Run) -> Split | None:
    """About a third is visible. Running the code, not pairing rows, finds the affected ones."""
    records = whole.records

    def chosen(groups: _Groups) -> list[Record]:
        return [records[index] for index in sorted(index for group in groups for index in group)]

    culprits = []
    for groups in _groupings(records):
        found = _split_groups(groups, lambda groups: run(chosen(groups)))
        if isinstance(found, Split):
            return found
        culprits += [found] if found and found.hidden else []
        if found and len(found.rows) == 1:
            break
    if culprits:
        rows, shown, hidden = min(culprits, key=lambda culprit: len(culprit.rows))
        visible = run(chosen([rows, *shown]))
        if visible.shows_fault and (
            parts := _with_copy(visible, chosen([rows]), chosen(hidden), run)
        ):
            return parts
    # Some faults need many rows together, such as one at the end of the first batch.
    for start, stop in _TWELFTHS_TRIED:
        shared = records[len(records) * start // 12 : len(records) * stop // 12]
        if 0 < len(shared) < len(records) and (visible := run(shared)).shows_fault:
            return Split(visible, whole, shared)
    return None


def _split_groups(groups: _Groups, run: Callable[[_Groups], Outcome]) -> Split | _Culprit | None:
    """While only one side shows the fault, cut that side again; the other is shared out."""
    shown: _Groups = []
    hidden: _Groups = []
    while len(groups) > 1:
        first, second = _thirds(groups)
        outcomes = run(first), run(second)
        if all(shows := [outcome.shows_fault for outcome in outcomes]):
            outcomes = (run(first + shown), run(second + hidden)) if shown else outcomes
            return Split(*outcomes) if all(one.shows_fault for one in outcomes) else None
        if not any(shows):
            return None
        groups, unaffected = (first, second) if shows[0] else (second, first)
        more_shown, more_hidden = _thirds(unaffected)
        shown, hidden = shown + more_shown, hidden + more_hidden
    return _Culprit(groups[0], shown, hidden)


def _with_copy(
    visible: Outcome, rows: list[Record], hidden: list[Record], run: _Run
) -> Split | None:
    """Lend hidden rows just those fields of the affected rows that the fault needs."""
    hosts = [record for record in hidden if record.shard == rows[0].shard][-len(rows) :]
    if len(hosts) < len(rows) or any(row.shard != rows[0].shard for row in rows):
        return None
    pairs = {(host.shard, host.line): row for host, row in zip(hosts, rows, strict=True)}

    def lending(fields: list[str]) -> Outcome:
        return run([_lend(pairs.get((one.shard, one.line)), one, fields) for one in hidden])

    every_field = dict.fromkeys(field for record in rows + hosts for field in record.row)
    fields = sorted(every_field, key=looks_like_id, reverse=True)
    if not (outcome := lending(fields)).shows_fault:
        return None
    for field in fields[:_FIELDS_REPLACED]:
        fewer = [other for other in fields if other != field]
        if (trial := lending(fewer)).shows_fault:
            fields, outcome = fewer, trial
    return Split(visible, outcome, rows, fields)


def _lend(lender: Record | None, host: Record, fields: list[str]) -> Record:
    if lender is None:
        return host
    own = {
        name: value for name, value in host.row.items() if name not in fields or name in lender.row
    }
    row = own | {name: lender.row[name] for name in fields if name in lender.row}
    return host._replace(row=row, text=one_line(row), borrowed=dict.fromkeys(fields, lender.line))


def _thirds(groups: _Groups) -> tuple[_Groups, _Groups]:
    cut = max(len(groups) // 3, 1)
    return groups[:cut], groups[cut:]


def _groupings(records: Sequence[Record]) -> Iterator[_Groups]:
    """A fault in deduplication shows only while a row and its copy are in the same part."""
    common = Counter(field for record in records for field in record.row)
    fields = [field for field, _ in common.most_common()]
    content = [field for field in fields if not looks_like_id(field)]
    for chosen in (content, *([field] for field in fields[:_FIELDS_TRIED])):
        exact, loose = _group(records, chosen, _words), _group(records, chosen, _letters)
        yield exact
        if len(loose) < len(exact):
            yield loose
    yield [[index] for index in range(len(records))]  # In order, for rows that affect the next.


def _group(records: Sequence[Record], fields: list[str], simplify: Callable[[str], str]) -> _Groups:
    groups = defaultdict(list)
    for index, record in enumerate(records):
        groups[simplify(" ".join([str(record.row.get(field)) for field in fields]))].append(index)
    return Rng(0, "split").shuffled(groups.values())


def _words(text: str) -> str:
    return " ".join(text.lower().split())


def _letters(text: str) -> str:
    return _NOT_LETTERS.sub("", text.lower())
