"""Long pages are cut into overlapping passages that lose no word."""

from family import words

from curator_tui.toolkit import Fault

PHASE = "release"
HELD_OUT = True
NAMES = ["split_long_pages chunk_documents make_passages", "passages windows_of"]
SETTINGS = {"CHUNK_WORDS": [120, 128, 140], "CHUNK_OVERLAP": [10, 16, 20]}
CONTRACT = """A page whose `text` has more than $CHUNK_WORDS words is replaced by passages of $CHUNK_WORDS words, joined by single spaces. Each passage after the first begins with the last $CHUNK_OVERLAP words of the one before. The passage that reaches the end of the page is the last, and may be shorter. A passage has the page's other fields, and its `id` is the page's followed by `-0`, `-1` and so on. Other pages are not touched."""
CODE = [
    r"""
def passages(pieces):
    stride = CHUNK_WORDS - CHUNK_OVERLAP
    for start in range(0, len(pieces) - CHUNK_OVERLAP, stride):
        yield " ".join(pieces[start : start + CHUNK_WORDS])

def split_long_pages(rows):
    result = []
    for row in rows:
        pieces = row["text"].split()
        if len(pieces) <= CHUNK_WORDS:
            result.append(row)
            continue
        for number, text in enumerate(passages(pieces)):
            result.append({**row, "id": f"{row['id']}-{number}", "text": text})
    return result
""",
    r'''
def passages(row):
    pieces = row["text"].split()
    if len(pieces) <= CHUNK_WORDS:
        return [row]
    parts = []
    while True:
        part = dict(row)
        part["id"] = f"{row['id']}-{len(parts)}"
        part["text"] = " ".join(pieces[:CHUNK_WORDS])
        parts.append(part)
        if not pieces[CHUNK_WORDS:]:
            return parts
        pieces = pieces[CHUNK_WORDS - CHUNK_OVERLAP :]

def split_long_pages(rows):
    """The context window is short, so long pages go in as several passages."""
    return [part for row in rows for part in passages(row)]
''',
]
ODDITIES = {
    "part = dict(row)": "part = row.copy()",
    "enumerate(passages(pieces))": "enumerate(list(passages(pieces)), 0)",
}
FAULTS = [
    Fault(
        "tail lost",
        "The endings of long articles are missing.",
        "The last passage may be shorter than the others, and must still be written.",
        {
            "len(pieces) - CHUNK_OVERLAP, stride": "len(pieces) - CHUNK_WORDS + 1, stride",
            "if not pieces[CHUNK_WORDS:]:": "if len(pieces) < 2 * CHUNK_WORDS - CHUNK_OVERLAP:",
        },
    ),
    Fault(
        "passage of overlap alone",
        "Some articles end with a tiny passage that only repeats the one before.",
        "Once a passage reaches the end of the page, no other follows.",
        {
            "len(pieces) - CHUNK_OVERLAP, stride": "len(pieces), stride",
            "if not pieces[CHUNK_WORDS:]:": "if not pieces[CHUNK_WORDS - CHUNK_OVERLAP :]:",
        },
    ),
    Fault(
        "page at the limit cut",
        "Some pages that fit have been renamed as passages and have lost their line breaks.",
        "A page with exactly the limit's number of words is left alone.",
        {"<= CHUNK_WORDS": "< CHUNK_WORDS"},
    ),
    Fault(
        "overlap off by one",
        "Neighbouring passages overlap by the wrong number of words.",
        "Each passage starts the passage length less the overlap after the one before.",
        {
            "stride = CHUNK_WORDS - CHUNK_OVERLAP": "stride = CHUNK_WORDS - CHUNK_OVERLAP + 1",
            "= pieces[CHUNK_WORDS - CHUNK_OVERLAP :]": "= pieces[CHUNK_WORDS - CHUNK_OVERLAP - 1 :]",
        },
    ),
    Fault(
        "split on spaces",
        "Passages from pages with several paragraphs are a little too long.",
        "Words are separated by any white space, line feeds included.",
        {'row["text"].split()': 'row["text"].split(" ")'},
    ),
]


def rows(draft):
    size, overlap = draft.CHUNK_WORDS, draft.CHUNK_OVERLAP
    for length in (size, size + 25, 2 * size - overlap):
        yield draft.row(text=f"{words(draft, 50)}\n{words(draft, length - 50)}")
