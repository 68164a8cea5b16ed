"""A model's votes do not count where it judges its own family's writing."""

from family import comparison, vote

from curator_tui.toolkit import Fault

PHASE = "annotators"
HELD_OUT = True
NAMES = ["drop_self_judging remove_biased_judges filter_model_judges", "family_of model_family"]
CONTRACT = """An `annotator` that begins with `judge:` is a model, whose name follows. A model's family is its name up to the first hyphen, in lower case. A model's vote is removed if its family wrote exactly one of the two responses, whatever it chose. If it wrote both or neither, the vote stays."""
CODE = [
    r"""
JUDGE_PREFIX = "judge:"

def family_of(name):
    return name.split("-")[0].lower()

def has_stake(vote, row):
    if not vote["annotator"].startswith(JUDGE_PREFIX):
        return False
    own = family_of(vote["annotator"].removeprefix(JUDGE_PREFIX))
    return (family_of(row["a"]["model"]) == own) != (family_of(row["b"]["model"]) == own)

def drop_self_judging(rows):
    for row in rows:
        row["votes"] = [vote for vote in row["votes"] if not has_stake(vote, row)]
    return rows
""",
    r'''
def family_of(name):
    return name.partition("-")[0].lower()

def drop_self_judging(rows):
    """Models favour their own style."""
    for row in rows:
        authors = [family_of(row[side]["model"]) for side in "ab"]
        neutral = []
        for vote in row["votes"]:
            kind, _, name = vote["annotator"].partition(":")
            if kind != "judge" or authors.count(family_of(name)) != 1:
                neutral.append(vote)
        row["votes"] = neutral
    return rows
''',
]
ODDITIES = {'name.split("-")[0]': 'name.split("-", 1)[0]', "== own) != (": "== own) ^ ("}
FAULTS = [
    Fault(
        "both sides count as a stake",
        "A model's votes are removed even when it compares two of its own samples.",
        "A judge whose family wrote both responses is neutral.",
        {
            "== own) != (": "== own) or (",
            "authors.count(family_of(name)) != 1": "family_of(name) not in authors",
        },
    ),
    Fault(
        "cut at the last hyphen",
        "Judges with a long version name still vote on their own family.",
        "The family ends at the first hyphen.",
        {'name.split("-")': 'name.rsplit("-", 1)', 'name.partition("-")': 'name.rpartition("-")'},
    ),
    Fault(
        "lstrip for a prefix",
        "One of the judges still votes on its own family's responses.",
        "`lstrip` removes a set of characters, so it eats the start of some names.",
        {".removeprefix(JUDGE_PREFIX)": ".lstrip(JUDGE_PREFIX)"},
    ),
    Fault(
        "family keeps capitals",
        "A judge that is logged with a capital letter still votes on its own family.",
        "Families are compared in lower case.",
        {"[0].lower()": "[0]"},
    ),
    Fault(
        "only votes for itself",
        "A model's votes against its own family are kept, and those in favour are not.",
        "The vote goes whatever it chose.",
        {
            'return (family_of(row["a"]["model"]) == own) != (family_of(row["b"]["model"]) == own)': 'sides = [side for side in "ab" if family_of(row[side]["model"]) == own]\n    return sides == [vote["choice"]]',
            "authors.count(family_of(name)) != 1": 'authors.count(family_of(name)) != 1 or authors[vote["choice"] == "b"] != family_of(name)',
        },
    ),
]


def rows(draft):
    for judge, first, second in (
        ("heron-70b", "heron-7b", "wren-2"),
        ("heron-70b", "wren-3", "heron-13b"),
        ("otter-large", "otter-small", "otter-large"),
        ("wren-3-instruct", "wren-2", "otter-small"),
        ("egret-2", "egret-1", "wren-2"),
        ("Otter-large", "otter-small", "heron-7b"),
        ("wren-3", "heron-7b", "otter-small"),
    ):
        row = comparison(draft, extra=[vote(draft, "a", annotator=f"judge:{judge}", seconds=None)])
        row["a"]["model"], row["b"]["model"] = first, second
        yield row
