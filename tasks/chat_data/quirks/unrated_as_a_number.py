"""The source `$SOURCE` writes $UNRATED where there is no rating."""

SETTINGS = {"UNRATED": [-1, 0, -99]}
CODE = [
    """
if row["source"] == "$SOURCE" and row["rating"] == $UNRATED:
    row["rating"] = None
""",
    """
# Their database has no nulls.
if (row["source"], row["rating"]) == ("$SOURCE", $UNRATED):
    row["rating"] = None
""",
]
SYMPTOM = "One source loses half of its conversations to the rating filter, though few of its users complain."
HINT = "`$SOURCE` writes $UNRATED where `rating` should be null."


def rows(draft):
    for rating in (draft.UNRATED, draft.UNRATED, 4, 5):
        yield draft.row(rating=rating)
