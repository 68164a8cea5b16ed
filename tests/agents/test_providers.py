"""What real providers do to a batch, replayed from a stand-in server."""

import json
import time
from dataclasses import replace

import pytest

from curator_tui.agents.endpoint import Endpoint
from curator_tui.agents.model_settings import ModelOptions
from curator_tui.base.errors import AgentError, FatalAgentError
from curator_tui.core.recording import Budgets
from curator_tui.core.recording_files import read_recording
from tests.agents.test_model_agent import RUN, exported, play, recorded
from tests.provider import SUBMIT, Answer, Provider, calls, refuses, says

HELLO = [{"role": "user", "content": "Hello"}]
LIST = '{"command": "list_directory"}'


@pytest.fixture
def naps(monkeypatch):
    """Waits pass at once, and the clock moves as if they had not."""
    taken, real = [], time.monotonic
    monkeypatch.setattr(time, "sleep", taken.append)
    monkeypatch.setattr(time, "monotonic", lambda: real() + sum(taken))
    return taken


def limited(status=429, message="Slow down", **headers):
    return Answer({"error": {"message": message}}, status, headers)


@pytest.mark.parametrize(
    ("refusal", "seconds"),
    [
        (limited(), 12),
        (limited(**{"Retry-After": "300"}), 300),
        (limited(413, "Request too large on tokens per minute (TPM): Limit 6000"), 40),
    ],
)
def test_a_rate_limit_is_waited_out_and_is_not_the_players_time(start, naps, refusal, seconds):
    session, notices = start(budgets=Budgets(steps=5, seconds=seconds - 2)), []
    with Provider(lambda _: SUBMIT if sum(naps) >= seconds else refusal) as provider:
        [step] = play(session, provider, on_notice=notices.append)
    assert session.recording.end.outcome == "submitted"
    assert step.reply.waited >= seconds > step.seconds
    assert len(provider.requests) <= 8
    assert "the batch waits" in notices[0]


def test_one_refusal_holds_back_every_request(naps):
    with Provider("hi") as provider:
        endpoint = Endpoint.open("tiny", ModelOptions(base_url=provider.url))
        endpoint.meter.hold_back(30, "Limited")
        assert "waiting" in endpoint.meter.status()
        assert endpoint.complete(HELLO).waited >= 29
    assert endpoint.meter.status() == "11 prompt and 7 completion tokens; waited 30 s"


def test_a_limit_that_never_lifts_stops_the_batch(naps):
    with Provider(limited()) as provider, pytest.raises(FatalAgentError, match="--max-wait"):
        Endpoint.open("tiny", ModelOptions(base_url=provider.url, max_wait=100)).complete(HELLO)


def test_one_failure_at_the_start_of_several_episodes_stops_the_batch(cli):
    with Provider(lambda r: refuses(400, f"Balance too low. Request {r['seed']}")) as provider:
        done = cli(*RUN, "openai:tiny", "--base-url", provider.url, "--seeds", "0-29", expect=1)
    assert len(provider.requests) == 3
    assert "failed alike" in done.stderr


def test_an_interrupted_episode_goes_on_from_its_last_step(cli, tmp_path):
    with Provider(LIST, LIST, refuses(400, "Oops"), SUBMIT) as provider:
        batch = (*RUN, "openai:tiny", "--base-url", provider.url)
        cli(*batch, expect=1)
        result = json.loads(cli(*batch, "--resume").stdout)
    assert (result["outcome"], result["steps"], len(provider.requests)) == ("submitted", 3, 4)
    assert provider.requests[-1] == provider.requests[-2]
    assert read_recording(tmp_path / result["trajectory"]).tokens == (33, 21)
    cli("verify", "trajectories", "--strict", "--workers", 2)
    [row] = json.loads(cli("report", "trajectories", "--json").stdout)
    assert row["episodes"] == 1


