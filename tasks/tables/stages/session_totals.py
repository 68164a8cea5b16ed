"""Each clip gains its session's size, number of speakers and total of up votes."""

from curator_tui.toolkit import Fault

PHASE = "features"
NAMES = ["add_session_totals describe_sessions session_features"]
CONTRACT = """Each clip gains three figures about the clips of its `session`. `session_clips` is their number. `session_speakers` is the number of different speakers, not counting null. `session_up_votes` is the sum of the `up_votes` that are known, or null if none is."""
CODE = [
    """
def add_session_totals(df):
    sessions = df.groupby("session")
    return df.assign(
        session_clips=sessions["id"].transform("size"),
        session_speakers=sessions["speaker"].transform("nunique"),
        session_up_votes=sessions["up_votes"].transform("sum", min_count=1),
    )
""",
    """
def add_session_totals(df):
    liked = pl.col("up_votes")
    total = pl.when(liked.count() > 0).then(liked.sum())
    return df.with_columns(
        session_clips=pl.len().over("session"),
        session_speakers=pl.col("speaker").drop_nulls().n_unique().over("session"),
        session_up_votes=total.over("session"),
    )
""",
]
ODDITIES = {
    '["id"].transform("size")': '["id"].transform("count")',
    "liked.count() > 0": "liked.is_not_null().any()",
}
FAULTS = [
    Fault(
        "count skips nulls",
        "Sessions with anonymous clips look smaller than they are.",
        "Counting a column leaves out its nulls; count the rows.",
        {
            '["id"].transform("size")': '["speaker"].transform("count")',
            "pl.len()": 'pl.col("speaker").count()',
        },
    ),
    Fault(
        "sum of nothing is 0",
        "Sessions that nobody has reviewed show zero up votes.",
        "A sum over nulls alone gives 0, and must be null here.",
        {", min_count=1": "", "pl.when(liked.count() > 0).then(liked.sum())": "liked.sum()"},
    ),
    Fault(
        "null is a speaker",
        "Sessions with an anonymous clip have one speaker too many.",
        "Null does not count as a speaker.",
        {'"nunique")': '"nunique", dropna=False)', ".drop_nulls()": ""},
    ),
    Fault(
        "clips for speakers",
        "One person recording several clips counts as several speakers.",
        "It is the different speakers that are counted.",
        {'"nunique"': '"count"', ".n_unique()": ".len()"},
    ),
    Fault(
        "running sum",
        "Clips of the same session disagree about its total of up votes.",
        "Every clip gets the whole session's sum, not the sum so far.",
        {'.transform("sum", min_count=1)': ".cumsum()", "liked.sum()": "liked.cum_sum()"},
        held_out=True,
    ),
]


def rows(draft):
    def session(*clips):
        name = draft.unique("s{1000-9999}")
        return [draft.row(session=name, **fields) for fields in clips]

    who = draft.row()["speaker"]
    yield session({"speaker": who}, {"speaker": who}, {})
    yield session({}, {"speaker": None})
    unheard = {"up_votes": None, "down_votes": None}
    yield session(unheard, unheard)
    yield session({}, unheard)
