"""Harbor's own validator and trial loop. It needs Python 3.12, in an environment apart."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.provider import Provider, calls, says

REQUIREMENTS = Path(__file__).parents[2] / "requirements/harbor.txt"
PANDAS_TASK = Path(__file__).parents[1] / "fixtures/curation/imported_2"
IS_SUITABLE = "import ensurepip, sys; sys.exit(sys.version_info < (3, 12))"


def installed_pythons():
    yield sys.executable
    yield from filter(None, (shutil.which(f"python3.{minor}") for minor in (12, 13, 14)))
    pyenv = Path(os.environ.get("PYENV_ROOT") or Path.home() / ".pyenv")
    yield from sorted(pyenv.glob("versions/3.1[2-9]*/bin/python"))


def make_environment(folder):
    for python in installed_pythons():
        if subprocess.run([python, "-c", IS_SUITABLE], capture_output=True).returncode == 0:
            return subprocess.run([python, "-m", "venv", folder], check=True)
    if shutil.which("micromamba"):
        create = ["micromamba", "create", "--yes", "--quiet", "--channel", "conda-forge"]
        return subprocess.run([*create, "--prefix", folder, "python=3.12", "pip"], check=True)
    if shutil.which("uv"):
        return subprocess.run(["uv", "venv", "--seed", "--python", "3.12", folder], check=True)
    return pytest.fail("Harbor needs Python 3.12. Install it, or micromamba, or uv.")


@pytest.fixture(scope="module")
def harbor_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("harbor") / "environment"
    make_environment(folder)
    python = folder / "bin/python"
    install = [python, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*install, "--requirement", REQUIREMENTS], check=True)
    return python


@pytest.fixture(scope="module")
def validate(harbor_python):
    command = [harbor_python, "-m", "harbor.utils.trajectory_validator"]
    return lambda path: subprocess.run([*command, path], capture_output=True, text=True)


def test_every_kind_of_episode_is_valid(cli, start, tmp_path, validate):
    cli("run", "task_1_bias", "--agent", "oracle")
    person = start()
    person.take_hint()
    person.add_note("Why not")
    person.step({"no": "command"})
    person.give_up()
    several = calls(("a", "list_directory", "{}"), ("a", "no such tool", "{"))
    with Provider(says("Hello", reasoning="Hm"), several, calls(("b", "submit", ""))) as provider:
        agent = ("--agent", "openai:tiny", "--base-url", provider.url, "--tool-calls")
        cli("run", "task_1_bias", *agent)

    cli("export", "trajectories", "--format", "atif", "--notes", "-o", "atif")
    files = sorted((tmp_path / "atif").iterdir())
    assert len(files) == 3
    for path in files:
        done = validate(path)
        assert done.returncode == 0, done.stdout + done.stderr

    files[0].write_text(json.dumps({**json.loads(files[0].read_text()), "score": 1}))
    assert validate(files[0]).returncode != 0


@pytest.fixture
def run_job(harbor_python, tmp_path):
    """Run `harbor run` on a folder of tasks, and give each task's reward."""

    def run(tasks, agent):
        job = f"{tasks}-{agent}"
        command = [harbor_python.with_name("harbor"), "run", "--path", tasks, "--agent", agent]
        command += ["--jobs-dir", "jobs", "--job-name", job, "--n-concurrent", "1", "--quiet"]
        command += ["--env", "harbor_bubblewrap:Bubblewrap"]
        command += ["--ek", f"python={sys.executable}", "--ek", f"images={tmp_path / 'images'}"]
        settings = {"HARBOR_TELEMETRY": "0", "LITELLM_LOCAL_MODEL_COST_MAP": "True"}
        settings |= {"PYTHONPATH": str(Path(__file__).parent), "XDG_CACHE_HOME": str(tmp_path)}
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | settings, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        rewards = {}
        for path in (tmp_path / "jobs" / job).glob("*/result.json"):
            trial = json.loads(path.read_text())
            printed = [file.read_text() for file in path.parent.glob("verifier/test-stdout.txt")]
            assert trial["exception_info"] is None, (trial["exception_info"], printed)
            rewards[trial["task_name"]] = trial["verifier_result"]["rewards"]["reward"]
        return rewards

    return run


def test_the_trial_loop_runs_exported_tasks_and_report_reads_the_job(cli, start, run_job, tmp_path):
    cli("task", "export", "task_1_bias", PANDAS_TASK, "--seeds", 3, "--format", "harbor", "-o", "h")
    assert run_job("h", "oracle") == {"task_1_bias-3": 1, "imported_2-3": 1}
    assert run_job("h", "nop") == {"task_1_bias-3": 0, "imported_2-3": 0}

    start("task_1_bias", 3).give_up()
    report = cli("report", "jobs", "trajectories", "--verify", "--tasks", PANDAS_TASK).stdout
    lines = [line.split() for line in report.splitlines()]
    for player, solved in (("harbor:oracle", "1/1"), ("harbor:nop", "0/1")):
        assert ["task_1_bias", player, "(folder)", solved] in [line[:4] for line in lines]
    assert "People and harbor:nop (folder) and harbor:oracle (folder)" in report
    assert "damaged" not in report

    # The verifier's image holds the fix, which the graded code must not be able to borrow.
    shutil.copytree(tmp_path / "h/task_1_bias-3", tmp_path / "borrowing/task")
    (tmp_path / "borrowing/task/solution/code/pipeline.py").write_text(
        "import runpy, sys\n"
        "sys.path.insert(0, '/tests/task/task_1_bias/code')\n"
        "runpy.run_path(sys.path[0] + '/pipeline.py', run_name='__main__')\n"
    )
    assert run_job("borrowing", "oracle") == {"task": 0}
