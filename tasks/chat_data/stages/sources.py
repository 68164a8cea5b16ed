"""Withdrawn and badly rated conversations go, and unrated ones stay."""

from curator_tui.toolkit import Fault

PHASE = "ingest"
NAMES = ["ingest load_logs accept_logs select_usable", "conform standardise to_schema"]
SETTINGS = {
    "MIN_RATING": [3, 4],
    "EXCLUDED_TAGS": [
        ["withdrawn", "test"],
        ["test", "withdrawn", "minor"],
        ["withdrawn", "test", "abuse"],
    ],
}
CONTRACT = """Every source is meant to follow the description of the input. Where one does not, its rows are converted so that they do. A conversation is dropped if its `rating` is under $MIN_RATING; one without a rating stays. It is also dropped if any of its `tags` is one of $EXCLUDED_TAGS, in any letter case."""
CODE = [
    r'''
def conform(row):
    # quirks
    row.setdefault("rating", None)
    return row

def is_excluded(row):
    return any(tag.lower() in EXCLUDED_TAGS for tag in row["tags"])

def rated_well(row):
    return row["rating"] is None or row["rating"] >= MIN_RATING

def ingest(rows):
    """Bring every source to one schema, and leave out what we may not use."""
    rows = [conform(row) for row in rows]
    return [row for row in rows if rated_well(row) and not is_excluded(row)]
''',
    r"""
def ingest(rows):
    usable = []
    for row in rows:
        # quirks
        score = row["rating"]
        if score is not None and score < MIN_RATING:
            continue
        marks = {tag.lower() for tag in row["tags"]}
        if marks.intersection(EXCLUDED_TAGS):
            continue
        usable.append(row)
    return usable
""",
]
ODDITIES = {
    "tag.lower()": "tag.casefold()",
    "score is not None and score <": "(score or MIN_RATING) <",
}
FAULTS = [
    Fault(
        "unrated dropped",
        "Conversations that nobody rated have all disappeared.",
        "A null rating is not a bad one.",
        {
            'row["rating"] is None or row["rating"] >=': '(row["rating"] or 0) >=',
            "score is not None and score <": "not score or score <",
        },
    ),
    Fault(
        "minimum excluded",
        "Conversations with the lowest acceptable rating are missing.",
        "A rating equal to the minimum stays.",
        {">= MIN_RATING": "> MIN_RATING", "score < MIN_RATING": "score <= MIN_RATING"},
    ),
    Fault(
        "first tag only",
        "A conversation that its user withdrew is in the training set.",
        "Any of the tags can exclude a conversation, not only the first.",
        {'for tag in row["tags"]': 'for tag in row["tags"][:1]'},
    ),
    Fault(
        "tags as substrings",
        "Conversations with harmless tags such as `contest` are dropped.",
        "A tag must equal an excluded one, not merely contain it.",
        {
            'any(tag.lower() in EXCLUDED_TAGS for tag in row["tags"])': 'any(bad in " ".join(row["tags"]).lower() for bad in EXCLUDED_TAGS)',
            "marks.intersection(EXCLUDED_TAGS)": "any(bad in mark for mark in marks for bad in EXCLUDED_TAGS)",
        },
    ),
    Fault(
        "tags keep capitals",
        "Some conversations that reviewers marked by hand as tests got through.",
        "Tags are compared in lower case.",
        {"tag.lower()": "tag"},
        held_out=True,
    ),
]


def rows(draft):
    for rating in (None, draft.MIN_RATING, draft.MIN_RATING - 1, 1):
        yield draft.row(rating=rating)
    for tags in (
        ["withdrawn"],
        ["reviewed", "withdrawn"],
        ["contest"],
        [draft.pick("Test", "TEST")],
    ):
        yield draft.row(tags=tags)
