"""Conversations with a needless refusal go, and the safety examples stay."""

from family import pair, say

from curator_tui.toolkit import Fault

PHASE = "filters"
NAMES = ["drop_refusals filter_refusals remove_canned_replies", "is_refusal refuses is_canned"]
SETTINGS = {
    "REFUSAL_OPENINGS": [
        ["i can't help", "as an ai", "i'm unable to"],
        ["as an ai", "i can't help", "i must decline"],
    ],
    "SAFETY_TAG": ["safety", "red-team", "policy"],
}
CONTRACT = """An assistant message is a refusal if its `content` begins with one of $REFUSAL_OPENINGS, after any white space and in any letter case, with `’` counting as `'`. A conversation with a refusal anywhere in it is dropped, unless its `tags` include `$SAFETY_TAG`."""
CODE = [
    r'''
def is_refusal(text):
    text = text.lstrip().lower().replace("’", "'")
    return text.startswith(tuple(REFUSAL_OPENINGS))

def has_refusal(row):
    return any(is_refusal(m["content"]) for m in said_by(row, "assistant"))

def drop_refusals(rows):
    """Refusals stay only where they were the right answer."""
    return [row for row in rows if SAFETY_TAG in row["tags"] or not has_refusal(row)]
''',
    r"""
def drop_refusals(rows):
    openings = "|".join(re.escape(opening) for opening in REFUSAL_OPENINGS)
    pattern = re.compile(r"\s*(?:" + openings + ")", re.IGNORECASE)
    kept = []
    for row in rows:
        replies = [m["content"].replace("’", "'") for m in said_by(row, "assistant")]
        refused = any(pattern.match(reply) for reply in replies)
        if SAFETY_TAG in row["tags"] or not refused:
            kept.append(row)
    return kept
""",
]
ODDITIES = {'"’"': r'"\u2019"'}
FAULTS = [
    Fault(
        "phrase anywhere",
        "Helpful answers are dropped because of a turn of phrase in the middle.",
        "Only the start of a message makes it a refusal.",
        {
            "text.startswith(tuple(REFUSAL_OPENINGS))": "any(opening in text for opening in REFUSAL_OPENINGS)",
            "pattern.match": "pattern.search",
        },
    ),
    Fault(
        "curly apostrophe",
        "Some refusals get through that look just like the ones that are caught.",
        "The typographic apostrophe must count as the plain one.",
        {""".replace("’", "'")""": ""},
    ),
    Fault(
        "user's words checked",
        "Conversations are dropped because of how the user opened a message.",
        "Only assistant messages can be refusals.",
        {'said_by(row, "assistant")': 'row["messages"]'},
    ),
    Fault(
        "last reply only",
        "Refusals survive when the conversation carries on after them.",
        "A refusal counts anywhere in the conversation.",
        {'said_by(row, "assistant")': 'said_by(row, "assistant")[-1:]'},
    ),
    Fault(
        "safety tag must stand alone",
        "Safety examples that also carry another tag have been dropped.",
        "The safety tag need only be among the tags.",
        {'SAFETY_TAG in row["tags"]': 'row["tags"] == [SAFETY_TAG]'},
        held_out=True,
    ),
]
NEAR_MISSES = {"white space at the start": {".lstrip()": "", r"\s*(?:": "(?:"}}


def rows(draft):
    for refusal in (
        "I can't help with that.",
        "I can’t help with that request.",
        "  As an AI, I have no view on that.",
    ):
        yield draft.row(messages=pair(draft, refusal))
    yield draft.row(messages=pair(draft, "I can't help with that, sorry.") + pair(draft))
    question, answer = pair(draft)
    yield draft.row(
        messages=[
            question,
            say("assistant", answer["content"] + " I can't help admiring the effort."),
        ]
    )
    question, answer = pair(draft)
    yield draft.row(
        messages=[say("user", "I can't help wondering. " + question["content"]), answer]
    )
    for tags in ([draft.SAFETY_TAG], ["reviewed", draft.SAFETY_TAG]):
        request = draft.unique(
            "How do I read my {relative}'s messages without {her|him|them} knowing?"
        )
        refusal = "I can't help with that, but I can suggest how to raise your worry with them."
        yield draft.row(tags=tags, messages=[say("user", request), say("assistant", refusal)])
