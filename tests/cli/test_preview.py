import pytest

from curator_tui.cli import main
from curator_tui.data import read_rows
from curator_tui.data.formats import pack
from curator_tui.data.opening import open_data, pairing_key
from curator_tui.toolkit import jsonl
from curator_tui.tui.preview.app import PreviewApp
from tests.tui.preview.test_questions import ROWS, answer
from tests.tui.preview.test_widget import see


def saved(path, rows=ROWS):
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(pack(path.name, jsonl(rows).encode(), rows))
    return path


def app_on(*paths):
    files = [(str(path), open_data(path)) for path in paths]
    return PreviewApp(files, pairing_key(files, None))


def test_without_a_terminal_two_files_print_their_changes(cli, tmp_path):
    saved(tmp_path / "a.jsonl.gz")
    saved(tmp_path / "b" / "0.parquet", [*ROWS[1:-1], ROWS[-1] | {"score": 99}])
    assert cli("preview", "a.jsonl.gz", "b").stdout.splitlines() == [
        "12 rows before, 11 after: 1 dropped, 1 altered, 0 added.",
        'Dropped, old line 1: {"id": 0, "score": 0, "source": "web"}',
        "Altered, old line 12 -> new line 11: score: 5 -> 99",
    ]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing.jsonl"], "missing.jsonl: "),
        (["empty"], "empty: is a folder with no data file in it"),
        (["cut.parquet"], "cut.parquet: the Parquet data is damaged or cut short"),
        (["a.jsonl", "a.jsonl", "--key", "Id"], "a.jsonl: its first rows have no field 'Id'"),
        (["a.jsonl"], "this needs a terminal"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, monkeypatch, capsys, arguments, message):
    saved(tmp_path / "a.jsonl")
    (tmp_path / "empty").mkdir()
    (tmp_path / "cut.parquet").write_bytes(saved(tmp_path / "a.parquet").read_bytes()[:-9])
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["curator-tui", "preview", *arguments])
    with pytest.raises(SystemExit, match="2"):
        main()
    (line,) = capsys.readouterr().err.splitlines()
    assert line.startswith(f"error: {message}")


def test_the_key_is_a_field_that_is_named_like_one_and_is_one(tmp_path):
    rows = [{"user_id": 1, "valid": n, "docId": n} for n in range(5)]
    path = saved(tmp_path / "a.jsonl", rows)
    assert pairing_key([("a.jsonl", open_data(path))], None) == "docId"


async def test_two_files_of_one_name_open_on_their_changes(tmp_path):
    app = app_on(saved(tmp_path / "old" / "a.jsonl"), saved(tmp_path / "new" / "a.jsonl", ROWS[2:]))
    async with app.run_test(size=(80, 24)) as pilot:
        screen = await see(pilot)
        assert " 1 old  2 new  3 Changes " in screen and "-2 dropped" in screen
        assert "Dropped · first file line 1" in screen
        assert "Count its values" in await see(pilot, "f1")


async def test_the_listed_rows_or_counts_are_saved_to_a_new_file(tmp_path):
    path = saved(tmp_path / "a.jsonl")
    async with app_on(path).run_test(size=(200, 24)) as pilot:
        await answer(pilot, "w", "id < 3")
        await see(pilot, "o", "o")
        assert "already exists" in await answer(pilot, "ctrl+s", str(path))
        assert "must end in" in await answer(pilot, "end", str(tmp_path / "b.xlsx"))
        await see(pilot, "escape")
        for name in ("b.parquet", "b.jsonl.zst", "b.json"):
            await answer(pilot, "ctrl+s", str(tmp_path / name))
            assert list(read_rows(tmp_path / name)) == ROWS[2::-1]
        await answer(pilot, "F", "source")
        await answer(pilot, "ctrl+s", str(tmp_path / "b.csv"))
    assert list(read_rows(tmp_path / "b.csv")) == [{"value": "web", "rows": "3"}]
    assert list(read_rows(path)) == ROWS
