import json
import re
import signal
import subprocess
import sys

import pytest

from curator_tui.core.recording_files import read_recording

FIRST = ["task_1_bias", "task_2_format", "task_3_pii"]

AGENTS = """
from curator_tui import Call, DataCuratorAction, Reply

class Wanderer:
    def act(self, observation):
        return DataCuratorAction(command="list_directory")

class Chatty:
    def __init__(self):
        self.replies = [
            "not an action",
            Reply(text="hm"),
            Reply(calls=[Call(name="read_file", arguments='{"filepath": "pipeline.py"}'),
                         Call(name="read_file", arguments="{"),
                         Call(name="submit"), Call(name="submit")]),
        ]
    def act(self, observation):
        return self.replies.pop(0)

class Faulty:
    def act(self, observation):
        open(__file__ + ".missing")
"""


def episodes(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


@pytest.fixture
def agents(tmp_path):
    (tmp_path / "mine.py").write_text(AGENTS)


def test_tasks_are_listed(cli):
    listed = {task["id"]: task for task in json.loads(cli("tasks", "--json").stdout)}
    assert [listed[name]["difficulty"] for name in FIRST] == ["easy", "medium", "hard"]
    assert set(listed["task_1_bias"]) == {
        "id",
        "kind",
        "difficulty",
        "title",
        "family",
        "split",
        "packages",
    }
    assert "task_3_pii" in cli("tasks").stdout


def test_a_bundled_file_is_found_away_from_the_checkout(cli):
    assert json.loads(cli("eval-set", "show", "tasks/good_habits.json", "--json").stdout)
    scored = cli(
        "code-eval", "score", "tasks/data_cleaning.jsonl", "--canonical", "--json", "--workers=1"
    )
    assert json.loads(scored.stdout) == {"pass@1": 1}


def test_the_oracle_solves_in_parallel_and_its_recordings_verify(cli, tmp_path):
    played = episodes(cli("run", *FIRST, "--agent=oracle", "--seeds=0-1", "--workers=2", "--json"))
    assert sorted((e["task_id"], e["seed"], e["score"]) for e in played) == [
        (task, seed, 1) for task in FIRST for seed in (0, 1)
    ]
    assert cli("verify", "trajectories").stderr == "6 verified\n"
    path = tmp_path / played[0]["trajectory"]
    path.write_text(path.read_text().replace('"score": 1.0', '"score": 0.9'))
    assert "differs" in cli("verify", "trajectories", expect=1).stdout


def test_the_table_has_a_row_for_each_task_and_one_overall(cli):
    table = cli("run", *FIRST[:2], "--agent", "noop", "--attempts", "2").stdout
    assert re.search(r"task_2_format +2 +0 +0\.000 +1\.0 +0", table)
    assert re.search(r"overall +4 +0 ", table)


def test_a_script_and_the_openenv_log(cli, tmp_path):
    (tmp_path / "s.json").write_text('[{"command": "read_file", "filepath": "no"}]', "utf-16")
    assert cli("run", FIRST[0], "--agent=script:s.json", "--log-format=openenv").stdout.split(
        "\n"
    ) == [
        "[START] task=task_1_bias env=curator-tui model=script:s.json",
        '[STEP] step=1 action={"command":"read_file","filepath":"no"} reward=-0.05 done=false '
        "error=missing file",
        '[STEP] step=2 action={"command":"submit"} reward=0.00 done=true error=null',
        "[END] success=false steps=2 score=0.000 rewards=-0.05,0.00",
        "",
    ]


def test_a_python_agent_is_stopped_by_the_budget(cli, agents):
    (episode,) = episodes(cli("run", FIRST[0], "--agent=python:mine:Wanderer", "--json"))
    assert (episode["outcome"], episode["steps"]) == ("out_of_steps", 15)


def test_each_call_of_a_reply_is_a_step(cli, agents, tmp_path):
    (episode,) = episodes(cli("run", FIRST[0], "--agent=python:mine:Chatty", "--json"))
    steps = read_recording(tmp_path / episode["trajectory"]).steps
    assert [step.reward.value for step in steps] == [-0.1, -0.1, 0, -0.1, 0]
    assert [step.call_index for step in steps] == [None, 0, 0, 1, 2]
    cli("verify", "--strict", "trajectories")


def test_an_agents_exception_is_an_error_that_names_no_folder(cli, agents, tmp_path):
    done = cli("run", FIRST[0], "--agent=python:mine:Faulty", "--json", expect=1)
    (episode,) = episodes(done)
    assert episode["outcome"] == "error" and "FileNotFoundError" in done.stderr
    assert str(tmp_path) not in (tmp_path / episode["trajectory"]).read_text()


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("workers", ["1", "2"])
def test_resume_plays_only_what_is_missing(cli, tmp_path, stop, workers):
    arguments = ["run", FIRST[0], "--agent=oracle", "--seeds=0-39", "--json", "--workers", workers]
    command = [sys.executable, "-m", "curator_tui", *arguments]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as run:
        run.stdout.readline()
        run.send_signal(stop)
        assert b"Traceback" not in run.communicate()[1]
    played = episodes(cli(*arguments, "--resume"))
    assert sorted((e["seed"], e["score"]) for e in played) == [(seed, 1) for seed in range(40)]
    assert len(list(tmp_path.glob("trajectories/*.jsonl"))) == 40


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "nope", "--agent=noop"], "there is no task 'nope'"),
        (["run", "--agent=noop"], "--all"),
        (["run", FIRST[0], "--agent=genius"], "is not an agent"),
        (["run", FIRST[0], "--agent=script:gone.json"], "gone.json: cannot be read"),
        (["run", FIRST[0], "--agent=python:gone:Agent"], "cannot import gone"),
        (["run", FIRST[0], "--agent=noop", "--seeds=5-1"], "runs backwards"),
        (["run", FIRST[0], "--agent=noop", "--seeds=0-99999999999"], "limit"),
        (["tasks", "--tasks=gone"], "gone: there is no such file"),
        (["verify", "gone"], "gone: there is no such file"),
    ],
)
def test_bad_usage_is_one_line(cli, arguments, words):
    done = cli(*arguments, expect=2)
    assert words in done.stderr and done.stderr.count("\n") == 1 and not done.stdout
