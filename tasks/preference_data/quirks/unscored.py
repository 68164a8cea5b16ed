"""The source `$SOURCE` writes $UNSCORED for a response that was not scored."""

SETTINGS = {"UNSCORED": [-1, 999, -100]}
CODE = [
    """
if row["source"] == "$SOURCE":
    for side in "ab":
        if row[side]["score"] == $UNSCORED:
            row[side]["score"] = None
""",
    """
for response in (row["a"], row["b"]):
    if row["source"] == "$SOURCE" and response["score"] == $UNSCORED:
        response["score"] = None
""",
]
SYMPTOM = "The histogram of reward scores has a spike outside the scale."
HINT = "`$SOURCE` writes $UNSCORED where a `score` should be null."


def rows(draft):
    yield draft.row()
    for side in "ab":
        row = draft.row()
        row[side]["score"] = draft.UNSCORED
        yield row
