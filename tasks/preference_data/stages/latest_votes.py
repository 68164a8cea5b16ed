"""Only each annotator's latest vote on a comparison counts."""

from family import comparison, newcomer, vote

from curator_tui.toolkit import Fault

PHASE = "revisions"
NAMES = ["keep_latest_votes drop_superseded resolve_revotes", "final_votes standing_votes"]
CONTRACT = """An annotator may vote on a comparison more than once. Only the vote with the latest `at` stays, in its own place in the list. Times are compared as instants, whatever their offset, and of two at the same instant the one later in the list stays. An `annotator` is the same person in any letter case."""
CODE = [
    r"""
def final_votes(given):
    latest = {}
    for vote in given:
        who = vote["annotator"].lower()
        if who not in latest or cast_time(vote) >= cast_time(latest[who]):
            latest[who] = vote
    return [vote for vote in given if latest[vote["annotator"].lower()] is vote]

def keep_latest_votes(rows):
    return [{**row, "votes": final_votes(row["votes"])} for row in rows]
""",
    r'''
def keep_latest_votes(rows):
    """People go back and change their minds."""
    for row in rows:
        given = row["votes"]
        by_time = sorted(range(len(given)), key=lambda n: cast_time(given[n]))
        last = {given[n]["annotator"].lower(): n for n in by_time}
        row["votes"] = [given[n] for n in sorted(last.values())]
    return rows
''',
]
ODDITIES = {
    "cast_time(vote) >= cast_time(latest[who])": "not cast_time(vote) < cast_time(latest[who])",
    "cast_time(given[n]))": "(cast_time(given[n]), n))",
}
FAULTS = [
    Fault(
        "times compared as text",
        "For annotators who travel, an earlier vote has replaced a later one.",
        "Times with different offsets do not sort as text.",
        {
            "cast_time(vote) >= cast_time(latest[who])": 'vote["at"] >= latest[who]["at"]',
            "cast_time(given[n])": 'given[n]["at"]',
        },
    ),
    Fault(
        "last in the list wins",
        "Votes that were uploaded late have replaced newer ones.",
        "The list is not in order of time; `at` decides.",
        {
            "        if who not in latest or cast_time(vote) >= cast_time(latest[who]):\n            latest": "        latest",
            "        by_time = sorted(range(len(given)), key=lambda n: cast_time(given[n]))\n": "",
            "for n in by_time": "for n in range(len(given))",
        },
    ),
    Fault(
        "tie goes to the first",
        "A correction made within the same second is ignored.",
        "At the same instant, the vote later in the list stays.",
        {
            ">= cast_time(latest": "> cast_time(latest",
            "cast_time(given[n]))": "(cast_time(given[n]), -n))",
        },
    ),
    Fault(
        "names keep capitals",
        "Some annotators have two votes on the same pair.",
        "An annotator's name is compared in lower case.",
        {
            'who = vote["annotator"].lower()': 'who = vote["annotator"]',
            'latest[vote["annotator"].lower()]': 'latest[vote["annotator"]]',
            '["annotator"].lower(): n': '["annotator"]: n',
        },
    ),
    Fault(
        "compared by day",
        "When somebody votes twice on one day, the wrong vote sometimes stays.",
        "The whole time decides, not only the date.",
        {
            "cast_time(vote) >= cast_time(latest[who])": "cast_time(vote).date() >= cast_time(latest[who]).date()",
            "cast_time(given[n]))": "cast_time(given[n]).date())",
        },
        held_out=True,
    ),
]


def rows(draft):
    for times, second_wins, respell in (
        (("T09:00:00+00:00", "T15:00:00+00:00"), True, str),
        (("T16:00:00+00:00", "T11:00:00+00:00"), False, str),
        (("T14:00:00+02:00", "T09:30:00-05:00"), True, str),
        (("T12:00:05+00:00", "T12:00:05+00:00"), True, str),
        (("T09:00:00+00:00", "T10:00:00+00:00"), True, str.upper),
    ):
        who, day = newcomer(draft), draft.fill("2024-0{1-9}-{10-28}")
        first = vote(draft, "b" if second_wins else "a", annotator=who, at=day + times[0])
        second = vote(draft, "a" if second_wins else "b", annotator=respell(who), at=day + times[1])
        row = comparison(draft, extra=[second])
        row["votes"].insert(1, first)
        yield row
