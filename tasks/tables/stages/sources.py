"""Only clips with some audio and an open licence stay."""

from curator_tui.toolkit import Fault

PHASE = "ingest"
NAMES = ["ingest accept_uploads select_usable"]
SETTINGS = {"LICENCES": [["cc0", "cc-by"], ["cc0", "cc-by", "cc-by-sa"]]}
CONTRACT = """Every source is meant to follow the description of the input. Where one does not, its rows are converted so that they do. `licence` is stripped and put in lower case, and a clip stays only if it is then exactly one of $LICENCES. A clip whose `duration_ms` is null, zero or negative is dropped."""
CODE = [
    '''
def ingest(df):
    """Bring every collector's rows to one schema, and keep what we may publish."""
    df = df.copy()
    # quirks
    df["licence"] = df["licence"].str.strip().str.lower()
    is_open = df["licence"].isin(LICENCES)
    has_audio = df["duration_ms"].fillna(0) > 0
    return df[is_open & has_audio]
''',
    '''
def ingest(df):
    """Bring every collector's rows to one schema, and keep what we may publish."""
    # quirks
    df = df.with_columns(pl.col("licence").str.strip_chars().str.to_lowercase())
    is_open = pl.col("licence").is_in(LICENCES)
    has_audio = pl.col("duration_ms").fill_null(0) > 0
    return df.filter(is_open & has_audio)
''',
]
ODDITIES = {".fillna(0) > 0": ".fillna(-1) >= 1", ".fill_null(0) > 0": ".gt(0)"}
FAULTS = [
    Fault(
        "licence as a pattern",
        "Clips under a non-commercial licence are in the release.",
        "The licence must equal an allowed one; `cc-by-nc` merely contains one.",
        {
            ".isin(LICENCES)": '.str.contains("|".join(LICENCES), na=False)',
            ".is_in(LICENCES)": '.str.contains("|".join(LICENCES))',
        },
    ),
    Fault(
        "negative lengths kept",
        "A few clips have a negative length.",
        "A length must be above zero, not merely different from it.",
        {"(0) > 0": "(0) != 0"},
    ),
    Fault(
        "unknown licence allowed",
        "Clips with no licence at all are in the release.",
        "A null licence is not an allowed one.",
        {
            ".isin(LICENCES)": '.isin(LICENCES) | df["licence"].isna()',
            ".is_in(LICENCES)": ".is_in(LICENCES).fill_null(True)",
        },
    ),
    Fault(
        "licence keeps capitals",
        "Clips whose licence was typed in capitals are missing.",
        "The licence is put in lower case before it is tested.",
        {".str.lower()": "", ".str.to_lowercase()": ""},
    ),
    Fault(
        "licence not stripped",
        "Clips whose licence has a stray space are missing.",
        "The licence is stripped before it is tested.",
        {".str.strip()": "", ".str.strip_chars()": ""},
        held_out=True,
    ),
]


def rows(draft):
    for licence in ("cc-by-nc", None, "CC0", "cc-by ", "all rights reserved"):
        yield draft.row(licence=licence)
    for duration in (0, -draft.rng.between(100, 4000), None):
        yield draft.row(duration_ms=duration)
