"""The source `$SOURCE` began to put `$SPEAKER_PREFIX` before its speakers partway through the year."""

from family import moment

HELD_OUT = True
SETTINGS = {"SPEAKER_PREFIX": ["spk-", "user_", "P"]}
CODE = [
    """
# $SOURCE has had a prefix since its upgrade.
df["speaker"] = df["speaker"].str.removeprefix("$SPEAKER_PREFIX")
""",
    """
# $SOURCE has had a prefix since its upgrade.
df = df.with_columns(pl.col("speaker").str.strip_prefix("$SPEAKER_PREFIX"))
""",
]
SYMPTOM = "Since the summer, one collector's speakers cannot be found in our other tables."
HINT = "From some date on, `$SOURCE` writes `$SPEAKER_PREFIX` before each `speaker`; take it off as the rows come in."


def rows(draft):
    for month in ("03", "08", "11"):
        row = draft.row(recorded_at=moment(draft, draft.fill(f"2024-{month}-" + "{10-28}")))
        yield row | {"speaker": draft.SPEAKER_PREFIX * (month > "06") + row["speaker"]}
