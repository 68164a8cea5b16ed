import contextlib
import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from curator_tui.base.display import visible
from curator_tui.base.errors import InputError
from curator_tui.core.config import load_config
from curator_tui.data import read_records, read_table, read_toml

ROWS = [{"a": "é\u2028ü"}, {"a": [1, {"b": "]"}]}]
LINES = "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS)


@pytest.fixture
def saved(tmp_path):
    def save(data):
        path = tmp_path / "file"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return save


@pytest.mark.parametrize(
    "data",
    [
        LINES.rstrip(),
        LINES.replace("\n", "\r\n"),
        LINES.replace("\n", "\r"),
        "\n" + LINES.replace("\n", "\n  \n"),
        LINES.replace("\n", "\n\ufeff"),
        *(
            LINES.encode(name)
            for name in ("utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
        ),
        gzip.compress(LINES.encode("utf-16"), mtime=0),
        json.dumps(ROWS),
        json.dumps(ROWS, indent=2) + "\n\n",
        "\n".join(json.dumps(row, indent=1) for row in ROWS),
    ],
)
def test_records_are_the_same_however_they_were_saved(saved, data):
    assert [row for _, row in read_records(saved(data))] == ROWS


def test_records_of_a_list_know_their_lines(saved):
    assert [line for line, _ in read_records(saved('\n[\n {"a": 1},\n\n {}\n]'))] == [3, 5]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ('{}\n\n{"a": }\n', "file:3: not valid JSON"),
        ('[{},\n{"a"}]', "file:2: not valid JSON"),
        (b'{}\n{"a": "caf\xe9"}\n', "file:2: byte 0xE9 is not UTF-8"),
        (gzip.compress(LINES.encode(), mtime=0)[:-12], "gzip data is damaged"),
        ("[" * 101 + "]" * 101, "nested deeper"),
        ("[" * 200_000, "nested deeper"),
        ('{"a": ' + "9" * 5000 + "}", "too many digits"),
    ],
    ids=range(7),
)
def test_bad_records_name_the_line_and_cause(saved, data, message):
    with pytest.raises(InputError, match=message):
        list(read_records(saved(data)))


def test_a_missing_file_and_a_folder_are_named(tmp_path):
    for path in (tmp_path, tmp_path / "gone"):
        with pytest.raises(InputError, match="cannot be read"):
            list(read_records(path))


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("hint", [False, True])
def test_tables_as_spreadsheets_save_them(saved, separator, hint):
    text = "sep=,\r\n" * hint + 'id, text\r\n,\r\n007,"two\nlines"\r\n8\r\n'
    rows = list(read_table(saved(text.replace(",", separator).encode("utf-8-sig"))))
    assert rows == [
        (3 + hint, {"id": "007", "text": "two\nlines"}),
        (5 + hint, {"id": "8", "text": ""}),
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [("a = 1\nb = \n", "file:2: not valid TOML"), ("a." * 100_000 + "a = 1", "nested deeper")],
    ids=["syntax", "depth"],
)
def test_bad_toml_is_named(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_toml(saved(text))


@given(st.integers(0, len(LINES)), st.binary(max_size=4), st.integers(0, 3))
def test_random_damage_gives_records_or_a_message(saved, at, junk, dropped):
    data = LINES.encode()
    path = saved(data[:at] + junk + data[at + dropped :])
    for reader in (read_records, read_table):
        with contextlib.suppress(InputError):
            assert all(line >= 1 for line, _ in reader(path))


def test_the_config_names_an_unknown_key(private_home):
    (private_home / "config.toml").write_text('tasks = ["mine"]\n')
    assert load_config().tasks == (private_home / "mine",)
    (private_home / "config.toml").write_text('task = ["mine"]\n')
    with pytest.raises(InputError, match=r"config\.toml: task: unknown key"):
        load_config()


def test_invisible_characters_are_made_visible():
    assert visible("[/x]\x1b[2J\n\u200b\ud800é中") == "[/x]␛[2J↵‹U+200B›‹U+D800›é中"
    assert visible("a\n\tb\r", keep_lines=True) == "a\n\tb␍"
