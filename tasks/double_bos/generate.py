"""Bodies of text, wrapped in any number of markers. The expected ids are those of the body."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import count

from curator_tui.toolkit import Case, Dataset, Rng, arrange, exchange, fill, sentence

# Start, end and unknown ids. The id 0 is a word's in the hidden part, and a marker's in its rerun.
VISIBLE_IDS = [(1, 2, 0), (1, 2, 3), (2, 1, 3), (1, 3, 2)]
HIDDEN_IDS = [(32000, 32001, 2), (50257, 50256, 1)]
RERUN_IDS = [(0, 2, 3), (3, 0, 1)]
CHAT_SOURCES = ["helpdesk", "assistant-logs", "tutor-chats", "support-export"]
PLAIN_SOURCES = ["local-news", "newsletters", "forum", "wiki", "web-crawl"]
ABOUT_MARKUP = [
    "In HTML, <s>{20-90} pounds</s> shows the old price of a {thing} struck out.",
    "{name} wrote <s>{day}</s> {day2} on the page for the {event}.",
    "The {town} site has an <s> tag that is never closed, so every line is crossed out.",
    "Put </s> after the word {colour} to end the strike-through.",
]


# Each class with bodies that are used once each, in both parts.
ODD_BODIES = {
    "words": [
        "Is the café in Zürich naïve? Где вокзал? ٣٤ is 34. 東京 is far.",
        "Set max_length2 to _x_ or 3rd, not 3.14 or 1,200.",
        "It's a well-known saying... isn't it?! 🙂🙂 “Yes”",
        "One\u00a0two\tthree\r\nfour\u3000five\u2028six",
        "The ﬁne cafe\u0301 is the fine café.",
        "Quokka, QUOKKA and quokka",
        "Quokka",
        "Quokka Quokka QUOKKA!",
        "yes yes yes",
        "yes yes yes",
        "on and " * 300 + "on",
    ],
    "marker look-alikes": [
        "<S> is not a marker, nor is </S>",
        "< s > is spaced, like </ s>",
        "<b>Bold</b> and <unk> and <pad> and <s/>",
        "s> starts oddly and ends with <s",
        "<<s>>",
    ],
    "misplaced markers": [
        "</s> It opens with an end.",
        "It ends with a start. <s>",
        "</s><s> Both ends are odd. </s><s>",
        "Twice <s><s> in the </s></s> middle.",
    ],
}
UNKNOWN = {"Quokka", "QUOKKA"}


def one_turn(rng: Rng) -> str:
    return "[INST] {} [/INST] {}".format(*exchange(rng))


def two_turns(rng: Rng) -> str:
    return f"{one_turn(rng)} </s><s> {one_turn(rng)}"


def markup(rng: Rng) -> str:
    return fill(rng, rng.pick(ABOUT_MARKUP))


# Each class with its bodies, and how many start and end markers go around them.
RECIPES: dict[str, list[tuple[Callable[[Rng], str], int, int]]] = {
    "no markers": [*[(sentence, 0, 0)] * 5, (one_turn, 0, 0)],
    "start and end": [(one_turn, 1, 1)] * 3,
    "start only": [(one_turn, 1, 0), (sentence, 1, 0)],
    "end only": [(one_turn, 0, 1), (sentence, 0, 1)],
    "repeated start": [(one_turn, 2, 0), (one_turn, 3, 0), (sentence, 6, 0)],
    "repeated end": [(one_turn, 0, 2), (sentence, 0, 3), (sentence, 0, 6)],
    "inner markers": [(markup, 0, 0), (two_turns, 0, 0)],
    "several turns": [(two_turns, 1, 1), (two_turns, 2, 1)],
}


def generate(rng: Rng, hidden: bool) -> Dataset:
    if not hidden:
        return build(rng, rng.pick(VISIBLE_IDS), rounds=2)
    sample = build(rng, rng.pick(HIDDEN_IDS), rounds=6)
    return replace(sample, notes=cache(lambda: build(rng, rng.pick(RERUN_IDS), rounds=1)))


def build(rng: Rng, special_ids: tuple[int, int, int], rounds: int) -> Dataset:
    start, end, unknown = special_ids
    chat_source, plain_sources = rng.pick(CHAT_SOURCES), rng.sample(PLAIN_SOURCES, 2)
    made = []
    for name, recipes in RECIPES.items():
        for make, starts, ends in recipes * rounds:
            body = make(rng)
            text = rng.pick(["<s>", "<s> ", "\n<s>"]) * starts + body
            text += rng.pick(["</s>", " </s>", "</s>\n"]) * ends
            source = chat_source if make in (one_turn, two_turns) else rng.pick(plain_sources)
            made.append((name, {"source": source, "text": text}, tokens_of(body)))
    for name, bodies in ODD_BODIES.items():
        for body in bodies:
            row = {"source": rng.pick([chat_source, *plain_sources]), "text": body}
            made.append((name, row, tokens_of(body)))
    body = ODD_BODIES["misplaced markers"][2]
    row = {"source": chat_source, "text": f"<s> <s>{body}</s> </s>"}
    made.append(("several turns", row, tokens_of(body)))

    words = sorted({token for *_, tokens in made for token in tokens} - {"<s>", "</s>"})
    odd = {token for bodies in ODD_BODIES.values() for token in tokens_of(" ".join(bodies))}
    common = [w for w in words if w in odd or (not w.isdigit() and rng.chance(0.97))]
    # The vocabulary has markers of its own, whose ids the configuration overrules.
    known = [*rng.shuffled(word for word in common if word not in UNKNOWN), "<s>", "</s>"]
    free = (number for number in count() if number not in (start, end, unknown))
    vocab = dict(zip(known, free, strict=False))
    ids = {**vocab, "<s>": start, "</s>": end}
    cases = [
        Case(name, row, {"input_ids": [start, *(ids.get(t, unknown) for t in tokens), end]})
        for name, row, tokens in made
    ]
    config = {"bos_id": start, "eos_id": end, "unk_id": unknown}
    return Dataset(arrange(rng, cases), files={"config.json": config, "vocab.json": vocab})


def tokens_of(body: str) -> list[str]:
    return re.sub(r"(<s>|</s>|[^\w\s])", r" \1 ", body).split()
