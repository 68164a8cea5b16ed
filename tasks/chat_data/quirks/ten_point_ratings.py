"""The source `$SOURCE` counts half stars, so that its ratings run to 10."""

CODE = [
    """
if row["source"] == "$SOURCE" and row["rating"]:
    row["rating"] //= 2
""",
    """
if row["source"] == "$SOURCE" and row["rating"] is not None:
    row["rating"] = row["rating"] // 2  # they count half stars
""",
]
SYMPTOM = "The average rating of the training set is impossibly high."
HINT = "`$SOURCE` gives twice the `rating`, from 2 to 10; halve it as the rows come in."


def rows(draft):
    for rating in (10, 8, draft.pick(6, 8), draft.pick(2, 4)):
        yield draft.row(rating=rating)
