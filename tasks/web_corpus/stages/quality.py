"""Pages that are too short, too full of numbers or mostly a list go, and no others."""

from family import prose, words

from curator_tui.toolkit import Fault

PHASE = "filters"
NAMES = ["filter_quality apply_heuristics quality_rules", "looks_like_prose passes_quality"]
SETTINGS = {
    "MIN_WORDS": [25, 30, 35],
    "MIN_ALPHA_SHARE": [0.7, 0.75, 0.8],
    "MAX_BULLET_SHARE": [0.5, 0.6],
}
CONTRACT = """A page stays only if its `text` has at least $MIN_WORDS words, the share of words with a letter in them (of any alphabet) is at least $MIN_ALPHA_SHARE, and the share of bullets among its non-blank lines is at most $MAX_BULLET_SHARE. A bullet is a line that begins with `-` or `*`, after any indentation."""
CODE = [
    r"""
def alpha_share(pieces):
    with_letter = [word for word in pieces if any(c.isalpha() for c in word)]
    return len(with_letter) / len(pieces)

def bullet_share(text):
    lines = [line for line in text.split("\n") if line.strip()]
    return sum(line.lstrip().startswith(("-", "*")) for line in lines) / len(lines)

def looks_like_prose(text):
    pieces = text.split()
    if len(pieces) < MIN_WORDS:
        return False
    if alpha_share(pieces) < MIN_ALPHA_SHARE:
        return False
    return bullet_share(text) <= MAX_BULLET_SHARE

def filter_quality(rows):
    return [row for row in rows if looks_like_prose(row["text"])]
""",
    r'''
LETTER = re.compile(r"[^\W\d_]")
BULLET = re.compile(r"\s*[-*]")

def rejection_reason(text):
    """The first heuristic that the text fails, if any."""
    pieces = text.split()
    lines = [line for line in text.split("\n") if line.strip()]
    if len(pieces) < MIN_WORDS:
        return "too short"
    if sum(1 for word in pieces if LETTER.search(word)) / len(pieces) < MIN_ALPHA_SHARE:
        return "not words"
    if sum(1 for line in lines if BULLET.match(line)) / len(lines) > MAX_BULLET_SHARE:
        return "a list"
    return None

def filter_quality(rows):
    return [row for row in rows if rejection_reason(row["text"]) is None]
''',
]
ODDITIES = {
    "any(c.isalpha() for c in word)": "any(map(str.isalpha, word))",
    "pieces = text.split()": "pieces = text.strip().split(None)",
}
FAULTS = [
    Fault(
        "split on spaces",
        "Some stubs that are padded with spaces pass the length rule.",
        '`split(" ")` counts the empty pieces between spaces, and misses line feeds.',
        {"if len(pieces) < MIN_WORDS": 'if len(text.split(" ")) < MIN_WORDS'},
    ),
    Fault(
        "minimum excluded",
        "Pages of exactly the minimum length are dropped.",
        "The minimum number of words is itself enough.",
        {"< MIN_WORDS": "<= MIN_WORDS"},
    ),
    Fault(
        "words wholly of letters",
        "Good pages with a lot of dialogue and punctuation are dropped.",
        "A word counts if it has a letter in it, so `yes,` does.",
        {
            "any(c.isalpha() for c in word)": "word.isalpha()",
            "LETTER.search(word)": "LETTER.match(word)",
        },
    ),
    Fault(
        "blank lines counted",
        "Double-spaced lists get through as prose.",
        "Blank lines do not count towards the share of bullets.",
        {'[line for line in text.split("\\n") if line.strip()]': 'text.split("\\n")'},
    ),
    Fault(
        "indented bullets missed",
        "Pages that are mostly a nested list get through as prose.",
        "A bullet may be indented.",
        {"line.lstrip().startswith": "line.startswith", r'r"\s*[-*]"': 'r"[-*]"'},
        held_out=True,
    ),
]
NEAR_MISSES = {"hyphens only": {'("-", "*")': '"-"', "[-*]": "-"}}


def rows(draft):
    least = draft.MIN_WORDS
    yield draft.row(text=words(draft, least))
    yield draft.row(text=words(draft, least - 1))
    yield draft.row(text=words(draft, least - 6).replace(" ", "    ", 4))
    results = " ".join(draft.fill("{town} {1-9} {10-40} {10-99}:{10-59}") for _ in range(10))
    yield draft.row(text=f"League table\n{results}")
    talk = '"{Yes|No|Well|Oh}," said {name}. "{Really|Truly|Today}?" "{Quite|Perhaps|Soon}." "{Good|Fine|Odd}!"'
    yield draft.row(text=" ".join(draft.fill(talk) for _ in range(7)))
    for mark, gap in (("- ", "\n\n"), ("  - ", "\n"), ("* ", "\n")):
        items = [mark + words(draft, 9) for _ in range(5)]
        yield draft.row(text=gap.join([words(draft, 8), *items]))
    yield draft.row(text=f"{prose(draft, 3)}\n- {words(draft, 6)}")
