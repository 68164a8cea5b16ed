"""A page goes if it shares most of its runs of words with an earlier page that stays."""

from family import words

from curator_tui.toolkit import Fault

PHASE = "overlap"
NAMES = ["drop_near_duplicates dedup_fuzzy remove_similar", "shingles word_shingles shingle_set"]
SETTINGS = {"SHINGLE_WORDS": [4, 5, 6], "MAX_SIMILARITY": [0.7, 0.75, 0.8]}
CONTRACT = """A page's shingles are the set of all runs of $SHINGLE_WORDS consecutive tokens of its `text`, where a token is a run of letters and digits in lower case. A page is dropped if its Jaccard similarity (shared shingles over all shingles of the two) with some earlier page that this step kept is at least $MAX_SIMILARITY. A page too short for one shingle stays."""
CODE = [
    r"""
def shingles(text):
    tokens = tokenize(text)
    starts = range(len(tokens) - SHINGLE_WORDS + 1)
    return {" ".join(tokens[start : start + SHINGLE_WORDS]) for start in starts}

def drop_near_duplicates(rows):
    index = defaultdict(list)  # shingle -> positions in sizes
    sizes, kept = [], []
    for row in rows:
        own = shingles(row["text"])
        shared = Counter(other for item in own for other in index[item])
        scores = [n / (len(own) + sizes[other] - n) for other, n in shared.items()]
        if max(scores, default=0) >= MAX_SIMILARITY:
            continue
        kept.append(row)
        for item in own:
            index[item].append(len(sizes))
        sizes.append(len(own))
    return kept
""",
    r'''
def shingles(text):
    tokens = tokenize(text)
    return set(zip(*(tokens[offset:] for offset in range(SHINGLE_WORDS))))

def jaccard(first, second):
    common = len(first & second)
    return common / (len(first) + len(second) - common)

def drop_near_duplicates(rows):
    """Syndicated articles differ by a byline or a sentence."""
    seen = defaultdict(list)
    kept = []
    for row in rows:
        own = frozenset(shingles(row["text"]))
        candidates = {other for item in own for other in seen[item]}
        if all(jaccard(own, other) < MAX_SIMILARITY for other in candidates):
            kept.append(row)
            for item in own:
                seen[item].append(own)
    return kept
''',
]
ODDITIES = {
    "max(scores, default=0)": "max([0, *scores])",
    "len(first & second)": "len(first) - len(first - second)",
}
FAULTS = [
    Fault(
        "containment for Jaccard",
        "Short extracts are dropped as copies of the long articles that they come from.",
        "The shared shingles are divided by all shingles of both pages, not by those of the smaller.",
        {
            "(len(own) + sizes[other] - n)": "min(len(own), sizes[other])",
            "(len(first) + len(second) - common)": "min(len(first), len(second))",
        },
    ),
    Fault(
        "shared shingles counted twice",
        "Syndicated articles that differ by a word or two are all still there.",
        "The union is the sum of the two sizes less what they share.",
        {" + sizes[other] - n)": " + sizes[other])", " - common)": ")"},
    ),
    Fault(
        "dropped pages indexed",
        "Some pages are dropped although nothing in the output is close to them.",
        "A page is compared with the earlier pages that were kept, not with the dropped ones.",
        {
            ">= MAX_SIMILARITY:\n            continue\n        kept.append(row)": "< MAX_SIMILARITY:\n            kept.append(row)",
            "            for item in own:\n                seen[item].append(own)": "        for item in own:\n            seen[item].append(own)",
        },
    ),
    Fault(
        "raw words as tokens",
        "Reprints with other capitals or punctuation are not recognised as near copies.",
        "Tokens are runs of letters and digits in lower case, not the pieces between spaces.",
        {"tokenize(text)": "text.split()"},
    ),
    Fault(
        "shingles do not overlap",
        "A reprint with one word added at the top is not recognised as a near copy.",
        "A shingle starts at every token, not at every few.",
        {
            "- SHINGLE_WORDS + 1)": "- SHINGLE_WORDS + 1)[::SHINGLE_WORDS]",
            "tokens[offset:]": "tokens[offset::SHINGLE_WORDS]",
        },
        held_out=True,
    ),
]
NEAR_MISSES = {
    "Dice for Jaccard": {
        "common / (len(first) + len(second) - common)": "2 * common / (len(first) + len(second))"
    }
}


def rows(draft):
    def pages(*texts):
        return [draft.row(text=text) for text in texts]

    text = words(draft, 70)
    yield pages(text, draft.fill("{Updated|Exclusive|Reprint}: ") + text)
    text = words(draft, 60)
    yield pages(text, text.title().replace(",", " -") + " Ends.")
    text = words(draft, 100)
    yield pages(text, " ".join(text.split()[:45]))
    # Each of these is close to the one before it, and the last is not close to the first.
    shift = round(70 * (1 - draft.MAX_SIMILARITY) / (1 + draft.MAX_SIMILARITY) * 0.7)
    long = words(draft, 74 + 2 * shift).split()
    yield pages(*(" ".join(long[n * shift :][:74]) for n in range(3)))
