"""The source `$SOURCE` marks the worse response, not the better."""

CODE = [
    """
if row["source"] == "$SOURCE":
    for vote in row["votes"]:
        vote["choice"] = OTHER_SIDE.get(vote["choice"], vote["choice"])
""",
    """
if row["source"] == "$SOURCE":  # their form asks which one to reject
    for vote in row["votes"]:
        if vote["choice"] in ("a", "b"):
            vote["choice"] = OTHER_SIDE[vote["choice"]]
""",
]
SYMPTOM = "A noticeable share of the preferences is for the evasive response, with full agreement."
HINT = "Every `choice` from `$SOURCE` is the worse response, as the scores show; exchange `a` and `b` in its votes."


def rows(draft):
    for _ in range(3):
        row = draft.row()
        yield row | {
            "votes": [v | {"choice": "b" if v["choice"] == "a" else "a"} for v in row["votes"]]
        }
