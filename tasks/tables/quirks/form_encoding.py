"""The source `$SOURCE` sends its transcripts as a web form would, with plus signs for spaces."""

HELD_OUT = True
CODE = [
    """
from_form = df["source"] == "$SOURCE"
decoded = df["transcript"].str.replace("+", " ", regex=False)
df["transcript"] = df["transcript"].mask(from_form, decoded)
""",
    """
from_form = pl.col("source") == "$SOURCE"
decoded = pl.col("transcript").str.replace_all("+", " ", literal=True)
df = df.with_columns(pl.when(from_form).then(decoded).otherwise("transcript"))
""",
]
SYMPTOM = "The vocabulary of the release has a lot of very long words that occur once."
HINT = "`$SOURCE` has a plus sign for each space in `transcript`; put the spaces back as the rows come in."


def rows(draft):
    for _ in range(3):
        row = draft.row()
        yield row | {"transcript": row["transcript"].replace(" ", "+")}
