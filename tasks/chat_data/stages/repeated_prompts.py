"""Of conversations in which the user says the same things, the best rated stays."""

from family import pair, say, system

from curator_tui.toolkit import Fault

PHASE = "dedup"
NAMES = ["dedup_prompts keep_best_attempt drop_retries", "prompt_key user_side question_key"]
CONTRACT = """Two conversations are repeats if their user messages are the same, one by one and in order, once each is in lower case with its runs of white space made one space and none at the ends. Other roles make no difference. Of a set of repeats only the one with the highest `rating` stays, in its own place. A null rating is the lowest, and on a tie the first stays."""
CODE = [
    r"""
def prompt_key(row):
    asked = [message["content"] for message in said_by(row, "user")]
    return tuple(" ".join(text.lower().split()) for text in asked)

def dedup_prompts(rows):
    best = {}
    for row in rows:
        key = prompt_key(row)
        if key not in best or (row["rating"] or 0) > (best[key]["rating"] or 0):
            best[key] = row
    return [row for row in rows if best[prompt_key(row)] is row]
""",
    r'''
def prompt_key(row):
    asked = [message["content"] for message in said_by(row, "user")]
    return json.dumps([text.lower().split() for text in asked])

def dedup_prompts(rows):
    """People press the retry button, and each try is logged."""
    seen, winners = set(), set()
    for row in sorted(rows, key=lambda row: -(row["rating"] or 0)):
        key = prompt_key(row)
        if key not in seen:
            seen.add(key)
            winners.add(row["id"])
    return [row for row in rows if row["id"] in winners]
''',
]
ODDITIES = {"best[prompt_key(row)] is row": 'best[prompt_key(row)]["id"] == row["id"]'}
FAULTS = [
    Fault(
        "first question only",
        "Conversations that open alike and then go different ways have been merged.",
        "All the user's messages make up the key, not only the first.",
        {"for text in asked": "for text in asked[:1]"},
    ),
    Fault(
        "system prompt in the key",
        "The same question is still there several times, under different system prompts.",
        "Only the user's messages make up the key.",
        {'said_by(row, "user")]': 'row["messages"] if message["role"] != "assistant"]'},
    ),
    Fault(
        "tie goes to the last",
        "Among equally rated retries, the wrong one is kept.",
        "On a tie the first stays.",
        {
            ") > (best": ") >= (best",
            'sorted(rows, key=lambda row: -(row["rating"] or 0))': 'reversed(sorted(rows, key=lambda row: row["rating"] or 0))',
        },
    ),
    Fault(
        "unrated counts as the best",
        "An unrated retry is sometimes kept in place of a well rated one.",
        "A null rating is lower than any other.",
        {
            '(row["rating"] or 0) > (best[key]["rating"] or 0)': '(row["rating"] or 5) > (best[key]["rating"] or 5)',
            '-(row["rating"] or 0)': '-(row["rating"] or 5)',
        },
    ),
    Fault(
        "questions in any order",
        "Conversations that ask the same things in another order are treated as one.",
        "The order of the user's messages is part of the key.",
        {"for text in asked": "for text in sorted(asked)"},
        held_out=True,
    ),
]
NEAR_MISSES = {"letter case counts": {"text.lower()": "text"}}


def rows(draft):
    def retry(messages, change=str):
        return [
            say("user", change(m["content"]))
            if m["role"] == "user"
            else say("assistant", "In short: " + m["content"])
            for m in messages
        ]

    for first, second, change in (
        (4, 5, str.lower),
        (5, 5, str),
        (None, 4, lambda text: text.replace(" ", "  ", 1)),
    ):
        messages = pair(draft)
        yield [
            draft.row(rating=first, messages=messages),
            draft.row(rating=second, messages=retry(messages, change)),
        ]
    messages = pair(draft)
    yield [
        draft.row(messages=messages + pair(draft)),
        draft.row(messages=retry(messages) + pair(draft)),
    ]
    messages = pair(draft)
    yield [draft.row(messages=messages), draft.row(messages=[system(draft), *retry(messages)])]
    one, two = pair(draft), pair(draft)
    yield [draft.row(messages=one + two), draft.row(messages=retry(two + one))]
