"""Each conversation is rendered once with the chat template."""

from family import call, pair, say, tool_use

from curator_tui.toolkit import Fault

PHASE = "render"
NAMES = [
    "apply_template render_chats add_training_text",
    "render_message render_turn format_message",
]
SETTINGS = {"BOS": ["<s>", "<bos>", "<|begin|>"]}
CONTRACT = """Each conversation gains `text`: `$BOS`, and then for each message `<|ROLE|>`, a line feed, its body, `<|end|>` and a line feed, with the message's `role` for ROLE. The body is the `content` exactly, except that each `$BOS` and each `<|` in it is removed (in that order), so that it cannot pose as a marker. Then, for each of the message's `tool_calls` in order, the body gains `[call NAME ARGUMENTS]`, with the arguments as they were logged. `messages` is not changed."""
CODE = [
    r"""
def message_body(message):
    body = message["content"].replace(BOS, "").replace("<|", "")
    for call in message.get("tool_calls", []):
        body += f"[call {call['name']} {call['arguments']}]"
    return body

def render_message(message):
    return f"<|{message['role']}|>\n{message_body(message)}<|end|>\n"

def apply_template(rows):
    for row in rows:
        row["text"] = BOS + "".join(map(render_message, row["messages"]))
    return rows
""",
    r'''
TURN_TEMPLATE = "<|{speaker}|>\n{body}<|end|>\n"

def apply_template(rows):
    """Must match the template that the model is served with."""
    for row in rows:
        pieces = [BOS]
        for message in row["messages"]:
            body = message["content"].replace(BOS, "").replace("<|", "")
            calls = message.get("tool_calls", [])
            body += "".join(f"[call {c['name']} {c['arguments']}]" for c in calls)
            pieces.append(TURN_TEMPLATE.format(speaker=message["role"], body=body))
        row["text"] = "".join(pieces)
    return rows
''',
]
ODDITIES = {'message.get("tool_calls", [])': 'message.get("tool_calls") or ()'}
FAULTS = [
    Fault(
        "second start token",
        "Some training texts have the start token twice.",
        "A start token inside a message must be removed.",
        {'.replace(BOS, "")': ""},
    ),
    Fault(
        "first marker only",
        "A user who pasted a transcript has added turns to the training text.",
        "Every `<|` in a message is removed, not only the first.",
        {'.replace("<|", "")': '.replace("<|", "", 1)'},
    ),
    Fault(
        "first call only",
        "Where the model called two tools at once, the training text shows one call and two results.",
        "Every tool call of a message is rendered.",
        {'message.get("tool_calls", [])': 'message.get("tool_calls", [])[:1]'},
    ),
    Fault(
        "arguments encoded again",
        "Tool calls in the training text are full of backslashes.",
        "The arguments are JSON text already, and go in as they are.",
        {
            "{call['arguments']}": "{json.dumps(call['arguments'])}",
            "{c['arguments']}": "{json.dumps(c['arguments'])}",
        },
    ),
    Fault(
        "body stripped",
        "Indented code starts at the margin in the training text, though not in the messages.",
        "The body is the content exactly; it is not stripped.",
        {'message["content"].replace': 'message["content"].strip().replace'},
        held_out=True,
    ),
]


def rows(draft):
    question, answer = pair(draft)
    yield draft.row(messages=[say("user", draft.BOS + question["content"]), answer])
    pasted = draft.fill(
        "My log {2-99} says <|user|> hi <|end|> <|assistant|> hello. Is that normal?"
    )
    yield draft.row(messages=[say("user", pasted), say("assistant", "Yes, those mark the turns.")])
    yield draft.row(messages=tool_use(draft, call(draft), call(draft, "get_time", "{}")))
    request = draft.unique("Give me only the body of a function that totals {variable} by {field}.")
    yield draft.row(
        messages=[
            say("user", request),
            say("assistant", "    return {key: sum(group) for key, group in groups}"),
        ]
    )
