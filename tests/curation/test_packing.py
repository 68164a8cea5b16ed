import json
import random
import resource
import shutil
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from curator_tui.base.errors import InputError
from curator_tui.core.catalog import Catalog
from curator_tui.curation import load_task, packing
from curator_tui.curation.folder import files_under
from curator_tui.curation.versions import version_warning

FIXTURES = Path(__file__).parents[1] / "fixtures/curation"
FOLDER, PACKED = FIXTURES / "imported_1", FIXTURES / "imported_1.task"
HASH = load_task(FOLDER).content_hash
FILES = {name: path.read_bytes() for name, path in files_under(FOLDER).items()}


def find(path):
    return Catalog().find(str(path))


def zipped(path, files):
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return path


def test_a_colleague_plays_a_packed_task(cli):
    done = cli("task", "pack", FOLDER)
    assert "trusted code" in done.stderr
    played = cli("run", "imported_1", "--tasks", "imported_1.task", "--agent", "oracle", "--json")
    assert json.loads(played.stdout)["score"] == 1


def test_the_stored_sample_opens_by_its_path_and_in_a_folder_of_tasks(tmp_path):
    shutil.copy(PACKED, tmp_path / "Copy (1).TASK")
    assert find(PACKED).content_hash == HASH
    assert Catalog([tmp_path]).find("imported_1").content_hash == HASH


def test_the_same_files_give_the_same_bytes(tmp_path):
    copy = shutil.copytree(FOLDER, tmp_path / FOLDER.name, copy_function=shutil.copyfile)
    (copy / ".DS_Store").touch()
    packing.pack(FOLDER, tmp_path / "a.task")
    packing.pack(copy, tmp_path / "b.task")
    assert (tmp_path / "a.task").read_bytes() == (tmp_path / "b.task").read_bytes()
    with pytest.raises(InputError, match="inside the task's folder"):
        packing.pack(copy, copy / "c.task")


@pytest.mark.parametrize(
    "files",
    [
        FILES,
        {f"imported_1/{n}": data for n, data in FILES.items()}
        | {
            "imported_1/": b"",
            "imported_1/.DS_Store": b"x",
            "__MACOSX/imported_1/._task.toml": b"",
        },
        {
            f"imported_1/{n}".replace("/", "\\"): data.replace(b"\n", b"\r\n")
            for n, data in FILES.items()
        },
    ],
    ids=["its contents alone", "on macOS", "on Windows"],
)
def test_a_folder_zipped_by_hand_is_the_same_task(tmp_path, files):
    task = find(zipped(tmp_path / "imported_1.zip", files))
    assert (task.info.id, task.content_hash) == ("imported_1", HASH)


@pytest.mark.parametrize(
    ("files", "reason"),
    [
        ({"notes.txt": b""}, "holds no task.toml"),
        ({"a/task.toml": b"", "b/task.toml": b""}, "holds 2 task.toml"),
        ({"a/task.toml": b"", "a/../b.txt": b""}, "must be a relative path"),
        ({"../task.toml": b""}, "cannot be a task's id"),
        (dict.fromkeys(map(str, range(10_001)), b""), "limit of 10,000 files"),
        ({"a/task.toml": b"title = "}, "task.toml"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_packed_file(tmp_path, files, reason):
    with pytest.raises(InputError, match=rf"sent\.task.*{reason}"):
        find(zipped(tmp_path / "sent.task", files))


def test_damage_gives_the_same_task_or_names_the_file(tmp_path):
    whole, rng, refused = PACKED.read_bytes(), random.Random(0), 0
    for _ in range(150):
        at = rng.randrange(len(whole))
        rest = rng.randbytes(1) + whole[at + 1 :] if rng.random() < 0.9 else b""
        (tmp_path / "sent.task").write_bytes(whole[:at] + rest)
        try:
            assert find(tmp_path / "sent.task").content_hash == HASH, at
        except InputError as error:
            assert "sent.task" in str(error)
            refused += 1
    assert refused > 75


def test_a_full_disk_leaves_no_half_of_a_task(cli, tmp_path, private_home):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, resource.RLIM_INFINITY))

    (tmp_path / "imported_1.task").write_text("older")
    done = cli("task", "pack", FOLDER, expect=2, preexec_fn=limit_files)
    assert "imported_1.task: cannot be written" in done.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["older"]
    done = cli("task", "check", PACKED, expect=1, preexec_fn=limit_files)
    assert "cannot be written" in done.stdout + done.stderr
    assert not list(private_home.rglob("*.jsonl"))
    assert find(PACKED).content_hash == HASH


def test_a_kill_while_unpacking_leaves_nothing_that_is_taken_for_the_task():
    killed_at_the_first_file = (
        "import os, shutil, sys; from curator_tui.core.catalog import Catalog\n"
        "shutil.copyfileobj = lambda *_: os.kill(os.getpid(), 9)\n"
        "Catalog().find(sys.argv[1])"
    )
    done = subprocess.run([sys.executable, "-c", killed_at_the_first_file, PACKED])
    assert done.returncode == -signal.SIGKILL
    assert find(PACKED).content_hash == HASH


def test_other_versions_of_its_packages_are_warned_of(cli, tmp_path):
    assert version_warning("a", {"pytest": pytest.__version__, "not-installed": "1"}) is None
    settings = shutil.copytree(FOLDER, tmp_path / "mine") / "task.toml"
    settings.write_text(settings.read_text() + '\n[versions]\npytest = "0.1"\n')
    warning = f"mine was made with pytest 0.1 (here {pytest.__version__})"
    assert warning in cli("task", "export", "mine", "-o", "out").stderr
