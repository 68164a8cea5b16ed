import datetime
import decimal
import gzip
import io
import random

import numpy
import pyarrow
import pytest
from pyarrow import parquet as pq

from curator_tui.base.errors import InputError
from curator_tui.data import formats, parquet, read_rows
from curator_tui.data.compression import compress
from curator_tui.data.content import Content, no_tick
from curator_tui.data.formats import pack, readable
from curator_tui.data.row_index import RowIndex
from curator_tui.data.shards import content_at, find_data
from curator_tui.toolkit import csv_text, jsonl

ROWS = [{"id": str(n), "text": f"café {n}\nand more"} for n in range(300)]
NAMES = [
    "a.jsonl",
    "a.jsonl.gz",
    "a.jsonl.zst",
    "a.parquet",
    "a.parquet.gz",
    "A.CSV.GZ",
    "a.csv.zst",
]


def packed(name, rows=ROWS):
    return pack(name, (csv_text if "csv" in name.lower() else jsonl)(rows).encode(), rows)


def indexed(name, content):
    index = RowIndex(name, content)
    index.build()
    return index


def values(index):
    return [index.form.read(record).value for _, block in index.blocks(no_tick) for record in block]


def as_parquet(table, **options):
    sink = io.BytesIO()
    pq.write_table(table, sink, **options)
    return sink.getvalue()


@pytest.mark.parametrize("name", NAMES)
def test_every_reader_gives_the_same_rows(name, tmp_path):
    (path := tmp_path / name).write_bytes(packed(name))
    assert list(read_rows(path)) == list(read_rows(path, Content(packed(name)))) == ROWS
    assert values(indexed(name, Content(path))) == ROWS
    text = (csv_text if "csv" in name.lower() else jsonl)(ROWS)
    shown = readable(Content(path))
    assert (shown.read().decode(), shown.count_lines()) == (text, text.count("\n"))


@pytest.mark.parametrize("suffix", ["jsonl", "jsonl.zst", "parquet", "csv.gz"])
def test_a_folder_of_shards_is_one_data_set(suffix, tmp_path):
    for number in range(12):
        data = packed(f"a.{suffix}", ROWS[25 * number : 25 * number + 25])
        (tmp_path / f"part-{number}.{suffix}").write_bytes(
            data.removesuffix(b"}\n") + b"}" * data.endswith(b"}\n")
        )
    for litter in ("_SUCCESS", f".part-0.{suffix}", "README.md", "dataset_info.json"):
        (tmp_path / litter).write_text("{}")
    assert list(read_rows(tmp_path)) == ROWS
    index = indexed("folder", content_at(tmp_path))
    assert values(index) == ROWS
    assert [index.row(n).value for n in (299, 0, 151)] == [ROWS[299], ROWS[0], ROWS[151]]


def test_shards_are_found_by_folder_or_pattern():
    files = {name: Content(b"") for name in ("out/b.jsonl", "out/a.jsonl", "outer.jsonl")}
    for name in ("out/", "out/*.jsonl"):
        assert [n for n, _ in find_data(files, name).files] == ["out/a.jsonl", "out/b.jsonl"]
    assert find_data(files, "out") is find_data(files, "in/") is None


@pytest.mark.parametrize("first", ["csv", "parquet"])
def test_shards_in_several_formats_are_all_read_and_copies_are_not(tmp_path, first):
    kinds = [first, "csv.gz", "jsonl", "parquet", "tsv"]
    for number, kind in enumerate(kinds):
        rows = ROWS[number * 60 :][:60]
        table = csv_text(rows).replace(",", "\t" if kind == "tsv" else ",")
        text = jsonl(rows) if kind == "jsonl" else table
        name = f"part-{number * 5}.{kind}"
        (tmp_path / name).write_bytes(pack(name, text.encode(), rows))
    for other in ("part-15.csv", "speakers.csv"):
        (tmp_path / other).write_text("id\nother\n")
    content = content_at(tmp_path)
    assert values(indexed("folder", content)) == list(read_rows(tmp_path)) == ROWS
    assert readable(content).count_lines() == len(ROWS)


def test_tables_with_other_columns_are_not_joined(tmp_path):
    (tmp_path / "1.csv").write_text("a,b\n1,2\n")
    (tmp_path / "2.csv").write_text("b,a\n1,2\n")
    index = indexed("folder", content_at(tmp_path))
    assert index.problem == "2.csv: its columns differ from those of the first shard"


