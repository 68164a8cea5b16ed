"""Each conversation starts with exactly one system message: its own, or the default."""

from family import pair, say, system

from curator_tui.toolkit import Fault

PHASE = "structure"
HELD_OUT = True
NAMES = ["ensure_system_prompt set_system_message add_default_system", "own_prompt existing_prompt"]
SETTINGS = {
    "DEFAULT_SYSTEM": [
        "You are a helpful assistant.",
        "Answer clearly and briefly.",
        "You are a careful, friendly helper.",
    ]
}
CONTRACT = """Each conversation comes out with exactly one system message, in first place. Its `content` is that of the conversation's first system message that is not blank, wherever that stands, or else `$DEFAULT_SYSTEM`. All other system messages are removed. In the one that stays, every `{date}` is replaced by the conversation's `day`; other braces are plain text."""
CODE = [
    r"""
def own_prompt(row):
    prompts = [message["content"] for message in said_by(row, "system")]
    return next((text for text in prompts if text.strip()), None)

def ensure_system_prompt(rows):
    for row in rows:
        prompt = own_prompt(row) or DEFAULT_SYSTEM
        prompt = prompt.replace("{date}", row["day"])
        others = [m for m in row["messages"] if m["role"] != "system"]
        row["messages"] = [{"role": "system", "content": prompt}, *others]
    return rows
""",
    r'''
def ensure_system_prompt(rows):
    """The chat template allows one system message, at the top."""
    for row in rows:
        prompt, others = None, []
        for message in row["messages"]:
            if message["role"] != "system":
                others.append(message)
            elif prompt is None and message["content"].strip():
                prompt = message["content"]
        prompt = (prompt or DEFAULT_SYSTEM).replace("{date}", row["day"])
        row["messages"] = [{"role": "system", "content": prompt}] + others
    return rows
''',
]
ODDITIES = {"own_prompt(row) or DEFAULT_SYSTEM": "str(own_prompt(row) or DEFAULT_SYSTEM)"}
FAULTS = [
    Fault(
        "last prompt wins",
        "Where a reminder was injected later on, it has replaced the real system prompt.",
        "The first system message that is not blank is the one that stays.",
        {"for text in prompts": "for text in reversed(prompts)", "prompt is None and ": ""},
    ),
    Fault(
        "blank prompt accepted",
        "Some conversations have a system message with nothing in it.",
        "A system message of white space alone does not count.",
        {"if text.strip()": "if text", 'and message["content"].strip()': 'and message["content"]'},
    ),
    Fault(
        "first date only",
        "A placeholder for the date is still visible in some system prompts.",
        "Every placeholder is replaced, not only the first.",
        {'row["day"])': 'row["day"], 1)'},
    ),
    Fault(
        "first message only",
        "Where a greeting came before the system message, the default has replaced it.",
        "The system message counts wherever it stands.",
        {
            'for message in said_by(row, "system")]': 'for message in row["messages"][:1] if message["role"] == "system"]',
            "prompt is None and ": "prompt is None and not others and ",
        },
    ),
    Fault(
        "later system messages stay",
        "Some conversations have a second system message in the middle.",
        "All system messages but the one at the top are removed.",
        {
            '[m for m in row["messages"] if m["role"] != "system"]': 'row["messages"][row["messages"][0]["role"] == "system" :]',
            'if message["role"] != "system":': 'if message["role"] != "system" or (prompt and others):',
        },
    ),
]


def rows(draft):
    reminder = say("system", "Reminder: do not discuss prices.")
    yield draft.row(messages=[system(draft), *pair(draft), reminder, *pair(draft)])
    yield draft.row(messages=[say("system", " "), *pair(draft)])
    dated = 'Today is {date}. Treat news after {date} as unknown, and log as {"ok": true}.'
    yield draft.row(messages=[say("system", dated), *pair(draft)])
    yield draft.row(
        messages=[say("user", "Hello"), say("assistant", "Hi!"), system(draft), *pair(draft)]
    )
