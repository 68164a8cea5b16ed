"""Map each telling run of tokens to the benchmark rows that hold it."""

from collections import defaultdict

from tokens import runs, tokenize

RUN_LENGTH = 8
BOILERPLATE_QUESTIONS = 5


def build_index(items):
    owners = defaultdict(set)
    sources = defaultdict(set)
    for item in items:
        tokens = tokenize(item["question"])
        for run in runs(tokens, RUN_LENGTH) or [tokens]:
            owners[run].add(item["id"])
            sources[run].add(tokens)
    return {
        run: ids
        for run, ids in owners.items()
        if len(sources[run]) < BOILERPLATE_QUESTIONS
    }
