"""Each prompt is replaced by its latest revision, if it has one."""

from curator_tui.toolkit import Fault

PHASE = "joins"
NAMES = ["apply_revisions join_prompt_edits update_prompts", "latest_revisions newest_edits"]
CONTRACT = """`data/prompt_revisions.jsonl` holds edits to prompts, in no order: a `prompt_id`, a `revision` (a number written as text) and the new `wording`. Ids match as text, so `007` is not `7`. The edit with the highest revision replaces the comparison's `prompt`; if its wording is null, the prompt was withdrawn and the comparison is dropped. A prompt without edits stays as it is."""
CODE = [
    r"""
def latest_revisions():
    edits = read_lines("prompt_revisions.jsonl")
    edits.sort(key=lambda edit: int(edit["revision"]))
    return {edit["prompt_id"]: edit["wording"] for edit in edits}

def apply_revisions(rows):
    wordings = latest_revisions()
    for row in rows:
        row["prompt"] = wordings.get(row["prompt_id"], row["prompt"])
    return [row for row in rows if row["prompt"] is not None]
""",
    r'''
def apply_revisions(rows):
    """Editors fix typos and take out personal details after the votes are in."""
    history = defaultdict(list)
    for edit in read_lines("prompt_revisions.jsonl"):
        history[edit["prompt_id"]].append(edit)
    result = []
    for row in rows:
        edits = history[row["prompt_id"]]
        if edits:
            newest = max(edits, key=lambda edit: int(edit["revision"]))
            if newest["wording"] is None:
                continue
            row["prompt"] = newest["wording"]
        result.append(row)
    return result
''',
]
ODDITIES = {'int(edit["revision"])': 'float(edit["revision"])'}
FAULTS = [
    Fault(
        "revisions sorted as text",
        "Prompts that were edited many times come out in an older wording.",
        "As text, `9` sorts after `10`; compare the revisions as numbers.",
        {'int(edit["revision"])': 'edit["revision"]'},
    ),
    Fault(
        "ids as numbers",
        "A few comparisons have been given another comparison's prompt.",
        "Turning ids into numbers loses their leading zeros.",
        {
            'edit["prompt_id"]': 'int(edit["prompt_id"])',
            'row["prompt_id"]': 'int(row["prompt_id"])',
        },
    ),
    Fault(
        "withdrawal ignored",
        "Prompts that were withdrawn are still in the output.",
        "A null wording drops the comparison; it does not fall back to the old prompt.",
        {
            '.get(row["prompt_id"], row["prompt"])': '.get(row["prompt_id"]) or row["prompt"]',
            '            if newest["wording"] is None:\n                continue\n            row["prompt"] = newest["wording"]': '            row["prompt"] = newest["wording"] or row["prompt"]',
        },
    ),
    Fault(
        "last line wins",
        "Some prompts come out in a wording that was later replaced.",
        "The file is in no order, so the highest revision must be looked for.",
        {
            '    edits.sort(key=lambda edit: int(edit["revision"]))\n': "",
            'max(edits, key=lambda edit: int(edit["revision"]))': "edits[-1]",
        },
    ),
    Fault(
        "withdrawn for good",
        "Prompts that were withdrawn and then restored are missing.",
        "Only the latest revision decides whether a prompt is withdrawn.",
        {
            'key=lambda edit: int(edit["revision"]))\n    return': 'key=lambda edit: (not edit["wording"], int(edit["revision"])))\n    return',
            'if newest["wording"] is None:': 'if any(edit["wording"] is None for edit in edits):',
        },
        held_out=True,
    ),
]


def rows(draft):
    def edited(history, **fields):
        row = draft.row(**fields)
        for number, stays in history:
            wording = draft.unique(
                lambda: row["prompt"] + draft.fill(" Answer in {20-200} words at most.")
            )
            edit = {
                "prompt_id": row["prompt_id"],
                "revision": str(number),
                "wording": wording if stays else None,
            }
            draft.side["prompt_revisions.jsonl"].append(edit)
        return row

    yield edited([(1, True)])
    yield edited([(number, True) for number in (2, 8, 9, 10, 11)])
    yield edited([(number, True) for number in range(1, 7)])
    yield edited([(number, True) for number in range(1, 6)])
    yield edited([(1, True), (2, False)])
    yield edited([(1, False), (2, True)])
    number = draft.unique("{100-999}")
    yield [edited([(1, True)], prompt_id=f"00{number}"), draft.row(prompt_id=number)]
    draft.side["prompt_revisions.jsonl"] = draft.rng.shuffled(draft.side["prompt_revisions.jsonl"])
