"""Votes by trainees, and votes cast after a suspension began, do not count."""

from family import comparison, newcomer, vote

from curator_tui.toolkit import Fault

PHASE = "annotators"
NAMES = ["apply_roster drop_ineligible_votes check_standing", "is_eligible may_vote vote_counts"]
CONTRACT = """`data/roster.csv` has a line for some annotators: `login`, `trainee` (`yes` or `no`) and `suspended_from` (a date, or empty). A login matches an `annotator` in any letter case. A vote is removed if its annotator is a trainee, or if it was cast on or after the day of the suspension, going by its date in UTC. The votes of annotators who are not listed stay."""
CODE = [
    r"""
def load_roster():
    with open(DATA_DIR / "roster.csv", newline="", encoding="utf-8") as file:
        return {entry["login"].lower(): entry for entry in csv.DictReader(file)}

def is_eligible(vote, roster):
    entry = roster.get(vote["annotator"].lower())
    if entry is None:
        return True
    if entry["trainee"] == "yes":
        return False
    day = cast_time(vote).astimezone(UTC).date().isoformat()
    return not entry["suspended_from"] or day < entry["suspended_from"]

def apply_roster(rows):
    roster = load_roster()
    for row in rows:
        row["votes"] = [vote for vote in row["votes"] if is_eligible(vote, roster)]
    return rows
""",
    r'''
def cutoff_days():
    """For each listed annotator, the first day on which their votes do not count."""
    cutoffs = {}
    with open(DATA_DIR / "roster.csv", newline="", encoding="utf-8") as file:
        for entry in csv.DictReader(file):
            if entry["trainee"] == "yes":
                cutoffs[entry["login"].lower()] = "0000-00-00"
            elif entry["suspended_from"]:
                cutoffs[entry["login"].lower()] = entry["suspended_from"]
    return cutoffs

def apply_roster(rows):
    cutoffs = cutoff_days()
    for row in rows:
        counted = []
        for vote in row["votes"]:
            day = cast_time(vote).astimezone(UTC).date().isoformat()
            if day < cutoffs.get(vote["annotator"].lower(), "9999-12-31"):
                counted.append(vote)
        row["votes"] = counted
    return rows
''',
]
ODDITIES = {".date().isoformat()": '.strftime("%Y-%m-%d")'}
FAULTS = [
    Fault(
        "no is true",
        "Everybody who is on the roster has lost all their votes.",
        "The text `no` is true in Python; compare it with `yes`.",
        {'entry["trainee"] == "yes"': 'entry["trainee"]'},
    ),
    Fault(
        "first day of the suspension",
        "Votes from the very day of a suspension still count.",
        "The suspension includes its first day.",
        {"day < ": "day <= "},
    ),
    Fault(
        "local date",
        "Around midnight, votes from annotators abroad fall on the wrong side of their suspension.",
        "The date is taken in UTC, not as it is written.",
        {"cast_time(vote).astimezone(UTC).date().isoformat()": 'vote["at"][:10]'},
    ),
    Fault(
        "empty date suspends",
        "Annotators in good standing lose their votes just for being on the roster.",
        "An empty date means no suspension, though it sorts before every date.",
        {'not entry["suspended_from"] or ': "", 'elif entry["suspended_from"]:': "else:"},
    ),
    Fault(
        "offset overwritten",
        "Late-evening votes from the Americas count although the suspension had begun.",
        "`replace(tzinfo=...)` relabels a time; `astimezone` converts it.",
        {".astimezone(UTC)": ".replace(tzinfo=UTC)"},
        held_out=True,
    ),
]
NEAR_MISSES = {"logins keep capitals": {'entry["login"].lower(): entry': 'entry["login"]: entry'}}


def rows(draft):
    month = draft.fill("2024-0{2-9}")
    for trainee, since, at in (
        ("yes", "", "-12T10:00:00+00:00"),
        ("no", "", "-12T10:00:00+00:00"),
        ("no", f"{month}-15", "-15T10:00:00+00:00"),
        ("no", f"{month}-15", "-14T16:00:00+00:00"),
        ("no", f"{month}-15", "-14T21:30:00-05:00"),
        ("no", f"{month}-15", "-15T06:00:00+09:00"),
    ):
        who = newcomer(draft)
        login = who.upper() if trainee == "yes" else who
        draft.side["roster.csv"].append(
            {"login": login, "trainee": trainee, "suspended_from": since}
        )
        yield comparison(draft, extra=[vote(draft, "a", annotator=who, at=month + at)])
