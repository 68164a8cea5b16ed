import json
import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from curator_tui.core.recording_files import read_recording

SAMPLE = Path(__file__).parents[1] / "fixtures" / "eval_sets" / "format-1.json"
RECORDS = json.loads(SAMPLE.read_text(encoding="utf-8"))
_, WEATHER, SQUARES, SEARCH = RECORDS


def calling(name, **arguments):
    function = {"name": name, "arguments": json.dumps(arguments)}
    call = {"id": "c1", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def saying(text, role="assistant"):
    return {"role": role, "content": text}


def write(path, *records):
    path.write_text("".join(json.dumps(record) + "\n" for record in records))
    return path


def scores(done):
    return [result["score"] for result in json.loads(done.stdout)["results"]]


@pytest.fixture
def model():
    """A chat-completions server that gives `replies` in turn and keeps its `requests`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.requests.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            choice = {"index": 0, "finish_reason": "stop", "message": server.replies.pop(0)}
            body = json.dumps({"id": "1", "model": "m", "choices": [choice]}).encode()
            self.send_response(200)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.replies = [], []
        url = f"http://127.0.0.1:{server.server_port}/v1"
        server.flags = ("--agent", "openai:m", "--base-url", url, "--api-key", "unused")
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


def test_show_prints_what_was_understood(cli, tmp_path):
    write(
        tmp_path / "set.jsonl", {"q": "Go.", "expected_actions": [{"command": "submit"}], "by": 1}
    )
    done = cli("eval-set", "show", "set.jsonl", "--field", "instructions=q", "--json")
    assert json.loads(done.stdout) == [
        {"instructions": "Go.", "expected_actions": [{"command": "submit"}]}
    ]
    assert "ignored: by" in done.stderr
    assert (
        "1. forecast(city=text matching /(?i)^oslo/, days=2)"
        in cli("eval-set", "show", SAMPLE).stdout
    )


def test_a_model_is_offered_the_sets_tools_and_ends_by_answering(cli, tmp_path, model):
    pytest.importorskip("openai")
    ping = {"name": "ping", "parameters": {"type": "object", "properties": {}}}
    path = write(tmp_path / "set.jsonl", WEATHER, SQUARES | {"tools": [ping]})
    model.replies += [
        calling("forecast", city="oslo", days=2),
        calling("invented"),
        saying("Rain."),
        saying("```python\nx = [1, 4, 9]\n```"),
    ]
    done = cli("eval-set", "run", path, *model.flags, "--json")
    assert scores(done) == [1, 1]
    offered = [[tool["function"]["name"] for tool in r["tools"]] for r in model.requests]
    assert offered == [["forecast"]] * 3 + [["ping"]]
    heard = [m["content"] for m in model.requests[2]["messages"] if m["role"] == "tool"]
    assert heard[0].startswith("Success:\nThe call was received.")
    assert "there is no tool 'invented'" in heard[1]
    recording = read_recording(tmp_path / json.loads(done.stdout)["results"][0]["source"])
    first = recording.steps[0]
    assert first.action == {"name": "forecast", "arguments": {"city": "oslo", "days": 2}}
    assert (first.invalid, first.reward.value, first.reply.calls[0].name) == (None, 0, "forecast")
    assert (recording.end.outcome, recording.end.score) == ("submitted", 1)
    cli("verify", "trajectories", "--tasks", path, "--strict")


def test_workers_play_a_set_that_needs_a_field_map(cli, tmp_path):
    renamed = [{"q": r["instructions"], "gold": r["expected_actions"]} for r in (SQUARES, SEARCH)]
    path = write(tmp_path / "set.jsonl", *renamed)
    flags = ("--field", "instructions=q", "--field", "expected_actions=gold", "--json", "--strict")
    assert scores(cli("eval-set", "run", path, "--agent=oracle", "--workers=2", *flags)) == [1, 1]
    assert scores(cli("eval-set", "run", path, "--agent=noop", *flags, expect=1)) == [0, 0]


def test_a_script_of_commands_plays_an_entry_with_no_workspace(cli, tmp_path):
    actions = [{"command": "list_directory"}, {"command": "read_file", "filepath": "a"}]
    write(tmp_path / "set.jsonl", {"instructions": "Go.", "expected_actions": actions})
    write(tmp_path / "script.jsonl", actions[1])
    done = cli("eval-set", "run", "set.jsonl", "--agent", "script:script.jsonl", "--json")
    assert scores(done) == [0.5]


def test_an_entry_whose_task_is_broken_says_why(cli, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "task.toml").write_text("title =")
    path = write(tmp_path / "set.jsonl", WEATHER | {"task_id": "mine"})
    done = cli("eval-set", "run", path, "--agent=noop", "--tasks=mine", expect=2)
    assert "task.toml" in done.stderr and "not valid TOML" in done.stderr


def test_chat_logs_find_their_entries(cli, tmp_path):
    older_call = {"name": "search", "arguments": '{"query": "reads a set"}'}
    search = [
        saying(f"Task: {SEARCH['instructions']}", "user"),
        {"role": "assistant", "function_call": older_call},
        {"role": "function", "name": "search", "content": "sets.Other\nsets.Loader"},
    ]
    weather = {"id": "weather", "messages": [calling("forecast", city="Oslo", days=3)]}
    (tmp_path / "logs").mkdir()
    write(tmp_path / "logs" / "a.jsonl", weather, {"messages": [saying("Unrelated", "user")]})
    (tmp_path / "logs" / "b.json").write_text(json.dumps(search, indent=2))
    done = cli("eval-set", "score", SAMPLE, "logs")
    assert "days is 3, not 2" in done.stdout
    assert 'search_results has "sets.Loader" in place 2' in done.stdout
    assert "a.jsonl:2: not scored" in done.stderr
    assert "entries with no episode (2 of 4)" in done.stderr


def test_a_damaged_log_hides_no_other(cli, tmp_path):
    write(tmp_path / "bad.json", {"no": "messages"})
    write(tmp_path / "good.json", [calling("forecast", city="Oslo", days=2)])
    path = write(tmp_path / "set.jsonl", WEATHER)
    done = cli("eval-set", "score", path, "bad.json", "good.json", "--json", expect=2)
    assert scores(done) == [1]
    assert "bad.json:1: is neither a recording nor a chat log" in done.stderr


def test_a_logs_code_is_not_run_unconfined_unless_allowed(cli, tmp_path):
    write(tmp_path / "log.json", [saying("```python\nx = [1, 4, 9]\n```")])
    command = ("eval-set", "score", write(tmp_path / "set.jsonl", SQUARES), "log.json", "--json")
    portable = os.environ | {"CURATOR_SANDBOX": "portable"}
    assert "--allow-unconfined" in cli(*command, env=portable, expect=1).stderr
    assert scores(cli(*command, "--allow-unconfined", env=portable)) == [1]


def test_a_recording_becomes_a_regression_test(cli):
    cli("run", "task_1_bias", "--agent", "oracle", "--seeds", "2", "--out", "good")
    cli("eval-set", "from", "good", "-o", "set.json")
    again = cli("run", "task_1_bias", "--agent=script:set.json", "--seeds=2", "--out=new", "--json")
    assert json.loads(again.stdout)["score"] == 1
    cli("eval-set", "score", "set.json", "good", "new", "--strict", "--mode", "exact")
    cli("eval-set", "run", "set.json", "--agent", "script:set.json", "--strict")
    cli("run", "task_1_bias", "--agent", "noop", "--seeds", "2-3", "--out", "lazy")
    done = cli("eval-set", "score", "set.json", "lazy", "--strict", "--json", expect=1)
    [score] = scores(done)  # The other seed is no attempt at this entry.
    assert 0 < score < 0.5


def test_a_python_step_and_a_search_can_be_expected(cli, tmp_path):
    steps = [{"command": "run_python", "code": "6 * 7"}, {"command": "read_file", "contains": "a"}]
    script = write(tmp_path / "steps.jsonl", *steps)
    cli("run", "task_1_bias", "--agent", f"script:{script}", "--out", "good")
    cli("eval-set", "from", "good", "-o", "set.json")
    [entry] = json.loads((tmp_path / "set.json").read_text())
    assert entry["expected_actions"][:2] == steps
    cli("eval-set", "run", "set.json", "--agent", "script:set.json", "--strict")
    bare = write(tmp_path / "bare.jsonl", {"instructions": "Go.", "expected_actions": steps[:1]})
    cli("eval-set", "run", bare, "--agent", "oracle", "--strict")


def test_entries_that_name_no_task_apply_to_any_recording(cli, tmp_path):
    habits = [
        {"instructions": f"Always {command}.", "expected_actions": [{"command": command}]}
        for command in ("submit", "execute_pipeline")
    ]
    cli("run", "task_1_bias", "--agent", "noop")
    path = write(tmp_path / "set.jsonl", *habits, WEATHER)
    assert scores(cli("eval-set", "score", path, "trajectories", "--json")) == [1, 0]
