"""Everyday exchanges, mixed with rows that hold a blocked entry or only look as if they did."""

from functools import cache

from wording import CARRIERS, HITS, LOOK_ALIKES, PAINKILLERS, PHRASES, SPLITS, WORDS

from curator_tui.toolkit import Case, Dataset, Rng, arrange, exchanges, fill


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
    cases = []
    for groups in (keep, drop):
        for name, pairs in groups.items():
            rows = [{"prompt": prompt, "completion": completion} for prompt, completion in pairs]
            cases += [Case(name, row, row if groups is keep else None) for row in rows]
    blocklist = "".join(f"{entry}\n" for entry in rng.shuffled(words + phrases))
    return Dataset(arrange(rng, cases), files={"blocklist.txt": blocklist})


@cache
def variants(name: str, word: str) -> list[tuple[str, str]]:
    """The exchanges that any seed picks from for one class and one word."""
    rng = Rng(0, name + word)
    templates = {**HITS, **LOOK_ALIKES, "painkillers": PAINKILLERS}[name]
    carrier = rng.pick(CARRIERS.get(word, [""]))
    texts = [fill(rng, t, word=word, loud=word.upper(), carrier=carrier) for t in templates * 2]
    return [tuple(text.split(" => ")) for text in texts]