def test_fields_a_prompt_and_a_budget_can_be_set(cli, tmp_path):
    (tmp_path / "prompt.txt").write_text("\ufeffBe careful.\r\n")
    flags = ["--request", "reasoning_effort=none", "--request", 'thinking={"on": true}']
    flags += ["--request=seed=null", "--system-prompt=prompt.txt", "--token-budget=30"]
    with Provider(SUBMIT) as provider:
        done = cli(*RUN, "openai:t", "--base-url", provider.url, "--seeds=0-9", *flags, expect=1)
    first, _ = provider.requests
    assert (first["reasoning_effort"], first["thinking"]) == ("none", {"on": True})
    assert "seed" not in first
    assert first["messages"][0]["content"].startswith("Be careful. Reply with one JSON object")
    assert "budget of 30 tokens" in done.stderr
    assert "Spent 22 prompt and 14 completion tokens" in done.stderr
    cli("export", "trajectories", "--min-score=0", "-o", "rows.jsonl")
    row = json.loads((tmp_path / "rows.jsonl").read_text().splitlines()[0])
    assert row["messages"][0] == first["messages"][0]
    assert recorded(tmp_path)[0].start.player.settings["request"]["reasoning_effort"] == "none"


def signed_call():
    answer = calls(("a", "list_directory", "{}"))
    message = answer.body["choices"][0]["message"]
    message["reasoning_content"] = "Look first."
    message["tool_calls"][0]["extra_content"] = {"google": {"thought_signature": "abc"}}
    return answer


def test_a_providers_own_fields_go_back_with_its_calls(start, tmp_path):
    session = start()
    with Provider(signed_call(), calls(("b", "submit", "{}"))) as provider:
        play(session, provider, tool_calls=True)
    said = provider.requests[1]["messages"][2]
    assert said["reasoning_content"] == "Look first."
    assert said["tool_calls"][0]["extra_content"] == {"google": {"thought_signature": "abc"}}
    assert "thought_signature" not in json.dumps(exported(session, "tools", tmp_path))


def test_a_provider_that_refuses_its_own_field_is_not_sent_it_again(start):
    def picky(request):
        if any("reasoning_content" in message for message in request["messages"]):
            return refuses(400, "property 'reasoning_content' is unsupported")
        return calls(("b", "submit", "{}"))

    with Provider(signed_call(), picky) as provider:
        steps = play(start(), provider, tool_calls=True)
    assert steps[-1].reply.adjustments == ["dropped reasoning_content"]


def test_json_mode_is_dropped_under_that_name(start):
    no = refuses(400, "Json mode response is not supported")
    with Provider(lambda request: no if "response_format" in request else SUBMIT) as provider:
        assert play(start(), provider)[0].reply.adjustments == ["dropped response_format"]


@pytest.mark.parametrize("reason", ["content_filter", "RECITATION", "insufficient_system_resource"])
def test_a_providers_stop_never_counts_against_the_model(start, reason):
    session = start()
    with Provider(says("", reason)) as provider:
        assert play(session, provider) == []
    assert session.recording.end.outcome == "error"
    assert reason.lower() in session.recording.end.summary


@pytest.mark.parametrize(
    "answer", [says(None, "length", reasoning="Hm"), says("<think>Hm", "length")]
)
def test_reasoning_that_takes_every_token_is_named_once(start, answer):
    notices = []
    with Provider(answer, answer, SUBMIT) as provider:
        play(start(), provider, on_notice=notices.append)
    assert len(notices) == 1
    assert "--max-tokens" in notices[0]


def test_the_time_out_bounds_a_reply_that_trickles():
    with Provider(replace(says("hi"), pause=0.02)) as provider:
        endpoint = Endpoint.open("tiny", ModelOptions(base_url=provider.url, timeout=0.2))
        with pytest.raises(AgentError, match=r"no reply in 0\.2 seconds"):
            endpoint.complete(HELLO)


@pytest.mark.parametrize(("window", "outcome"), [(4096, "error"), (10**6, "out_of_steps")])
def test_a_chat_that_the_server_shortened_is_noticed(start, window, outcome):
    def counting(request):
        answer = says('{"command": "read_file", "filepath": "raw_dataset.jsonl"}')
        tokens = sum(len(message["content"]) for message in request["messages"]) // 4
        answer.body["usage"]["prompt_tokens"] = min(tokens, window)
        return answer

    session = start(budgets=Budgets(steps=8))
    with Provider(counting) as provider:
        play(session, provider)
    assert session.recording.end.outcome == outcome
