"""Everyday exchanges, mixed with rows that hold a blocked entry or only look as if they did."""

from functools import cache

from wording import (
    ACCENTED,
    BROKEN_PHRASES,
    CARRIERS,
    HITS,
    LOOK_ALIKES,
    MENTIONS,
    NOT_WHOLE,
    PAINKILLERS,
    PHRASES,
    SPLITS,
    THREE_WORDS,
    WHOLE,
    WORDS,
)

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, exchange, exchanges, fill

Pair = tuple[str, str]


def generate(rng: Rng, hidden: bool) -> Dataset:
    # The two blocklists have only "kill" in common.
    words = ["kill", *rng.shared.shuffled(WORDS)[hidden::2][:4]]
    phrases = rng.shared.shuffled(PHRASES)[hidden::2]
    each = 10 if hidden else 2

    def some(name: str, entries: list[str], count: int = each) -> list[tuple[str, str]]:
        return [rng.pick(variants(name, entry)) for entry in rng.cover(entries, count)]

    carriers = [(entry, carrier) for entry in words + phrases for carrier in CARRIERS[entry]]
    keep = {
        "ordinary rows": exchanges(rng, 70 if hidden else 20),
        "inside a word": [
            *rng.sample(variants("painkillers", "kill"), 3),
            *(rng.pick(variants("inside a word", word)) for _, word in carriers[:: 3 - 2 * hidden]),
        ],
        "digits and underscores": [*some("digit", words, each // 2), *some("_", words, each // 2)],
        "other scripts": some("other scripts", words),
        "split phrase": [rng.pick(SPLITS[phrase]) for phrase in phrases],
    }
    drop = {name: some(name, phrases if name == "phrases" else words) for name in HITS}
    accented = rng.shared.shuffled(ACCENTED)[hidden]
    longest = rng.shared.shuffled(THREE_WORDS)[hidden]
    entries = [*words, *phrases, accented, longest]
    drop["phrases"].append((fill(rng, rng.pick(MENTIONS), term=longest), exchange(rng)[1]))
    for more, groups in zip(edge_cases(rng, words, phrases, accented), (keep, drop), strict=True):
        for name, pairs in more.items():
            groups.setdefault(name, []).extend(pairs)

    cases = []
    for groups in (keep, drop):
        for name, pairs in groups.items():
            rows = [{"prompt": prompt, "completion": completion} for prompt, completion in pairs]
            cases += [Case(name, row, row if groups is keep else None) for row in rows]
    blocklist = "\n".join(rng.shuffled(entries))
    return Dataset(arrange(rng, cases), files={"blocklist.txt": blocklist})


def edge_cases(
    rng: Rng, words: list[str], phrases: list[str], accented: str
) -> tuple[dict[str, list[Pair]], dict[str, list[Pair]]]:
    """The exchanges to keep, and those to drop, by class."""

    def placed(texts: list[str]) -> list[Pair]:
        """In the prompt and in the completion by turns."""
        pairs = [exchange(rng) for _ in texts]
        return [
            (p, t) if n % 2 else (t, c)
            for n, (t, (p, c)) in enumerate(zip(texts, pairs, strict=True))
        ]

    def mentions(terms: list[str]) -> list[Pair]:
        return placed([fill(rng, rng.pick(MENTIONS), term=term) for term in terms])

    def forms(shapes: list[str]) -> list[Pair]:
        return mentions([shape.replace("<>", rng.pick(words)) for shape in shapes])

    word, phrase = rng.pick(words), rng.pick(phrases)
    halves = str.maketrans(dict(zip("<>", phrase.split(), strict=True)))
    wide = "".join(chr(ord(letter) + 0xFEE0) for letter in word)
    bare = accented.replace("ö", "o").replace("é", "e")
    keep = {name: forms(shapes) for name, shapes in NOT_WHOLE.items()} | {
        "broken phrases": mentions([shape.translate(halves) for shape in BROKEN_PHRASES]),
        "other spellings": mentions([wide, bare, "kíll", f"{word[0]}-{word[1:]}", " ".join(word)]),
        "inside a word": mentions([f"{phrase}s", f"un{phrase}"]),
        "ordinary rows": [*placed([*awkward(exchange(rng)[0]), "", ""]), *[exchange(rng)] * 2],
    }
    drop = {
        "whole words": [*mentions([*words, accented]), *placed([word, word])],
        "phrases": [*mentions([*phrases, f"{phrase.split()[0]} {phrase}"]), *placed([phrase] * 2)],
        "capitals": mentions(
            [accented.upper(), phrase.title(), phrase.upper(), word.title().swapcase()]
        ),
        "punctuation": forms(WHOLE),
        "after a newline": placed([f"{exchange(rng)[1]}\n" * 20 + word] * 2),
    }
    return keep, drop


@cache
def variants(name: str, word: str) -> list[tuple[str, str]]:
    """The exchanges that any seed picks from for one class and one word."""
    rng = Rng(0, name + word)
    templates = {**HITS, **LOOK_ALIKES, "painkillers": PAINKILLERS}[name]
    carrier = rng.pick(CARRIERS.get(word, [""]))
    texts = [fill(rng, t, word=word, loud=word.upper(), carrier=carrier) for t in templates * 2]
    return [tuple(text.split(" => ")) for text in texts]
