"""A package from outside adds a kind, an agent and a format."""

import json
import os
import subprocess
import sys

from tests.conftest import ROOT


def test_an_installed_package_adds_all_three(cli, tmp_path):
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--quiet",
        "--no-build-isolation",
        "--no-index",
    ]
    subprocess.run([*install, "--target", tmp_path / "site", ROOT / "examples/plugin"], check=True)
    (tmp_path / "hello.echo").write_text("Hello there\n")
    assert "is neither" in cli("tasks", "--tasks", "hello.echo", expect=2).stderr

    def extended(*arguments):
        environment = os.environ | {"PYTHONPATH": str(tmp_path / "site")}
        return cli(*arguments, "--tasks", "hello.echo", env=environment).stdout

    assert json.loads(extended("run", "hello", "--agent", "parrot", "--json"))["score"] == 1
    assert extended("verify", "trajectories").startswith("verified")
    extended("export", "trajectories", "--format", "commands", "-o", "rows.jsonl")
    row = json.loads((tmp_path / "rows.jsonl").read_text())
    assert row == {"commands": ["search_and_replace", "submit"]}
