"""A symptom for a fault that nobody described: visible rows, and what they should have become."""

import json
from collections.abc import Hashable
from typing import Any, NamedTuple

from curator_tui.base.display import visible
from curator_tui.curation.authoring.workbench import has_answers, is_misplaced
from curator_tui.curation.comparison import Difference
from curator_tui.curation.grading import Judgement
from curator_tui.curation.outputs import Unreadable
from curator_tui.curation.parts import Part
from curator_tui.data.values import canonical

_ROWS_SHOWN = 3
_SHOWN_CHARS = 400
_CHARS_BEFORE_CHANGE = 60


class Symptom(NamedTuple):
    text: str
    cited: frozenset[Hashable]
    """The keys of `evidence` that the text rests on."""


def evidence(judgement: Judgement) -> dict[Hashable, Difference | None]:
    """Each wrong row and each failed class, by a key that is the same in every run on that part."""
    found: dict[Hashable, Difference | None] = dict.fromkeys(judgement.failed)
    trial = judgement.trial
    for one in trial.comparison.differences if has_answers(trial.part) else ():
        if one.name in judgement.failed and not is_misplaced(one):
            found[one.name, id(one.case) if one.case else repr(one.actual)] = one
    return found


def describe(judgement: Judgement) -> Symptom:
    """From a run on the visible part. Short rows are the easiest to read, so they are chosen."""
    part = judgement.trial.part
    rows = {key: one for key, one in evidence(judgement).items() if one}
    chosen = sorted(rows, key=lambda key: _rank(rows[key]))[:_ROWS_SHOWN]
    if chosen:
        opening, lines = "Some visible rows come out wrong:", [_row(part, rows[k]) for k in chosen]
    else:  # Only `grade.py` knows what is right.
        classes = part.spec.all_classes
        chosen += (names := [name for name in classes if name in judgement.failed][:_ROWS_SHOWN])
        opening, lines = "This is not so for the visible data:", [classes[n] or n for n in names]
    return Symptom("\n  - ".join([opening, *dict.fromkeys(lines)]), frozenset(chosen))


def _rank(found: Difference) -> tuple[bool, int]:
    is_vague = found.problem in ("stray", "out of order")
    return is_vague, len(repr(found.case or found.actual))


def _row(part: Part, found: Difference) -> str:
    case, file, fields = found.case, _code(found.file), part.spec.rows.key
    if case is None:
        row = found.actual.text if isinstance(found.actual, Unreadable) else found.actual
        return f"{_shown(row)} is one row too many in {file}."
    given = case.expected if case.row is None else case.row
    is_cut = len(_json(given)) > _SHOWN_CHARS
    if is_cut and fields and isinstance(given, dict) and given.keys() >= set(fields):
        subject = f"The row with {_shown({field: given[field] for field in fields})}"
    else:
        subject = _shown(given)
    where = f" in {file}" if len(part.expected) > 1 else ""
    if case.expected is None:
        return f"{subject} should be dropped."
    if found.problem == "out of order":
        place = next(
            n for n, row in enumerate(part.expected[found.file], 1) if row is case.expected
        )
        return f"{subject} should be row {place} of {file}."
    if case.row is not None and canonical(case.row) == canonical(case.expected):
        return f"{subject} should be kept as it is{where}."
    if len(_json(case.expected)) > _SHOWN_CHARS and found.problem == "changed":
        path, value = _first_change(case.expected, found.actual)
        return f"{subject} should come out{where} with {value} at {_code(f'row{path}')}."
    if case.row is None:
        return f"{file} should hold {_shown(case.expected)}."
    return f"{subject} should become {_shown(case.expected)}{where}."


def _first_change(right: Any, wrong: Any) -> tuple[str, str]:
    """The subscripts that lead to it, and the right value there."""
    keys: list[Any] = []
    if isinstance(right, dict) and isinstance(wrong, dict):
        keys = [key for key in right if key in wrong]
        if absent := [key for key in right if key not in wrong]:
            return f"[{_json(absent[0])}]", _shown(right[absent[0]])
    elif isinstance(right, list) and isinstance(wrong, list):
        keys = [*range(min(len(right), len(wrong)))]
    for key in keys:
        if canonical(right[key]) != canonical(wrong[key]):
            path, value = _first_change(right[key], wrong[key])
            return f"[{_json(key)}]{path}", value
    pairs = enumerate(zip(_json(right), f"{_json(wrong)}\n", strict=False))
    same = next((place for place, (ours, theirs) in pairs if ours != theirs), 0)
    return "", _shown(right, same - _CHARS_BEFORE_CHANGE)


def _shown(value: object, start: int = 0) -> str:
    """As JSON. If that is long, a part of it from `start`."""
    text = _json(value)
    start = max(0, min(start, len(text) - _SHOWN_CHARS))
    stop = start + _SHOWN_CHARS
    return _code("…" * (start > 0) + text[start:stop] + "…" * (stop < len(text)))


def _json(value: object) -> str:
    text = value.decode(errors="backslashreplace") if isinstance(value, bytes) else value
    return json.dumps(text, ensure_ascii=False, default=repr)


def _code(text: str) -> str:
    """A Markdown code span, with a JSON escape for whatever would end it or could not be seen."""
    escaped = (json.dumps(c)[1:-1] if visible(c) != c else c for c in text)
    return "`" + "".join(escaped).replace("`", r"\u0060") + "`"
