"""Votes that were cast with the responses swapped on screen are turned back."""

from family import comparison

from curator_tui.toolkit import Fault

PHASE = "orientation"
NAMES = ["undo_swaps restore_order unflip_votes", "was_swapped shown_reversed"]
CONTRACT = """Against position bias, some annotators saw the responses in the other order. Such a vote has `swapped`, which is true, 1, or the text `true` in any letter case; false, 0, `false`, null or no such field mean the stored order. A swapped vote's `choice` of `a` becomes `b` and the other way round, and a tie stays a tie. `swapped` is then removed from every vote."""
CODE = [
    r"""
def was_swapped(flag):
    if isinstance(flag, str):
        return flag.lower() == "true"
    return bool(flag)

def undo_swaps(rows):
    for row in rows:
        for vote in row["votes"]:
            if was_swapped(vote.pop("swapped", False)):
                vote["choice"] = OTHER_SIDE[vote["choice"]]
    return rows
""",
    r'''
def restored(vote):
    """The vote as it would be if the responses had been shown as they are stored."""
    flag = vote.get("swapped")
    vote = {key: value for key, value in vote.items() if key != "swapped"}
    if str(flag).lower() in ("true", "1"):
        vote["choice"] = OTHER_SIDE[vote["choice"]]
    return vote

def undo_swaps(rows):
    for row in rows:
        row["votes"] = [restored(vote) for vote in row["votes"]]
    return rows
''',
]
ODDITIES = {"return bool(flag)": "return flag in (True, 1)"}
FAULTS = [
    Fault(
        "the text false is true",
        "One labelling tool's votes come out backwards even when nothing was swapped.",
        "The text `false` is true in Python; it must be read.",
        {
            'flag.lower() == "true"': "bool(flag.strip())",
            'if str(flag).lower() in ("true", "1"):': "if flag:",
        },
    ),
    Fault(
        "swapped tie becomes a vote",
        "There are fewer ties than the annotators gave, and more votes for the first response.",
        "A tie stays a tie when it is turned back.",
        {'OTHER_SIDE[vote["choice"]]': '"b" if vote["choice"] == "a" else "a"'},
    ),
    Fault(
        "one is not true",
        "Swapped votes from the tool that writes flags as numbers are not turned back.",
        "The number 1 also means swapped.",
        {"return bool(flag)": "return flag is True", 'in ("true", "1")': '== "true"'},
    ),
    Fault(
        "swapped twice",
        "Swapped votes lean heavily towards the first response.",
        "Two tests in a row turn `a` into `b` and straight back.",
        {
            '                vote["choice"] = OTHER_SIDE[vote["choice"]]\n    return rows': '                if vote["choice"] == "a":\n                    vote["choice"] = "b"\n                if vote["choice"] == "b":\n                    vote["choice"] = "a"\n    return rows',
            '        vote["choice"] = OTHER_SIDE[vote["choice"]]\n    return vote': '        vote["choice"] = vote["choice"].replace("a", "b").replace("b", "a")\n    return vote',
        },
    ),
    Fault(
        "flag in capitals",
        "Swapped votes that came through a spreadsheet are not turned back.",
        "`TRUE` means swapped too.",
        {"flag.lower()": "flag", "str(flag).lower()": "json.dumps(flag).strip('\"')"},
        held_out=True,
    ),
]


def rows(draft):
    for flag, winner, given in (
        (True, "a", "b"),
        (True, "b", "a"),
        (True, "a", "tie"),
        (1, "b", "a"),
        ("TRUE", "a", "b"),
        ("true", "b", "a"),
        ("false", "a", "a"),
        (draft.pick(False, 0, None), "b", "b"),
    ):
        row = comparison(draft, winner, given, winner, winner, winner, winner=winner)
        row["votes"][1]["swapped"] = flag
        yield row
