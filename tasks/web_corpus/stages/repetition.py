"""Pages that repeat their lines or one word too much go, and no others."""

from family import prose, words

from curator_tui.toolkit import Fault

PHASE = "filters"
HELD_OUT = True
NAMES = ["filter_repetition drop_repetitive drop_spam", "is_repetitive repeats_itself"]
SETTINGS = {"MAX_REPEATED_LINES": [0.25, 0.4], "MAX_TOP_WORD_SHARE": [0.25, 0.3]}
CONTRACT = """Lines of `text` are compared after stripping, and blank ones are ignored. A line is a repeat if the same line came before it in the page. A page is dropped if the share of repeats among its lines is above $MAX_REPEATED_LINES, or if the share of its commonest word among all its words, in lower case, is above $MAX_TOP_WORD_SHARE."""
CODE = [
    r"""
def repeated_share(text):
    lines = [line.strip() for line in text.split("\n") if line.strip()]
    return (len(lines) - len(set(lines))) / max(len(lines), 1)

def top_word_share(text):
    counts = Counter(text.lower().split())
    return max(counts.values(), default=0) / max(counts.total(), 1)

def is_repetitive(text):
    if repeated_share(text) > MAX_REPEATED_LINES:
        return True
    return top_word_share(text) > MAX_TOP_WORD_SHARE

def filter_repetition(rows):
    return [row for row in rows if not is_repetitive(row["text"])]
""",
    r'''
def filter_repetition(rows):
    """Keyword stuffing and broken templates repeat themselves."""
    kept = []
    for row in rows:
        text = row["text"]
        lines = Counter(line.strip() for line in text.split("\n") if line.strip())
        repeats = sum(count - 1 for count in lines.values())
        counts = Counter(text.lower().split())
        if lines and repeats / lines.total() > MAX_REPEATED_LINES:
            continue
        if counts and max(counts.values()) / counts.total() > MAX_TOP_WORD_SHARE:
            continue
        kept.append(row)
    return kept
''',
]
ODDITIES = {"counts.total()": "sum(counts.values())"}
FAULTS = [
    Fault(
        "blank lines as repeats",
        "Articles with generous spacing are dropped as repetitive.",
        "Blank lines are ignored.",
        {" if line.strip()": ""},
    ),
    Fault(
        "first occurrence counted",
        "Pages with a single repeated line are dropped as repetitive.",
        "The first time that a line occurs is not a repeat.",
        {
            "(len(lines) - len(set(lines)))": "sum(lines.count(line) > 1 for line in lines)",
            "count - 1 for count in lines.values()": "count for count in lines.values() if count > 1",
        },
    ),
    Fault(
        "lines not stripped",
        "Pages that repeat one line at several indents get through.",
        "Lines are compared after stripping.",
        {"line.strip() for line": "line for line"},
    ),
    Fault(
        "words keep capitals",
        "Keyword stuffing gets through when it varies its capitals.",
        "Words are counted in lower case.",
        {"text.lower().split()": "text.split()"},
    ),
    Fault(
        "share of distinct words",
        "Some long, ordinary articles are dropped as repetitive.",
        "The commonest word is a share of all words, not of the different ones.",
        {"counts.total()": "len(counts)"},
    ),
]
NEAR_MISSES = {"limit excluded": {"> MAX_REPEATED_LINES": ">= MAX_REPEATED_LINES"}}


def rows(draft):
    yield draft.row(text=prose(draft, 3).replace("\n", "\n\n\n\n"))
    refrain = words(draft, 7)
    total, repeats = (4, 1) if draft.MAX_REPEATED_LINES == 0.25 else (5, 2)
    yield draft.row(text="\n".join([prose(draft, total - repeats - 1), *[refrain] * (repeats + 1)]))
    line = draft.fill("Book your {event} tickets here")
    yield draft.row(text="\n".join([prose(draft), *(" " * n + line for n in range(5))]))
    word = draft.pick("casino", "loans", "bargain")
    yield draft.row(text=words(draft, 40) + f" {word} {word.upper()} {word.title()}" * 8)
    chant = " ".join(
        draft.fill("Then the {animal} met the {pet} by the {place}.") for _ in range(3)
    )
    yield draft.row(text=" ".join([words(draft, 40), chant] * 2))
