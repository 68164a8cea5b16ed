"""Messages in a row from one speaker become one, except around tool calls."""

from family import call, pair, say, system, tool_use

from curator_tui.toolkit import Fault

PHASE = "structure"
NAMES = ["merge_turns join_consecutive collapse_runs", "can_merge belongs_with mergeable"]
CONTRACT = """Consecutive messages of the same `role` are merged into one, however many there are, with a blank line between their `content`; its other fields are the first one's. This holds for `system`, `user` and `assistant`. Tool messages are never merged, and a message that has `tool_calls` is merged with neither of its neighbours."""
CODE = [
    r"""
def can_merge(previous, message):
    if previous["role"] != message["role"] or message["role"] == "tool":
        return False
    return "tool_calls" not in previous and "tool_calls" not in message

def merge_turns(rows):
    for row in rows:
        merged = []
        for message in row["messages"]:
            if merged and can_merge(merged[-1], message):
                merged[-1]["content"] += "\n\n" + message["content"]
            else:
                merged.append(message)
        row["messages"] = merged
    return rows
""",
    r'''
def run_key(numbered):
    """Equal for neighbours that may be joined."""
    position, message = numbered
    if message["role"] == "tool" or "tool_calls" in message:
        return position
    return message["role"]

def merge_turns(rows):
    for row in rows:
        merged = []
        for _, run in groupby(enumerate(row["messages"]), run_key):
            parts = [message for _, message in run]
            text = "\n\n".join(part["content"] for part in parts)
            merged.append({**parts[0], "content": text})
        row["messages"] = merged
    return rows
''',
]
ODDITIES = {"merged and can_merge": "len(merged) > 0 and can_merge"}
FAULTS = [
    Fault(
        "tool results merged",
        "When the model calls two tools at once, only one result comes back.",
        "Tool messages stay apart, since each answers its own call.",
        {' or message["role"] == "tool"': "", 'message["role"] == "tool" or ': ""},
    ),
    Fault(
        "call merged into the text before it",
        "When the model says something just before it calls a tool, the call goes missing.",
        "A message with tool calls must not be merged into the one before it.",
        {' and "tool_calls" not in message': "", ' or "tool_calls" in message': ""},
    ),
    Fault(
        "single line feed",
        "Messages that were sent one after another run together as one paragraph.",
        "The parts are joined by a blank line, which takes two line feeds.",
        {r'"\n\n"': r'"\n"'},
    ),
    Fault(
        "repeats collapsed",
        "When a user sends the same words twice, the merged message has them once.",
        "Every part is kept, also one that repeats the part before it.",
        {
            '                merged[-1]["content"] += ': '                if message["content"] not in merged[-1]["content"]:\n                    merged[-1]["content"] += ',
            'join(part["content"] for part in parts)': 'join(dict.fromkeys(part["content"] for part in parts))',
        },
    ),
    Fault(
        "system messages not merged",
        "A system prompt that was sent in two parts does not come out as one.",
        "System messages are merged like the user's and the assistant's.",
        {'message["role"] == "tool"': 'message["role"] not in ("user", "assistant")'},
        held_out=True,
    ),
]


def rows(draft):
    question, answer = pair(draft)
    yield draft.row(messages=[say("user", "Hi"), question, say("user", "Thanks!"), answer])
    question, answer = pair(draft)
    yield draft.row(
        messages=[
            say("user", "Hello?"),
            say("user", "Hello?"),
            question,
            answer,
            say("assistant", "Anything else?"),
        ]
    )
    yield draft.row(messages=[system(draft), say("system", "Keep answers short."), *pair(draft)])
    yield draft.row(messages=tool_use(draft, call(draft), call(draft)))
    question, *rest = tool_use(draft)
    yield draft.row(messages=[question, say("assistant", "Let me check the forecast."), *rest])
