"""A pool of documents, and one or more mixes of each class to draw from it."""

import json
from collections.abc import Iterator

from recipes import Recipe, Sources, edge_cases, recipes

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, fill, jsonl, kept, sentence

NAMES = [
    "web",
    "news",
    "forums",
    "books",
    "wiki",
    "blogs",
    "newsletters",
    "transcripts",
    "magazines",
    "archives",
    "bulletins",
    "minutes",
]
AMPLE_ROWS = 10
# The texts at these places of a source with poor rows. Only quality decides whether they count.
BLANKS = {4: "", 5: " \n"}


def generate(rng: Rng, hidden: bool) -> Dataset:
    floor = rng.shared.sample([40, 45, 50, 55, 60, 65], 2)[hidden]
    names = rng.sample(NAMES, 9)
    # One source's name may be a part of another's.
    names[1:3] = f"{names[4]}-extra", f"old-{names[5]}"
    scarce, (patchy, thinned, poor), absent = names[4:6], names[6:], names[0].upper()
    # For each source, whether each of its rows is good enough, in input order.
    patterns = {name: [True] * rng.between(AMPLE_ROWS, AMPLE_ROWS + 2) for name in names[:4]}
    patterns |= {name: [True] * rng.between(2, 4) for name in scarce}
    patterns[patchy] = rng.shuffled([False, False, True, True]) + [True] * 6 + [False]
    patterns[thinned] = rng.shuffled([False] * 6 + [True] * 3)
    patterns |= {poor: [False] * 3, absent: []}
    supply = {name: sum(pattern) for name, pattern in patterns.items()}
    sources = Sources(names[:4], scarce, patchy, thinned, [poor, absent], supply)

    pools = [list(documents(rng, name, pattern, floor)) for name, pattern in patterns.items()]
    pool = arrange(rng, pools)
    turns = range(4) if hidden else [rng.between(0, 3)]
    planned = [item for turn in turns for item in recipes(rng, sources, turn).items()]
    planned += edge_cases(rng, sources)
    labels = rng.distinct(len(planned), lambda: fill(rng, "{animal}-{1-99}"))
    cases: list[Case] = []
    mixes = []
    for label, (name, recipe) in zip(labels, rng.shuffled(planned), strict=True):
        cases += mix_cases(name, label, recipe, pool)
        listed = [{"name": share.source, "weight": share.weight} for share in recipe.shares]
        target = sum(share.quota for share in recipe.shares) + recipe.shortfall
        mixes.append(json.dumps({"name": label, "target": target, "sources": listed}))
    lines = ",\n    ".join(mixes)
    config = f'{{\n  "min_quality": {floor / 100},\n  "mixes": [\n    {lines}\n  ]\n}}\n'
    files = {"raw_dataset.jsonl": jsonl(case.row for case in pool), "config.json": config}
    return Dataset(cases, files=files)


def documents(rng: Rng, source: str, pattern: list[bool], floor: int) -> Iterator[Case]:
    """Where a source has poor rows, its second good row is on the floor and one is just under."""
    opening = " ".join(awkward(sentence(rng))[::2]) + " "
    for place, good in enumerate(pattern):
        quality = rng.between(floor, 99) if good else rng.between(floor - 30, floor - 1)
        if good and sum(pattern[:place]) == 1 and not all(pattern):
            quality = floor
        if not good and all(pattern[:place]):
            quality = floor - 0.25
        # A source's first two rows have the same text, and are two rows all the same.
        row = {
            "source": source,
            "quality": quality / 100,
            "text": sentence(rng) if place > 1 else opening,
        }
        if not all(pattern) and place in BLANKS:
            row["text"] = BLANKS[place]
        yield kept("good" if good else "poor", row)


def mix_cases(name: str, label: str, recipe: Recipe, pool: list[Case]) -> Iterator[Case]:
    """A case for every row of a listed source, so that a surplus row counts against its mix."""
    for share in recipe.shares:
        own = [case for case in pool if case.row["source"] == share.source]
        drawn = [case for case in own if case.name == "good"][: share.quota]
        for case in own:
            expected = {"mix": label, **case.row} if case in drawn else None
            yield Case(name, case.row, expected, key=(label, case.row["id"]))
