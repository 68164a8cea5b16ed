"""What a run changed, in a few lines of text. It is the observation's `changes`.

Replays compare this text, so it depends on the two files alone, and never on the time taken.
"""

from itertools import islice
from typing import Any

from curator_tui.base.display import counted, visible
from curator_tui.base.errors import InputError
from curator_tui.data.content import Content
from curator_tui.data.look_alikes import spelled_out
from curator_tui.data.records import Row
from curator_tui.data.row_diff import KINDS, RowDiff
from curator_tui.data.row_index import RowIndex
from curator_tui.data.text_diff import changed_spans
from curator_tui.data.values import ABSENT, one_line

MAX_ROWS = 20_000
MAX_BYTES = 16 << 20

_TOO_LARGE = f"Files of over {MAX_ROWS:,} rows or {MAX_BYTES >> 20} MB are not compared."
_EXAMPLES, _LATER_EXAMPLES, _PRINTED_EXAMPLES = 3, 2, 10
_FIELDS = 3
_ROW_CHARS, _VALUE_CHARS, _CONTEXT_CHARS, _SENTENCE_CHARS = 160, 70, 20, 400
_COMPARISONS = 50_000


def describe_changes(
    input_name: str,
    before: Content,
    output_name: str,
    after: Content,
    key: str | None = None,
    previous: Content | None = None,
) -> str:
    """Counts, what every row shares, and a few examples of each kind, in a few thousand characters.

    Given the `previous` run's output, it goes on to say how this one differs from that.
    """
    old, new = _indexed(input_name, before), _indexed(output_name, after)
    if old is None or new is None:
        return _TOO_LARGE
    totals = f"{counted(old.row_count, old.form.noun)} in, {new.row_count:,} out"
    if max(len(old), len(new)) > MAX_ROWS:
        return f"{totals}. {_TOO_LARGE}"
    diff = RowDiff(old, new, key, _COMPARISONS)
    diff.run()
    lines = _report(diff, totals, ("input", "output"), _EXAMPLES)
    if previous == after:
        lines.append("The output is the same as the previous run's.")
    elif (last := _indexed(output_name, previous)) is not None and len(last) <= MAX_ROWS:
        diff = RowDiff(last, new, key, _COMPARISONS)
        diff.run()
        lines += _report(diff, "Since the previous run", ("previous", "output"), _LATER_EXAMPLES)
    return "\n".join(lines)


def report_on_files(
    old_name: str, before: Content, new_name: str, after: Content, key: str | None
) -> str:
    """The same for a user's own two files, however long it takes."""
    old, new = RowIndex(old_name, before), RowIndex(new_name, after)
    old.build()
    new.build()
    diff = RowDiff(old, new, key)
    diff.run()
    if diff.problem:
        raise InputError(diff.problem)
    totals = f"{counted(old.row_count, old.form.noun)} before, {new.row_count:,} after"
    return "\n".join(_report(diff, totals, ("old", "new"), _PRINTED_EXAMPLES))


def _report(diff: RowDiff, opening: str, sides: tuple[str, str], examples: int) -> list[str]:
    """The lines that describe a finished comparison. `sides` are what to call its two files."""
    diff.folded = True
    if diff.problem:
        return [f"The rows cannot be compared: {visible(diff.problem)[:_SENTENCE_CHARS]}"]
    counts = ", ".join(f"{diff.counts[kind]:,} {kind}" for kind in KINDS)
    lines = [f"{opening}: {counts}.{' The order changed.' * diff.reordered}"]
    lines += [_cut(visible(text), _SENTENCE_CHARS) for text in diff.shared_sentences()[:3]]
    if diff.shared and (others := diff.counts["altered"] - diff.only_shared):
        lines.append(f"{counted(others, 'row')} changed in other ways too.")
    if diff.guessed and diff.counts["altered"]:
        lines.append("Rows have no key, so altered ones were matched by their words.")
    for kind in KINDS:
        changes = (change for change in range(len(diff)) if diff.kind(change) == kind)
        lines += [_example(diff, change, sides) for change in islice(changes, examples)]
    if diff.only_shared and any(change.kind == "added" for change in diff.shared.rows):
        rows = map(diff.after.form.read, diff.after.first_records(1))
        lines += [f"The first row is now: {visible(_shown(row, 2))}" for row in rows]
    return lines


def _indexed(name: str, content: Content | None) -> RowIndex | None:
    if content is None or content.size > MAX_BYTES:
        return None
    index = RowIndex(name, content)
    index.build(most_bytes=MAX_BYTES)
    return None if index.is_cut else index


def _example(diff: RowDiff, change: int, sides: tuple[str, str]) -> str:
    places = zip(sides, (diff.before, diff.after), diff.positions(change), strict=True)
    where = " -> ".join(f"{side} line {f.line(at)}" for side, f, at in places if at is not None)
    old, new = diff.rows(change)
    if old and new:
        found = diff.shared.others(old.value, new.value)
        what = "; ".join(_difference(*each) for each in found[:_FIELDS])
        what += f"; and {len(found) - _FIELDS} more" * (len(found) > _FIELDS)
    else:
        row = old or new
        assert row
        what = _shown(row)
    return f"{diff.kind(change).capitalize()}, {where}: {_cut(visible(what), _SENTENCE_CHARS)}"


def _shown(row: Row, lengths: int = 1) -> str:
    return _cut(one_line(row.value) if row.parsed else row.text, lengths * _ROW_CHARS)


def _difference(path: str, old: Any, new: Any) -> str:
    label = f"{_cut(path, _VALUE_CHARS)}: " if path else ""
    if old is ABSENT or new is ABSENT:
        verb, value = ("added", new) if old is ABSENT else ("removed", old)
        return f"{label}{verb} {_cut(one_line(value), _VALUE_CHARS)}"
    if isinstance(old, str) and isinstance(new, str):
        old, new = _around_first_change(old, new)
    return f"{label}{_cut(one_line(old), _VALUE_CHARS)} -> {_cut(one_line(new), _VALUE_CHARS)}"


def _around_first_change(old: str, new: str) -> tuple[str, str]:
    i, i_end, j, j_end = changed_spans(old, new)[0]
    one, other = spelled_out(old[i:i_end], new[j:j_end])
    start = max(i - _CONTEXT_CHARS, 0)
    lead = "…" * (start > 0) + old[start:i]
    return (
        lead + one + _cut(old[i_end:], _CONTEXT_CHARS),
        lead + other + _cut(new[j_end:], _CONTEXT_CHARS),
    )


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}…"
