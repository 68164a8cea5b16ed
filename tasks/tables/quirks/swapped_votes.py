"""The source `$SOURCE` has its up votes and down votes in each other's columns."""

CODE = [
    """
swapped = df["source"] == "$SOURCE"
up, down = df["up_votes"], df["down_votes"]
df = df.assign(up_votes=up.mask(swapped, down), down_votes=down.mask(swapped, up))
""",
    """
swapped = pl.col("source") == "$SOURCE"
df = df.with_columns(
    up_votes=pl.when(swapped).then("down_votes").otherwise("up_votes"),
    down_votes=pl.when(swapped).then("up_votes").otherwise("down_votes"),
)
""",
]
SYMPTOM = (
    "Listeners seem to reject every clip of one collector, though its audio is as good as any."
)
HINT = (
    "`$SOURCE` has `up_votes` and `down_votes` the wrong way round; swap them as the rows come in."
)


def rows(draft):
    for _ in range(3):
        row = draft.row()
        yield row | {"up_votes": row["down_votes"], "down_votes": row["up_votes"]}
