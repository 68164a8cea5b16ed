"""The loss covers each of the assistant's messages with its end marker, and nothing else."""

from family import pair, say, tool_use

from curator_tui.toolkit import Fault

PHASE = "release"
NEEDS = ["template"]
NAMES = ["add_loss_spans mark_trainable add_label_spans", "loss_spans trainable_spans"]
CONTRACT = """Each conversation gains `spans`: for each assistant message in order, `[start, end]` in characters of `text`, from the start of its body to just after its `<|end|>`. An assistant message with `"weight": 0` gets no span; a missing weight counts as 1."""
CODE = [
    r"""
REPLY = re.compile(r"<\|assistant\|>\n(.*?<\|end\|>)", re.DOTALL)

def loss_spans(row):
    matches = REPLY.finditer(row["text"])
    spans = []
    for message, match in zip(said_by(row, "assistant"), matches):
        if message.get("weight", 1) != 0:
            spans.append([match.start(1), match.end(1)])
    return spans

def add_loss_spans(rows):
    return [{**row, "spans": loss_spans(row)} for row in rows]
""",
    r'''
END_MARKER = "<|end|>"

def loss_spans(text, messages):
    position = 0
    for message in messages:
        header = f"<|{message['role']}|>\n"
        start = text.index(header, position) + len(header)
        position = text.index(END_MARKER, start) + len(END_MARKER)
        if message["role"] == "assistant" and message.get("weight", 1) != 0:
            yield [start, position]

def add_loss_spans(rows):
    """The model learns from what the assistant wrote, and learns when to stop."""
    for row in rows:
        row["spans"] = list(loss_spans(row["text"], row["messages"]))
    return rows
''',
]
ODDITIES = {
    "[match.start(1), match.end(1)]": "list(match.span(1))",
    "text.index(END_MARKER": "text.find(END_MARKER",
}
FAULTS = [
    Fault(
        "weight 0 taken as missing",
        "The model is trained on replies that reviewers had switched off.",
        "`or 1` turns a weight of 0 into 1.",
        {'message.get("weight", 1) != 0': '(message.get("weight") or 1) > 0'},
    ),
    Fault(
        "offsets in bytes",
        "In conversations with accents, the loss starts a few characters late.",
        "The offsets count characters, not UTF-8 bytes.",
        {
            "[match.start(1), match.end(1)]": '[len(row["text"][:n].encode()) for n in match.span(1)]',
            "yield [start, position]": "yield [len(text[:n].encode()) for n in (start, position)]",
        },
    ),
    Fault(
        "replies of one line only",
        "Replies that have several lines get no loss, or the wrong one.",
        "`.` does not match a line feed without `re.DOTALL`.",
        {", re.DOTALL": ""},
    ),
    Fault(
        "tool results trained on",
        "The model has started to make up tool results.",
        "Only assistant messages get a span; a tool's do not.",
        {
            'message["role"] == "assistant"': 'message["role"] in ("assistant", "tool")',
            r"<\|assistant\|>": r"<\|(?:assistant|tool)\|>",
        },
    ),
    Fault(
        "calls not trained on",
        "The model never learns to call a tool.",
        "A message with tool calls has a body even when its content is empty.",
        {'message.get("weight", 1) != 0': 'message["content"] and message.get("weight", 1) != 0'},
    ),
    Fault(
        "end marker left out",
        "The fine-tuned model does not know when to stop.",
        "A span ends after the end marker.",
        {
            r"(.*?<\|end\|>)": r"(.*?)<\|end\|>",
            "yield [start, position]": "yield [start, position - len(END_MARKER)]",
        },
        held_out=True,
    ),
    Fault(
        "light weights left out",
        "Replies that reviewers only weighted down get no loss at all.",
        "Only a weight of exactly 0 removes the span.",
        {'message.get("weight", 1) != 0': 'int(message.get("weight", 1))'},
        held_out=True,
    ),
]


def rows(draft):
    for weight in (0, 0.5):
        question, answer = pair(draft)
        yield draft.row(messages=[question, answer | {"weight": weight}, *pair(draft)])
    question, answer = pair(draft)
    yield draft.row(
        messages=[say("user", "Zoë here, from the café. " + question["content"]), answer]
    )
    yield draft.row(
        messages=pair(draft, draft.fill("Two steps:\n1. Wait {count} minutes.\n2. Try again."))
        + pair(draft)
    )
    yield draft.row(messages=tool_use(draft))
