import csv
import gzip
import io
import tempfile
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.data import read_rows, row_index
from curator_tui.data.content import Content, no_tick
from curator_tui.data.records import MAX_ROW_BYTES
from curator_tui.data.row_index import RowIndex
from curator_tui.data.shards import Shards
from curator_tui.data.values import ABSENT
from curator_tui.tui.preview.selection import Query

ROWS = '{"a": "é"}\n{"a": 2}\n'


@pytest.fixture(autouse=True)
def tiny_blocks(monkeypatch):
    """So that a few rows cross many block boundaries."""
    monkeypatch.setattr(row_index, "BLOCK_BYTES", 16)


def indexed(data, name="rows.jsonl"):
    dataset = RowIndex(name, Content(data.encode() if isinstance(data, str) else data))
    dataset.build()
    return dataset


def searched(text, dataset):
    return [at for _, found in Query(text).positions(dataset, no_tick) for at in found]


def rows(dataset):
    return [dataset.row(position) for position in range(len(dataset))]


def values(dataset):
    return [row.value for row in rows(dataset) if row.parsed]


@given(st.lists(st.text("ab \0é", max_size=40), min_size=1), st.sampled_from(["\n", "\r\n"]))
def test_every_line_is_found_by_its_number(lines, ending):
    dataset = indexed("text" + ending + ending.join(lines) + ending, "notes.txt")
    assert [row.text for row in rows(dataset)] == ["text", *lines]
    for position in range(len(dataset)):
        assert dataset.position_of(position + 1) == dataset.line(position) - 1 == position


@given(
    st.lists(st.lists(st.text('a,;"\n é', max_size=30), min_size=2, max_size=2)),
    st.sampled_from(",;\t|"),
)
def test_a_table_reads_as_the_csv_module_wrote_it(table, separator):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator)
    writer.writerow(["x", "y"])
    starts = []
    for cells in table:
        starts.append(text.getvalue().count("\n") + 1)
        writer.writerow(cells)
    filled = [cells for cells in table if "".join(cells).strip(" ")]
    dataset = indexed(text.getvalue(), "t.csv")
    assert values(dataset) == [{"x": x, "y": y} for x, y in filled]
    assert [dataset.line(position) for position in range(len(dataset))] == starts
    assert [dataset.position_of(line) for line in starts] == list(range(len(table)))


@given(st.binary(), st.sampled_from(["a.jsonl", "a.csv", "a.txt"]), st.sampled_from([b"", b'a,"']))
def test_any_bytes_can_be_read(data, name, start):
    dataset = indexed(start + data, name)
    assert dataset.indexed
    assert len(rows(dataset)) == sum(len(records) for _, records in dataset.blocks(no_tick))


