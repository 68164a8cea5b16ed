"""The fix's output as cases, each classed by whether the broken pipeline gets it right."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from curator_tui.authoring.importing.pipelines import Outcome, text_of
from curator_tui.authoring.importing.request import Request
from curator_tui.authoring.importing.splitting import looks_like_id
from curator_tui.errors import InputError
from curator_tui.kinds.curation.alignment import key_of
from curator_tui.kinds.curation.outputs import Unreadable
from curator_tui.toolkit import Case

_AFFECTED, _OTHER = "affected rows", "other rows"
CLASSES = {
    _AFFECTED: "Rows that the broken pipeline got wrong are right.",
    _OTHER: "All other rows are right.",
}


def find_key(request: Request, whole: Outcome) -> str | None:
    """A field that is unique in the input and that the fix passes on."""
    inputs, outputs = [record.row for record in whole.records], whole.fixed.rows
    for field in [request.key] if request.key else filter(looks_like_id, inputs[0]):
        given, written = ({key_of(row, [field]) for row in rows} for rows in (inputs, outputs))
        is_unique = len(given) == len(inputs) and len(written) == len(outputs)
        if is_unique and None not in given and written <= given:
            return field
    if request.key:
        cause = f"{request.key!r} is not a field that is unique in both the data and the output"
        raise InputError(cause, "--key")
    return None


def label(outcome: Outcome, key: str | None) -> list[Case]:
    expected = outcome.fixed.rows
    actual = outcome.broken.rows if outcome.broken.result.succeeded else []
    spare = Counter(map(text_of, actual))
    cases = []
    for row in expected:
        text = text_of(row)
        cases.append(Case(_OTHER if spare[text] > 0 else _AFFECTED, None, row))
        spare[text] -= 1
    surplus = []
    for row in actual if +spare else ():
        if not isinstance(row, Unreadable) and spare[text := text_of(row)] > 0:
            surplus.append(row)
            spare[text] -= 1
    if key is None:
        return cases + [Case(_AFFECTED, row) for row in surplus]
    return _with_inputs(cases, [record.row for record in outcome.records], surplus, [key])


def _with_inputs(
    cases: list[Case], inputs: Sequence[Any], surplus: Sequence[Any], fields: list[str]
) -> list[Case]:
    """Give each case its input row, and add a case for each row that the fix drops."""
    left = {key_of(row, fields): row for row in inputs}
    for case in cases:
        case.row = left.pop(key_of(case.expected, fields), None)
    wrongly_kept = {key_of(row, fields) for row in surplus}
    return cases + [
        Case(_AFFECTED if k in wrongly_kept else _OTHER, row) for k, row in left.items()
    ]


def merge_unseen_classes(visible: list[Case], hidden: list[Case]) -> None:
    """Where tiny data leaves the two parts with different classes, use one class for all."""
    if {case.name for case in visible} != {case.name for case in hidden}:
        for case in visible + hidden:
            case.name = _AFFECTED
