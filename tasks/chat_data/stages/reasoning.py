"""Private reasoning leaves the assistant's messages, and the answers stay whole."""

from family import pair, say

from curator_tui.toolkit import Fault

PHASE = "cleaning"
NAMES = ["strip_reasoning remove_thinking hide_scratchpad", "without_reasoning visible_part"]
SETTINGS = {"REASONING_TAG": ["think", "thinking", "scratchpad"]}
CONTRACT = """In assistant messages, each block from `<$REASONING_TAG>` to the next `</$REASONING_TAG>` is removed, together with the white space right after it. A block may span lines. A conversation in which an assistant message opens a block and never closes it is dropped. Messages of other roles are not touched."""
CODE = [
    r"""
def without_reasoning(text):
    block = f"<{REASONING_TAG}>.*?</{REASONING_TAG}>"
    return re.sub(block + r"\s*", "", text, flags=re.DOTALL)

def strip_reasoning(rows):
    kept = []
    for row in rows:
        replies = said_by(row, "assistant")
        for message in replies:
            message["content"] = without_reasoning(message["content"])
        if not any(f"<{REASONING_TAG}>" in reply["content"] for reply in replies):
            kept.append(row)
    return kept
""",
    r'''
def without_reasoning(text):
    """The text outside the blocks, or None if one was cut off."""
    opening, closing = f"<{REASONING_TAG}>", f"</{REASONING_TAG}>"
    while opening in text:
        before, _, rest = text.partition(opening)
        _, closed, after = rest.partition(closing)
        if not closed:
            return None
        text = before + after.lstrip()
    return text

def strip_reasoning(rows):
    kept = []
    for row in rows:
        replies = said_by(row, "assistant")
        for message in replies:
            message["content"] = without_reasoning(message["content"])
        if all(reply["content"] is not None for reply in replies):
            kept.append(row)
    return kept
''',
]
ODDITIES = {"flags=re.DOTALL": "flags=re.S | re.M", "if not closed:": 'if closed == "":'}
FAULTS = [
    Fault(
        "greedy block",
        "Where the model stopped to think twice, the part of its answer in between is gone.",
        "A block ends at the next closing tag, not at the last one.",
        {".*?<": ".*<", "rest.partition(closing)": "rest.rpartition(closing)"},
    ),
    Fault(
        "one line only",
        "Conversations with long reasoning have disappeared, and those with a short thought are fine.",
        "`.` does not match a line feed without `re.DOTALL`.",
        {", flags=re.DOTALL": ""},
    ),
    Fault(
        "first block only",
        "Replies in which the model stopped to think twice do not come out right.",
        "Every block is removed, not only the first.",
        {'"", text,': '"", text, count=1,', "while opening in text": "if opening in text"},
    ),
    Fault(
        "every role",
        "Users who ask about the reasoning tags have had their questions mangled.",
        "Only assistant messages lose their blocks.",
        {"for message in replies:": 'for message in row["messages"]:'},
    ),
    Fault(
        "white space left",
        "Many answers start with a blank line.",
        "The white space after a block goes with it.",
        {r'block + r"\s*"': "block", "after.lstrip()": "after"},
    ),
    Fault(
        "last reply only",
        "In longer conversations, the model's reasoning still shows in the early answers.",
        "Every assistant message is cleaned, not only the last.",
        {'said_by(row, "assistant")': 'said_by(row, "assistant")[-1:]'},
        held_out=True,
    ),
]


def rows(draft):
    tag = draft.REASONING_TAG

    def thinking(template):
        question, answer = pair(draft)
        text = draft.fill(template, a=f"<{tag}>", z=f"</{tag}>", answer=answer["content"])
        return [question, say("assistant", text)]

    short = "{a}A {simple|common|practical} question, so be brief.{z}\n\n{answer}"
    yield draft.row(messages=thinking(short))
    yield draft.row(messages=thinking(short) + pair(draft))
    yield draft.row(
        messages=thinking("{a}\nWhat do they need?\nProbably just the basics.\n{z}\n{answer}")
    )
    yield draft.row(
        messages=thinking(
            "{a}Start simply.{z}{answer} {a}Offer more?{z} Ask me if that is unclear."
        )
    )
    yield draft.row(messages=thinking("{a}There are {count} things to weigh here, and the first"))
    question = draft.fill(
        "Why does my log show {a}hmm{z} before reply {2-99}?", a=f"<{tag}>", z=f"</{tag}>"
    )
    yield draft.row(
        messages=[say("user", question), say("assistant", "Those tags hold private notes.")]
    )
