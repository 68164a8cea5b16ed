"""Clips that listeners accepted stay, and so do those that nobody has heard."""

from curator_tui.toolkit import Fault

PHASE = "filters"
NAMES = ["filter_by_votes keep_accepted apply_reviews"]
SETTINGS = {"MIN_LEAD": [1, 2], "MAX_DOWN_VOTES": [3, 4]}
CONTRACT = """A null `up_votes` or `down_votes` counts as 0 here, but stays null in the output. A clip with no votes at all stays. Any other stays only if its up votes outnumber its down votes by at least $MIN_LEAD, and it has at most $MAX_DOWN_VOTES down votes."""
CODE = [
    """
def filter_by_votes(df):
    up = df["up_votes"].fillna(0)
    down = df["down_votes"].fillna(0)
    unheard = (up == 0) & (down == 0)
    accepted = (up - down >= MIN_LEAD) & (down <= MAX_DOWN_VOTES)
    return df[unheard | accepted]
""",
    """
def filter_by_votes(df):
    up = pl.col("up_votes").fill_null(0)
    down = pl.col("down_votes").fill_null(0)
    unheard = (up == 0) & (down == 0)
    accepted = (up - down >= MIN_LEAD) & (down <= MAX_DOWN_VOTES)
    return df.filter(unheard | accepted)
""",
]
ODDITIES = {
    "(up == 0) & (down == 0)": "up + down == 0",
    "up - down >= MIN_LEAD": "up >= down + MIN_LEAD",
}
FAULTS = [
    Fault(
        "null spreads through the test",
        "Well reviewed clips are missing when nobody counted their down votes.",
        "A comparison with null is null, and a filter drops such rows.",
        {'"down_votes"].fillna(0)': '"down_votes"]', '"down_votes").fill_null(0)': '"down_votes")'},
    ),
    Fault(
        "nulls written as 0",
        "Clips whose votes were never counted show zero votes.",
        "The nulls count as 0 in the test only, and stay null in the output.",
        {
            '    up = df["up_votes"].fillna(0)\n    down = df["down_votes"].fillna(0)': '    df = df.fillna({"up_votes": 0, "down_votes": 0})\n    up, down = df["up_votes"], df["down_votes"]',
            '    up = pl.col("up_votes").fill_null(0)\n    down = pl.col("down_votes").fill_null(0)': '    df = df.with_columns(pl.col("up_votes", "down_votes").fill_null(0))\n    up, down = pl.col("up_votes"), pl.col("down_votes")',
        },
    ),
    Fault(
        "either count zero",
        "Clips that every listener rejected are in the release.",
        "A clip is unheard only if both counts are 0.",
        {"(up == 0) & (down == 0)": "(up == 0) | (down == 0)"},
    ),
    Fault(
        "lead excluded",
        "Clips with exactly the required lead are dropped.",
        "A lead equal to the minimum is enough.",
        {">= MIN_LEAD": "> MIN_LEAD"},
    ),
    Fault(
        "limit on down votes excluded",
        "Popular clips with exactly the allowed number of down votes are dropped.",
        "The limit itself is allowed.",
        {"<= MAX_DOWN_VOTES": "< MAX_DOWN_VOTES"},
        held_out=True,
    ),
]


def rows(draft):
    lead, most = draft.MIN_LEAD, draft.MAX_DOWN_VOTES
    for up, down in (
        (4, None),
        (None, None),
        (0, 0),
        (0, 2),
        (None, 1),
        (1 + lead, 1),
        (lead, 1),
        (12, most),
        (14, most + 1),
    ):
        yield draft.row(up_votes=up, down_votes=down)
