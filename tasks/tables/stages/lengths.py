"""Clips stay if their length, and their pace of speech, are within the limits."""

from curator_tui.toolkit import Fault

PHASE = "filters"
NAMES = ["filter_lengths check_durations drop_misaligned"]
SETTINGS = {
    "MIN_MS": [1000, 1200, 1500],
    "MAX_MS": [15000, 18000, 20000],
    "MAX_WORDS_PER_SECOND": [4, 5],
}
CONTRACT = """A clip stays only if its `duration_ms` is from $MIN_MS to $MAX_MS, both included, and it has at most $MAX_WORDS_PER_SECOND words for each second of its exact length. The words are the pieces of `transcript` between white space, and a null transcript has none."""
CODE = [
    r'''
def filter_lengths(df):
    """Too many words for the time means that the transcript is another clip's."""
    spoken = df["transcript"].str.count(r"\S+").fillna(0)
    pace = spoken / (df["duration_ms"] / 1000)
    fits = df["duration_ms"].between(MIN_MS, MAX_MS)
    return df[fits & (pace <= MAX_WORDS_PER_SECOND)]
''',
    r'''
def filter_lengths(df):
    """Too many words for the time means that the transcript is another clip's."""
    spoken = pl.col("transcript").str.count_matches(r"\S+").fill_null(0)
    pace = spoken / (pl.col("duration_ms") / 1000)
    fits = pl.col("duration_ms").is_between(MIN_MS, MAX_MS)
    return df.filter(fits & (pace <= MAX_WORDS_PER_SECOND))
''',
]
ODDITIES = {r'r"\S+"': r'r"[^\s]+"'}
FAULTS = [
    Fault(
        "upper limit excluded",
        "Clips that the recorder cut off at the maximum length are missing.",
        "Both limits are included.",
        {
            ".between(MIN_MS, MAX_MS)": '.between(MIN_MS, MAX_MS, inclusive="left")',
            ".is_between(MIN_MS, MAX_MS)": '.is_between(MIN_MS, MAX_MS, closed="left")',
        },
    ),
    Fault(
        "whole seconds",
        "Short, brisk clips are dropped although their pace is within the limit.",
        "`//` rounds the length down, which makes the pace look higher.",
        {" / 1000": " // 1000"},
    ),
    Fault(
        "words as runs of letters",
        "Brisk clips with hyphens or apostrophes are dropped as too fast.",
        "A word is a piece between white space, hyphens and all.",
        {r'r"\S+"': r'r"\w+"'},
    ),
    Fault(
        "spaces counted",
        "Clips that are one word over the limit of pace get through.",
        "There is one more word than there are gaps between them.",
        {r'r"\S+"': r'r"\s+"'},
    ),
    Fault(
        "null transcript dropped",
        "Clips that are still waiting for a transcript are missing.",
        "A null transcript has 0 words; left null, it fails the test.",
        {".fillna(0)": "", ".fill_null(0)": ""},
    ),
    Fault(
        "pace limit excluded",
        "Clips at exactly the highest allowed pace are dropped.",
        "The limit of pace is itself allowed.",
        {"pace <= MAX": "pace < MAX"},
        held_out=True,
    ),
]


def rows(draft):
    def clip(count, duration, start=""):
        words = (start + draft.row()["transcript"] + " " + draft.row()["transcript"]).split()
        return draft.row(transcript=" ".join(words[:count]), duration_ms=duration)

    pace = draft.MAX_WORDS_PER_SECOND
    yield from (clip(3, draft.MIN_MS), clip(3, draft.MIN_MS - 1))
    yield from (clip(22, draft.MAX_MS), clip(22, draft.MAX_MS + 1))
    yield from (clip(2 * pace, 2000), clip(2 * pace + 1, 2000), clip(2 * pace + 2, 2900))
    yield clip(3 * pace - 1, 3000, "It's a well-known, up-to-date story: ")
    yield draft.row(transcript=None)
