"""Installed away from the checkout, with no extra, it finds its tasks and themes and plays."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PLAY_ON_SCREEN = """
import asyncio
from curator_tui.base.paths import bundled
from curator_tui.tui.app import PickerApp

async def main():
    assert "_bundled" in bundled("themes").parts
    app = PickerApp(theme="light")
    async with app.run_test() as pilot:
        while "task_1_bias" not in app.export_screenshot():
            await pilot.pause(0.1)
        assert app.theme.endswith("light")

asyncio.run(asyncio.wait_for(main(), 120))
"""


def output(*command, folder):
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(folder):
    output(sys.executable, "-m", "build", "--outdir", folder, ROOT, folder=folder)
    return next(folder.glob("*.whl"))


def git_url(_):
    if not (ROOT / ".git").exists():
        pytest.skip("not a git checkout")
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_the_main_job_works(source, tmp_path):
    home = tmp_path / "a földer with spaces"
    python, command = home / "bin" / "python", home / "bin" / "curator-tui"
    output(sys.executable, "-m", "venv", home, folder=tmp_path)
    pins = ROOT / "constraints.txt"
    output(python, "-m", "pip", "install", "--constraint", pins, source(tmp_path), folder=tmp_path)

    here = output(sys.executable, "-m", "curator_tui", "tasks", "--json", folder=tmp_path)
    assert output(command, "tasks", "--json", folder=tmp_path) == here
    play = ("run", "--all", "--agent=oracle", "--workers=2", "--json")
    played = map(json.loads, output(command, *play, folder=tmp_path).splitlines())
    # The family of tables needs the data extra, and is passed over.
    plain = [task["id"] for task in json.loads(here) if not task["id"].startswith("tables_")]
    assert {episode["task_id"]: episode["score"] for episode in played} == dict.fromkeys(plain, 1)
    verify = ("verify", "--strict", "--workers=2", "trajectories")
    output(sys.executable, "-m", "curator_tui", *verify, folder=tmp_path)
    assert "task_1_bias" in output(command, "report", "trajectories", folder=tmp_path)
    output(python, "-c", PLAY_ON_SCREEN, folder=tmp_path)

    served = subprocess.run([command, "serve"], capture_output=True, text=True)
    assert served.returncode == 1 and served.stderr.count("\n") == 1 and "[server]" in served.stderr
