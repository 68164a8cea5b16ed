import json

import pytest

from curator_tui.core.catalog import Catalog
from curator_tui.core.recording_files import read_recording
from curator_tui.curation.authoring.scaffold import new_task


def test_a_name_that_is_both_means_the_folder(tmp_path, monkeypatch):
    folder, catalog = new_task("task_1_bias", tmp_path), Catalog()
    assert catalog.find("task_1_bias").folder != folder
    monkeypatch.chdir(tmp_path)
    assert catalog.find("task_1_bias").folder.samefile(folder)
    assert catalog.by_id("task_1_bias").folder != folder


def test_a_folder_is_played_and_not_its_bundled_namesake(cli, tmp_path):
    folder = new_task("task_1_bias", tmp_path / "mine")
    episode = json.loads(cli("run", "mine/task_1_bias", "--agent", "noop", "--json").stdout)
    played = read_recording(tmp_path / episode["trajectory"]).start.task
    assert played.content_hash == Catalog().find(str(folder)).content_hash


@pytest.mark.parametrize("other", ["task_1_bias", "theirs/task_1_bias"])
def test_two_tasks_of_one_id_are_refused(cli, tmp_path, other):
    for owner in ("mine", "theirs"):
        new_task("task_1_bias", tmp_path / owner)
    done = cli("run", "mine/task_1_bias", other, "--agent", "oracle", expect=2)
    assert f"mine/task_1_bias and {other} both have the id task_1_bias" in done.stderr
    assert not (tmp_path / "trajectories").exists()
