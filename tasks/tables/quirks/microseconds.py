"""The source `$SOURCE` gives its lengths in microseconds."""

CODE = [
    """
in_microseconds = df["source"] == "$SOURCE"
df.loc[in_microseconds, "duration_ms"] //= 1000
""",
    """
in_microseconds = pl.col("source") == "$SOURCE"
divisor = pl.when(in_microseconds).then(1000).otherwise(1)
df = df.with_columns(pl.col("duration_ms") // divisor)
""",
]
SYMPTOM = "The hours of audio for each collector are nowhere near what they reported."
HINT = "`$SOURCE` gives `duration_ms` in microseconds; divide it by 1000 as the rows come in."


def rows(draft):
    for _ in range(3):
        row = draft.row()
        yield row | {"duration_ms": row["duration_ms"] * 1000}
