import json
import threading
from dataclasses import replace

import pytest

from curator_tui.agents.agent import AgentSpec
from curator_tui.base.errors import FatalAgentError
from curator_tui.core.recording import Player
from curator_tui.core.recording_files import read_recording
from curator_tui.core.schema import Call, Reply
from curator_tui.core.session import Session
from curator_tui.tui.app import EpisodeApp
from curator_tui.tui.episode.play import PlayScreen
from curator_tui.tui.episode.replay import ReplayScreen, WatchScreen
from curator_tui.tui.episode.result import ResultScreen
from curator_tui.tui.playground import Replay
from curator_tui.tui.policy import Policy
from tests.tui.screens.driving import SMALL, playing, record_agent, running


@pytest.fixture
def hurry(monkeypatch):
    """Steps go by on their own only once a test has asked for that."""

    async def speed_up(person):
        screen = person.screen
        await person.press("+", "+", "+")
        monkeypatch.setattr("curator_tui.tui.episode.replay._SECONDS_A_STEP", 1.6)
        await person.press("+")
        assert screen.speed == 16

    return speed_up


def replay_app(recording, out, **options):
    app = EpisodeApp(out=out, **options)
    app.stage = Replay(recording)
    return app


def watch_app(out, agent):
    app = EpisodeApp(out=out)
    spec = app.playground.load_agent(agent) if isinstance(agent, str) else agent
    app.stage = app.playground.watch(app.catalog.find("tutorial"), 0, spec)
    return app


def model(act):
    agent = type("Model", (), {"act": staticmethod(act)})
    return AgentSpec(Player(name="a model", actor="model"), lambda briefing: agent())


async def test_a_replay_shows_each_step_as_it_was_without_its_task(tmp_path, monkeypatch, hurry):
    recording = record_agent(tmp_path)
    recording = replace(recording, start=recording.start.model_copy(update={"task_id": "gone"}))
    monkeypatch.delattr(Session, "play")
    async with running(replay_app(recording, tmp_path)) as person:
        await person.reaches(ReplayScreen)
        screen = person.screen
        await person.press("right", "right")
        await person.sees("The edit of step 2")
        await person.press("right")
        await person.sees("12 → 10 rows")
        assert "upper" not in person.buffer.code and "kept 10" in screen.panes.output_log.text
        await person.press("left", "left")
        assert "upper" in person.buffer.code and "kept 10" not in screen.panes.output_log.text
        assert not screen.panes.workspace.outputs
        await person.click(screen.timeline, offset=(60, 1))
        await person.sees("step 4 of 4")
        assert "+1.00" in person.view()
        await person.press("r")
        await person.sees("Changes by oracle")
        await person.press("escape", "t")
        await person.until(lambda: "its task, gone, is missing" in person.messages())
        await person.press("home")
        await hurry(person)
        await person.press("space")
        await person.until(lambda: screen.position == 4 and not screen.playing)


async def test_a_file_made_later_is_gone_on_stepping_back(tmp_path):
    script = tmp_path / "script.json"
    make = {"command": "search_and_replace", "filepath": "a/b.py", "old_text": "", "new_text": "x"}
    odd = [{"command": "[/x]"}, {"command": "read_file", "filepath": "[/y]\x1b"}, {"command": 3}]
    script.write_text(json.dumps([make, *odd]))
    recording = record_agent(tmp_path / "out", f"script:{script}")
    async with running(replay_app(recording, tmp_path), SMALL) as person:
        await person.reaches(ReplayScreen)
        await person.press("end")
        assert person.buffer.path == "a/b.py"
        assert "✗ 3 read [/y]␛" in person.screen.panes.output_log.text
        await person.press("home")
        assert person.buffer.path == "pipeline.py" and "b.py" not in person.view()
        await person.press("right", "right")
        assert person.buffer.code == "x\n"


