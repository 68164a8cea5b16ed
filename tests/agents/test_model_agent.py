import json

import pytest

from curator_tui.agents.driver import agent_steps
from curator_tui.agents.model_settings import ModelOptions
from curator_tui.agents.specs import load_agent
from curator_tui.core.chat import for_the_wire
from curator_tui.core.recording_files import read_recording
from curator_tui.export.exporter import export
from curator_tui.export.options import ExportOptions
from tests.provider import SUBMIT, Provider, calls, refuses, says

KEY = "sk-a-key-that-must-not-leak"
RUN = ("run", "task_1_bias", "--json", "--agent")


def play(session, provider, **options):
    spec = load_agent("openai:tiny", ModelOptions(base_url=provider.url, **options))
    return list(agent_steps(session, spec))


def exported(session, row_format, folder):
    options = ExportOptions(row_format, min_score=0)
    export([session.recording.path], folder / "rows.jsonl", options, pytest.fail)
    return [json.loads(line) for line in (folder / "rows.jsonl").read_text().splitlines()]


def recorded(folder):
    return [read_recording(path) for path in (folder / "trajectories").iterdir()]


def test_exports_hold_exactly_what_the_live_model_was_sent(start, tmp_path):
    session = start()
    session.step({"command": "read_file", "filepath": "\ud800.py"})
    session.take_hint()
    replies = ["<think>Hm</think>Hello!", '{"command": "execute_pipeline"}', SUBMIT]
    with Provider(*replies) as provider:
        play(session, provider)
    sent = [request["messages"] for request in provider.requests]
    [row] = exported(session, "messages", tmp_path)
    assert sent == [row["messages"][:length] for length in (4, 6, 8)]
    assert [row["prompt"] for row in exported(session, "steps", tmp_path)] == sent[1:]
    assert sent[1][-2]["content"] == "Hello!"
    assert "your reply held no action" in sent[1][-1]["content"]


def test_every_tool_call_is_answered_and_exported_as_sent(start, tmp_path):
    session = start()
    first = calls(
        ("a", "list_directory", ""), ("b", "read_file", '{"filepath'), ("b", "rm -r", "{}")
    )
    with Provider(first, "Done?", calls(("z", "submit", "{}"))) as provider:
        steps = play(session, provider, tool_calls=True)
    assert [step.command for step in steps] == ["list_directory", None, None, None, "submit"]
    last = provider.requests[-1]
    said, *answers = last["messages"][2:6]
    ids = [call["id"] for call in said["tool_calls"]]
    assert ids == [answer["tool_call_id"] for answer in answers] == ["a", "b", "call00003"]
    assert [json.loads(call["function"]["arguments"]) for call in said["tool_calls"]] == [{}] * 3
    assert "response_format" not in last
    [row] = exported(session, "tools", tmp_path)
    assert (for_the_wire(row["messages"][:-1]), row["tools"]) == (last["messages"], last["tools"])


def test_run_records_the_reply_and_settings_but_no_key(cli, tmp_path, monkeypatch):
    answers = refuses(400, "No seed here"), says(f"Your key is {KEY}", reasoning=KEY), SUBMIT
    with Provider(*answers) as provider:
        monkeypatch.setenv("API_BASE_URL", provider.url)
        monkeypatch.setenv("MODEL_NAME", "/home/someone/tiny")
        done = cli(*RUN, "openai", "--api-key", KEY, "--temperature", 0.5)
    assert provider.headers[0]["Authorization"] == f"Bearer {KEY}"
    assert provider.requests[0]["model"] == "/home/someone/tiny"
    [recording] = recorded(tmp_path)
    everything = recording.path.read_text() + done.stdout + done.stderr
    assert KEY not in everything
    assert "someone" not in everything
    player, reply = recording.start.player, recording.steps[0].reply
    assert (player.name, player.settings["temperature"]) == ("openai:tiny", 0.5)
    assert (reply.text, reply.reasoning) == ("Your key is <secret>", "<secret>")
    assert (reply.completion_tokens, reply.adjustments) == (7, ["dropped seed"])


def test_no_credit_stops_the_batch_and_resume_plays_the_rest(cli, tmp_path):
    with Provider(SUBMIT, refuses(402, "Pay up"), SUBMIT) as provider:
        batch = (*RUN, "openai:tiny", "--base-url", provider.url, "--seeds", "0-2")
        assert "out of credit" in cli(*batch, expect=1).stderr
        assert sorted(found.end.outcome for found in recorded(tmp_path)) == ["error", "submitted"]
        lines = cli(*batch, "--resume").stdout.splitlines()
    assert [json.loads(line)["outcome"] for line in lines] == ["submitted"] * 3
    assert len(provider.requests) == 4


def test_an_overflow_ends_only_its_own_episode(start):
    session = start()
    with Provider(refuses(400, "The maximum context length is 8 tokens")) as provider:
        assert play(session, provider) == []
    assert session.recording.end.outcome == "error"
    assert "context window" in session.recording.end.summary


def test_a_model_must_be_named(cli):
    assert "openai:MODEL" in cli(*RUN, "openai", expect=2).stderr


def test_an_eval_set_offers_its_own_tools_and_takes_an_answer(cli, tmp_path):
    call = {"type": "OpenAIFunctionCallAction", "name": "look_up", "arguments": {"word": "cat"}}
    task = {"instructions": "Look up cat.", "expected_actions": [call]}
    (tmp_path / "set.json").write_text(json.dumps([task]))
    with Provider("", calls(("a", "look_up", '{"word": "cat"}')), "A pet.") as provider:
        cli("eval-set", "run", "set.json", "--agent", "openai:tiny", "--base-url", provider.url)
    last = provider.requests[-1]
    assert [tool["function"]["name"] for tool in last["tools"]] == ["look_up"]
    assert "your reply was empty" in last["messages"][3]["content"]
    cli("export", "trajectories", "--format", "tools", "-o", "rows.jsonl")
    *prompt, answer = json.loads((tmp_path / "rows.jsonl").read_text())["messages"]
    assert (for_the_wire(prompt), answer["content"]) == (last["messages"], "A pet.")
