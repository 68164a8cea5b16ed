"""Each limit of docs/files.md refuses by name. Large ones are lowered, to keep this quick."""

import gzip
import os
import sys
import threading
from pathlib import Path

import pytest

from curator_tui.agents.scripted import read_script
from curator_tui.base.errors import InputError
from curator_tui.core import recording_files
from curator_tui.core.recording_files import read_recording
from curator_tui.curation.folder import hash_folder
from curator_tui.curation.importing.inputs import read_data
from curator_tui.data import read_records, size_limits, text
from curator_tui.eval_sets.loader import AgentEvalSetLoader

START = (
    (Path(__file__).parents[1] / "fixtures/recordings/format-1.jsonl").read_text().split("\n")[0]
)
needs_pipes = pytest.mark.skipif(sys.platform == "win32", reason="it has no named pipes")


@pytest.mark.parametrize(
    ("name", "head", "piece", "times", "read", "message"),
    [
        ("a.jsonl", "", "\n", 200_000, read_script, "blank lines in a row"),
        ("a.json", "[", "{},", 3_000_000, read_script, "brackets, commas and colons"),
        ("a.csv", "a", ",b", 30_000, read_data, "columns"),
        ("a.csv", "a,b\n", ",", 1_100_000, read_data, "separators"),
        ("a.csv", "a,b\n", ",\n", 110_000, read_data, "empty rows"),
        ("a.xml", "<set>", "<a/>", 2_100_000, AgentEvalSetLoader, "tags and attributes"),
    ],
    ids=range(6),
)
def test_a_small_archive_of_much_is_refused(tmp_path, name, head, piece, times, read, message):
    path = tmp_path / f"{name}.gz"
    path.write_bytes(gzip.compress((head + piece * times).encode(), 1))
    with pytest.raises(InputError, match=f"{name}.*over the limit of .*{message}"):
        read(path)


def test_what_is_held_adds_up_over_lines(tmp_path):
    path = tmp_path / "rows.jsonl"
    path.write_text(f'{{"a": "{"," * 5000}"}}\n' * 10)
    assert len(list(read_records(path, size_limits.SizeTally(path, 5000)))) == 10
    path.write_text(f'{{"a": {[0] * 2000}}}\n' * 10)
    with pytest.raises(InputError, match="5,000 values"):
        list(read_records(path, size_limits.SizeTally(path, 5000)))


@pytest.mark.parametrize(
    ("module", "limit"), [(recording_files, "MAX_LINES"), (size_limits, "MAX_HELD_CHARS")]
)
def test_a_recording_cannot_go_on_for_ever(tmp_path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 100)
    path = tmp_path / "long.jsonl"
    path.write_text(START + '\n{"type": "tick", "seconds": 1}' * 100)
    with pytest.raises(InputError, match="over the limit of 100 "):
        read_recording(path)


@needs_pipes
def test_a_pipe_is_read_unless_nothing_writes_to_it(tmp_path, monkeypatch):
    os.mkfifo(pipe := tmp_path / "pipe")
    with monkeypatch.context() as patch:
        patch.setattr(text, "PIPE_SECONDS", 0)
        with pytest.raises(InputError, match="nothing writes"):
            read_script(pipe)
    monkeypatch.setattr(text, "PIPE_SECONDS", 60)
    threading.Thread(target=pipe.write_text, args=['{"command": "submit"}'], daemon=True).start()
    assert read_script(pipe) == [{"command": "submit"}]
    with pytest.raises(InputError, match="pipe or a device"):
        hash_folder(tmp_path)