@pytest.mark.parametrize(
    "data",
    [
        ROWS.encode("utf-8-sig"),
        ROWS.encode("utf-16"),
        ROWS.encode("utf-16-be"),
        ROWS.encode("utf-32"),
        ROWS.replace("\n", "\r\n").encode(),
        ROWS.replace("\n", "\r").encode(),
        ROWS.replace("\n", "\n \n\n").encode(),
        ROWS.rstrip().encode(),
        gzip.compress(ROWS.encode(), mtime=0),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(data):
    dataset = indexed(data)
    assert (values(dataset), dataset.row_count) == ([{"a": "é"}, {"a": 2}], 2)
    assert not any(row.problem for row in rows(dataset))


def test_a_converted_copy_has_no_name_to_leave_behind(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(row_index, "BLOCK_BYTES", 1 << 15)
    dataset = indexed((ROWS * 100_000).encode("utf-16"))
    assert (dataset.row(199_999).value, list(tmp_path.iterdir())) == ({"a": 2}, [])


@pytest.mark.parametrize(
    "text",
    [
        'a,b\r1,"x\ny"\r2,z\r',
        'a, b\n1, "x\ny"\n2, z\n',
        'a,b,\n1,"x\ny",\n2,z,\n',
        'a,b\n1,"x\ny"\n,\n2,z\n,\n',
        'Sales 2024\n\na;b\n1;"x\ny"\n2;z\n',
        'sep=;\nSales;\na;b\n1;"x\ny"\n2;z\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text, monkeypatch):
    monkeypatch.setattr(row_index, "BLOCK_BYTES", 1 << 15)
    dataset, wanted = indexed(text, "t.csv"), [{"a": "1", "b": "x\ny"}, {"a": "2", "b": "z"}]
    assert (values(dataset), dataset.row_count) == (wanted, 2)
    assert [v for block in dataset.scan(no_tick) for v in block.values if v is not ABSENT] == wanted
    assert list(read_rows(Path("t.csv"), Content.of(text))) == wanted
    shards = [
        ("0.csv.gz", Content(gzip.compress(text.encode()))),
        ("1.csv", Content(text.encode("utf-16"))),
        ("2.csv", Content(text.encode("utf-8-sig"))),
    ]
    joined = RowIndex("t/", Shards(files=tuple(shards)))
    joined.build()
    assert values(joined) == wanted * 3


def test_one_column_with_stray_commas_is_no_title_over_a_header():
    assert indexed("text\nwell, yes\nwell, no\n", "t.csv").form.header == ("text",)


def test_a_json_list_of_objects_gives_rows_and_any_other_document_gives_lines():
    assert values(indexed('[\n {"a": 1},\n {"a":\n 2}\n]', "a.json")) == [{"a": 1}, {"a": 2}]
    for text in ("[\n1,\n2]", '[\n{"a": 1},\n{', '{\n"a": 1\n}'):
        assert [row.text for row in rows(indexed(text, "a.json"))] == text.split("\n")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
def test_a_full_temporary_folder_is_explained(monkeypatch):
    monkeypatch.setattr(row_index, "BLOCK_BYTES", 1 << 15)
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda **_: open("/dev/full", "r+b", 0))  # noqa: PTH123, SIM115
    dataset = indexed(gzip.compress(ROWS.encode() * 100_000))
    assert dataset.problem.endswith("the temporary folder: No space left on device")


def test_a_spreadsheets_hint_and_odd_column_names():
    dataset = indexed('\ufeffsep=;\r\na,b;;x;x\r\n5" disk;2;3;4\r\n', "T.CSV")
    assert values(dataset) == [{"a,b": '5" disk', "#2": "2", "x": "3", "x#4": "4"}]
    assert dataset.line(0) == 3


@pytest.mark.parametrize(
    ("name", "data", "problem"),
    [
        ("a.jsonl", b'{}\n{"a": \n{}', "not valid JSON: Expecting value at column 6"),
        ("a.jsonl", b'{}\n"\xff"\n{}', "byte 0xFF is not UTF-8"),
        (
            "a.jsonl",
            b"{}\n" + b"[" * 50_000 + b"\n{}",
            "nested deeper than the limit of 100 levels",
        ),
        ("a.csv", b"a,b\n1,2\n1,2,3\n1,2", "3 cells, not 2"),
        ("a.csv", b'a,b\n1,2\n1,"2\n1,2', "a quote is never closed"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_broken_line_says_why_and_spoils_no_other(name, data, problem):
    assert [row.problem for row in rows(indexed(data, name))] == [None, problem, None]


def test_a_line_over_the_limit_is_cut_and_the_next_is_whole():
    dataset = indexed('{}\n"' + "x" * (3 * MAX_ROW_BYTES) + '"\n[1]\n')
    _, long, last = rows(dataset)
    assert MAX_ROW_BYTES <= len(long.text) < MAX_ROW_BYTES + 100
    assert (long.problem, last.value, dataset.line(2)) == (None, [1], 3)


def test_rows_can_be_read_while_indexing_goes_on():
    dataset = RowIndex("a.jsonl", Content.of(ROWS * 50))
    seen = []
    dataset.build(lambda: seen.append((len(dataset), dataset.row(0).value)))
    assert seen[0][0] < len(dataset) == 100
    assert seen[0][1] == {"a": "é"}


def test_a_missing_or_damaged_file_is_explained(tmp_path):
    assert indexed(tmp_path / "gone").problem == "cannot be read: No such file or directory"
    assert "damaged" in indexed(gzip.compress(ROWS.encode())[:-9]).problem


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("CAFÉ", [0, 1]),
        ("\\u00e9", [0]),
        ('say "hi"', [2]),
        ("↵", [2]),
        ("U+200B", [3]),
        ("[redacted]", [4]),
        (".*", []),
    ],
)
def test_search_finds_text_as_the_file_or_the_screen_spells_it(typed, found):
    lines = ['"caf\\u00e9"', '"Café"', '"say \\"hi\\"\\n"', '"a\\u200b"', "broken [REDACTED]"]
    assert searched(typed, indexed("\n".join(lines))) == found


def test_search_sees_through_a_tables_quoting_but_not_its_header():
    dataset = indexed('said,n\n"say ""hi""",1\n', "a.csv")
    assert searched('say "hi"', dataset) == [0]
    assert searched("said", dataset) == []
