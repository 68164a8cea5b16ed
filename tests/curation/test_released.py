import json
import os
import zipfile

import pytest

from curator_tui.base.errors import InputError, UnknownTaskError
from curator_tui.core.catalog import Catalog
from curator_tui.core.recording_files import read_recording
from curator_tui.curation import load_task
from curator_tui.curation.authoring.scaffold import new_task
from curator_tui.curation.released import release
from curator_tui.sandbox import shared_sandbox


def change(folder):
    spec = folder / "task.toml"
    spec.write_text(spec.read_text().replace("version = 1", "version = 2"))
    (folder / "objective.md").write_text("Something else.")


@pytest.fixture
def archive(tmp_path):
    """The first form of a task that has changed since."""
    folder = new_task("mine", tmp_path / "tasks")
    path = release(folder)
    change(folder)
    return path


def test_releasing_changes_no_hash_and_gives_the_same_bytes_again(tmp_path):
    folder = new_task("mine", tmp_path)
    before = load_task(folder).content_hash
    first = release(folder).read_bytes()
    assert (load_task(folder).content_hash, release(folder).read_bytes()) == (before, first)


def test_a_form_is_found_by_its_hash_or_version_and_is_not_listed(tmp_path, archive):
    catalog = Catalog([tmp_path / "tasks"])
    assert [task.info.version for task in catalog.tasks if task.info.id == "mine"] == [2]
    old = catalog.by_id("mine", archive.stem)
    assert (old.info.id, old.content_hash) == ("mine", archive.stem)
    assert old.instance(0).objective != catalog.find("mine").instance(0).objective
    assert catalog.find("mine@v1") is catalog.find(f"mine@{archive.stem[:8]}") is old
    with pytest.raises(UnknownTaskError, match=rf"no form 'v3'; it has .*@{archive.stem[:8]} \(v1"):
        catalog.find("mine@v3")


def test_recordings_and_batches_outlive_a_change(cli, tmp_path):
    folder = new_task("mine", tmp_path / "tasks")
    entry = {"id": "entry", "task_id": "mine", "instructions": "Submit."}
    entry["expected_actions"] = [{"command": "submit"}]
    (tmp_path / "tasks" / "set.json").write_text(json.dumps([entry]))
    run = ("run", "mine", "entry", "--tasks=tasks", "--agent=oracle")
    cli(*run)
    cli("task", "release", folder)
    change(folder)
    (scratch := tmp_path / "scratch").mkdir()
    cli(*run, "--seeds=0-1", "--resume", "--workers=2", env=os.environ | {"TMPDIR": str(scratch)})
    starts = [read_recording(path).start for path in tmp_path.glob("trajectories/*.jsonl")]
    assert (len(starts), len({start.task.content_hash for start in starts})) == (4, 2)
    assert not list(scratch.glob("curator-released-*"))
    cli("verify", "trajectories", "--tasks=tasks", "--strict")


@pytest.mark.parametrize("damage", ["cut", "edited"])
def test_a_damaged_form_is_refused_and_hides_nothing(tmp_path, archive, damage):
    if damage == "cut":
        archive.write_bytes(archive.read_bytes()[:100])
    else:
        with zipfile.ZipFile(archive, "a") as opened:
            opened.writestr("extra.py", "")
    catalog = Catalog([tmp_path / "tasks"])
    with pytest.raises(InputError, match=r"\.zip: is damaged"):
        catalog.by_id("mine", archive.stem)
    assert catalog.find("mine").info.version == 2


def test_an_instance_names_its_faults_their_repairs_and_their_rows(tmp_path):
    instance = load_task(new_task("mine", tmp_path)).instance(0)
    [repair] = instance.repairs(shared_sandbox(trusted=True))
    assert instance.faults == (repair.fault,) == ("minimum length",)
    assert repair.code == instance.solution().stages[-1]
    assert repair.rows
    for row in repair.rows:
        assert (row.expected, row.actual) == (row.input, None)
        assert len(row.input["completion"]) <= 3
