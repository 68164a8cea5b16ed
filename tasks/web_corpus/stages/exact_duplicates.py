"""Of pages with the same text, the latest fetch stays."""

from family import prose

from curator_tui.toolkit import Fault

PHASE = "dedup"
NAMES = ["drop_exact_duplicates dedup_exact keep_latest_copy", "fingerprint text_key content_hash"]
CONTRACT = """Two pages are copies if their `text` is the same once it is in lower case, with each run of white space made one space and none at the ends. Of a set of copies, only the one with the greatest `fetched_at` stays, in its own place; on a tie, the first of them."""
CODE = [
    r"""
def fingerprint(text):
    normal = " ".join(text.lower().split())
    return hashlib.sha1(normal.encode("utf-8")).hexdigest()

def drop_exact_duplicates(rows):
    best = {}
    for row in rows:
        key = fingerprint(row["text"])
        if key not in best or row["fetched_at"] > best[key]["fetched_at"]:
            best[key] = row
    winners = {row["id"] for row in best.values()}
    return [row for row in rows if row["id"] in winners]
""",
    r'''
def fingerprint(text):
    normal = re.sub(r"\s+", " ", text.lower()).strip()
    return hashlib.md5(normal.encode("utf-8")).digest()

def drop_exact_duplicates(rows):
    """Mirrors and recrawls give us the same text many times."""
    copies = defaultdict(list)
    for position, row in enumerate(rows):
        copies[fingerprint(row["text"])].append(position)
    keep = []
    for positions in copies.values():
        keep.append(max(positions, key=lambda n: rows[n]["fetched_at"]))
    return [rows[position] for position in sorted(keep)]
''',
]
ODDITIES = {
    ".hexdigest()": ".hexdigest()[:24]",
    "max(positions, key=lambda n: rows": "min(positions, key=lambda n: -rows",
}
FAULTS = [
    Fault(
        "start of the text only",
        "Different articles that open with the same paragraphs have been merged into one.",
        "The whole text decides, not its first characters.",
        {'normal.encode("utf-8")': 'normal[:200].encode("utf-8")'},
    ),
    Fault(
        "tie goes to the last",
        "When two mirrors were fetched in the same second, the wrong one is kept.",
        "On a tie the first copy stays.",
        {"] > best[key]": "] >= best[key]", "max(positions,": "max(reversed(positions),"},
    ),
    Fault(
        "spaces only",
        "Copies that differ only in their line breaks both survive.",
        "Every kind of white space is collapsed, line feeds included.",
        {
            '" ".join(text.lower().split())': 're.sub(" +", " ", text.lower()).strip()',
            r'r"\s+"': 'r" +"',
        },
    ),
    Fault(
        "place of the first copy",
        "Some pages come out earlier than they went in.",
        "The copy that stays keeps its own place, not that of the first copy.",
        {
            '    winners = {row["id"] for row in best.values()}\n    return [row for row in rows if row["id"] in winners]': "    return list(best.values())",
            "sorted(keep)": "keep",
        },
    ),
    Fault(
        "letter case counts",
        "A mirror that shouts its headlines is not recognised as a copy.",
        "Texts are compared in lower case.",
        {"text.lower()": "text"},
        held_out=True,
    ),
]
NEAR_MISSES = {"first copy stays": {' or row["fetched_at"] > best[key]["fetched_at"]': ""}}


def rows(draft):
    for change, later in (
        (lambda text: text, 86_400),
        (lambda text: text, 0),
        (lambda text: text.replace(". ", ".\n") + "\n", 3_600),
        (lambda text: text[:40].upper() + text[40:], 7_200),
        (lambda text: text, -500),
    ):
        first = draft.row()
        copy = draft.row(text=change(first["text"]), fetched_at=first["fetched_at"] + later)
        yield [first, draft.row(), copy] if later > 10_000 else [first, copy]
    opening = prose(draft)
    yield [draft.row(text=f"{opening}\n{prose(draft, 3)}") for _ in range(2)]
