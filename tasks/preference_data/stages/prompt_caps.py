"""Each prompt keeps only its clearest comparisons."""

from family import comparison

from curator_tui.toolkit import Fault

PHASE = "balance"
HELD_OUT = True
NEEDS = ["majority"]
NAMES = ["cap_per_prompt limit_prompts keep_clearest", "clarity strength"]
SETTINGS = {"MAX_PER_PROMPT": [2, 3]}
CONTRACT = """Each `prompt_id` keeps at most $MAX_PER_PROMPT comparisons: those with the highest `agreement`, then those with the most votes, then the earlier ones. They stay in their own places."""
CODE = [
    r"""
def clarity(row):
    return row["agreement"], len(row["votes"])

def cap_per_prompt(rows):
    groups = defaultdict(list)
    for row in rows:
        groups[row["prompt_id"]].append(row)
    chosen = set()
    for group in groups.values():
        ranked = sorted(group, key=clarity, reverse=True)
        chosen |= {row["id"] for row in ranked[:MAX_PER_PROMPT]}
    return [row for row in rows if row["id"] in chosen]
""",
    r'''
def clarity(row):
    return row["agreement"], len(row["votes"])

def cap_per_prompt(rows):
    """Popular prompts have dozens of pairs, and would swamp the rest."""
    taken, chosen = Counter(), set()
    for row in sorted(rows, key=clarity, reverse=True):
        taken[row["prompt_id"]] += 1
        if taken[row["prompt_id"]] <= MAX_PER_PROMPT:
            chosen.add(row["id"])
    return [row for row in rows if row["id"] in chosen]
''',
]
ODDITIES = {"key=clarity, reverse=True": "reverse=True, key=lambda row: clarity(row)"}
FAULTS = [
    Fault(
        "votes before agreement",
        "A much debated pair is sometimes kept in place of a unanimous one.",
        "Agreement ranks first, and the number of votes breaks ties.",
        {'row["agreement"], len(row["votes"])': 'len(row["votes"]), row["agreement"]'},
    ),
    Fault(
        "number of votes ignored",
        "Among unanimous pairs, those with the most votes are sometimes cut.",
        "With equal agreement, more votes win.",
        {'row["agreement"], len(row["votes"])': 'row["agreement"]'},
    ),
    Fault(
        "ties reversed",
        "Among equally clear pairs, the later ones are kept.",
        "Reversing a sorted list reverses its ties too.",
        {"key=clarity, reverse=True)": "key=clarity)[::-1]"},
    ),
    Fault(
        "ascending",
        "For popular prompts, the most doubtful pairs are the ones that stay.",
        "The highest agreement comes first.",
        {", reverse=True": ""},
    ),
    Fault(
        "grouped by wording",
        "Different prompts that happen to be worded alike share one allowance.",
        "The cap is for each `prompt_id`.",
        {
            'groups[row["prompt_id"]]': 'groups[row["prompt"]]',
            'taken[row["prompt_id"]] += 1\n        if taken[row["prompt_id"]]': 'taken[row["prompt"]] += 1\n        if taken[row["prompt"]]',
        },
    ),
]


def rows(draft):
    cap = draft.MAX_PER_PROMPT

    def group(tallies, shared=("prompt_id", "prompt")):
        rows = [comparison(draft, *choices) for choices in tallies]
        for number, row in enumerate(rows):
            row |= {key: rows[0][key] for key in shared}
            row["a"]["text"] = rows[0]["a"]["text"] + " Good luck!" * number
            row["b"]["text"] += " Sorry that I cannot be more definite about it."
        return rows

    yield group(["aaaaab", *["aaa"] * cap])
    yield group([*["aaa"] * cap, "aaaaa"])
    yield group(["aaa"] * (cap + 1))
    yield group(["aaa"] * (cap + 1), shared=["prompt"])
