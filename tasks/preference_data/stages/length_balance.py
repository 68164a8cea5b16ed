"""A much longer winner stays only if every vote was for it."""

from family import comparison, words

from curator_tui.toolkit import Fault

PHASE = "filters"
NEEDS = ["majority"]
NAMES = ["balance_lengths drop_verbose_wins filter_length_bias", "wins_by_length is_padded"]
SETTINGS = {"MAX_LENGTH_RATIO": [2.5, 3.5], "MIN_EXTRA_WORDS": [30, 35]}
CONTRACT = """Annotators favour long responses. A comparison is dropped if the winner has more than $MAX_LENGTH_RATIO times as many words as the other response, and also at least $MIN_EXTRA_WORDS words more, unless its `agreement` is 100. A winner that is the shorter one is never dropped here."""
CODE = [
    r"""
def wins_by_length(row):
    won = word_count(row[row["winner"]]["text"])
    lost = word_count(row[OTHER_SIDE[row["winner"]]]["text"])
    return won > MAX_LENGTH_RATIO * lost and won - lost >= MIN_EXTRA_WORDS

def balance_lengths(rows):
    return [row for row in rows if row["agreement"] == 100 or not wins_by_length(row)]
""",
    r'''
def balance_lengths(rows):
    """Otherwise the model learns that longer is better."""
    kept = []
    for row in rows:
        lengths = {side: word_count(row[side]["text"]) for side in "ab"}
        won = lengths.pop(row["winner"])
        (lost,) = lengths.values()
        suspect = won > MAX_LENGTH_RATIO * lost and won - lost >= MIN_EXTRA_WORDS
        if row["agreement"] == 100 or not suspect:
            kept.append(row)
    return kept
''',
]
ODDITIES = {'row["agreement"] == 100': 'row["agreement"] >= 100'}
FAULTS = [
    Fault(
        "either side longer",
        "Comparisons in which the concise response beat a rambling one are dropped.",
        "Only a longer winner is suspect.",
        {
            "    return won > MAX": "    won, lost = max(won, lost), min(won, lost)\n    return won > MAX",
            'won = lengths.pop(row["winner"])\n        (lost,) = lengths.values()': "lost, won = sorted(lengths.values())",
        },
    ),
    Fault(
        "or for and",
        "Comparisons of two very short responses are dropped for length bias.",
        "Both the ratio and the number of extra words must be exceeded.",
        {"* lost and won": "* lost or won"},
    ),
    Fault(
        "agreement as a share",
        "Long winners are dropped even when every annotator chose them.",
        "`agreement` is a percentage, so full agreement is 100.",
        {'row["agreement"] == 100': 'row["agreement"] == 1.0'},
    ),
    Fault(
        "ratio included",
        "Winners at exactly the allowed ratio are dropped.",
        "The winner must have more than the ratio allows.",
        {"won > MAX": "won >= MAX"},
    ),
    Fault(
        "always the first response",
        "Length bias is only caught when the first response won.",
        "The winner may be either response.",
        {
            'word_count(row[row["winner"]]["text"])': 'word_count(row["a"]["text"])',
            'row[OTHER_SIDE[row["winner"]]]': 'row["b"]',
            'lengths.pop(row["winner"])': 'lengths.pop("a")',
        },
        held_out=True,
    ),
]


def rows(draft):
    at_the_ratio = int(30 * draft.MAX_LENGTH_RATIO)
    for winner, won, lost, divided in (
        ("a", 90, 20, True),
        ("b", 85, 18, True),
        ("a", 90, 20, False),
        ("a", 15, 80, True),
        ("a", 20, 4, True),
        ("b", at_the_ratio, 30, True),
    ):
        loser = "b" if winner == "a" else "a"
        row = comparison(draft, *[winner] * 5, *[loser] * divided, winner=winner)
        row[winner]["text"], row[loser]["text"] = words(draft, won), words(draft, lost)
        yield row
