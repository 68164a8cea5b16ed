"""Every speaker gets one of the four roles, and a conversation with an unknown one goes."""

from family import pair, say, system, tool_use

from curator_tui.toolkit import Fault

PHASE = "speakers"
NAMES = ["map_roles normalise_roles unify_speakers", "canonical_role role_for standard_role"]
CONTRACT = """Some logs use other names in `role`, in any letter case and perhaps with spaces around them. `human` and `customer` become `user`; `gpt`, `bot` and `model` become `assistant`; `function` becomes `tool`; `developer` becomes `system`. The four standard names come out in lower case. A conversation with any other role is dropped whole."""
CODE = [
    r"""
ROLE_ALIASES = {
    "human": "user",
    "customer": "user",
    "gpt": "assistant",
    "bot": "assistant",
    "model": "assistant",
    "function": "tool",
    "developer": "system",
}
ROLES = {"system", "user", "assistant", "tool"}

def canonical_role(name):
    name = name.strip().lower()
    return ROLE_ALIASES.get(name, name)

def map_roles(rows):
    kept = []
    for row in rows:
        for message in row["messages"]:
            message["role"] = canonical_role(message["role"])
        if all(message["role"] in ROLES for message in row["messages"]):
            kept.append(row)
    return kept
""",
    r'''
SPELLINGS = {
    "system": ("system", "developer"),
    "user": ("user", "human", "customer"),
    "assistant": ("assistant", "gpt", "bot", "model"),
    "tool": ("tool", "function"),
}

def canonical_role(name):
    for standard, spellings in SPELLINGS.items():
        if name.strip().lower() in spellings:
            return standard
    return None

def map_roles(rows):
    """Each exporter has its own names for the speakers."""
    kept = []
    for row in rows:
        mapped = [{**m, "role": canonical_role(m["role"])} for m in row["messages"]]
        if all(m["role"] for m in mapped):
            kept.append({**row, "messages": mapped})
    return kept
''',
]
ODDITIES = {".strip().lower()": ".lower().strip()"}
FAULTS = [
    Fault(
        "unknown role becomes the user",
        "Notes from moderators appear in conversations as if the user had typed them.",
        "An unknown role drops the conversation; it has no default.",
        {
            "ROLE_ALIASES.get(name, name)": 'name if name in ROLES else ROLE_ALIASES.get(name, "user")',
            "    return None": '    return "user"',
        },
    ),
    Fault(
        "function taken for the assistant",
        "In some conversations the assistant seems to recite raw tool output.",
        "`function` is the old name of `tool`.",
        {
            '"function": "tool"': '"function": "assistant"',
            '"model"),\n    "tool": ("tool", "function"),': '"model", "function"),\n    "tool": ("tool",),',
        },
    ),
    Fault(
        "roles keep capitals",
        "Conversations from an exporter that capitalises its speakers are all gone.",
        "Role names match in any letter case.",
        {".strip().lower()": ".strip()"},
    ),
    Fault(
        "alias left out",
        "Conversations that begin with a developer's instructions are all gone.",
        "`developer` is another name for `system`.",
        {'    "developer": "system",\n': "", '("system", "developer")': '("system",)'},
    ),
    Fault(
        "message dropped for the conversation",
        "Some conversations have a gap where a moderator stepped in.",
        "A message with an unknown role drops the whole conversation, not only itself.",
        {
            '        if all(message["role"] in ROLES for message in row["messages"]):': '        row["messages"] = [m for m in row["messages"] if m["role"] in ROLES]\n        if row["messages"]:',
            '        if all(m["role"] for m in mapped):': '        mapped = [m for m in mapped if m["role"]]\n        if mapped:',
        },
        held_out=True,
    ),
]
NEAR_MISSES = {"spaces kept": {".strip().lower()": ".lower()"}}


def rows(draft):
    def spoken(messages, **names):
        return draft.row(messages=[m | {"role": names.get(m["role"], m["role"])} for m in messages])

    yield spoken(pair(draft) + pair(draft), user="human", assistant="gpt")
    yield spoken(pair(draft), user="Customer", assistant="BOT")
    yield spoken(pair(draft), user="user ", assistant=" model")
    yield spoken([system(draft), *pair(draft)], system="developer")
    yield spoken(tool_use(draft), tool="function")
    note = say("moderator", "Please keep account numbers out of this chat.")
    yield spoken([*pair(draft), note, *pair(draft)])
