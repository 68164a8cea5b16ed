"""Split rows into a visible and a hidden part, so that the fault shows in both."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from curator_tui.authoring.importing.pipelines import Outcome, Pipelines
from curator_tui.authoring.importing.records import Record
from curator_tui.toolkit import Rng

_Groups = list[list[int]]
"""Rows that must stay together, by index."""

_NOT_LETTERS = re.compile(r"[\W\d_]+")
_IS_ID = re.compile(r"(?i:(.*[_ -])?(id|uid|uuid|guid|key|index|idx))|.*Id")
_FIELDS_TRIED = 4


def looks_like_id(field: str) -> bool:
    return bool(_IS_ID.fullmatch(field))


def split(pipelines: Pipelines, records: Sequence[Record]) -> tuple[Outcome, Outcome] | None:
    """About a third is visible. Running the code, not pairing rows, finds the affected ones."""

    def run(groups: _Groups) -> Outcome:
        return pipelines.compare([records[i] for i in sorted(i for group in groups for i in group)])

    for groups in _groupings(records):
        if parts := _split_groups(groups, run):
            return parts
    return None


def _split_groups(
    groups: _Groups, run: Callable[[_Groups], Outcome]
) -> tuple[Outcome, Outcome] | None:
    """While only one side shows the fault, cut that side again; the other is shared out."""
    shown: _Groups = []
    hidden: _Groups = []
    while len(groups) > 1:
        first, second = _thirds(groups)
        outcomes = run(first), run(second)
        if all(shows := [outcome.shows_fault for outcome in outcomes]):
            if not shown:
                return outcomes
            outcomes = run(first + shown), run(second + hidden)
            return outcomes if all(outcome.shows_fault for outcome in outcomes) else None
        if not any(shows):
            return None
        groups, unaffected = (first, second) if shows[0] else (second, first)
        more_shown, more_hidden = _thirds(unaffected)
        shown, hidden = shown + more_shown, hidden + more_hidden
    return None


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
