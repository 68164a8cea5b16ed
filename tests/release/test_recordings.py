"""What release 1 recorded still verifies, resumes, exports and reports as it did then."""

import json
import shutil

import pytest

from curator_tui import DataCuratorEnvironment
from tests.release.observe import (
    RELEASE,
    exported_rows,
    json_lines,
    stored,
    task_at_seed_0,
    text_of,
)

EXPECTED = stored("expected.json")
OWN_TASKS = [f"--tasks={RELEASE / 'tasks' / name}" for name in ("workspace.json", "own_tools.json")]


def assert_same_rows(rows, released):
    """A row may gain top-level keys. Nothing else changes, not even the order of a call's keys."""
    assert len(rows) == len(released)
    for number, (row, then) in enumerate(zip(rows, released, strict=True), 1):
        now = {key: row[key] for key in then if key in row}
        assert now == then, f"row {number}"
        assert json.dumps(now) == json.dumps(then), f"row {number}"


def test_every_finished_recording_verifies(cli):
    done = cli("verify", RELEASE / "recordings", *OWN_TASKS, "--strict", "--json")
    assert [row["status"] for row in json_lines(done.stdout)] == ["verified"] * EXPECTED["episodes"]


@pytest.mark.parametrize("name", EXPECTED["unfinished"])
def test_an_unfinished_recording_resumes_in_its_own_file(cli, tmp_path, name):
    case, unfinished = EXPECTED["unfinished"][name], RELEASE / "unfinished" / f"{name}.jsonl"
    shutil.copytree(RELEASE / "tasks", tmp_path, dirs_exist_ok=True)
    (tmp_path / "out").mkdir()
    shutil.copy(unfinished, tmp_path / "out")

    cli(*case["arguments"], "--out", "out", "--resume")

    [recording] = (tmp_path / "out").glob("*.jsonl")
    assert text_of(recording).startswith(text_of(unfinished))
    *events, end = json_lines(text_of(recording))
    steps = sum(event["type"] == "step" for event in events)
    assert {"outcome": end["outcome"], "score": end["score"], "steps": steps} == case["result"]
    cli("verify", recording, *OWN_TASKS, "--strict")


@pytest.mark.parametrize("name", EXPECTED["exports"])
def test_an_export_is_as_released(cli, tmp_path, name):
    output = tmp_path / ("atif" if name.startswith("atif") else "rows.jsonl")
    cli("export", RELEASE / "recordings", "-o", output, *EXPECTED["exports"][name])
    assert_same_rows(exported_rows(output), exported_rows(RELEASE / "exports" / f"{name}.jsonl.gz"))


def test_the_report_is_as_released(cli, tmp_path):
    shutil.copytree(RELEASE / "recordings", tmp_path / "recordings")
    report = json.loads(cli("report", "recordings", "--json").stdout)
    for row, then in zip(report, stored("report.json"), strict=True):
        assert {key: row[key] for key in then if key in row} == pytest.approx(then)


def test_every_bundled_task_is_as_released(tmp_path):
    released = stored("bundled_tasks.json")
    with DataCuratorEnvironment(tmp_path, allow_unconfined=True) as environment:
        now = {
            task_id: task_at_seed_0(environment, tmp_path, f"{task_id}@{then['content_hash']}")
            for task_id, then in released.items()
        }
    assert now == released
