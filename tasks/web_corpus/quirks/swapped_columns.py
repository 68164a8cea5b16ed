"""The source `$SOURCE` has the author and the text in each other's fields."""

HELD_OUT = True
CODE = [
    """
if row["source"] == "$SOURCE":
    row["author"], row["text"] = row["text"], row["author"]
""",
    """
if row["source"] == "$SOURCE":  # exports two columns the wrong way round
    row.update({"author": row["text"], "text": row["author"]})
""",
]
SYMPTOM = "One of the crawlers contributes no real articles, though its batch was full."
HINT = (
    "`$SOURCE` has the article in `author` and the name in `text`; swap them as the rows come in."
)


def rows(draft):
    for _ in range(4):
        row = draft.row()
        yield row | {"author": row["text"], "text": row["author"]}
