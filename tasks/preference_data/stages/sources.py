"""Choices are spelled one way, skipped votes go, and so do comparisons with a blank side."""

from family import comparison

from curator_tui.toolkit import Fault

PHASE = "ingest"
NAMES = ["ingest read_exports accept_exports", "clean_votes usable_votes"]
CONTRACT = """Every source is meant to follow the description of the input. Where one does not, its rows are converted so that they do. A `choice` is stripped and put in lower case, and `both` and `neither` become `tie`. A vote whose choice is then `skip`, or null, is removed. A comparison is dropped if the `text` of either response is null or only white space."""
CODE = [
    r'''
TIE_WORDS = ("both", "neither")

def clean_votes(given):
    for vote in given:
        answer = (vote["choice"] or "skip").strip().lower()
        if answer != "skip":
            yield {**vote, "choice": "tie" if answer in TIE_WORDS else answer}

def conform(row):
    # quirks
    row["votes"] = list(clean_votes(row["votes"]))
    return row

def is_complete(row):
    return all((row[side]["text"] or "").strip() for side in "ab")

def ingest(rows):
    """Bring every team's export to one schema."""
    return [conform(row) for row in rows if is_complete(row)]
''',
    r"""
SPELLED = {"a": "a", "b": "b", "tie": "tie", "both": "tie", "neither": "tie"}

def ingest(rows):
    usable = []
    for row in rows:
        # quirks
        texts = [(row[side]["text"] or "").strip() for side in "ab"]
        if not all(texts):
            continue
        counted = []
        for vote in row["votes"]:
            answer = SPELLED.get((vote["choice"] or "skip").strip().lower())
            if answer is not None:
                counted.append({**vote, "choice": answer})
        usable.append({**row, "votes": counted})
    return usable
""",
]
ODDITIES = {'for side in "ab"': 'for side in ("a", "b")'}
FAULTS = [
    Fault(
        "null taken for a tie",
        "Tasks that an annotator closed without answering count as ties.",
        "A null choice is a skipped vote.",
        {'or "skip")': 'or "tie")'},
    ),
    Fault(
        "one side is enough",
        "Some comparisons have an empty response.",
        "Both responses must have text.",
        {"return all(": "return any(", "not all(texts)": "not any(texts)"},
    ),
    Fault(
        "blank text accepted",
        "A few responses are nothing but a line break.",
        "A text of white space alone is blank.",
        {'(row[side]["text"] or "").strip()': 'row[side]["text"]'},
    ),
    Fault(
        "neither is not a tie",
        "Votes that found both responses bad do not come out as ties.",
        "`neither` is a tie, like `both`.",
        {'("both", "neither")': '("both", "equal")', ', "neither": "tie"': ""},
    ),
    Fault(
        "choice not stripped",
        "Votes from the spreadsheet form, which pads its cells, do not come out right.",
        "A choice is stripped before it is read.",
        {'"skip").strip().lower()': '"skip").lower()'},
        held_out=True,
    ),
]


def rows(draft):
    for odd in (None, "skip", "A", "a ", "both", "Neither"):
        yield comparison(draft, "a", "a", odd, "a", "a")
    for side, text in (("a", None), ("b", ""), ("b", "\n")):
        row = draft.row()
        row[side]["text"] = text
        yield row
