"""Harbor's own validator judges the atif export. It needs Python 3.12, in an environment apart."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.provider import Provider, calls, says

REQUIREMENTS = Path(__file__).parents[2] / "requirements/harbor.txt"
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
def validate(tmp_path_factory):
    folder = tmp_path_factory.mktemp("harbor") / "environment"
    make_environment(folder)
    python = folder / "bin/python"
    install = [python, "-m", "pip", "install", "--quiet", "--no-deps", "--no-compile"]
    subprocess.run([*install, "--requirement", REQUIREMENTS], check=True)
    command = [python, "-m", "harbor.utils.trajectory_validator"]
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
