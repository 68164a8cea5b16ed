"""Grading of outputs that are not plain JSON Lines."""

import gzip
import io
import random

import numpy
import pytest

from curator_tui.curation.comparison import compare, compare_copy
from curator_tui.curation.outputs import expected_output
from curator_tui.curation.parts import generated_part
from curator_tui.curation.spec import Spec
from curator_tui.data import read_rows
from curator_tui.data.content import Content
from curator_tui.data.formats import pack
from curator_tui.toolkit import Case, Dataset, csv_text, dropped, jsonl, kept, whole_file

A, B, C = ({"id": n, "score": n / 3} for n in (1, 2, 4))
CASES = [kept("first", A), dropped("gone", B), kept("last", C)]


def part_of(cases, output, given="in.jsonl", files=None, **rows):
    spec = Spec(
        title="t",
        difficulty="easy",
        classes=dict.fromkeys((case.name for case in cases), ""),
        faults=[{"name": "f", "breaks": ["*"], "edits": [{"old": "a", "new": "b"}]}],
        rows=rows,
        files={"input": given, "output": output},
    )
    return generated_part(spec, Dataset(cases, files or {}))


def failed(part, files):
    contents = {}
    for name, rows in files.items():
        is_bytes = isinstance(rows, bytes)
        contents[name] = Content(rows if is_bytes else pack(name, jsonl(rows).encode(), rows))
    return compare(part, contents).failed


def npy(values, dtype, **options):
    sink = io.BytesIO()
    numpy.save(sink, numpy.array(values, dtype, **options))
    return sink.getvalue()


@pytest.mark.parametrize("name", ["o.parquet", "o.jsonl.gz", "o.jsonl.zst", "o.json.gz"])
def test_packed_outputs_compare_by_their_rows(name):
    part = part_of(CASES, name, key="id")
    assert failed(part, {name: [A, C]}) == set()
    assert failed(part, {name: [A, B, C]}) == {"gone"}
    everything = {"first", "last", "stray rows"}
    assert failed(part, {name: jsonl([A, C]).encode()}) == everything
    assert failed(part, {name: pack(name, jsonl([A, C]).encode(), [A, C])[:-3]}) == everything
    assert compare_copy(part).failed == {"gone"}


def test_a_plain_name_must_hold_plain_text():
    assert failed(part_of(CASES, "o.jsonl"), {"o.jsonl": gzip.compress(jsonl([A, C]).encode())})


def test_shards_compare_as_one_file_however_they_are_cut():
    part = part_of(CASES, "out/", key="id")
    assert failed(part, {"out/2.parquet": [A], "out/10.parquet": [C], "out/_SUCCESS": b""}) == set()
    assert failed(part, {"out/all.json": [A, C]}) == set()
    assert failed(part, {"out/1.jsonl.gz": [C], "out/2.jsonl.gz": [A]}) == {"order"}
    assert failed(part, {}) == {"first", "last"}


@pytest.mark.parametrize("name", ["in.parquet", "in.jsonl.gz", "in.jsonl.zst"])
def test_a_generator_writes_its_files_in_the_format_of_their_names(name, tmp_path):
    part = part_of(CASES, "o.jsonl", name, {f"side/{name}": [B]})
    assert b'{"id"' not in part.files[name].read(8)
    assert list(read_rows(tmp_path / name, part.files[name])) == [A, B, C]
    assert list(read_rows(tmp_path / name, part.files[f"side/{name}"])) == [B]
    assert compare_copy(part).failed == {"gone"}


def test_an_array_compares_by_type_shape_and_values():
    right = [[1, 2], [3, 70_000]]
    part = part_of([Case("array", None, whole_file(npy(right, "uint32")))], "t.npy")
    assert failed(part, {"t.npy": npy(right, ">u4", order="F")}) == set()
    for wrong in (
        npy(right, "int32"),
        npy([1, 2, 3, 70_000], "uint32"),
        npy([[1, 2], [3, 4]], "u4"),
    ):
        assert failed(part, {"t.npy": wrong}) == {"array"}
    assert failed(part, {"t.npy": npy([{}], object)}) == {"array", "stray rows"}


def test_any_other_file_compares_by_its_bytes():
    right = b"# Report\n42\n"
    expected = expected_output("report.md", Content(right))
    assert expected == [whole_file(right)]
    part = part_of([Case("report", None, expected[0])], "report.md")
    assert failed(part, {"report.md": right}) == set()
    assert failed(part, {"report.md": right + b"\n"}) == {"report"}
    assert failed(part, {"report.md": expected}) == {"report"}
    assert expected_output("rows.data", Content.of(jsonl([A]))) == [A]


@pytest.mark.parametrize("rows", [{"key": "id"}, {}], ids=str)
def test_floats_may_differ_by_the_tolerance_and_nothing_else_may(rows):
    rounded = [{**row, "score": round(row["score"], 10)} for row in (A, C)]
    assert failed(part_of(CASES, "o.jsonl", **rows), {"o.jsonl": rounded}) == {"first", "last"}
    part = part_of(CASES, "o.jsonl", tolerance=1e-9, **rows)
    assert failed(part, {"o.jsonl": rounded}) == set()
    assert failed(part, {"o.jsonl": rounded[::-1]}) == {"order"}
    assert failed(part, {"o.jsonl": [*rounded, A]}) == {"stray rows"}
    assert failed(part, {"o.jsonl": [rounded[0], {**C, "score": 1.3333}]}) == {"last"}
    assert failed(part, {"o.jsonl": [rounded[0], {**C, "score": str(C["score"])}]}) == {"last"}


def test_the_tolerance_holds_for_shuffled_rows_tables_and_arrays():
    chance = random.Random(0)
    rows = [{"x": chance.uniform(-1e6, 1e6), "y": [chance.random()]} for _ in range(300)]
    near = [{"x": row["x"] * (1 + 9e-7), "y": [row["y"][0] + 9e-7]} for row in rows]
    chance.shuffle(near)
    part = part_of([kept("all", row) for row in rows], "o.jsonl", tolerance=1e-6, ordered=False)
    assert failed(part, {"o.jsonl": near}) == set()
    part = part_of([Case("cell", None, {"x": "0.3333333333"})], "o.csv", tolerance=1e-9)
    assert failed(part, {"o.csv": csv_text([{"x": 1 / 3}]).encode()}) == set()
    part = part_of([Case("a", None, whole_file(npy([0.3], "f8")))], "o.npy", tolerance=1e-9)
    assert failed(part, {"o.npy": npy([0.1 + 0.2], "f8")}) == set()
