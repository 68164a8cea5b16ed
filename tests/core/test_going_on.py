"""Resuming and branching where an episode is more than one command a step."""

import json
from contextlib import closing
from types import SimpleNamespace

import pytest

from curator_tui import DataCuratorEnvironment
from curator_tui.agents.agent import AgentSpec
from curator_tui.agents.driver import agent_steps
from curator_tui.core.catalog import Catalog
from curator_tui.core.recording import Player
from curator_tui.core.recording_files import read_recording
from curator_tui.core.replay import resume, take_over, verify
from curator_tui.core.schema import Call, Reply
from curator_tui.core.session import Session
from curator_tui.sandbox import shared_sandbox

MODEL = Player(name="model", actor="model")
LIST, SUBMIT = Call(name="list_directory"), Call(name="submit")


def saying(reply):
    return AgentSpec(MODEL, lambda _: SimpleNamespace(act=lambda _: reply))


def commands(session):
    return [step.command for step in session.recording.steps]


@pytest.fixture
def stopped_in_a_reply(start):
    session = start(player=MODEL)
    next(agent_steps(session, saying(Reply(calls=[LIST, LIST, SUBMIT]))))
    session.close()
    return session.recording


def test_a_reply_s_later_calls_are_played_on_resume(stopped_in_a_reply):
    session = resume(stopped_in_a_reply.path, Catalog())
    list(agent_steps(session, saying(Reply(calls=[SUBMIT]))))
    assert commands(session) == ["list_directory", "list_directory", "submit"]
    assert [step.call_index for step in session.recording.steps] == [0, 1, 2]


def test_a_branch_asks_anew(stopped_in_a_reply):
    session = take_over(stopped_in_a_reply, 1, Catalog(), record_to=None, player=MODEL)
    list(agent_steps(session, saying(Reply(calls=[SUBMIT]))))
    assert commands(session) == ["list_directory", "submit"]


def test_a_branch_of_a_branch_opens_as_the_first_episode_did(stopped_in_a_reply):
    recording = stopped_in_a_reply
    for _ in range(2):
        recording = take_over(recording, 1, Catalog(), record_to=None).recording
    assert recording.start.observation == stopped_in_a_reply.start.observation


def test_an_answer_ends_an_episode_with_own_tools_after_a_kill_too(tmp_path):
    expected = [{"type": "OpenAIFunctionCallAction", "name": "forecast", "arguments": {}}]
    entry = {"id": "weather", "instructions": "Rain?", "expected_actions": expected}
    (tmp_path / "set.json").write_text(json.dumps([entry]))
    catalog, sandbox = Catalog([tmp_path / "set.json"]), shared_sandbox(trusted=True)
    session = Session.start(catalog.by_id("weather"), 0, sandbox=sandbox, record_to=tmp_path)
    session.step({"name": "forecast", "arguments": {}})
    session.step({"answer": "Yes."})
    with closing(take_over(session.recording, 2, catalog, record_to=None)) as branch:
        assert len(branch.recording.steps) == 1
    path = session.recording.path
    path.write_bytes(path.read_bytes()[:-10])
    assert resume(path, catalog).recording.end.score == 1
    assert verify(read_recording(path), catalog).status == "verified"


def test_a_reply_that_was_spoiled_after_it_was_made_is_an_invalid_step(start):
    reply, session = Reply(), start(player=MODEL)
    reply.calls.append("submit")
    assert "calls[0]" in next(agent_steps(session, saying(reply))).invalid


def test_an_endless_action_is_recorded_and_read_back(tmp_path):
    endless = ["🙂" * 300_000]
    endless += [endless, endless]
    with DataCuratorEnvironment(record_to=tmp_path) as env:
        env.reset()
        _, reward, *_ = env.step({"command": endless})
        assert reward.value == -0.1
        observation, *_ = env.step({"command": "execute_pipeline"})
        observation.last_command_status = "Error"
        assert env.get_state().pipeline_crashes == 0
    assert len(read_recording(next(tmp_path.glob("*.jsonl"))).steps) == 2
