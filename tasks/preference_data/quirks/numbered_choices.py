"""The source `$SOURCE` began to number its choices partway through the year."""

HELD_OUT = True
SETTINGS = {"NUMBERED_SINCE": ["2024-05", "2024-07", "2024-08"]}
CODE = [
    """
if row["source"] == "$SOURCE":
    for vote in row["votes"]:
        if vote["at"] >= "$NUMBERED_SINCE":
            vote["choice"] = {"1": "a", "2": "b"}[vote["choice"]]
""",
    """
if row["source"] == "$SOURCE":  # their new form numbers the responses
    for vote in row["votes"]:
        vote["choice"] = {"1": "a", "2": "b"}.get(vote["choice"], vote["choice"])
""",
]
SYMPTOM = "One team's votes from the later months do not come out right."
HINT = "From some month on, `$SOURCE` writes `1` and `2` for the choices `a` and `b`."


def rows(draft):
    for month in ("02", "09", "11"):
        row = draft.row()
        for vote in row["votes"]:
            vote["at"] = f"2024-{month}{vote['at'][7:]}"
            if vote["at"] >= draft.NUMBERED_SINCE:
                vote["choice"] = "1" if vote["choice"] == "a" else "2"
        yield row
