"""Noise marks and extra spaces leave the transcripts, and every spoken word stays."""

from curator_tui.toolkit import Fault

PHASE = "cleaning"
NAMES = ["clean_transcripts tidy_transcripts normalise_text"]
SETTINGS = {
    "NOISE_MARK": ["[noise]", "[cough]", "[laughs]"],
    "PLACEHOLDERS": [["n/a", "tbd"], ["tbd", "???", "n/a"]],
}
CONTRACT = """In `transcript`, each `$NOISE_MARK` becomes a space. Then each run of white space becomes one space, and the ends are stripped. A clip is dropped if its transcript is then null, empty, or one of $PLACEHOLDERS in any letter case. Other short transcripts, such as `None`, are words that somebody said."""
CODE = [
    r"""
def clean_transcripts(df):
    said = df["transcript"].str.replace(NOISE_MARK, " ", regex=False)
    said = said.str.replace(r"\s+", " ", regex=True).str.strip()
    is_missing = said.fillna("").str.lower().isin(["", *PLACEHOLDERS])
    df = df.copy()
    df["transcript"] = said
    return df[~is_missing]
""",
    r"""
def clean_transcripts(df):
    said = pl.col("transcript").str.replace_all(NOISE_MARK, " ", literal=True)
    said = said.str.replace_all(r"\s+", " ").str.strip_chars()
    is_missing = said.fill_null("").str.to_lowercase().is_in(["", *PLACEHOLDERS])
    return df.filter(~is_missing).with_columns(said)
""",
]
ODDITIES = {'["", *PLACEHOLDERS]': 'PLACEHOLDERS + [""]'}
FAULTS = [
    Fault(
        "mark read as a pattern",
        "The transcripts are missing letters all over.",
        "As a regular expression, the brackets make the mark a set of letters.",
        {'" ", regex=False': '" ", regex=True', ", literal=True": ""},
    ),
    Fault(
        "first mark only",
        "Transcripts with several noise marks still have some.",
        "Every mark is replaced, not only the first.",
        {
            '" ", regex=False': '" ", n=1, regex=False',
            "replace_all(NOISE_MARK": "replace(NOISE_MARK",
        },
    ),
    Fault(
        "mark deleted",
        "Where a noise interrupted the speaker, two words have been glued together.",
        "A mark becomes a space, not nothing.",
        {'NOISE_MARK, " "': 'NOISE_MARK, ""'},
    ),
    Fault(
        "the word none",
        "Clips of single words are missing from the short-commands subset.",
        "`None` and `null` are words here; only the listed placeholders mean a missing transcript.",
        {'["", *PLACEHOLDERS]': '["", "none", "null", "nan", *PLACEHOLDERS]'},
    ),
    Fault(
        "empty after cleaning",
        "Some clips have an empty transcript.",
        "A transcript that is empty once it has been cleaned drops the clip.",
        {
            'said.fillna("").str.lower()': 'df["transcript"].fillna("").str.lower()',
            'said.fill_null("")': 'pl.col("transcript").fill_null("")',
        },
        held_out=True,
    ),
]


def rows(draft):
    mark = draft.NOISE_MARK
    for change in (
        lambda said: f"{mark} {said} {mark}",
        lambda said: said.replace(" ", mark, 1),
        lambda said: said.replace(" ", "   ", 2) + " ",
        lambda said: None,
        lambda said: mark,
        lambda said: draft.pick("N/A", "TBD"),
    ):
        row = draft.row()
        yield row | {"transcript": change(row["transcript"])}
    yield draft.row(
        transcript=draft.pick("None", "Null", "Nan"), duration_ms=draft.rng.between(1500, 1900)
    )
