"""Clips are numbered within their session, with the pause since the one before."""

from family import moment

from curator_tui.toolkit import Fault

PHASE = "features"
HELD_OUT = True
NAMES = ["number_takes add_take_numbers sequence_clips"]
CONTRACT = """Within each `session`, clips are put in order of `recorded_at`, and among equals in the order of the rows. Each gains `take`, its place in that order from 1, and `gap_s`, the whole seconds since the start of the clip before it, which is null for the first. The rows themselves do not move."""
CODE = [
    """
def number_takes(df):
    started = pd.to_datetime(df["recorded_at"], format=TIME_FORMAT)
    sessions = started.sort_values(kind="stable").groupby(df["session"])
    gap = sessions.diff().dt.total_seconds()
    return df.assign(take=sessions.cumcount() + 1, gap_s=gap.astype("Int64"))
""",
    """
def number_takes(df):
    started = pl.col("recorded_at").str.to_datetime(TIME_FORMAT)
    df = df.with_columns(take=started.rank("ordinal").over("session"))
    gap = started.diff().over("session", order_by="take")
    return df.with_columns(gap_s=gap.dt.total_seconds())
""",
]
ODDITIES = {
    "sessions.cumcount() + 1": "sessions.cumcount().add(1)",
    "started.diff()": "(started - started.shift(1))",
}
FAULTS = [
    Fault(
        "days left out of the gap",
        "In sessions that were resumed on another day, the pause looks like a few minutes.",
        "The seconds of a duration leave out its whole days; take the total.",
        {
            "sessions.diff().dt.total_seconds()": "sessions.diff().dt.seconds",
            "gap.dt.total_seconds()": "gap.dt.total_seconds() % 86400",
        },
    ),
    Fault(
        "in the order of the rows",
        "Some pauses between takes are negative.",
        "The clips are put in order of time first.",
        {'.sort_values(kind="stable")': "", ', order_by="take"': ""},
    ),
    Fault(
        "ties share a take",
        "Some sessions have two clips with the same take number.",
        "Clips from the same second are numbered in the order of the rows.",
        {
            "sessions.cumcount() + 1": 'sessions.rank("dense").astype("int64")',
            '"ordinal"': '"dense"',
        },
    ),
    Fault(
        "first gap is 0",
        "The first take of each session seems to follow another without a pause.",
        "The first clip has no gap, so it is null.",
        {
            'gap.astype("Int64")': 'gap.fillna(0).astype("Int64")',
            "gap.dt.total_seconds()": "gap.dt.total_seconds().fill_null(0)",
        },
    ),
    Fault(
        "numbered for each speaker",
        "When two people share a sitting, both have a first take.",
        "Takes are numbered within the session.",
        {'df["session"]': 'df["speaker"]', '.over("session"))': '.over("speaker"))'},
    ),
]


def rows(draft):
    month = moment(draft)[:8]
    for times in (
        ["12T10:00:05", "12T10:01:40", "14T10:09:00"],
        ["17T11:30:00", "17T11:10:00", "17T11:20:30"],
        ["21T09:15:00", "21T09:15:00"],
    ):
        name = draft.unique("s{1000-9999}")
        yield [draft.row(session=name, recorded_at=f"{month}{time}Z") for time in times]
