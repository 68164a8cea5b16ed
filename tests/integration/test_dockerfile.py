"""No container engine is needed: the Dockerfile's own steps are run as its user."""

import json
import os
import re
import shutil
import subprocess
import tempfile
import urllib.request
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
AS_THE_USER = {"user": 1000, "group": 1000, "extra_groups": []}
SYSTEM_PYTHON = Path("/usr/bin/python3")


def can_make_a_venv():
    check = "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))"
    return SYSTEM_PYTHON.exists() and subprocess.run([SYSTEM_PYTHON, "-c", check]).returncode == 0


@pytest.fixture
def home():
    if os.geteuid() != 0 or not can_make_a_venv():
        pytest.skip("needs root, and a system Python that another user can run")
    with tempfile.TemporaryDirectory(prefix="curator-image-") as folder:
        yield Path(folder)


def copy_context(target):
    target.mkdir(parents=True)
    for name in re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.MULTILINE):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, target / name)


def test_its_steps_give_a_confined_server_for_uid_1000(home):
    steps = (ROOT / "Dockerfile").read_text().partition("\nUSER 1000\n")[2]
    copy_context(home / re.search(r"^COPY .* (\S+)$", steps, re.MULTILINE)[1])
    (home / "bin").mkdir()
    (home / "bin" / "python").symlink_to(SYSTEM_PYTHON)
    subprocess.run(["chown", "-R", "-h", "1000:1000", home], check=True)
    env = {name: value for name, value in os.environ.items() if name != "CURATOR_HOME"}
    options = {"cwd": home, "env": env | {"HOME": str(home), "PATH": f"{home}/bin:/usr/bin:/bin"}}
    for line in re.findall(r"^RUN (.+)", steps, re.MULTILINE):
        subprocess.run(line, shell=True, check=True, **options, **AS_THE_USER)

    command = json.loads(re.search(r"^CMD (.+)", steps, re.MULTILINE)[1])
    assert command[-4:] == ["--host", "0.0.0.0", "--port", "7860"]
    command[-4:] = ["--port", "0"]  # A test listens on loopback only.
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, **options, **AS_THE_USER
    ) as server:
        try:
            announced = server.stderr.readline()
            assert announced.startswith("Serving on"), announced
            url = announced.split()[2]
            urllib.request.urlopen(f"{url}/reset", b"{}").close()
            with urllib.request.urlopen(
                f"{url}/step", b'{"command": "execute_pipeline"}'
            ) as answer:
                assert json.load(answer)["observation"]["dataset_head"]
        finally:
            server.terminate()
