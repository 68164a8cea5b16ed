"""The source `$SOURCE` times its votes in milliseconds."""

CODE = [
    """
if row["source"] == "$SOURCE":
    for vote in row["votes"]:
        if vote["seconds"] is not None:
            vote["seconds"] //= 1000
""",
    """
if row["source"] == "$SOURCE":  # their tool counts milliseconds
    for vote in row["votes"]:
        vote["seconds"] = vote["seconds"] and vote["seconds"] // 1000
""",
]
SYMPTOM = "Going by the output, one team spends about a day on each vote."
HINT = "`$SOURCE` gives `seconds` in milliseconds; divide by 1000 as the rows come in."


def rows(draft):
    for _ in range(3):
        row = draft.row()
        yield row | {"votes": [v | {"seconds": v["seconds"] * 1000} for v in row["votes"]]}
