import json
import shutil
import subprocess
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from curator_tui.base.errors import InputError
from curator_tui.core.catalog import Catalog
from curator_tui.core.recording import Player
from curator_tui.curation import load_task
from curator_tui.curation.exporting.folders import grade_folder, workspace_files
from curator_tui.curation.exporting.harbor import harbor_files
from curator_tui.curation.folder import write_folder
from curator_tui.sandbox import shared_sandbox
from tests.curation.importing.examples import snapshot, write

FIXTURES = Path(__file__).parents[1] / "fixtures"
TASK = load_task(FIXTURES / "curation/imported_1")
FIX = TASK.definition.correct_code["pipeline.py"]


@pytest.fixture
def grade(tmp_path):
    """The score of an exported folder with these files written into it, and the warnings."""
    write_folder(folder := tmp_path / "work", workspace_files(TASK, 0))

    def run(files):
        write(folder, files)
        warnings = []
        options = {"player": Player(name="agent", actor="model"), "warn": warnings.append}
        sandbox = shared_sandbox(trusted=True)
        recording = grade_folder(TASK, 0, folder, sandbox=sandbox, record_to=tmp_path, **options)
        return recording.end.score, "\n".join(warnings)

    return run


def test_a_folder_is_exported_worked_in_graded_and_reported_apart(cli, start, tmp_path):
    cli("task", "export", "task_1_bias", "--seeds", "2-3", "--format", "folder", "-o", "work")
    folder, instance = tmp_path / "work/task_1_bias-3", Catalog().find("task_1_bias").instance(3)
    assert set(snapshot(folder)) == {"OBJECTIVE.md", *instance.code, *instance.data}
    assert instance.objective.strip() in (folder / "OBJECTIVE.md").read_text("utf-8")
    write(folder, instance.solution().stages[-1])
    subprocess.run([sys.executable, "pipeline.py"], cwd=folder, check=True)
    again = cli("task", "export", "task_1_bias", "--seeds", 3, "-o", "work", expect=2)
    assert "already exists" in again.stderr

    done = cli("task", "grade", "task_1_bias", folder, "--player", "codex", "--json")
    assert json.loads(done.stdout) == {"task_id": "task_1_bias", "seed": 3, "score": 1}
    start("task_1_bias", 3).give_up()
    lines = [line.split() for line in cli("report", "trajectories", "--verify").stdout.splitlines()]
    assert ["task_1_bias", "codex", "(folder)", "1/1"] in [line[:4] for line in lines]


def test_the_stored_recording_of_a_folder_verifies(cli):
    cli("verify", FIXTURES / "recordings/folder-format-2.jsonl", "--tasks", TASK.folder)


def test_only_code_is_taken(grade):
    answers = "".join(
        json.dumps(row) + "\n" for row in TASK.instance(0).hidden.expected.popitem()[1]
    )
    copying = "import shutil; shutil.copy('answers.jsonl', 'processed_dataset.jsonl')"
    assert grade({"processed_dataset.jsonl": answers}) == (0, "")
    assert grade({"answers.jsonl": answers, "pipeline.py": copying}) == (0, "")
    score, warnings = grade({"raw_dataset.jsonl": "", "pipeline.py": FIX})
    assert score == 1 and "raw_dataset.jsonl is not seed 0's data" in warnings


def test_new_modules_count_and_an_environment_or_a_scratch_file_does_no_harm(grade):
    files = {"lib/fix.py": FIX.replace('__name__ == "__main__"', "True"), "scratch.py": "def ("}
    files |= {"pipeline.py": "import lib.fix", "env/pyvenv.cfg": "", "env/lib/a.py": "("}
    score, warnings = grade(files)
    assert score == 1
    assert "scratch.py: is not valid Python" in warnings and "a.py" not in warnings


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_code_saved_on_windows_scores_the_same(grade, encoding):
    assert grade({"pipeline.py": FIX.replace("\n", "\r\n").encode(encoding)}) == (1, "")


def test_a_link_to_the_answer_is_not_followed(grade, tmp_path):
    (tmp_path / "work/pipeline.py").unlink()
    (tmp_path / "work/pipeline.py").symlink_to(TASK.folder / "code/pipeline.py")
    score, warnings = grade({})
    assert score == 0 and "is a link out of the folder" in warnings


def test_the_wrong_folder_gets_no_score(grade, tmp_path):
    shutil.rmtree(tmp_path / "work")
    with pytest.raises(InputError, match=r"holds neither OBJECTIVE\.md nor any code"):
        grade({"other.py": ""})


def test_a_harbor_agent_gets_the_visible_workspace_and_nothing_else():
    task = Catalog().find("task_1_bias")
    files = harbor_files(task, 3)
    given = {n: file.read() for n, file in files.items() if n.startswith("environment/")}
    assert b"curator" not in given.pop("environment/Dockerfile")
    workspace = workspace_files(task, 3)
    assert given == {f"environment/workspace/{n}": file.read() for n, file in workspace.items()}
    settings = tomllib.loads(files["task.toml"].read().decode())
    assert settings["verifier"]["environment_mode"] == "separate"
    (wheel,) = (file for name, file in files.items() if name.endswith(".whl"))
    with wheel.open() as stream:
        assert "curator_tui/cli/task_export.py" in zipfile.ZipFile(stream).namelist()


def test_both_harbor_images_get_the_versions_that_the_task_was_made_with():
    files = harbor_files(load_task(FIXTURES / "curation/imported_2"), 0)
    for name in ("environment/Dockerfile", "tests/Dockerfile"):
        assert b"pandas==3.1.2 pyarrow==27.0.0" in files[name].read()
