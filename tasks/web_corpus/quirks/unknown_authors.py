"""The source `$SOURCE` has its own spelling for a missing author."""

SETTINGS = {"NO_AUTHOR": ["N/A", "unknown", "(none)", "null"]}
CODE = [
    """
if row["source"] == "$SOURCE" and row["author"] == "$NO_AUTHOR":
    row["author"] = None
""",
    """
if (row["source"], row["author"]) == ("$SOURCE", "$NO_AUTHOR"):
    row["author"] = None
""",
]
SYMPTOM = "The most prolific author in the attribution list is not a person."
HINT = "`$SOURCE` writes `$NO_AUTHOR` where `author` should be null."


def rows(draft):
    yield from (draft.row(author=draft.NO_AUTHOR) for _ in range(2))
    yield from (draft.row(author=draft.fill("{name} {surname}")) for _ in range(2))
