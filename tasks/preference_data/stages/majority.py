"""The response with more votes wins, and undecided comparisons go."""

from family import comparison

from curator_tui.toolkit import Fault

PHASE = "verdict"
NAMES = ["decide_winners aggregate_votes majority_vote"]
SETTINGS = {"MIN_VOTES": [2, 3]}
CONTRACT = """A comparison is dropped if it has fewer than $MIN_VOTES votes, ties included, or if `a` and `b` have equally many. Otherwise it gains `winner`, the one of the two with more votes, however many ties there are, and `agreement`: the winner's votes as a percentage of all votes, ties included, rounded down to a whole number."""
CODE = [
    r"""
def decide_winners(rows):
    decided = []
    for row in rows:
        tally = Counter(vote["choice"] for vote in row["votes"])
        total = len(row["votes"])
        if total < MIN_VOTES or tally["a"] == tally["b"]:
            continue
        side = "a" if tally["a"] > tally["b"] else "b"
        row["winner"], row["agreement"] = side, 100 * tally[side] // total
        decided.append(row)
    return decided
""",
    r'''
def outcome(answers):
    """The winning side and its percentage, or None if there is no clear one."""
    total = len(answers)
    lead = answers.count("a") - answers.count("b")
    if total < MIN_VOTES or lead == 0:
        return None
    side = "a" if lead > 0 else "b"
    return {"winner": side, "agreement": 100 * answers.count(side) // total}

def decide_winners(rows):
    results = (outcome([vote["choice"] for vote in row["votes"]]) for row in rows)
    return [row | result for row, result in zip(rows, results) if result]
''',
]
ODDITIES = {"or lead == 0": "or not lead", 'total = len(row["votes"])': "total = tally.total()"}
FAULTS = [
    Fault(
        "draw goes to b",
        "Comparisons on which the annotators were split have a winner all the same.",
        "Equal numbers for `a` and `b` drop the comparison.",
        {' or tally["a"] == tally["b"]': "", " or lead == 0": ""},
    ),
    Fault(
        "ties left out of the total",
        "Comparisons with several ties show full agreement.",
        "Ties count among all the votes.",
        {
            "// total\n": '// (total - tally["tie"])\n',
            "// total}": '// (total - answers.count("tie"))}',
        },
    ),
    Fault(
        "rounded to nearest",
        "Some agreement figures are one point too high.",
        "The percentage is rounded down.",
        {
            "100 * tally[side] // total": "round(100 * tally[side] / total)",
            "100 * answers.count(side) // total": "round(100 * answers.count(side) / total)",
        },
    ),
    Fault(
        "one vote is enough",
        "Some winners rest on a single vote.",
        "A comparison needs the minimum number of votes.",
        {"total < MIN_VOTES": "total < MIN_VOTES - 1"},
    ),
    Fault(
        "ties outvote the winner",
        "Comparisons with many ties are dropped although one response is ahead.",
        "Only `a` and `b` compete, however many ties there are.",
        {
            'tally["a"] == tally["b"]:': 'tally["a"] == tally["b"] or tally["tie"] > total / 2:',
            "or lead == 0:": 'or abs(lead) <= answers.count("tie"):',
        },
        held_out=True,
    ),
]


def rows(draft):
    least = draft.MIN_VOTES
    for choices in (
        "aabb",
        "aaaaab",
        "aaaaaabt",
        "a" * least,
        "a" * (least - 1),
        "aaaat",
        "attt",
        "ttt",
        "aaaaaab",
    ):
        yield comparison(draft, *("tie" if choice == "t" else choice for choice in choices))
    yield comparison(draft, "b", "b", "a", "b", "b", "b", winner="b")
