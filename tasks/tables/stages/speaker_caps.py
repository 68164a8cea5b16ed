"""Each speaker keeps only their best clips."""

from curator_tui.toolkit import Fault

PHASE = "balance"
NAMES = ["cap_speakers limit_per_speaker balance_voices"]
SETTINGS = {"MAX_CLIPS_PER_SPEAKER": [3, 4]}
CONTRACT = """Each `speaker` keeps at most $MAX_CLIPS_PER_SPEAKER clips: those with the most `up_votes`, where null counts as 0, and among equals the earlier rows. They stay in their own places. Anonymous clips all stay."""
CODE = [
    '''
def cap_speakers(df):
    """A few keen volunteers would otherwise be most of the data."""
    liked = df["up_votes"].fillna(0).astype("int64")
    place = liked.groupby(df["speaker"], dropna=False).rank("first", ascending=False)
    return df[(place <= MAX_CLIPS_PER_SPEAKER) | df["speaker"].isna()]
''',
    '''
def cap_speakers(df):
    """A few keen volunteers would otherwise be most of the data."""
    liked = pl.col("up_votes").fill_null(0)
    place = (-liked).rank("ordinal").over("speaker")
    return df.filter((place <= MAX_CLIPS_PER_SPEAKER) | pl.col("speaker").is_null())
''',
]
ODDITIES = {"place <= MAX_CLIPS_PER_SPEAKER": "place.le(MAX_CLIPS_PER_SPEAKER)"}
FAULTS = [
    Fault(
        "ties share a rank",
        "Some speakers have more clips than the cap allows.",
        "Equal votes must get different places, in the order of the rows.",
        {'"first"': '"min"', '"ordinal"': '"min"'},
    ),
    Fault(
        "anonymous as one speaker",
        "Almost all anonymous clips have gone.",
        "Null speakers group together, but the cap is not for them.",
        {
            '(place <= MAX_CLIPS_PER_SPEAKER) | df["speaker"].isna()': "place <= MAX_CLIPS_PER_SPEAKER",
            '(place <= MAX_CLIPS_PER_SPEAKER) | pl.col("speaker").is_null()': "place <= MAX_CLIPS_PER_SPEAKER",
        },
    ),
    Fault(
        "worst clips kept",
        "Prolific speakers are represented by their least liked clips.",
        "The most votes take the first place.",
        {", ascending=False": "", "(-liked)": "liked"},
    ),
    Fault(
        "cap off by one",
        "Prolific speakers have one clip fewer than the cap allows.",
        "Ranks start at 1, so the cap itself is allowed.",
        {"<= MAX_CLIPS": "< MAX_CLIPS"},
    ),
    Fault(
        "cap for each session",
        "Speakers who came back for a second sitting are over the cap.",
        "The cap is for the speaker, across sessions.",
        {'groupby(df["speaker"]': 'groupby(df["session"]', '.over("speaker")': '.over("session")'},
        held_out=True,
    ),
]


def rows(draft):
    cap = draft.MAX_CLIPS_PER_SPEAKER
    for votes in ([4] * (cap + 1), [3, *range(5, 5 + cap)]):
        who = draft.row()["speaker"]
        yield [draft.row(speaker=who, up_votes=count) for count in votes]
    yield [draft.row(speaker=None) for _ in range(cap + 2)]
