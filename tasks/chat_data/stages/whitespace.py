"""Line ends are tidied and empty messages go, with indentation and tool calls intact."""

from family import pair, say, tool_use

from curator_tui.toolkit import Fault

PHASE = "cleaning"
NAMES = ["tidy_messages clean_whitespace normalise_content", "tidy tidy_text clean_content"]
CONTRACT = """In each `content`, a carriage return followed by a line feed becomes a line feed. Spaces and tabs at the end of each line go, and so do blank lines at the start and the end; indentation stays, also on the first line, and so do blank lines inside. A message that is then empty is removed, unless it has `tool_calls` or is a tool's."""
CODE = [
    r"""
def tidy(text):
    lines = text.replace("\r\n", "\n").split("\n")
    return "\n".join(line.rstrip(" \t") for line in lines).strip("\n")

def worth_keeping(message):
    if "tool_calls" in message or message["role"] == "tool":
        return True
    return message["content"] != ""

def tidy_messages(rows):
    for row in rows:
        for message in row["messages"]:
            message["content"] = tidy(message["content"])
        row["messages"] = [m for m in row["messages"] if worth_keeping(m)]
    return rows
""",
    r'''
LINE_END = re.compile(r"[ \t]+$", re.MULTILINE)

def tidy_messages(rows):
    """Pasted text brings Windows line ends and stray spaces."""
    for row in rows:
        kept = []
        for message in row["messages"]:
            text = message["content"].replace("\r\n", "\n")
            text = LINE_END.sub("", text).strip("\n")
            if text or "tool_calls" in message or message["role"] == "tool":
                kept.append({**message, "content": text})
        row["messages"] = kept
    return rows
''',
]
ODDITIES = {'message["content"] != ""': 'len(message["content"]) > 0', r'r"[ \t]+$"': r'r"[\t ]+$"'}
FAULTS = [
    Fault(
        "first line loses its indent",
        "Code that users pasted has its first line out of line with the rest.",
        "Only blank lines go from the ends; `strip()` takes the indentation too.",
        {r'.strip("\n")': ".strip()"},
    ),
    Fault(
        "tool calls dropped as empty",
        "Some tool results appear without the call that asked for them.",
        "An assistant message with tool calls may have no text, and must stay.",
        {'"tool_calls" in message or ': ""},
    ),
    Fault(
        "empty results dropped",
        "Some tool calls never get their result.",
        "A tool's message stays even when it is empty.",
        {' or message["role"] == "tool"': ""},
    ),
    Fault(
        "carriage return doubled",
        "Text that was pasted from Windows is double-spaced.",
        "The pair of carriage return and line feed is one line end, not two.",
        {r'"\r\n", "\n"': r'"\r", "\n"'},
    ),
    Fault(
        "blank lines swallowed",
        "Answers with several paragraphs have lost the gaps between them.",
        "Blank lines inside a message stay.",
        {"for line in lines)": "for line in lines if line)", r'r"[ \t]+$"': r'r"\s+$"'},
        held_out=True,
    ),
]
NEAR_MISSES = {"tabs kept": {r'rstrip(" \t")': 'rstrip(" ")', r"[ \t]+": " +"}}


def rows(draft):
    code = draft.fill(
        "    for item in {variable}:  \n        print(item)\t\n\nWhy is nothing printed?"
    )
    yield draft.row(
        messages=[say("user", f"\n{code}"), say("assistant", "The list is probably empty.\n")]
    )
    question, answer = pair(draft)
    pasted = say("user", draft.fill("Hello,\r\n{q}\r\nThanks, {name}", q=question["content"]))
    yield draft.row(messages=[pasted, answer])
    question, answer = pair(draft)
    yield draft.row(
        messages=[question, say("assistant", answer["content"] + "\n\nDoes that help? ")]
    )
    yield draft.row(messages=[*pair(draft), say("user", " \n"), *pair(draft)])
    yield draft.row(
        messages=[m | {"content": ""} if m["role"] == "tool" else m for m in tool_use(draft)]
    )
