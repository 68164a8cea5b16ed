"""Turn messages into (kind, text) turns. An unusable chat raises ValueError."""

import json


def attach_results(messages):
    """Each message that is not a tool's, with the tool messages right after it."""
    steps = []
    for message in messages:
        if message["role"] == "tool":
            steps[-1][1].append(message)
        else:
            steps.append((message, []))
    return steps


def pair_up(calls, results):
    if len(calls) != len(results):
        raise ValueError("calls and results do not match")
    by_id = {result["tool_call_id"]: result for result in results}
    if any(call["id"] not in by_id for call in calls):
        raise ValueError("a call has no result")
    return [(call, by_id[call["id"]]) for call in calls]


def render_call(function):
    arguments = function["arguments"]
    if isinstance(arguments, str):
        arguments = json.loads(arguments or "{}")
    call = {"name": function["name"], "arguments": arguments}
    return json.dumps(call, ensure_ascii=False)


def convert_chat(messages):
    turns = []
    for message, results in attach_results(messages):
        if message["content"]:
            turns.append((message["role"], message["content"]))
        for call, result in pair_up(message.get("tool_calls") or [], results):
            turns.append(("call", render_call(call["function"])))
            turns.append(("result", result["content"]))
    return turns
