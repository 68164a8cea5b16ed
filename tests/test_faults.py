"""Kills, full disks and shared folders, through the real commands."""

import json
import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from curator_tui.base.atomic_write import atomic_open, atomic_write
from curator_tui.base.paths import bundled
from curator_tui.runner.batch import batch_lock
from curator_tui.sandbox.shared import why_no_processes, why_unconfined

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="these faults are made on Linux")

ROOT = Path(__file__).parent.parent
COMMAND = [sys.executable, "-m", "curator_tui"]
RUN = ["run", "task_1_bias", "--agent", "oracle"]


@pytest.mark.parametrize("target", ["app", "workers", "fork-server"])
def test_a_kill_loses_nothing(target):
    command = [sys.executable, ROOT / "scripts/kill_test.py", "2", "--only", target]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.stdout == f"{target}: 2 kills, nothing lost\n", done.stderr


def test_a_resumed_batch_waits_for_another_and_repeats_none_of_it(cli, tmp_path):
    out = tmp_path / "out"
    with batch_lock(out, alone=False, on_waiting=pytest.fail):
        command = [*COMMAND, *RUN, "--seeds", "0-1", "--resume", "--out", out]
        second = subprocess.Popen(
            command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
        )
        assert second.stderr.readline().startswith("Waiting for another run")
        cli(*RUN, "--out", out)
    assert "1 of 2 episodes" in second.communicate()[1]
    assert (second.returncode, len(list(out.iterdir()))) == (0, 2)


def test_two_writers_of_one_file_do_not_mix(tmp_path):
    path = tmp_path / "file"
    with atomic_open(path) as slower:
        slower.write(b"slower")
        atomic_write(path, b"the faster one")
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"slower"]


def test_a_link_stays_a_link_and_a_private_file_private(tmp_path):
    link, file = tmp_path / "link", tmp_path / ("x" * 255)
    file.touch(0o600)
    link.symlink_to(file)
    atomic_write(link, b"new")
    assert (link.is_symlink(), file.read_bytes(), file.stat().st_mode & 0o777) == (
        True,
        b"new",
        0o600,
    )


def test_older_results_outlast_a_failure_to_write_new_ones(cli, tmp_path):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, resource.RLIM_INFINITY))

    problems = bundled("tasks") / "data_cleaning.jsonl"
    row = {"task_id": "clean_tidy_whitespace", "completion": "    pass", "note": "x" * 1000}
    (tmp_path / "s.jsonl").write_text(f"{json.dumps(row)}\n" * 90)
    (tmp_path / "r.jsonl").write_text("older")
    arguments = [problems, "s.jsonl", "--results", "r.jsonl", "--allow-unconfined"]
    done = cli("code-eval", "score", *arguments, expect=1, preexec_fn=limit_files)
    assert "r.jsonl: cannot be written" in done.stderr
    assert (tmp_path / "r.jsonl").read_text() == "older"
    assert len(list(tmp_path.iterdir())) == 2


@pytest.fixture
def with_temporary_disk(tmp_path):
    def run(size, *arguments, program=COMMAND):
        mount = f'mount -t tmpfs -o size={size} x "$TMPDIR" && "$@"'
        mounted = ["unshare", "-rm", "sh", "-c", mount, "-"]
        (tmp_path / "small").mkdir()
        options = {"cwd": tmp_path, "env": os.environ | {"TMPDIR": str(tmp_path / "small")}}
        if not shutil.which("unshare") or subprocess.run([*mounted, "true"], **options).returncode:
            pytest.skip("no disk can be mounted here")
        command = [*mounted, *program, *arguments]
        return subprocess.run(command, capture_output=True, text=True, **options)

    return run


def test_a_full_temporary_disk_is_no_reason_to_run_unconfined(with_temporary_disk):
    if obstacle := why_unconfined():
        pytest.skip(obstacle)
    done = with_temporary_disk("4k", *RUN, "--json")
    assert (done.returncode, done.stdout) == (1, "")
    assert "No space left" in done.stderr or "is full" in done.stderr


@pytest.mark.parametrize("file", ["open('cache', 'wb')", "__import__('tempfile').TemporaryFile()"])
def test_a_full_temporary_disk_is_not_the_players_fault(with_temporary_disk, tmp_path, file):
    edit = {"command": "search_and_replace", "filepath": "pipeline.py", "old_text": "import json\n"}
    edit["new_text"] = f"import json\n{file}.write(bytes(500_000))\n"
    (tmp_path / "script.json").write_text(json.dumps([edit]))
    run = ["run", "task_1_bias", "--agent", "script:script.json", "--allow-unconfined", "--json"]
    done = with_temporary_disk("256k", *run)
    assert json.loads(done.stdout)["outcome"] == "error"
    assert "The disk for temporary files is full" in done.stderr


def test_a_disk_that_workers_fill_and_empty_again_is_no_result(with_temporary_disk):
    if obstacle := why_no_processes():
        pytest.skip(obstacle)
    engine = """
import sys
from curator_tui.base.errors import SandboxError
from curator_tui.data.content import Content
from curator_tui.sandbox import Job, shared_sandbox
for size in (8 << 20, 1):
    job = Job({"p.py": Content.of(sys.argv[1] % size)}, "p.py", processes=True)
    try:
        print(shared_sandbox().run(job).succeeded)
    except SandboxError as error:
        print(error)
"""
    script = """
import multiprocessing, tempfile
def spill(size):
    return tempfile.TemporaryFile(dir="/dev/shm").write(bytes(size))
multiprocessing.get_context("fork").Pool(2).map(spill, [%d] * 2)
"""
    done = with_temporary_disk("4m", script, program=[sys.executable, "-c", engine])
    full = "The disk for temporary files is full; make room, or set TMPDIR."
    assert done.stdout.splitlines() == [full, "True"], done.stderr


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_output_sent_to_a_full_disk_gives_one_line(options):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*COMMAND, "tasks", *options], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr) == (1, b"error: No space left on device\n")


def test_paths_are_shown_as_they_are_in_an_ascii_locale(cli):
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    assert (
        "Made tâ ches/mine"
        in cli("task", "new", "mine", "--into", "tâ ches", env=ascii_only).stdout
    )
