import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.curation.comparison import compare
from curator_tui.curation.parts import generated_part
from curator_tui.curation.spec import Spec
from curator_tui.data.content import Content
from curator_tui.toolkit import Case, Dataset, dropped, jsonl, kept

A, B, C, D = ({"id": n, "text": text, "ok": True} for n, text in enumerate("abcd"))
NEW_C = {**C, "text": "c tidied"}
CASES = [kept("first", A), dropped("gone", B), Case("changed", C, NEW_C), kept("last", D)]
OUTPUT = "processed_dataset.jsonl"


def failed(output, cases=CASES, others=None, files=None, **rows):
    classes = dict.fromkeys((case.name for case in cases), "")
    fault = {"name": "f", "breaks": ["*"], "edits": [{"old": "a", "new": "b"}]}
    spec = Spec(
        title="t", difficulty="easy", classes=classes, faults=[fault], rows=rows, files=files or {}
    )
    data = output if isinstance(output, bytes) else jsonl(output).encode()
    written = {spec.files.output: data, **(others or {})}
    part = generated_part(spec, Dataset(cases))
    return compare(part, {name: Content(data) for name, data in written.items()}).failed


@pytest.mark.parametrize("rows", [{"key": "id"}, {"key": ["id", "ok"]}, {}], ids=str)
@pytest.mark.parametrize(
    ("output", "classes"),
    [
        ([A, NEW_C, D], set()),
        ([A, B, NEW_C, D], {"gone"}),
        ([A, {**B, "text": "B"}, NEW_C, D], {"gone"}),
        ([A, C, D], {"changed"}),
        ([A, NEW_C], {"last"}),
        ([NEW_C, A, D], {"order"}),
        ([A, NEW_C, D, D], {"stray rows"}),
        ([A, NEW_C, D, None], {"stray rows"}),
        ([A, NEW_C, {**D, "extra": None}], {"last"}),
        ([], {"first", "changed", "last"}),
    ],
)
def test_each_mistake_is_blamed_on_its_class(output, classes, rows):
    assert failed(output, **rows) == classes


@pytest.mark.parametrize("rows", [{"key": "id"}, {}], ids=str)
@pytest.mark.parametrize("change", [{"ok": 1}, {"id": 3.0}, {"id": "3"}])
def test_types_matter(change, rows):
    assert "last" in failed([A, NEW_C, D | change], **rows)


def test_spelling_does_not_matter():
    lines = [json.dumps(row, sort_keys=True, separators=(" ,", ":")) for row in (A, NEW_C, D)]
    assert not failed("\r\n\n".join(lines).replace('"a"', '"\\u0061"').encode(), key="id")


@pytest.mark.parametrize(
    "line",
    [
        b'{"id": 3, "text": "x", "text": "d", "ok": true}',
        b'{"id": 3, "text": "d", "ok": NaN}',
        b'{"id": 3, "text": "d", "ok": true',
        b'{"id": 3, "text": "\xff", "ok": true}',
        b"[" * 100_000,
        b'{"id": 3, "x": ' + b"[" * 900 + b"]" * 900 + b"}",
        b"9" * 10_000,
    ],
    ids=["repeated key", "NaN", "torn", "not UTF-8", "endless", "deep", "long number"],
)
@pytest.mark.parametrize("rows", [{"key": "id"}, {}], ids=str)
def test_unreadable_lines_are_stray(line, rows):
    assert failed(jsonl([A, NEW_C]).encode() + line, **rows) == {"last", "stray rows"}


def test_order_may_be_free():
    assert not failed([D, NEW_C, A], ordered=False)


def test_a_kept_copy_without_a_key_is_blamed_on_the_copy():
    cases = [kept("first", A), kept("other", B), dropped("copy", A), kept("other", C)]
    assert failed([A, B, A, C], cases) == {"copy"}


@given(st.lists(st.tuples(st.integers(0, 3), st.booleans()), min_size=1), st.data())
def test_without_a_key_only_the_right_sequence_passes(plan, data):
    cases = [Case("any", {"n": n}, {"n": n} if keep else None) for n, keep in plan]
    right = [case.expected for case in cases if case.expected]
    rows = data.draw(st.permutations(right) | st.lists(st.sampled_from([c.row for c in cases])))
    # The leading space keeps an equal output off the path that compares bytes.
    assert (not failed(b" " + jsonl(rows).encode(), cases)) == (list(rows) == right)


def test_several_outputs():
    cases = [kept("train", A), Case("held out", B, B, "test.jsonl")]
    cases.append(Case("counts", None, {"rows": 2}, "stats.json"))
    options = {"files": {"other_outputs": ["test.jsonl", "*.json"]}, "key": "id"}
    right = {"test.jsonl": jsonl([B]).encode(), "stats.json": b'{\n "rows": 2\n}'}
    assert not failed([A], cases, right, **options)
    assert failed([A, B], cases, right, **options) == {"held out"}
    assert failed([A], cases, right | {"stats.json": b'{"rows": 1}'}, **options) == {"counts"}
    assert failed([A], cases, **options) == {"held out", "counts"}


def test_tables_and_lines():
    table = [kept("row", {"id": "007", "text": "a,\nb"})]
    assert not failed(b'text,id\r\n"a,\nb",007\r\n', table, files={"output": "o.csv"})
    assert failed(b'id,text\n7,"a,\nb"\n', table, files={"output": "o.csv"}) == {"row"}
    assert not failed(b"x\r\ny", [kept("row", "x"), kept("row", "y")], files={"output": "o.txt"})
