"""Long conversations lose their oldest exchanges, whole, and keep their system message."""

from family import news_request, pair, say, system, tool_use, words

from curator_tui.toolkit import Fault

PHASE = "length"
NAMES = ["truncate fit_context trim_history", "fitted within_budget shortened"]
SETTINGS = {"MAX_TOKENS": [192, 200, 224]}
CONTRACT = """A message costs its number of words (the pieces of `content` between white space) plus 4 tokens. An exchange is a user message and everything after it up to the next user message. While a conversation costs more than $MAX_TOKENS tokens, its oldest exchange is removed; whatever comes before the first user message stays and counts. A conversation that is too long with only its last exchange left is dropped."""
CODE = [
    r"""
def fitted(messages):
    starts = [n for n, message in enumerate(messages) if message["role"] == "user"]
    opening = messages[: starts[0]] if starts else []
    for start in starts or [0]:
        candidate = opening + messages[start:]
        if count_tokens(candidate) <= MAX_TOKENS:
            return candidate
    return None

def truncate(rows):
    rows = [{**row, "messages": fitted(row["messages"])} for row in rows]
    return [row for row in rows if row["messages"] is not None]
""",
    r'''
def split_exchanges(messages):
    """What comes before the user speaks, and then each exchange."""
    groups = [[]]
    for message in messages:
        if message["role"] == "user":
            groups.append([])
        groups[-1].append(message)
    return groups[0], groups[1:]

def truncate(rows):
    kept = []
    for row in rows:
        opening, exchanges = split_exchanges(row["messages"])
        room = MAX_TOKENS - count_tokens(opening)
        while len(exchanges) > 1 and sum(map(count_tokens, exchanges)) > room:
            exchanges.pop(0)
        if sum(map(count_tokens, exchanges)) <= room:
            kept.append({**row, "messages": sum(exchanges, opening)})
    return kept
''',
]
ODDITIES = {
    "exchanges.pop(0)": "del exchanges[0]",
    "opening + messages[start:]": "[*opening, *messages[start:]]",
}
FAULTS = [
    Fault(
        "system message not counted",
        "Conversations with a system prompt overflow the context window by a few tokens.",
        "The system message stays, so its tokens count against the budget.",
        {
            "count_tokens(candidate)": "count_tokens(messages[start:])",
            " - count_tokens(opening)": "",
        },
    ),
    Fault(
        "newest exchange removed",
        "Long conversations have lost their endings instead of their beginnings.",
        "It is the oldest exchange that goes.",
        {
            "    for start in starts or [0]:\n        candidate = opening + messages[start:]": "    for end in [len(messages), *reversed(starts[1:])]:\n        candidate = opening + messages[len(opening) : end]",
            "exchanges.pop(0)": "exchanges.pop()",
        },
    ),
    Fault(
        "budget off by one",
        "Conversations that fit the window exactly are cut all the same.",
        "A conversation that costs exactly the budget fits.",
        {"<= MAX_TOKENS": "< MAX_TOKENS", "exchanges)) > room": "exchanges)) >= room"},
    ),
    Fault(
        "cut inside an exchange",
        "Some shortened conversations begin with a tool result or a reply.",
        "An exchange runs from one user message to the next, so tool calls go with their question.",
        {'if message["role"] == "user"': 'if message["role"] in ("user", "tool")'},
    ),
    Fault(
        "too long kept",
        "A few conversations are still far over the context window.",
        "A conversation whose last exchange does not fit is dropped.",
        {
            "    return None\n": "    return candidate\n",
            "        if sum(map(count_tokens, exchanges)) <= room:\n            kept": "        kept",
        },
        held_out=True,
    ),
]


def rows(draft):
    def costing(total, *messages):
        spent = sum(len(m["content"].split()) + 4 for m in messages)
        question = news_request(draft)
        length = total - spent - len(question["content"].split()) - 8
        return draft.row(messages=[*messages, question, say("assistant", words(draft, length))])

    budget = draft.MAX_TOKENS
    yield costing(budget, system(draft), *pair(draft))
    yield costing(budget + 1, system(draft), *pair(draft), *pair(draft))
    yield costing(budget + 45, system(draft), *pair(draft), *pair(draft), *pair(draft))
    yield costing(budget + 3, system(draft), *tool_use(draft))
    yield costing(budget + 30, system(draft))
