"""A conversation starts with the user and ends with an answer."""

from family import pair, say, system, tool_use

from curator_tui.toolkit import Fault

PHASE = "structure"
NAMES = ["trim_loose_ends trim_conversations cut_dangling_turns", "is_answer is_final_reply"]
CONTRACT = """Messages before the first user message are removed, except system messages. An answer is an assistant message without `tool_calls`, and everything after the last answer is removed. A conversation with no answer after its first user message is dropped."""
CODE = [
    r"""
def is_answer(message):
    return message["role"] == "assistant" and "tool_calls" not in message

def trimmed(messages):
    speakers = [message["role"] for message in messages]
    if "user" not in speakers:
        return []
    start = speakers.index("user")
    opening = [m for m in messages[:start] if m["role"] == "system"]
    rest = messages[start:]
    while rest and not is_answer(rest[-1]):
        rest.pop()
    return opening + rest if rest else []

def trim_loose_ends(rows):
    rows = [{**row, "messages": trimmed(row["messages"])} for row in rows]
    return [row for row in rows if row["messages"]]
""",
    r'''
def trim_loose_ends(rows):
    """Greetings before the user speaks, and unanswered endings, teach nothing."""
    result = []
    for row in rows:
        kept, end, started = [], 0, False
        for message in row["messages"]:
            started = started or message["role"] == "user"
            if started or message["role"] == "system":
                kept.append(message)
                if message["role"] == "assistant" and "tool_calls" not in message:
                    end = len(kept)
        if end:
            result.append({**row, "messages": kept[:end]})
    return result
''',
]
ODDITIES = {"rest.pop()": "del rest[-1]", "if end:": "if end > 0:"}
FAULTS = [
    Fault(
        "ends on a tool call",
        "Some conversations end with a tool call that nothing answers.",
        "An assistant message with tool calls is not an answer.",
        {' and "tool_calls" not in message': ""},
    ),
    Fault(
        "one message trimmed",
        "Conversations in which the user gave up after several tries still end with the user.",
        "Everything after the last answer goes, not only the last message.",
        {"while rest and": "if rest and", "kept[:end]": "kept[: max(end, len(kept) - 1)]"},
    ),
    Fault(
        "system message lost with the greeting",
        "Conversations that open with a greeting from the assistant lose their instructions.",
        "System messages before the first user message stay.",
        {
            'opening = [m for m in messages[:start] if m["role"] == "system"]': 'opening = messages[:start] if "assistant" not in speakers[:start] else []',
            "                    end = len(kept)\n": "                    end = len(kept)\n            else:\n                kept.clear()\n",
        },
    ),
    Fault(
        "unanswered conversation kept",
        "A few conversations in the output have no answer at all.",
        "A conversation without an answer is dropped, even if a system message is left.",
        {
            "opening + rest if rest else []": "opening + rest",
            'if end:\n            result.append({**row, "messages": kept[:end]})': 'if kept:\n            result.append({**row, "messages": kept[: end or None]})',
        },
    ),
    Fault(
        "greeting kept after a system message",
        "Some conversations still open with a greeting from the assistant.",
        "The conversation starts at the first user message, whatever comes before it.",
        {
            '[m for m in messages[:start] if m["role"] == "system"]': 'messages[:start] if speakers[0] == "system" else []',
            'started or message["role"] == "user"': 'started or message["role"] != "assistant"',
        },
        held_out=True,
    ),
]


def rows(draft):
    greeting = say("assistant", draft.fill("Welcome to {company}! How can I help?"))
    yield draft.row(messages=[greeting, *pair(draft)])
    yield draft.row(messages=[system(draft), dict(greeting), *pair(draft)])
    yield draft.row(
        messages=[*pair(draft), pair(draft)[0], say("user", "Hello?"), say("user", "Anyone?")]
    )
    yield draft.row(messages=[*pair(draft), *tool_use(draft)[:-1]])
    yield draft.row(messages=[system(draft), pair(draft)[0]])
    yield draft.row(messages=[dict(greeting), pair(draft)[0]])
