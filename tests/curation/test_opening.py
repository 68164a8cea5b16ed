import errno
import os
import subprocess
from contextlib import closing

import pytest

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.curation.importing.watching import Usage
from curator_tui.curation.opening.pipeline import OwnPipeline
from curator_tui.sandbox import shared_sandbox
from curator_tui.toolkit import jsonl
from tests.curation.importing.examples import PIPELINE, make_rows, snapshot, write

BROKEN = PIPELINE % "rows = rows[:5]"
FIXED = PIPELINE % "rows = rows[:50]"


@pytest.fixture
def folder(tmp_path):
    files = {"pipeline.py": BROKEN, "raw_dataset.jsonl": jsonl(make_rows())}
    write(tmp_path / "mine", files | {"processed_dataset.jsonl": "old", "notes.md": "Mine"})
    return tmp_path / "mine"


def opened(folder):
    usage = Usage([folder / "raw_dataset.jsonl"])
    return OwnPipeline(folder, usage, shared_sandbox(trusted=True), None, 10)


def repair(pipeline):
    return pipeline.changes({"pipeline.py": pipeline.code["pipeline.py"].replace(":5]", ":50]")})


def test_running_and_editing_leave_the_folder_alone_and_can_be_taken_up_again(folder):
    before, pipeline = snapshot(folder), opened(folder)
    assert {*pipeline.code, *pipeline.data} == {"pipeline.py", "raw_dataset.jsonl"}
    assert pipeline.layout.key == "id"
    with closing(pipeline.session()) as session:
        session.save("pipeline.py", FIXED)
        session.step({"command": "execute_pipeline"})
        assert "10 dropped" in session.recording.steps[-1].observation.changes
    assert snapshot(folder) == before
    with closing(opened(folder).session()) as session:
        assert "[:50]" in session.workspace.code["pipeline.py"]
    write(folder, {"pipeline.py": BROKEN + "print()\n"})
    with closing(opened(folder).session()) as session:
        assert "[:5]" in session.workspace.code["pipeline.py"]


@pytest.mark.parametrize(
    ("encoding", "ending"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")]
)
def test_accepting_changes_only_the_edited_line(folder, encoding, ending):
    write(folder, {"pipeline.py": BROKEN.replace("\n", ending).encode(encoding)})
    (folder / "pipeline.py").chmod(0o700)
    before, pipeline = snapshot(folder), opened(folder)
    pipeline.apply(repair(pipeline))
    assert snapshot(folder) == before | {
        "pipeline.py": FIXED.replace("\n", ending).encode(encoding)
    }
    assert os.access(folder / "pipeline.py", os.X_OK)


def test_the_patch_of_edits_that_were_not_accepted_applies(folder):
    pipeline = opened(folder)
    patch = pipeline.patch(repair(pipeline) | {"lib/new.py": "x = 1"})
    subprocess.run(["git", "apply"], input=patch, cwd=folder, text=True, check=True)
    assert [(folder / n).read_text() for n in ("pipeline.py", "lib/new.py")] == [FIXED, "x = 1"]


@pytest.mark.parametrize(
    ("meanwhile", "reason"),
    [
        (lambda folder: write(folder, {"pipeline.py": BROKEN + "#"}), "pipeline.py has changed"),
        (lambda folder: (folder / "pipeline.py").unlink(), "pipeline.py has changed"),
        (lambda folder: write(folder, {"new.py": ""}), "new.py is already in your folder"),
    ],
)
def test_nothing_is_written_over_a_file_that_changed_meanwhile(folder, meanwhile, reason):
    pipeline = opened(folder)
    meanwhile(folder)
    before = snapshot(folder)
    with pytest.raises(CuratorError, match=reason):
        pipeline.apply({"new.py": "x = 1\n", **repair(pipeline)})
    assert snapshot(folder) == before


def test_a_disk_that_fills_at_the_second_file_changes_neither(folder, monkeypatch):
    def copy(source, target):
        if (data := source.read()) == b"x = 1\n":
            raise OSError(errno.ENOSPC, "No space left on device")
        target.write(data)

    before, pipeline = snapshot(folder), opened(folder)
    monkeypatch.setattr("shutil.copyfileobj", copy)
    with pytest.raises(InputError, match="cannot be written: No space left"):
        pipeline.apply({**repair(pipeline), "new.py": "x = 1\n"})
    assert snapshot(folder) == before


@pytest.mark.parametrize("fault", ["rows[0]['absent']", "def ("])
def test_a_pipeline_that_fails_opens_with_its_error_and_the_modules_it_never_reached(folder, fault):
    write(folder, {"pipeline.py": PIPELINE % f"{fault}\nimport tidy", "tidy.py": ""})
    pipeline = opened(folder)
    assert pipeline.layout.output == "processed_dataset.jsonl"
    assert "Error" in pipeline.run(pipeline.code, pipeline.sandbox).stderr
    mended = pipeline.code | {"pipeline.py": PIPELINE % "import tidy"}
    assert list(pipeline.run(mended, pipeline.sandbox).files) == ["processed_dataset.jsonl"]


def test_data_is_given_as_it_was_saved(folder):
    saved = jsonl(make_rows()).replace("\n", "\r\n").encode("utf-8-sig") + b"{not a row\n"
    write(folder, {"raw_dataset.jsonl": saved})
    assert opened(folder).data["raw_dataset.jsonl"].read() == saved
