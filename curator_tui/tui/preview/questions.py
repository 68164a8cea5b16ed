"""Turn what a person typed, or pointed at, into a selection or a count of a listing's rows."""

from collections.abc import Hashable
from difflib import get_close_matches
from functools import partial

from curator_tui.base.errors import InputError
from curator_tui.data.expressions import Expression, spelled
from curator_tui.data.row_diff import Kind
from curator_tui.data.statistics import Long, count_keys, value_of
from curator_tui.data.values import one_line
from curator_tui.tui.preview.changes import ChangeListing
from curator_tui.tui.preview.counts import CountListing
from curator_tui.tui.preview.listing import RowListing
from curator_tui.tui.preview.selection import Query, Selection, brief


def field_names(rows: RowListing) -> list[str]:
    """As they are typed, for completion."""
    paths = (path for file in rows.files for path in list(file.summary.fields))
    return list(dict.fromkeys(map(spelled, [*([name] for name in _known(rows)), *paths])))


def latest(rows: RowListing, kind: str) -> Selection | None:
    """The current selection if it is of this kind. Another of its kind takes its place."""
    return rows.selection if rows.selection and rows.selection.kind == kind else None


def find(rows: RowListing, text: str) -> Selection:
    query, label = Query(text), f"with “{brief(text, 12)}”"
    return Selection("find", label, rows, _base(rows, "find"), partial(rows.matching, query), query)


def broken(rows: RowListing) -> Selection:
    return Selection("broken", "broken", rows, rows.selection, rows.broken)


def of_kind(rows: ChangeListing, kind: Kind) -> Selection:
    return Selection("change", kind, rows, _base(rows, "change"), partial(rows.of_kind, kind))


def where(rows: RowListing, text: str) -> Selection:
    expression, advice = _expression(rows, text)
    label = f"where {brief(expression.text, 80)}"
    return Selection(
        "where", label, rows, _base(rows, "where"), expression=expression, advice=advice
    )


def with_value(rows: RowListing, expression: Expression, key: Hashable) -> Selection:
    value = value_of(key)
    words = brief(value.start if isinstance(value, Long) else one_line(value), 24)
    label = f"where {brief(expression.text)} == {words}"
    return Selection("value", label, rows, rows.selection, expression=expression, key=key)


def like_this_row(rows: RowListing, text: str) -> Selection:
    expression, _ = _expression(rows, text)
    values = expression.values([rows.row(rows.position(rows.cursor)).fields])
    return with_value(rows, expression, count_keys(values)[0])


def sort(rows: RowListing, text: str) -> Selection | None:
    """By the same thing, it goes from rising to falling, and then to None: the earlier order."""
    expression, _ = _expression(rows, text, to_sort=True)
    last = latest(rows, "sort")
    is_again = bool(last and last.expression and last.expression.text == expression.text)
    if last and is_again and last.descending:
        return None
    label = f"by {brief(expression.text)} {'↓' if is_again else '↑'}"
    parent = _base(rows, "sort")
    return Selection("sort", label, rows, parent, expression=expression, descending=is_again)


def count(rows: RowListing, text: str) -> CountListing:
    return CountListing(rows, *_expression(rows, text))


def _base(rows: RowListing, kind: str) -> Selection | None:
    return last.parent if (last := latest(rows, kind)) else rows.selection


def _known(rows: RowListing) -> list[str]:
    sampled = (name for file in rows.files for name in file.columns.names)
    return [*sampled, *(path[0] for file in rows.files for path in list(file.summary.fields))]


def _expression(rows: RowListing, text: str, *, to_sort: bool = False) -> tuple[Expression, str]:
    """With what to say if it finds nothing. A field that surely no row has is refused."""
    cells = [file.numeric_cells for file in rows.files]
    numeric = None if cells == [None] * len(cells) else set().union(*filter(None, cells))
    expression, known = Expression(text, numeric, to_sort=to_sort), _known(rows)
    if not (unknown := sorted(expression.fields.difference(known))):
        return expression, ""
    by_case = {name.lower(): name for name in known}
    similar = get_close_matches(unknown[0].lower(), by_case, n=1)
    advice = f"Did you mean {spelled([by_case[similar[0]]])}?" if similar else "Put text in quotes."
    if all(file.summary.done and not file.summary.more_fields for file in rows.files):
        raise InputError(f"No row has the field {unknown[0]}. {advice}")
    return expression, f" The first rows have no field {unknown[0]}. {advice}"
