"""Of a speaker's uploads of the same audio, the earliest stays."""

from family import moment

from curator_tui.toolkit import Fault

PHASE = "dedup"
NAMES = ["drop_reuploads dedup_audio keep_first_upload"]
CONTRACT = """Clips with the same `speaker` and the same `checksum` are one upload made several times. Only the one with the earliest `recorded_at` stays, in its own place; on a tie, the first of them. A clip whose `speaker` or `checksum` is null is never a repeat."""
CODE = [
    '''
UPLOAD_KEY = ["speaker", "checksum"]

def drop_reuploads(df):
    """The app sends a clip again when the connection drops."""
    by_time = df.sort_values("recorded_at", kind="stable")
    is_repeat = by_time.duplicated(UPLOAD_KEY, keep="first").reindex(df.index)
    is_known = df[UPLOAD_KEY].notna().all(axis=1)
    return df[~(is_repeat & is_known)]
''',
    '''
UPLOAD_KEY = ["speaker", "checksum"]

def drop_reuploads(df):
    """The app sends a clip again when the connection drops."""
    is_repeat = pl.col("recorded_at").rank("ordinal").over(UPLOAD_KEY) > 1
    is_known = pl.all_horizontal(pl.col(UPLOAD_KEY).is_not_null())
    return df.filter(~(is_repeat & is_known))
''',
]
ODDITIES = {"~(is_repeat & is_known)": "~is_repeat | ~is_known"}
FAULTS = [
    Fault(
        "nulls are equal",
        "Of a speaker's clips that have no checksum yet, only one is left.",
        "Nulls group together, but a null is never a repeat.",
        {".all(axis=1)": ".any(axis=1)", "pl.all_horizontal": "pl.any_horizontal"},
    ),
    Fault(
        "every copy dropped",
        "Clips that were uploaded twice are missing altogether.",
        "One of the copies must stay.",
        {'keep="first"': "keep=False", 'pl.col("recorded_at").rank("ordinal")': "pl.len()"},
    ),
    Fault(
        "first row, not first time",
        "For some repeated uploads, the later one is kept.",
        "The rows are not in order of time.",
        {
            '    by_time = df.sort_values("recorded_at", kind="stable")\n': "",
            'by_time.duplicated(UPLOAD_KEY, keep="first").reindex(df.index)': 'df.duplicated(UPLOAD_KEY, keep="first")',
            'pl.col("recorded_at").rank("ordinal")': 'pl.col("id").cum_count()',
        },
    ),
    Fault(
        "speaker left out of the key",
        "When two speakers upload the same audio, one of them loses the clip.",
        "Only the same speaker's uploads are repeats.",
        {'["speaker", "checksum"]': '["checksum"]'},
    ),
    Fault(
        "ties both stay",
        "Uploads that were repeated within the same second are both in the index.",
        "On a tie only the first stays.",
        {
            'by_time.duplicated(UPLOAD_KEY, keep="first")': '(by_time.groupby(UPLOAD_KEY)["recorded_at"].transform("min") < by_time["recorded_at"])',
            '"ordinal"': '"min"',
        },
        held_out=True,
    ),
]


def rows(draft):
    def again(row, **fields):
        return draft.row(**{name: value for name, value in row.items() if name != "id"} | fields)

    for day in ("2023-12-14", "2025-01-12", None):
        row = draft.row()
        yield [row, again(row, recorded_at=moment(draft, day) if day else row["recorded_at"])]
    row = draft.row(checksum=None)
    yield [row, draft.row(speaker=row["speaker"], checksum=None)]
    row = draft.row()
    yield [row, again(row, speaker=draft.row()["speaker"], session=draft.row()["session"])]
