"""Correct exchanges, some of which are then garbled. The expected row is the original."""

from typing import NamedTuple

from wording import (
    ACCENTS,
    EMOJI,
    EXACT,
    LOOK_ALIKES,
    PLAIN_TITLES,
    PUNCTUATION,
    SCRIPTS,
    SYMBOLS,
    TITLES,
)

from curator_tui.toolkit import Case, Dataset, Rng, arrange, code_exchange, exchanges, fill


class Recipe(NamedTuple):
    templates: list[str]
    rounds: list[tuple[int, int]]
    """How often the prompt and the completion may be garbled."""


CLEAN, ONCE = [(0, 0)], [(1, 1)]
RECIPES = {
    "garbled accents": Recipe(ACCENTS, ONCE),
    "garbled punctuation": Recipe(PUNCTUATION, ONCE),
    "garbled scripts and emoji": Recipe(SCRIPTS + EMOJI, ONCE),
    "garbled twice": Recipe(ACCENTS + PUNCTUATION, [(2, 2), (2, 1), (1, 2)]),
    "garbled three times": Recipe(ACCENTS, [(3, 3)]),
    "one garbled field": Recipe(ACCENTS, [(0, 1), (1, 0)]),
    "clean accents": Recipe(ACCENTS + PUNCTUATION, CLEAN),
    "clean scripts and emoji": Recipe(SCRIPTS + EMOJI, CLEAN),
    "clean symbols": Recipe(SYMBOLS, CLEAN),
    "look-alikes": Recipe(LOOK_ALIKES, CLEAN),
}
# It is thousands of characters long once garbled, which is too much to put on a screen.
MANY_ROUNDS = ("garbled three times", "é", 11)
EXTRA_FIELDS = ["title", "thread", "section", "heading", "board", "topic"]


def generate(rng: Rng, hidden: bool) -> Dataset:
    # The two parts have the same extra fields, but each lists another one.
    listed, unlisted = rng.shared.sample(EXTRA_FIELDS, 2)[:: -1 if hidden else 1]

    def row(prompt: str, completion: str) -> dict[str, str]:
        extras = {field: fill(rng, rng.pick(PLAIN_TITLES)) for field in sorted([listed, unlisted])}
        return {**extras, "prompt": prompt, "completion": completion}

    plain = [*exchanges(rng, 30 if hidden else 8), code_exchange(rng), code_exchange(rng)]
    plain += [(f" {prompt}", f"{completion}\n") for prompt, completion in exchanges(rng, 2)]
    cases = [Case("plain text", made := row(*pair), made) for pair in plain]
    for name, recipe in RECIPES.items():
        count = len(recipe.templates) if hidden or name == "look-alikes" else 4
        for original, damaged in garbled_pairs(rng, recipe, count):
            expected = row(*original)
            raw = {**expected, "prompt": damaged[0], "completion": damaged[1]}
            cases.append(Case(name, raw, expected))
    for pair in exchanges(rng, 6 if hidden else 2):
        title, base = fill(rng, rng.pick(TITLES)), row(*pair)
        raw, other = {**base, listed: garble(title, 1)}, {**base, unlisted: garble(title, 1)}
        cases.append(Case("listed fields", raw, {**base, listed: title}))
        other["prompt"], other["completion"] = exchanges(rng, 1)[0]
        cases.append(Case("unlisted fields", other, other))
    for name, text, rounds in [*EXACT, *[MANY_ROUNDS] * hidden]:
        expected = row(*exchanges(rng, 1)[0]) | {
            (field := rng.pick(["prompt", "completion"])): text
        }
        cases.append(Case(name, expected | {field: garble(text, rounds)}, expected))
    for more in [
        {"id": garble(f"café-{rng.digits(4)}", 1)},
        {unlisted: None},
        {"votes": 3},
        {"votes": 3},
    ]:
        cases.append(Case("unlisted fields", made := cases[0].row | more, made))
    config = {"text_fields": [listed, "prompt", "completion"]}
    return Dataset(arrange(rng, cases), files={"config.json": config})


def garbled_pairs(rng: Rng, recipe: Recipe, count: int) -> list[tuple[list[str], list[str]]]:
    """Exchanges before and after their damage, leaving out those that would lose a byte."""
    pairs = []
    for template in rng.shuffled(recipe.templates):
        original = fill(rng, template).split(" => ")
        try:
            pairs.append((original, list(map(garble, original, rng.pick(recipe.rounds)))))
        except UnicodeDecodeError:
            continue
        if len(pairs) == count:
            break
    return pairs


def garble(text: str, rounds: int) -> str:
    for _ in range(rounds):
        text = text.encode().decode("cp1252")
    return text
