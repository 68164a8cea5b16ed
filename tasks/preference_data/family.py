"""Side-by-side comparisons, with their votes, on their way into a preference set."""

from curator_tui.toolkit import exchange, sentence

PHASES = {
    "ingest": "What happens to the exports as they come in.",
    "joins": "What other tables add to a comparison.",
    "orientation": "Putting every vote in terms of the stored order.",
    "merging": "Comparisons that were sent out more than once.",
    "revisions": "Votes that were changed.",
    "annotators": "Whose votes count.",
    "verdict": "From votes to a winner.",
    "filters": "Rules that decide whether a comparison stays.",
    "balance": "Limits on what any one prompt contributes.",
    "release": "The shape that the trainer reads.",
}
PROJECTS = ["prefprep", "pairwise", "dpo_data", "votes2pairs", "sidebyside", "rm_dataset", "tally"]
INPUTS = ["comparisons.jsonl", "annotations.jsonl", "judgements.jsonl", "battles.jsonl"]
OUTPUTS = ["pairs.jsonl", "preferences.jsonl", "dpo_ready.jsonl", "reward_train.jsonl"]
SOURCES = [
    *("in-house", "vendor-oak", "vendor-elm", "vendor-ash", "arena", "crowd-pilot"),
    *("night-shift", "campus", "contractors", "spring-batch", "relabel", "app-feedback"),
]
FIELD_NAMES = [
    "votes votes ballots annotations",
    "annotator annotator rater worker",
    "choice choice pick preferred",
    "seconds seconds duration time_spent",
    "at at cast_at submitted",
    "prompt prompt question instruction",
    "source source team supplier",
    "winner winner verdict",
    "agreement agreement consensus",
]
VARIABLES = [
    {"rows": "rows", "row": "row"},
    {"rows": "items", "row": "item"},
    {"rows": "pairs", "row": "pair"},
    {"rows": "examples", "row": "example"},
]
SCHEMA = """Each line compares two responses to one prompt:

- `id`: unique text.
- `source`: who collected the votes, one of $SOURCES.
- `prompt_id`, a text of digits, and the `prompt` itself.
- `a` and `b`: the two responses. Each has its `text`, the `model` that wrote it, and a `score` from a reward model: a whole number from 0 to 100, higher for a better response, or null if it was not scored.
- `votes`: a list. Each has an `annotator`; a `choice`, which is the better response (`a` or `b`) or `tie`; `at`, the time in ISO 8601 with an offset; and `seconds`, the whole seconds that it took, or null if that is not known.

Words are the pieces of a text between white space."""
TICKETS = [
    "The {reward model|DPO run} trained on the last build came out worse, so I looked at the data. {symptom} Could you repair the pipeline?",
    '{Name} from {annotation ops|alignment|evals} audited a sample of the output and wrote: "{symptom}" Please fix it before the next export.',
    "We cannot sign off the {month} preference set yet. {symptom} Can you track it down?",
    "This script was written in a hurry for a pilot and is now in production. {symptom} Please put it right.",
    "Nothing crashes, but the numbers in the weekly annotation report do not add up. {symptom}",
]
HELPERS = """
import csv
import json
import re
from collections import Counter, defaultdict
from datetime import UTC, datetime

OTHER_SIDE = {"a": "b", "b": "a", "tie": "tie"}

def read_lines(name):
    with open(DATA_DIR / name, encoding="utf-8") as file:
        return [json.loads(line) for line in file]

def word_count(text):
    return len(text.split())

def cast_time(vote):
    return datetime.fromisoformat(vote["at"])
"""

_MODELS = ["heron-7b", "heron-13b", "otter-small", "otter-large", "wren-2", "wren-3"]
_WEAK = [
    "That depends on a lot of things, so it is {hard|difficult} to say anything useful.",
    "{You could try|Maybe try} searching online, as there are many opinions about this.",
    "Good question! Many people wonder about that, and there is no {single|simple} answer.",
    "I would ask a {job} about it, or perhaps your {relative} might know.",
]


def vote(draft, choice, **fields):
    day = f"2024-{draft.rng.between(1, 12):02}-{draft.rng.between(10, 28)}"
    return {
        "annotator": f"w{draft.rng.between(100, 139)}",
        "choice": choice,
        "at": draft.fill(day + "T{10-17}:{10-59}:{10-59}+00:00"),
        "seconds": draft.rng.between(40, 170),
        **fields,
    }


def votes(draft, *choices):
    """One for each choice, from different annotators in good standing."""
    people = draft.rng.sample(range(100, 140), len(choices))
    return [vote(draft, c, annotator=f"w{n}") for c, n in zip(choices, people, strict=True)]


def newcomer(draft):
    """An annotator whom no other row has."""
    return draft.unique("w{200-999}")


def words(draft, count):
    """Prose of exactly so many words."""
    found = []
    while len(found) < count:
        found += sentence(draft.rng).split()
    return " ".join(found[:count]).rstrip(".,") + "..."


def comparison(draft, *choices, winner="a", extra=()):
    """A row in which `winner` is the better response, with these votes or three that agree."""
    row = draft.row(votes=votes(draft, *(choices or [winner] * 3)) + list(extra))
    if (row["a"]["score"] > row["b"]["score"]) != (winner == "a"):
        row["a"], row["b"] = row["b"], row["a"]
    return row


def row(draft):
    rng, found = draft.rng, {}

    def ask():
        prompt, found["answer"] = exchange(rng)
        return prompt

    prompt, models = draft.unique(ask), rng.sample(_MODELS, 2)
    good = {"text": found["answer"], "model": models[0], "score": rng.between(58, 95)}
    weak = {"text": draft.fill(rng.pick(_WEAK)), "model": models[1], "score": rng.between(15, 52)}
    winner = rng.pick("ab")
    return {
        "source": rng.pick(draft.sources),
        "prompt_id": draft.unique("{10000-99999}"),
        "prompt": prompt,
        "a": good if winner == "a" else weak,
        "b": weak if winner == "a" else good,
        "votes": votes(draft, *[winner] * rng.pick([3, 3, 4])),
    }
