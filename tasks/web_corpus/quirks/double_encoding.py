"""The source `$SOURCE` read its UTF-8 pages as Latin-1."""

from family import prose

HELD_OUT = True
CODE = [
    """
if row["source"] == "$SOURCE":
    row["text"] = row["text"].encode("latin-1").decode("utf-8")
""",
    """
if row["source"] == "$SOURCE":  # decodes UTF-8 as Latin-1
    row["text"] = bytes(map(ord, row["text"])).decode()
""",
]
SYMPTOM = "A model trained on a sample writes stray accented capitals in the middle of words."
HINT = "`$SOURCE` decoded UTF-8 as Latin-1; encode its `text` as Latin-1 and decode it as UTF-8."


def rows(draft):
    yield draft.row()
    for extra in (
        "The {café|crêperie|pâtisserie} by the {place} serves {crème brûlée|éclairs|soufflé|rösti} on {day}.",
        "{Entry is|Tickets are|Parking costs} £{3-12}, and it should be {14-29}°C by {noon|lunch|evening}.",
        "{Zoë|Renée|Søren|José} {surname} will judge the {event}.",
    ):
        yield draft.row(text=f"{prose(draft)}\n{draft.fill(extra)}".encode().decode("latin-1"))
