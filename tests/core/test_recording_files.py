import getpass
import json
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from curator_tui.base.display import without_host_details
from curator_tui.base.errors import InputError, RecordingError
from curator_tui.core.catalog import Catalog
from curator_tui.core.recording_files import read_recording, read_recordings
from curator_tui.core.replay import resume

LIST = {"command": "list_directory"}


@pytest.fixture
def path(start):
    session = start()
    session.save("pipeline.py", "import json\njson.loads('{')\n")
    session.step({"command": "execute_pipeline"})
    session.step({"command": "submit"})
    return session.recording.path


def test_events_hold_what_the_format_promises(path):
    first, edit, run, _, end = map(json.loads, path.read_text().splitlines())
    assert (first["type"], first["format"], first["task_id"]) == ("start", 2, "task_1_bias")
    assert first["data"]["raw_dataset.jsonl"]["lines"] == run["run"]["input_rows"] > 30
    assert edit["actor"] == "human" and "json.loads" in edit["edit"]["text"]
    assert (end["type"], end["outcome"], end["score"]) == ("end", "submitted", 0)


def test_nothing_of_the_host_is_recorded(path):
    text = path.read_text()
    assert "<python>" in text
    for detail in (sys.base_prefix, str(Path.home()) + "/", "/tmp", f"/{getpass.getuser()}"):
        assert detail not in text


def test_errors_lose_keys_and_folders(monkeypatch):
    monkeypatch.setenv("SOME_API_KEY", "sk-123456789")
    text = f"bad key sk-123456789 in '{Path.home()}/secret/agent.py' for http://localhost/v1/x"
    assert (
        without_host_details(text) == "bad key <secret> in '…/agent.py' for http://localhost/v1/x"
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda lines: [lines[0].replace('"format": 2', '"format": 3')], ":1: format 3 is newer"),
        (lambda lines: lines[1:], ":1: not a recording"),
        (lambda lines: [lines[0], "{oops", *lines[1:]], ":2: not valid JSON"),
        (lambda lines: [lines[0], *lines[2:]], ":2: step 2 where step 1 belongs"),
        (lambda lines: [*lines, lines[-1]], ":6: an event follows the end"),
        (lambda lines: [lines[0], '{"type": "end"}'], ":2: seconds: is missing"),
        (lambda lines: [lines[0], "[]"], ":2: type: must be one of"),
        (lambda lines: [], ": is empty"),
    ],
)
def test_damage_is_named(path, change, message):
    path.write_text("\n".join(change(path.read_text().splitlines())))
    with pytest.raises(InputError, match=path.name + message):
        read_recording(path)


def test_a_torn_last_line_is_dropped_with_a_warning(path):
    path.write_bytes(path.read_bytes()[:-20])
    recording = read_recording(path)
    assert (len(recording.steps), recording.end) == (3, None)
    assert ":5: the last line is torn" in recording.warning


def test_one_damaged_file_does_not_hide_the_others(path):
    (path.parent / "0.jsonl").write_text("nonsense")
    damaged = []
    assert [found.path for found in read_recordings([path.parent, path], damaged.append)] == [path]
    assert [error.source.name for error in damaged] == ["0.jsonl"]


def test_an_unwritable_folder_is_reported_at_the_start(start, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(RecordingError, match="cannot record"):
        start(record_to=tmp_path / "file" / "below")


def test_a_step_that_cannot_be_written_does_not_happen(start):
    session = start()
    before, limits = session.recording.path.read_bytes(), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (len(before) + 50, limits[1]))
    try:
        with pytest.raises(RecordingError, match="cannot record"):
            session.save("a.py", "x = 1\n")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "a.py" not in session.workspace.code
    assert session.recording.path.read_bytes() == before
    assert session.save("a.py", "x = 1\n").number == 1


def test_every_step_that_was_shown_survives_a_kill(tmp_path):
    program = f"""
from curator_tui import DataCuratorEnvironment
env = DataCuratorEnvironment({str(tmp_path)!r}, allow_unconfined=True)
env.reset()
for _ in range(14):
    print(env.step({{"command": "execute_pipeline"}})[3]["step"], flush=True)
input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as player:
        shown = [player.stdout.readline() for _ in range(3)]
        player.send_signal(signal.SIGKILL)
        shown += player.stdout.readlines()
    (path,) = tmp_path.glob("*.jsonl")
    session = resume(path, Catalog(), allow_unconfined=True)
    assert session.state.step_count >= int(shown[-1]) >= 3
    assert session.step(LIST).number == session.state.step_count
    session.close()
