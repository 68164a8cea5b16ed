"""The source `$SOURCE` gives its fetch times in milliseconds."""

CODE = [
    """
if row["source"] == "$SOURCE":
    row["fetched_at"] //= 1000
""",
    """
if row["source"] == "$SOURCE":  # logs milliseconds
    row["fetched_at"] = int(row["fetched_at"] / 1000)
""",
]
SYMPTOM = "The freshness dashboard shows pages that were fetched thousands of years from now."
HINT = "`$SOURCE` gives `fetched_at` in milliseconds; divide it by 1000 as the rows come in."


def rows(draft):
    for _ in range(4):
        row = draft.row()
        yield row | {"fetched_at": row["fetched_at"] * 1000}
