"""What a run changed, in a few lines of text. It is the observation's `changes`.

Replays compare this text, so it depends on the two files alone, and never on the time taken.
"""

from itertools import islice
from typing import Any

from curator_tui.base.display import counted, visible
from curator_tui.data.content import Content
from curator_tui.data.look_alikes import spelled_out
from curator_tui.data.row_diff import KINDS, Kind, RowDiff
from curator_tui.data.row_index import RowIndex
from curator_tui.data.text_diff import changed_spans
from curator_tui.data.values import ABSENT, one_line

MAX_ROWS = 20_000
MAX_BYTES = 16 << 20

_EXAMPLES = 3
_FIELDS = 3
_ROW_CHARS, _VALUE_CHARS, _CONTEXT_CHARS, _SENTENCE_CHARS = 160, 70, 20, 400
_COMPARISONS = 50_000


def describe_changes(
    input_name: str, before: Content, output_name: str, after: Content, key: str | None = None
) -> str:
    """Counts, what every row shares, and a few examples of each kind, in under 5,000 characters."""
    too_large = f"Files of over {MAX_ROWS:,} rows or {MAX_BYTES >> 20} MB are not compared."
    if max(before.size, after.size) > MAX_BYTES:
        return too_large
    old, new = RowIndex(input_name, before), RowIndex(output_name, after)
    for index in (old, new):
        index.build(most_bytes=MAX_BYTES)
        if index.is_cut:
            return too_large
    totals = f"{counted(old.row_count, old.form.noun)} in, {new.row_count:,} out"
    if max(len(old), len(new)) > MAX_ROWS:
        return f"{totals}. {too_large}"
    diff = RowDiff(old, new, key, _COMPARISONS)
    diff.run()
    if diff.problem:
        return f"The rows cannot be compared: {visible(diff.problem)[:_SENTENCE_CHARS]}"
    counts = ", ".join(f"{diff.counts[kind]:,} {kind}" for kind in KINDS)
    lines = [f"{totals}: {counts}.{' The order changed.' * diff.reordered}"]
    lines += [_cut(visible(text), _SENTENCE_CHARS) for text in diff.shared_sentences()[:3]]
    if diff.shared and (others := diff.counts["altered"] - diff.only_shared):
        lines.append(f"{counted(others, 'row')} changed in other ways too.")
    if diff.guessed and diff.counts["altered"]:
        lines.append("Rows have no key, so altered ones were matched by their words.")
    for kind in KINDS:
        changes = (change for change in range(len(diff)) if diff.kind(change) == kind)
        lines += [_example(diff, change, kind) for change in islice(changes, _EXAMPLES)]
    return "\n".join(lines)


def _example(diff: RowDiff, change: int, kind: Kind) -> str:
    places = zip(
        ("input", "output"), (diff.before, diff.after), diff.positions(change), strict=True
    )
    where = " -> ".join(f"{side} line {f.line(at)}" for side, f, at in places if at is not None)
    old, new = diff.rows(change)
    if old and new:
        found = diff.shared.others(old.value, new.value)
        what = "; ".join(_difference(*each) for each in found[:_FIELDS])
        what += f"; and {len(found) - _FIELDS} more" * (len(found) > _FIELDS)
    else:
        row = old or new
        assert row
        what = _cut(one_line(row.value) if row.parsed else row.text, _ROW_CHARS)
    return f"{kind.capitalize()}, {where}: {_cut(visible(what), _SENTENCE_CHARS)}"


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
