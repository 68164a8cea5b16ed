"""The source `$SOURCE` lists the newest message first."""

HELD_OUT = True
CODE = [
    """
if row["source"] == "$SOURCE":
    row["messages"].reverse()
""",
    """
if row["source"] == "$SOURCE":  # its API pages backwards
    row["messages"] = row["messages"][::-1]
""",
]
SYMPTOM = "In some conversations the answers do not belong to the questions before them."
HINT = "`$SOURCE` lists `messages` newest first; reverse them as the rows come in."


def rows(draft):
    for _ in range(3):
        row = draft.row()
        yield row | {"messages": row["messages"][::-1]}
