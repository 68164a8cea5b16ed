"""For each way of looking at data, the action that shows a model the same.

These end up in training rows, so the code is as short and plain as the data allows.
"""

import re
from collections.abc import Iterable
from typing import Any
from unicodedata import normalize

from curator_tui.data.expressions import ATTEMPT, Expression
from curator_tui.data.statistics import Long, value_of
from curator_tui.data.values import one_line
from curator_tui.tui.preview.changes import ChangeListing
from curator_tui.tui.preview.counts import CountListing
from curator_tui.tui.preview.listing import FileListing, RowListing
from curator_tui.tui.preview.selection import Selection

Action = dict[str, Any]

_MOST_LOADED_BYTES = 4 << 20
"""Past this, a look at a few rows is not worth loading them all."""
_LONGEST_LITERAL = 300
_SUMMARY = """\
print(len(found), "rows")
for field in dict.fromkeys(name for r in found for name in r):
    values = [r[field] for r in found if r.get(field) is not None]
    sizes = [v if isinstance(v, (int, float)) else len(v) for v in values] or [None]
    common = Counter(ascii(v)[:40] for v in values).most_common(3)
    print(field, len(found) - len(values), "null; from", min(sizes), "to", max(sizes), common)"""


def rows_action(listing: RowListing, seen: range) -> Action:
    """`seen` are the indexes of the rows in sight."""
    chain = listing.selection.chain if listing.selection else []
    window = f"[{seen.start or ''}:{max(seen.stop, seen.start + 1)}]"
    if isinstance(listing, FileListing) and (reading := _reading(listing, chain, seen)):
        return reading
    if isinstance(listing, FileListing) and not chain:
        return _python([f"rows({listing.dataset.name!r}){window}"], chain)
    if isinstance(listing, ChangeListing) and not (chain or listing.diff.guessed):
        lines, lists = _changed(listing, [])
        if lists[1:]:  # Added rows are listed among the others, so each list needs its own window.
            added = [listing.diff.kind(change) == "added" for change in range(seen.stop)]
            first, last = sum(added[: seen.start]), sum(added)
            others = f"{lists[0]}[{seen.start - first}:{seen.stop - last}]"
            return _python([*lines, f"{others} + {lists[1]}[{first}:{last}]"], chain)
    return _python(
        [*_selecting(listing, chain), 'print(len(found), "rows")', f"found{window}"], chain
    )


def counts_action(counts: CountListing, seen: range) -> Action:
    chain, value = counts.among.chain if counts.among else [], counts.expression.source
    kinds = {type(value_of(key)) for key in counts.keys[:1000]} - {type(None)}
    if counts.alike:
        value = f"ascii({value})"
    elif len(kinds) > 1 or kinds & {list, dict, Long}:  # Unhashable, or equal as 1 and True are.
        value = f"repr({value})"
    top = f"Counter({value} for r in found).most_common({max(seen.stop, 1)})"
    top += f"[{seen.start}:]" * (seen.start > 0)
    if Long in kinds:
        top = f"[(value[:100], count) for value, count in {top}]"
    return _python([*_selecting(counts.rows, chain), top], chain, counts.expression)


def summary_action(listing: RowListing) -> Action:
    file = listing.files[-1]
    if not file.columns:
        return {"command": "read_file", "filepath": file.dataset.name}
    return _python([*_selecting(file, []), _SUMMARY], [])


def _reading(file: FileListing, chain: list[Selection], seen: range) -> Action | None:
    """`read_file`, where it serves as well or where `rows` would leave out what is in sight."""
    dataset, action = file.dataset, {"command": "read_file", "filepath": file.dataset.name}
    if dataset.is_list:
        return None
    are_rows = file.columns and not file.summary.broken and dataset.row_count == len(dataset)
    query = chain[0].own_query if len(chain) == 1 else None
    first = dataset.line(file.position(seen.start)) if seen else 1
    start = {"start_line": first} if first > 1 and (seen.start or not query) else {}
    if query and (query.is_literal or not are_rows):
        return action | {"contains": query.text} | start
    if any(step.kind == "broken" for step in chain):
        return action | start
    if not chain and (not are_rows or dataset.size > _MOST_LOADED_BYTES):
        return action | (start if seen.start else {})
    return None


def _selecting(listing: RowListing, chain: list[Selection]) -> list[str]:
    """Lines that leave the selected rows in `found`."""
    if isinstance(listing, ChangeListing):
        lines, lists = _changed(listing, [step.label for step in chain if step.kind == "change"])
        rows = " + ".join(lists)
    else:
        lines, rows = [], f"rows({listing.dataset.name!r})"
    tests = list(filter(None, map(_test, chain)))
    if tests:
        test = " and ".join(f"({t})" if tests[1:] and " or " in t else t for t in tests)
        rows = f"[r for r in {rows} if {test}]"
    return [*lines, f"found = {rows}", *filter(None, map(_sorting, chain))]


