import json

import pytest

from curator_tui.base.errors import InputError
from curator_tui.core.catalog import Catalog

TALKER = """
print("imported")
class Talker:
    def __init__(self): print("made")
    def act(self, observation):
        print("thinking")
        return {"command": "submit"}
"""


def test_what_an_agent_prints_stays_out_of_the_results(cli, tmp_path):
    (tmp_path / "talker.py").write_text(TALKER)
    done = cli("run", "task_1_bias", "--agent", "python:talker:Talker", "--json")
    assert json.loads(done.stdout)["outcome"] == "submitted"
    assert done.stderr.split() == ["imported", "made", "thinking"]
    cli("export", "trajectories", "--min-score", 0, "-o", "rows.jsonl", "--tasks", ".")


@pytest.mark.parametrize(
    "command",
    [
        "verify",
        "report",
        "tasks --tasks",
        "eval-set score tasks/good_habits.json",
        "task import mine --objective Drop. --data data.jsonl --fixed . --broken",
    ],
)
def test_a_path_that_is_out_of_reach_is_not_called_missing(cli, tmp_path, command):
    (tmp_path / "data.jsonl").write_text('{"text": "a"}\n' * 30)
    (tmp_path / "loop").symlink_to("loop")
    assert "too long" in cli(*command.split(), "x" * 300, expect=2).stderr
    assert "symbolic links" in cli(*command.split(), "loop", expect=2).stderr


def test_the_home_of_nobody_is_a_path_that_is_not_there(private_home):
    (private_home / "config.toml").write_text('tasks = ["~nobody0/tasks"]')
    assert "~nobody0" in str(Catalog().problems[0])
    (private_home / "config.toml").write_text(r'tasks = ["a\u0000.json"]')
    with pytest.raises(InputError, match=r"config\.toml: tasks"):
        Catalog().find("task_1_bias")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("rev", "review"), ("run --se", "--seeds"), ("task imp", "import")],
)
def test_the_shell_completes_commands_and_flags(cli, monkeypatch, typed, offered):
    monkeypatch.setenv("_CURATOR_TUI_COMPLETE", "complete_bash")
    monkeypatch.setenv("COMP_WORDS", f"curator-tui {typed}")
    monkeypatch.setenv("COMP_CWORD", str(len(typed.split())))
    assert cli().stdout.split() == [offered]
