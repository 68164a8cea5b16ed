"""Weak wins stay only if the reward model backs them."""

from family import comparison

from curator_tui.toolkit import Fault

PHASE = "filters"
NEEDS = ["majority"]
NAMES = ["filter_margins drop_weak_wins require_margin", "reward_margin score_gap"]
SETTINGS = {"STRONG_AGREEMENT": [75, 80], "MIN_MARGIN": [5, 8, 10]}
CONTRACT = """The margin is the winner's `score` less the other response's, so it may be negative. A comparison stays if its `agreement` is at least $STRONG_AGREEMENT, whatever the margin, or if its margin is at least $MIN_MARGIN. If either score is null there is no margin, and only agreement can keep it. Those that stay gain `margin`, which is null where there is none."""
CODE = [
    r"""
def reward_margin(row):
    won = row[row["winner"]]["score"]
    lost = row[OTHER_SIDE[row["winner"]]]["score"]
    if won is None or lost is None:
        return None
    return won - lost

def is_convincing(row):
    if row["agreement"] >= STRONG_AGREEMENT:
        return True
    return row["margin"] is not None and row["margin"] >= MIN_MARGIN

def filter_margins(rows):
    rows = [{**row, "margin": reward_margin(row)} for row in rows]
    return [row for row in rows if is_convincing(row)]
""",
    r'''
def filter_margins(rows):
    """When the annotators were divided, ask the reward model."""
    kept = []
    for row in rows:
        won, lost = row["a"]["score"], row["b"]["score"]
        if row["winner"] == "b":
            won, lost = lost, won
        gap = None if won is None or lost is None else won - lost
        backed = gap is not None and gap >= MIN_MARGIN
        if backed or row["agreement"] >= STRONG_AGREEMENT:
            kept.append({**row, "margin": gap})
    return kept
''',
]
ODDITIES = {"won is None or lost is None": "None in (won, lost)"}
FAULTS = [
    Fault(
        "absolute margin",
        "Weak wins stay even when the reward model strongly prefers the other response.",
        "The margin keeps its sign.",
        {"won - lost": "abs(won - lost)"},
    ),
    Fault(
        "score of 0 taken for missing",
        "Comparisons against the very worst responses have no margin.",
        "A score of 0 is a score.",
        {"won is None or lost is None": "not won or not lost"},
    ),
    Fault(
        "margin excluded",
        "Weak wins with exactly the minimum margin are dropped.",
        "A margin equal to the minimum is enough.",
        {">= MIN_MARGIN": "> MIN_MARGIN"},
    ),
    Fault(
        "no margin passes",
        "Weak wins that the reward model never scored are kept.",
        "Without a margin, only agreement keeps a comparison.",
        {
            'row["margin"] is not None and': 'row["margin"] is None or',
            "gap is not None and": "gap is None or",
        },
    ),
    Fault(
        "strong agreement excluded",
        "Comparisons exactly at the bar for strong agreement are treated as weak.",
        "Agreement equal to the bar is strong.",
        {">= STRONG_AGREEMENT": "> STRONG_AGREEMENT"},
        held_out=True,
    ),
]


def rows(draft):
    least, weak = draft.MIN_MARGIN, "aab"
    at_the_bar = "aaab" if draft.STRONG_AGREEMENT == 75 else "aaaab"
    for choices, won, lost in (
        (weak, 60 + least, 60),
        (weak, 59 + least, 60),
        (weak, 35, 70),
        (weak, 64, 0),
        (weak, None, 40),
        (at_the_bar, 48, 55),
        ("aaa", 70, None),
    ):
        row = comparison(draft, *choices)
        row["a"]["score"], row["b"]["score"] = won, lost
        row["b"]["text"] = "Briefly, and without checking: " + row["a"]["text"]
        yield row