def _changed(changes: ChangeListing, kinds: list[str]) -> tuple[list[str], list[str]]:
    """Lines to run first, then lists of changed rows. With no key, only the gone and the new."""
    diff = changes.diff
    lines = [f"before, after = rows({diff.before.name!r}), rows({diff.after.name!r})"]
    hidden = diff.only_shared if diff.folded else 0
    listed = [kind for kind, count in diff.counts.items() if count > hidden * (kind == "altered")]
    wanted = kinds or [*listed] or ["dropped"]
    if diff.guessed:
        gone, come = (
            "[r for r in before if r not in after]",
            "[r for r in after if r not in before]",
        )
        sides = (gone if kind == "dropped" else come for kind in sorted(wanted, reverse=True))
        return lines, list(dict.fromkeys(sides))
    key = f"str(r.get({diff.key!r}))"
    now, lists = f"new.get({key}, r)", []
    tests = {
        "dropped": f"{key} not in new",
        # The list hides rows that only gained or lost the fields that all did.
        "altered": f"any({now}.get(f, r[f]) != r[f] for f in r)" if hidden else f"{now} != r",
    }
    if test := " or ".join(tests[kind] for kind in tests if kind in wanted):
        lines.append(f"new = {{{key}: r for r in after}}")
        lists.append(f"[{now if 'altered' in wanted else 'r'} for r in before if {test}]")
    if "added" in wanted:
        lines.append(f"old = {{{key} for r in before}}")
        lists.append(f"[r for r in after if {key} not in old]")
    return lines, lists


def _test(step: Selection) -> str | None:
    if step.own_query:
        return _search(step.own_query.text.lower())
    if step.expression is None or step.kind == "sort":
        return None
    source, value = step.expression.source, step.value
    if step.kind == "where":
        return source
    if len(ascii(value)) > _LONGEST_LITERAL:
        start, end = str(value)[:60], str(value)[-60:]
        return f"str({source}).startswith({start!a}) and str({source}).endswith({end!a})"
    if value != value:
        return f"str({source}) == 'nan'"
    sign = "is" if value is None or isinstance(value, bool) else "=="
    return f"({source}) {sign} {value!a}" if " " in source else f"{source} {sign} {value!a}"


def _search(text: str) -> str:
    row = "str(r)"
    if not text.isprintable() or re.search(r"""['"\\]""", text):  # Python would escape these.
        row, text = "json.dumps(r, ensure_ascii=False)", re.sub(r"[\0-\x1f]", _escaped, text)
    if normalize("NFC", text) != normalize("NFD", text):
        row, text = f"unicodedata.normalize('NFC', {row})", normalize("NFC", text)
    return f"{text!r} in {row}.lower()"


def _escaped(control: re.Match[str]) -> str:
    return one_line(control[0])[1:-1]


def _sorting(step: Selection) -> str | None:
    if step.kind != "sort" or step.expression is None:
        return None
    source, reverse = step.expression.source, ", reverse=True" * step.descending
    if step.sorted_types <= {int, float, bool} or step.sorted_types == {str}:
        return f"found.sort(key=lambda r: {source}{reverse})"
    numbers = f"[r for r in found if isinstance({source}, (int, float))]"
    texts = f"[r for r in found if not isinstance({source}, (int, float, type(None)))]"
    parts = [
        f"sorted({numbers}, key=lambda r: {source}{reverse})"
        * bool(step.sorted_types & {int, float, bool}),
        f"sorted({texts}, key=lambda r: str({source}){reverse})"
        * bool(step.sorted_types - {int, float, bool, type(None)}),
        f"[r for r in found if ({source}) is None]" * (type(None) in step.sorted_types),
    ]
    return f"found = {' + '.join(filter(None, parts))}"


def _python(lines: list[str], chain: Iterable[Selection], *others: Expression) -> Action:
    expressions = [*(step.expression for step in chain if step.expression), *others]
    body = "\n".join(lines)
    needs = {
        "import json\n": "json.dumps(" in body,
        "import re\n": "re.search(" in body,
        "import unicodedata\n": "unicodedata.normalize(" in body,
        "from collections import Counter\n": "Counter(" in body,
        ATTEMPT: any(expression.guarded for expression in expressions),
    }
    return {"command": "run_python", "code": "".join(n for n in needs if needs[n]) + body}
