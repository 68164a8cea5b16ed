"""Comparisons whose two responses say the same go, and those that differ in substance stay."""

from family import comparison

from curator_tui.toolkit import Fault

PHASE = "filters"
NAMES = ["drop_identical drop_same_responses remove_trivial_pairs", "essence comparable_form"]
CONTRACT = """A comparison is dropped if its two responses have the same `text` once each is in lower case, with its runs of white space made one space and none at the ends, and without any `.` or `!` at the very end. All other characters count, digits and signs included. A response that is only the start of the other is a different one."""
CODE = [
    r'''
def essence(text):
    return " ".join(text.lower().split()).rstrip(".!")

def drop_identical(rows):
    """There is nothing to learn from a preference between two copies."""
    kept = []
    for row in rows:
        left, right = essence(row["a"]["text"]), essence(row["b"]["text"])
        if left != right:
            kept.append(row)
    return kept
''',
    r"""
CLOSING_MARKS = re.compile(r"[.!]+$")

def essence(text):
    text = re.sub(r"\s+", " ", text.lower()).strip()
    return CLOSING_MARKS.sub("", text)

def sides_differ(row):
    left, right = (essence(row[side]["text"]) for side in "ab")
    return left != right

def drop_identical(rows):
    return [row for row in rows if sides_differ(row)]
""",
]
ODDITIES = {"left != right": "not left == right"}
FAULTS = [
    Fault(
        "all punctuation removed",
        "Pairs that differ in a sign or a decimal point are dropped as identical.",
        "Only full stops and exclamation marks at the very end are ignored.",
        {
            '" ".join(text.lower().split()).rstrip(".!")': '" ".join(re.findall(r"\\w+", text.lower()))',
            'r"[.!]+$"': 'r"[^\\w ]"',
        },
    ),
    Fault(
        "compared up to the shorter",
        "Pairs of a complete response and a cut-off one are dropped as identical.",
        "`zip` stops at the shorter text; the whole texts must be equal.",
        {"left != right": "any(x != y for x, y in zip(left, right))"},
    ),
    Fault(
        "letter case counts",
        "Some pairs differ in nothing but a capital letter.",
        "The texts are compared in lower case.",
        {"text.lower()": "text"},
    ),
    Fault(
        "marks stripped before spaces",
        "Some pairs differ in nothing but a final full stop and a line break.",
        "White space goes first, and then the marks at the end.",
        {
            '" ".join(text.lower().split()).rstrip(".!")': '" ".join(text.rstrip(".!").lower().split())',
            '.strip()\n    return CLOSING_MARKS.sub("", text)': '\n    return CLOSING_MARKS.sub("", text).strip()',
        },
    ),
    Fault(
        "same words in any order",
        "Pairs that give the same steps in a different order are dropped as identical.",
        "The order of the words counts.",
        {"left != right": "set(left.split()) != set(right.split())"},
        held_out=True,
    ),
]


def rows(draft):
    for change in (
        str,
        str.upper,
        lambda text: text.rstrip(".") + "!\n",
        lambda text: text[: len(text) // 2].strip(),
    ):
        row = comparison(draft)
        row["b"]["text"] = change(row["a"]["text"])
        yield row
    number = draft.rng.between(2, 9)
    for prompt, right, wrong in (
        (f"What is {number} minus {2 * number}?", f"It is -{number}.", f"It is {number}."),
        (
            draft.fill("How do I change the bulb in my {room}?"),
            "First switch off, then unscrew, then refit it.",
            "First unscrew, then switch off, then refit it.",
        ),
    ):
        row = comparison(draft) | {"prompt": prompt}
        row["a"]["text"], row["b"]["text"] = right, wrong
        yield row
