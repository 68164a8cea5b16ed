"""One conversation, as each provider or framework saves it."""

import json

import pytest

from curator_tui.base.errors import InputError
from curator_tui.eval_sets.transcripts import read_transcripts

ASKED, FOUND, ANSWER, QUERY = "Find the loader.", "sets.Loader", "It is found.", {"query": "load"}
USE = {"type": "tool_use", "id": "1", "name": "search", "input": QUERY}
ANTHROPIC = [
    {"role": "user", "content": ASKED},
    {"role": "assistant", "content": [{"type": "thinking", "thinking": "Hm."}, USE]},
    {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "1", "content": FOUND}]},
    {"type": "message", "role": "assistant", "content": [{"type": "text", "text": ANSWER}]},
]
LANGCHAIN = [
    {"type": "human", "content": ASKED},
    {"type": "ai", "content": [USE], "tool_calls": [{"name": "search", "args": QUERY, "id": "1"}]},
    {"type": "tool", "content": FOUND, "tool_call_id": "1", "name": "search"},
    {"type": "ai", "content": ANSWER, "tool_calls": [], "additional_kwargs": {"refusal": None}},
]
RESPONSES = [
    {"role": "user", "content": [{"type": "input_text", "text": ASKED}]},
    {"type": "reasoning", "summary": []},
    {"type": "function_call", "call_id": "1", "name": "search", "arguments": json.dumps(QUERY)},
    {"type": "function_call_output", "call_id": "1", "output": FOUND},
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": ANSWER}]},
]
CALL = {"id": "1", "type": "function", "function": {"name": "search", "arguments": QUERY}}
CHAT = [
    {"role": "user", "content": ASKED},
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "1", "content": FOUND},
    {"role": "assistant", "content": ANSWER},
]
ATIF_STEP = {
    "source": "agent",
    "message": "",
    "tool_calls": [{"tool_call_id": "1", "function_name": "search", "arguments": QUERY}],
    "observation": {"results": [{"source_call_id": "1", "content": FOUND}]},
}
ATIF = [{"source": "user", "message": ASKED}, ATIF_STEP, {"source": "agent", "message": ANSWER}]


def gemini(call, response):
    return [
        {"role": "user", "parts": [{"text": ASKED}]},
        {"role": "model", "parts": [{"text": None, call: {"name": "search", "args": QUERY}}]},
        {"role": "user", "parts": [{response: {"name": "search", "response": {"out": FOUND}}}]},
        {"role": "model", "parts": [{"text": "Hm.", "thought": True}, {"text": ANSWER}]},
    ]


GEMINI = gemini("functionCall", "functionResponse")
LOGS = {
    "anthropic": {"model": "m", "messages": ANTHROPIC},
    "anthropic, with its response": {"messages": ANTHROPIC[:-1], "response": ANTHROPIC[-1]},
    "gemini": {"contents": GEMINI},
    "gemini's client": gemini("function_call", "function_response"),
    "gemini's response": {"contents": GEMINI[:-1], "candidates": [{"content": GEMINI[-1]}]},
    "langchain": {"messages": LANGCHAIN},
    "langchain, as dicts": [{"type": m["type"], "data": m} for m in LANGCHAIN],
    "langchain, dumped": [{"lc": 1, "type": "constructor", "kwargs": m} for m in LANGCHAIN],
    "responses' items": RESPONSES,
    "a whole response": {"object": "response", "input": ASKED, "output": RESPONSES[1:]},
    "a chat completion": {
        "request": {"messages": CHAT[:-1]},
        "response": {"choices": [{"message": CHAT[-1]}]},
    },
    "a reply that is repeated": {"messages": CHAT, "response": CHAT[-1]},
    "atif": {"schema_version": "ATIF-v1.7", "steps": ATIF},
}


@pytest.fixture
def read(tmp_path):
    def run(log):
        (tmp_path / "log.json").write_text(json.dumps(log, indent=1))
        [transcript] = read_transcripts(tmp_path / "log.json")
        return transcript

    return run


@pytest.mark.parametrize("name", LOGS)
def test_every_form_gives_the_same_actions(read, name):
    transcript = read(LOGS[name])
    assert transcript.prompts[0] == ASKED
    assert [(one.kind, one.name, one.arguments, one.text) for one in transcript.taken] == [
        ("call", "search", QUERY, FOUND),
        ("answer", "", {}, ANSWER),
    ]


def test_results_without_ids_go_to_their_calls_in_order(read):
    calls = [{"functionCall": {"name": "f", "args": {"n": n}}} for n in (1, 2)]
    results = [{"functionResponse": {"name": "f", "response": {"out": n}}} for n in (10, 20)]
    log = [{"role": "model", "parts": calls}, {"role": "user", "parts": results}]
    assert [one.text for one in read(log).taken] == ["10", "20"]


def test_a_call_that_langchain_could_not_parse_is_invalid(read):
    log = [{"type": "ai", "content": "", "invalid_tool_calls": [{"name": "f", "args": "{oops"}]}]
    assert [(one.name, one.invalid) for one in read(log).taken] == [("f", True)]


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ({"content": [{"toolUse": {"name": "f"}}]}, "message 2: a tool call in the form 'toolUse'"),
        ({"content": [{"type": "tool-call", "toolName": "f"}]}, "in the form 'tool-call'"),
        ({"toolCalls": [CALL]}, "in the form 'toolCalls'"),
        ({"tool_calls": [{"name": "f", "params": QUERY}]}, "'params' is not understood"),
        ({"tool_calls": [{"tool": "f"}]}, "a tool call has no name"),
        ({"role": "bot", "content": "Done."}, "the role 'bot' is unknown"),
    ],
)
def test_what_is_not_understood_is_refused(read, reply, words):
    with pytest.raises(InputError, match=words):
        read([CHAT[0], {"role": "assistant"} | reply])


def test_a_log_with_no_reply_is_no_score(cli, tmp_path):
    expected = [{"type": "OpenAIFunctionCallAction", "name": "search"}]
    entry = {"id": "find", "instructions": ASKED, "expected_actions": expected}
    (tmp_path / "set.json").write_text(json.dumps([entry, entry | {"id": "other"}]))
    response = {"id": "resp_1", "metadata": {"task_id": "find"}, "output": RESPONSES[1:3]}
    logs = [response, {"id": "other", "messages": CHAT[:1], "answer": "Done."}]
    (tmp_path / "logs.jsonl").write_text("\n".join(map(json.dumps, logs)))
    done = cli("eval-set", "score", "set.json", "logs.jsonl", "--json")
    report = json.loads(done.stdout)
    assert (report["mean_score"], report["unscored"]) == (1, ["other"])
    assert "logs.jsonl:2: not scored, as no reply" in done.stderr
