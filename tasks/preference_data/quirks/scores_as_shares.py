"""The source `$SOURCE` gives its scores from 0 to 1."""

HELD_OUT = True
CODE = [
    """
if row["source"] == "$SOURCE":
    for side in "ab":
        row[side]["score"] = round(row[side]["score"] * 100)
""",
    """
if row["source"] == "$SOURCE":  # sends the raw probability
    for response in (row["a"], row["b"]):
        response["score"] = round(100 * response["score"])
""",
]
SYMPTOM = "For one team, the reward model seems to think that every response is terrible."
HINT = "`$SOURCE` gives each `score` from 0 to 1; multiply by 100 and round to a whole number."


def rows(draft):
    for _ in range(3):
        row = draft.row()
        for side in "ab":
            row[side]["score"] /= 100
        yield row
