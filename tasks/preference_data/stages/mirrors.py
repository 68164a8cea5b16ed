"""Comparisons of the same two responses are merged, with their votes turned the right way."""

from family import comparison, votes

from curator_tui.toolkit import Fault

PHASE = "merging"
NAMES = ["merge_repeats merge_mirrored pool_duplicates", "comparison_key pairing_key"]
CONTRACT = """Two comparisons are the same if they have the same `prompt_id` and exactly the same two `text` values, in either order. The first stays, and the `votes` of each later one are added to the end of its list. Where the later one has the responses the other way round, its choices `a` and `b` are exchanged first."""
CODE = [
    r"""
def comparison_key(row):
    return row["prompt_id"], frozenset([row["a"]["text"], row["b"]["text"]])

def merge_repeats(rows):
    first = {}
    for row in rows:
        original = first.setdefault(comparison_key(row), row)
        if original is row:
            continue
        mirrored = row["a"]["text"] != original["a"]["text"]
        for vote in row["votes"]:
            answer = OTHER_SIDE[vote["choice"]] if mirrored else vote["choice"]
            original["votes"].append({**vote, "choice": answer})
    return list(first.values())
""",
    r'''
def turned(given):
    return [{**vote, "choice": OTHER_SIDE[vote["choice"]]} for vote in given]

def merge_repeats(rows):
    """A pair is sent out again when it needs more votes, sometimes reversed."""
    merged = {}
    for row in rows:
        left, right = row["a"]["text"], row["b"]["text"]
        key, mirror = (row["prompt_id"], left, right), (row["prompt_id"], right, left)
        if key in merged:
            merged[key]["votes"] += row["votes"]
        elif mirror in merged:
            merged[mirror]["votes"] += turned(row["votes"])
        else:
            merged[key] = row
    return list(merged.values())
''',
]
ODDITIES = {
    "list(first.values())": "[*first.values()]",
    "list(merged.values())": "[merged[key] for key in merged]",
}
FAULTS = [
    Fault(
        "mirrored votes not turned",
        "Pairs that went out twice have votes that contradict each other.",
        "The votes of a reversed copy must have `a` and `b` exchanged.",
        {
            '        mirrored = row["a"]["text"] != original["a"]["text"]\n        for vote in row["votes"]:\n            answer = OTHER_SIDE[vote["choice"]] if mirrored else vote["choice"]\n            original["votes"].append({**vote, "choice": answer})': '        original["votes"].extend(row["votes"])',
            'turned(row["votes"])': 'row["votes"]',
        },
    ),
    Fault(
        "order is part of the key",
        "The same pair is in the output twice, once each way round.",
        "The two texts are compared in either order.",
        {
            'frozenset([row["a"]["text"], row["b"]["text"]])': 'row["a"]["text"], row["b"]["text"]',
        },
    ),
    Fault(
        "prompt left out of the key",
        "Votes have been pooled across different prompts that got the same stock responses.",
        "The prompt's id is part of what makes two comparisons the same.",
        {
            'return row["prompt_id"], frozenset': "return frozenset",
            '(row["prompt_id"], left, right), (row["prompt_id"], right, left)': "(left, right), (right, left)",
        },
    ),
    Fault(
        "votes replaced",
        "Pairs that went out twice have only the votes of the second round.",
        "The later votes are added to the earlier ones.",
        {
            '        for vote in row["votes"]:\n': '        original["votes"] = []\n        for vote in row["votes"]:\n',
            'merged[key]["votes"] +=': 'merged[key]["votes"] =',
        },
    ),
    Fault(
        "models for texts",
        "Different samples from the same two models have been merged into one pair.",
        "It is the texts that must be the same, not the models.",
        {
            'frozenset([row["a"]["text"], row["b"]["text"]])': 'frozenset([row["a"]["model"], row["b"]["model"]])',
            'left, right = row["a"]["text"], row["b"]["text"]': 'left, right = row["a"]["model"], row["b"]["model"]',
        },
        held_out=True,
    ),
]


def rows(draft):
    def again(row, *choices, **fields):
        shared = {key: row[key] for key in ("prompt_id", "prompt", "a", "b")}
        more = [
            vote | {"annotator": f"w{150 + n}"} for n, vote in enumerate(votes(draft, *choices))
        ]
        return draft.row(**shared | fields, votes=more)

    row = comparison(draft)
    yield [row, again(row, "a", "a", "a")]
    row = comparison(draft)
    yield [row, again(row, "b", "b", "b", a=row["b"], b=row["a"])]
    row, other = comparison(draft), draft.row()
    yield [row, again(row, "a", "a", "a", prompt_id=other["prompt_id"], prompt=other["prompt"])]
    row = comparison(draft)
    yield [row, again(row, "a", "a", "a", a=row["a"] | {"text": "In short: " + row["a"]["text"]})]
