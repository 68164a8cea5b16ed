"""Votes that were cast too quickly to have read the responses do not count."""

from family import comparison, newcomer, vote, words

from curator_tui.toolkit import Fault

PHASE = "annotators"
NAMES = ["drop_rushed_votes filter_speeders check_reading_time", "seconds_needed least_time"]
SETTINGS = {"WORDS_PER_SECOND": [8, 10], "MIN_SECONDS": [3, 4, 5]}
CONTRACT = """Reading a comparison takes the words of its `prompt` and of both responses, divided by $WORDS_PER_SECOND and not rounded, and at least $MIN_SECONDS seconds. A vote whose `seconds` is less than that is removed. One whose `seconds` is null stays."""
CODE = [
    r"""
def seconds_needed(row):
    texts = [row["prompt"], row["a"]["text"], row["b"]["text"]]
    total = sum(word_count(text) for text in texts)
    return max(total / WORDS_PER_SECOND, MIN_SECONDS)

def took_long_enough(vote, needed):
    return vote["seconds"] is None or vote["seconds"] >= needed

def drop_rushed_votes(rows):
    for row in rows:
        needed = seconds_needed(row)
        row["votes"] = [v for v in row["votes"] if took_long_enough(v, needed)]
    return rows
""",
    r'''
def drop_rushed_votes(rows):
    """Somebody who is paid by the vote may click without reading."""
    for row in rows:
        total = word_count(row["prompt"])
        total += word_count(row["a"]["text"]) + word_count(row["b"]["text"])
        needed = max(total / WORDS_PER_SECOND, MIN_SECONDS)
        careful = []
        for vote in row["votes"]:
            if vote["seconds"] is not None and vote["seconds"] < needed:
                continue
            careful.append(vote)
        row["votes"] = careful
    return rows
''',
]
ODDITIES = {
    "max(total / WORDS_PER_SECOND, MIN_SECONDS)": "max([MIN_SECONDS, total / WORDS_PER_SECOND])"
}
FAULTS = [
    Fault(
        "zero taken for unknown",
        "Votes that took no time at all still count.",
        "A time of 0 is known, and too short; only null is unknown.",
        {
            'vote["seconds"] is None or': 'not vote["seconds"] or',
            'vote["seconds"] is not None and': 'vote["seconds"] and',
        },
    ),
    Fault(
        "rounded down",
        "Some votes that were a fraction of a second too quick still count.",
        "The time needed is not rounded, and `//` rounds it down.",
        {"total / WORDS": "total // WORDS"},
    ),
    Fault(
        "min for max",
        "Hasty votes on long comparisons still count.",
        "The floor applies to short comparisons; long ones need more.",
        {"max(total": "min(total"},
    ),
    Fault(
        "one response counted twice",
        "Hasty votes count when the second response is the long one.",
        "Both responses are read, so both are counted.",
        {'row["b"]["text"]': 'row["a"]["text"]'},
    ),
    Fault(
        "unknown time dropped",
        "Votes from the tool that does not record times have all gone.",
        "A null time stays.",
        {
            'vote["seconds"] is None or vote["seconds"] >=': '(vote["seconds"] or 0) >=',
            'vote["seconds"] is not None and vote["seconds"] <': '(vote["seconds"] or 0) <',
        },
        held_out=True,
    ),
]
NEAR_MISSES = {"exactly enough is too little": {">= needed": "> needed", "< needed": "<= needed"}}


def rows(draft):
    speed = draft.WORDS_PER_SECOND
    for total, seconds in (
        (12 * speed, 12),
        (12 * speed + 3, 12),
        (14 * speed, 10),
        (9 * speed, 0),
        (9 * speed, None),
    ):
        row = comparison(
            draft, extra=[vote(draft, "a", annotator=newcomer(draft), seconds=seconds)]
        )
        used = len(row["prompt"].split()) + len(row["a"]["text"].split())
        row["b"]["text"] = words(draft, total - used)
        yield row