async def test_taking_over_and_handing_back_makes_one_new_recording(tmp_path, cli, hurry):
    parent = record_agent(tmp_path / "out")
    before = parent.path.read_bytes()
    async with running(replay_app(parent, tmp_path / "out")) as person:
        await person.reaches(ReplayScreen)
        await person.press("right", "t")
        await person.reaches(PlayScreen)
        await person.repair_tutorial()
        await person.press("ctrl+b")
        await person.type("nobody\n")
        await person.sees("'nobody' is not an agent")
        await person.press("ctrl+u")
        await person.type("oracle\n")
        await person.reaches(WatchScreen)
        await hurry(person)
        await person.reaches(ResultScreen)
        child = person.recording
    assert parent.path.read_bytes() == before and len(list(parent.path.parent.iterdir())) == 2
    assert (child.start.parent.episode_id, child.start.parent.step) == (parent.start.episode_id, 1)
    assert [step.actor for step in child.steps] == ["script", "human", "human", "script", "script"]
    assert [step.command for step in child.steps[1:3]] == ["run_python", "search_and_replace"]
    assert child.end.score == 1
    cli("verify", "out")


async def test_an_agent_that_is_handed_a_persons_own_episode_plays_a_branch(tmp_path):
    async with playing(tmp_path) as person:
        own = person.recording
        await person.press("ctrl+b", "enter")
        await person.reaches(WatchScreen)
        assert person.recording.start.parent.episode_id == own.start.episode_id
        assert read_recording(own.path).players == own.players


async def test_a_watched_agent_pauses_steps_and_is_taken_over_from_an_earlier_step(tmp_path):
    async with running(watch_app(tmp_path, "oracle")) as person:
        await person.reaches(WatchScreen)
        screen = person.screen
        await person.press("space")
        for position in (1, 2):
            await person.press("right")
            assert screen.position == position
        await person.sees("paused")
        await person.press("home", "right", "t")
        await person.reaches(PlayScreen)
        assert "upper" in person.buffer.code and person.recording.start.parent.step == 1


async def test_taking_over_does_not_wait_for_a_slow_model(tmp_path, hurry):
    answers = threading.Semaphore(1)

    def act(observation):
        answers.acquire(timeout=300)
        return Reply(calls=[Call(name="list_directory")], text="Let me [/look].")

    async with running(watch_app(tmp_path, model(act))) as person:
        await person.reaches(WatchScreen)
        with person.holding_up_a_thread():
            await hurry(person)
            await person.sees("Let me [/look].")
            await person.sees("thinking…")
            person.app.playground.allow_unconfined = True
            await person.press("t")
            await person.reaches(PlayScreen)
        answers.release()
        await person.press("ctrl+r")
        assert [(step.actor, step.command) for step in person.recording.steps[1:]] == [
            ("human", command) for command in ("read_file", "run_python", "execute_pipeline")
        ]
        assert person.recording.steps[0].actor == "model"


async def test_an_agent_that_fails_ends_in_its_cause(tmp_path, hurry):
    def act(observation):
        raise FatalAgentError("The key was refused.")

    async with running(watch_app(tmp_path, model(act))) as person:
        await person.reaches(WatchScreen)
        await hurry(person)
        await person.reaches(ResultScreen)
        await person.sees("The key was refused.")
        assert "Not solved" not in person.view()


async def test_a_time_budget_cannot_be_shed_by_taking_over(tmp_path):
    app = replay_app(record_agent(tmp_path), tmp_path, policy=Policy(seconds=60))
    async with running(app) as person:
        await person.reaches(ReplayScreen)
        await person.press("t")
        assert "Take over" not in person.view() and len(list(tmp_path.iterdir())) == 1


def test_a_person_who_resumes_an_agents_episode_is_its_player(tmp_path):
    app = watch_app(tmp_path, "oracle")
    app.stage.session.close()
    session = app.playground.resume(app.stage.session.recording.path).session
    assert session.step({"command": "submit"}).actor == "human"
