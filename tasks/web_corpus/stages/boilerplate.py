"""Short lines of site furniture go, and the article's own lines stay as they are."""

from family import prose

from curator_tui.toolkit import Fault

PHASE = "cleaning"
NAMES = [
    "remove_boilerplate strip_furniture drop_chrome_lines",
    "is_boilerplate is_furniture is_chrome",
]
SETTINGS = {
    "BOILERPLATE_PHRASES": [
        ["cookie", "subscribe", "all rights reserved"],
        ["subscribe", "cookie", "privacy policy"],
        ["cookie", "sign in", "subscribe", "share this"],
    ],
    "BOILERPLATE_MAX_WORDS": [8, 9, 10, 12],
}
CONTRACT = """A line of `text` is boilerplate if it has at most $BOILERPLATE_MAX_WORDS words and holds one of $BOILERPLATE_PHRASES anywhere, in any letter case. Such lines are removed. Only a line feed ends a line, and all other lines stay exactly as they are, blank ones included. A page with nothing but white space left is dropped."""
CODE = [
    r"""
def is_boilerplate(line):
    if len(line.split()) > BOILERPLATE_MAX_WORDS:
        return False
    lowered = line.lower()
    return any(phrase in lowered for phrase in BOILERPLATE_PHRASES)

def remove_boilerplate(rows):
    for row in rows:
        lines = row["text"].split("\n")
        row["text"] = "\n".join(line for line in lines if not is_boilerplate(line))
    return [row for row in rows if row["text"].strip()]
""",
    r'''
def remove_boilerplate(rows):
    """Take out banners, footers and calls to action."""
    pattern = re.compile("|".join(map(re.escape, BOILERPLATE_PHRASES)), re.I)
    result = []
    for row in rows:
        kept = []
        for line in row["text"].split("\n"):
            is_short = len(line.split()) <= BOILERPLATE_MAX_WORDS
            if is_short and pattern.search(line):
                continue
            kept.append(line)
        text = "\n".join(kept)
        if text.strip():
            result.append({**row, "text": text})
    return result
''',
]
ODDITIES = {
    "line.lower()": "line.casefold()",
    "<= BOILERPLATE_MAX_WORDS": "< BOILERPLATE_MAX_WORDS + 1",
}
FAULTS = [
    Fault(
        "phrases in lower case only",
        "Cookie banners still turn up in some pages.",
        "The phrases match in any letter case.",
        {"    lowered = line.lower()\n": "", "in lowered": "in line", ", re.I)": ")"},
    ),
    Fault(
        "match at the start only",
        "Some calls to subscribe survive, and others do not.",
        "A phrase counts anywhere in the line, not only at its start.",
        {"phrase in lowered": "lowered.startswith(phrase)", "pattern.search": "pattern.match"},
    ),
    Fault(
        "limit off by one",
        "The longest of the banners is still there.",
        "A line with exactly the limit's number of words is short enough to be boilerplate.",
        {
            "> BOILERPLATE_MAX_WORDS": ">= BOILERPLATE_MAX_WORDS",
            "<= BOILERPLATE_MAX_WORDS": "< BOILERPLATE_MAX_WORDS",
        },
    ),
    Fault(
        "blank lines removed",
        "Some articles have lost the gaps between their paragraphs.",
        "Blank lines are not boilerplate.",
        {
            "if not is_boilerplate(line))": "if line and not is_boilerplate(line))",
            "if is_short and pattern.search(line):": "if not line or (is_short and pattern.search(line)):",
        },
    ),
    Fault(
        "lines stripped",
        "Lists and quoted verse have lost their indentation.",
        "The lines that stay must not be stripped.",
        {
            'lines = row["text"].split("\\n")': 'lines = [line.strip() for line in row["text"].split("\\n")]',
            "kept.append(line)": "kept.append(line.strip())",
        },
        held_out=True,
    ),
]
NEAR_MISSES = {"no limit on length": {"is_short and ": "", "> BOILERPLATE_MAX_WORDS": "> 1000"}}


def rows(draft):
    banner = [
        "this",
        "site",
        "sets",
        "a",
        "cookie",
        "to",
        "count",
        "visits",
        "and",
        "to",
        "remember",
        "your",
        "own",
        "choices",
    ]
    limit = draft.BOILERPLATE_MAX_WORDS
    for extra in (
        "{COOKIE SETTINGS|Cookie notice|Cookies on this site}",
        "{Please|Click to|Why not} subscribe {today|now|for more}",
        " ".join(banner[:limit]),
        " ".join(banner[: limit + 1]),
        "\nThe {town} {place} sold every cookie that {name} had baked for the {event} well before noon on {day}.",
        "Bring along:\n  - a {colour} {thing}\n  - some {fruit}",
    ):
        yield draft.row(text=f"{prose(draft)}\n{draft.fill(extra)}")
    yield draft.row(text=draft.fill("subscribe to the {town} newsletter\n\ncookie settings"))
