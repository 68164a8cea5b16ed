"""Each clip gains the share of listeners who accepted it, and the same for its speaker."""

from curator_tui.toolkit import Fault

PHASE = "features"
NAMES = ["add_approval score_clips rate_by_votes", "percent_up approval_of"]
CONTRACT = """Each clip gains `approval`, the percentage of its votes that are up, rounded down to a whole number. A null count is 0 here, and with no votes at all the percentage is null. `speaker_approval` is worked out in the same way from the summed votes of all the speaker's clips, and is null for an anonymous clip."""
CODE = [
    """
def percent_up(up, cast):
    return (100 * up) // cast.where(cast > 0)

def add_approval(df):
    up = df["up_votes"].fillna(0)
    cast = up + df["down_votes"].fillna(0)
    votes = pd.DataFrame({"up": up, "cast": cast})
    totals = votes.groupby(df["speaker"], dropna=False).transform("sum")
    overall = percent_up(totals["up"], totals["cast"])
    return df.assign(
        approval=percent_up(up, cast),
        speaker_approval=overall.where(df["speaker"].notna()),
    )
""",
    """
def percent_up(up, cast):
    return pl.when(cast > 0).then((100 * up) // cast)

def add_approval(df):
    up = pl.col("up_votes").fill_null(0)
    cast = up + pl.col("down_votes").fill_null(0)
    overall = percent_up(up.sum(), cast.sum()).over("speaker")
    is_named = pl.col("speaker").is_not_null()
    return df.with_columns(
        approval=percent_up(up, cast),
        speaker_approval=pl.when(is_named).then(overall),
    )
""",
]
ODDITIES = {"cast > 0": "cast != 0"}
FAULTS = [
    Fault(
        "mean of percentages",
        "A speaker's approval is dragged down by one clip that few people heard.",
        "The votes are summed first; a mean of percentages weighs every clip alike.",
        {
            '    votes = pd.DataFrame({"up": up, "cast": cast})\n    totals = votes.groupby(df["speaker"], dropna=False).transform("sum")\n    overall = percent_up(totals["up"], totals["cast"])': '    by_speaker = percent_up(up, cast).groupby(df["speaker"], dropna=False)\n    overall = (by_speaker.transform("mean") // 1).astype("Int64")',
            'percent_up(up.sum(), cast.sum()).over("speaker")': 'percent_up(up, cast).mean().cast(pl.Int64).over("speaker")',
        },
    ),
    Fault(
        "anonymous clips pooled",
        "Anonymous clips have an approval for their speaker, and all the same one.",
        "Null speakers form a group of their own, whose figure must be null.",
        {
            'overall.where(df["speaker"].notna())': "overall",
            '    is_named = pl.col("speaker").is_not_null()\n': "",
            "pl.when(is_named).then(overall)": "overall",
        },
    ),
    Fault(
        "unheard is 0",
        "Clips that nobody has heard look as if everybody rejected them.",
        "With no votes the percentage is null, not 0.",
        {
            "cast.where(cast > 0)": "cast.clip(lower=1)",
            "pl.when(cast > 0).then((100 * up) // cast)": "(100 * up) // cast.clip(lower_bound=1)",
        },
    ),
    Fault(
        "null spreads through the sum",
        "Clips whose down votes were never counted have no approval.",
        "Adding null gives null; a null count is 0 here.",
        {'"down_votes"].fillna(0)': '"down_votes"]', '"down_votes").fill_null(0)': '"down_votes")'},
    ),
    Fault(
        "summed for each session",
        "Clips of one speaker disagree about that speaker's approval.",
        "The votes are summed over the speaker, across sessions.",
        {
            'votes.groupby(df["speaker"]': 'votes.groupby(df["session"]',
            '.over("speaker")': '.over("session")',
        },
        held_out=True,
    ),
]


def rows(draft):
    who = draft.row()["speaker"]
    yield [
        draft.row(speaker=who, up_votes=up, down_votes=down)
        for up, down in ((draft.rng.between(11, 19), 0), (4, 2))
    ]
    yield draft.row(speaker=None)
    yield from (draft.row(up_votes=0, down_votes=0), draft.row(down_votes=None))