def test_parquets_own_types_become_json():
    row = {
        "when": datetime.datetime(2024, 1, 2, 3, 4, 5),
        "price": decimal.Decimal("1.50"),
        "blob": b"\xff",
        "ratios": [float("nan"), 0.5, None],
        "inner": {"day": datetime.date(2024, 1, 2)},
    }
    table = pyarrow.Table.from_pylist([row])
    table = table.append_column("kind", pyarrow.array(["a"]).dictionary_encode())
    table = table.append_column("far", pyarrow.array([4_000_000], pyarrow.date32()))
    (found,) = values(indexed("a.parquet", Content(as_parquet(table))))
    assert found == {
        "when": "2024-01-02T03:04:05",
        "price": "1.50",
        "blob": "base64:/w==",
        "ratios": ["NaN", 0.5, None],
        "inner": {"day": "2024-01-02"},
        "kind": "a",
        "far": "12921-08-18",
    }


def test_a_large_parquet_file_is_not_read_whole(monkeypatch):
    monkeypatch.setattr(parquet, "_CACHED_BYTES", 100_000)
    numbers = numpy.random.default_rng(0).integers(1 << 60, size=400_000)
    data, read = as_parquet(pyarrow.table({"n": numbers}), row_group_size=10_000), []

    class Counting(io.BytesIO):
        def read(self, size=-1):
            read.append(len(chunk := super().read(size)))
            return chunk

    monkeypatch.setattr(Content, "open", lambda _: Counting(data))
    index = indexed("a.parquet", Content(data))
    assert (len(index), index.row(399_999).value) == (400_000, {"n": numbers[-1]})
    assert sum(read) < len(data) / 10
    for position in random.Random(0).sample(range(400_000), 50):
        assert index.row(position).value == {"n": numbers[position]}


@pytest.mark.parametrize("name", NAMES[1:4])
def test_a_file_that_is_cut_short_says_so(name, tmp_path):
    (path := tmp_path / name).write_bytes(packed(name)[:-20])
    with pytest.raises(InputError, match=rf"{name}:\d+: the \w+ data is damaged or cut short"):
        list(read_rows(path))
    assert indexed(name, Content(path)).problem.endswith("data is damaged or cut short")
    assert readable(Content(path)).read().endswith(b"data is damaged or cut short.]\n")


@pytest.mark.parametrize("name", [*NAMES[1:4], "a.npy"])
def test_no_damage_gives_a_traceback(name, tmp_path):
    numpy.save(tmp_path / "a.npy", numpy.arange(6).reshape(2, 3))
    whole = (tmp_path / name).read_bytes() if name == "a.npy" else packed(name, ROWS[:5])
    chance = random.Random(0)
    for _ in range(150):
        data = bytearray(whole)
        data[chance.randrange(len(data))] = chance.randrange(256)
        content = Content(bytes(data))
        assert readable(content).count_lines() >= 0
        readable(content).read()
        index = indexed(name, content)
        assert len(values(index)) == len(index)


def test_what_unpacks_past_the_limit_is_cut(monkeypatch):
    monkeypatch.setattr(formats, "MAX_UNPACKED_BYTES", 1 << 20)
    content = Content(compress(b"{}\n" * 1_000_000, "zstd"))
    assert readable(content).read().endswith(b"over the limit of 1 MB when unpacked.]\n")
    index = RowIndex("a.jsonl.zst", content)
    index.build(most_bytes=1 << 20)
    assert (index.is_cut, index.problem) == (True, "only its first 1 MB are shown")


def test_the_first_rows_of_a_compressed_file_do_not_wait_for_the_last():
    index, seen = RowIndex("a.gz", Content(gzip.compress(jsonl(ROWS * 30).encode()))), []
    index.build(lambda: seen.append((len(index), index.row(0).value)))
    assert seen[0][1] == ROWS[0]
    assert 0 < seen[0][0] < len(index) == 9000


def test_an_array_reads_as_its_type_and_shape_then_its_entries(tmp_path):
    numpy.save(tmp_path / "a.npy", numpy.arange(4, dtype=">u2").reshape(2, 2))
    assert list(read_rows(tmp_path / "a.npy")) == [
        {"dtype": "uint16", "shape": [2, 2]},
        [0, 1],
        [2, 3],
    ]


def test_text_that_starts_as_parquet_does_is_text():
    assert values(indexed("a.csv", Content(b"PAR1,PAR2\n1,2\n"))) == [{"PAR1": "1", "PAR2": "2"}]
