"""News pages, and copies of them whose similarity is known from how many words were changed.

A text of n different shingles has n + 4 words. Cutting k words off one end leaves a similarity of
(n - k) / n, and changing one inner word leaves (n - 5) / (n + 5).
"""

from collections.abc import Callable, Sequence
from functools import cache, partial

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, fill, paragraph

FOOTER = (
    "Published by {site} for readers in {town}. All rights reserved. Sign up to our weekly "
    "newsletter for more stories like this one."
)
STUBS = [
    "{Event} postponed",
    "Closed every {day}",
    "Photo: {name} {surname}",
    "{town} weather",
    "Page {2-40} not found",
    "Letters, {month} {2005-2024}",
    "Archive",
    "Back to {site}",
    "Five easy ways with {vegetable}",
]
SHARDS = 4


def generate(rng: Rng, hidden: bool) -> Dataset:
    if not hidden:
        return Dataset(build(rng, size=260, each=2))
    cases = build(rng, size=350, each=4)
    return Dataset(cases, notes=cache(lambda: Dataset(build(rng, size=8_000, each=20))))


def build(rng: Rng, size: int, each: int) -> list[Case]:
    footer = fill(rng, FOOTER)

    def page(sentences: int = 2) -> str:
        return paragraph(rng, sentences) + (f"\n\n{footer}" if rng.chance(0.95) else "")

    groups = [*short_texts(rng), *odd_texts(rng, footer), *long_lists(rng)]
    groups.append(crowd(rng, 12 + 5 * each))
    for _ in range(each):
        first, second = page(), page(3)
        signed = words_where(lambda: f"{paragraph(rng, 2)} {footer}", lambda n: n >= 45)
        groups += [
            linked("exact copies", [first] * rng.between(2, 4)),
            linked("case and spacing", [second, second.upper(), second.replace(". ", ".\n")]),
            apart("reordered sentences", reordered(rng)),
            linked("shared footer", with_footer(rng, signed, footer)),
            apart("reused ids", [page()]),
            *near_threshold(rng),
            *chains(rng),
            *(short_list(rng) for _ in range(4)),
        ]
    others = [apart("unrelated pages", [page()])[0] for _ in range(size - sum(map(len, groups)))]
    return identify(rng, arrange(rng, [*groups, *others[20:]], opening=others[:20], id_field=None))


def linked(name: str, texts: Sequence[str]) -> list[Case]:
    return [Case(name, text, None if index else text) for index, text in enumerate(texts)]


def apart(name: str, texts: Sequence[str]) -> list[Case]:
    return [Case(name, text, text) for text in texts]


def words_where(make: Callable[[], str], suits: Callable[[int], bool]) -> list[str]:
    """The words of a text whose shingles all differ, and whose number of shingles suits."""
    while True:
        words = make().split()
        count = len(words) - 4
        if suits(count) and count == len({str(words[i : i + 5]).lower() for i in range(count)}):
            return words


def misspelt(rng: Rng, words: list[str]) -> list[str]:
    place = rng.between(5, 15)
    return [*words[:place], words[place][0] + words[place], *words[place + 1 :]]


def with_footer(rng: Rng, words: list[str], footer: str) -> list[str]:
    """A pair that is linked only because its footer counts."""
    texts = (" ".join(version) for version in (words, misspelt(rng, words)))
    return [text.replace(f" {footer}", f"\n\n{footer}") for text in texts]


def reordered(rng: Rng) -> list[str]:
    """Three sentences in two orders. None begins or ends like another, so eight shingles differ."""
    while True:
        sentences = paragraph(rng, 3).replace(". ", ".\n").splitlines()
        if len({text.split()[end].lower() for text in sentences for end in (0, -1)}) == 6:
            return [" ".join(sentences), " ".join(sentences[::-1])]


def near_threshold(rng: Rng) -> list[list[Case]]:
    story = partial(paragraph, rng, 3)

    def pair(*versions: list[str]) -> list[str]:
        return rng.shuffled(" ".join(words) for words in versions)

    at_cut = words_where(story, lambda n: n % 5 == 0)
    under_cut = words_where(story, lambda n: n % 5 == 4)
    at_typo = words_where(story, lambda n: n == 45)
    under_typo = words_where(story, lambda n: n == 44)
    # Every added shingle is unique, so an index of rare shingles has none to spare.
    notice = words_where(story, lambda n: n % 4 == 0)
    times = sorted(fill(rng, "{10-22}:{10-59}") for _ in range((len(notice) - 4) // 4 - 1))
    return [
        linked("at the threshold", pair(notice, [*notice, "Times:", *times])),
        linked("at the threshold", pair(at_cut, at_cut[: -((len(at_cut) - 4) // 5)])),
        linked("at the threshold", pair(at_typo, misspelt(rng, at_typo))),
        apart("just under", pair(under_cut, under_cut[: -((len(under_cut) - 3) // 5)])),
        apart("just under", pair(under_typo, misspelt(rng, under_typo))),
    ]


def chains(rng: Rng) -> list[list[Case]]:
    """Excerpts of 44 shingles that start four words apart, so only neighbours are linked."""

    def excerpts(*order: int) -> list[str]:
        words = words_where(partial(paragraph, rng, 5), lambda n: n >= 60)
        return [" ".join(words[4 * step :][:48]) for step in order]

    return [
        linked("chains", excerpts(0, 1, 2)),
        linked("late bridges", excerpts(0, 2, 1)),
        linked("late bridges", excerpts(*rng.shuffled([0, 2, 4]), *rng.shuffled([1, 3]))),
    ]


def long_lists(rng: Rng) -> list[list[Case]]:
    """Pairs so long that one shingle moves their similarity by under a thousandth."""

    def pair(shingles: int) -> list[str]:
        words = ["Winning", "tickets:", *map(str, rng.sample(range(10_000), shingles + 2))]
        return rng.shuffled([" ".join(words[:-100]), " ".join(words[100:])])

    return [linked("at the threshold", pair(1_000)), apart("just under", pair(999))]


def short_list(rng: Rng) -> list[Case]:
    """Equally rare shingles, which an index of the rarest must rank alike in both texts."""
    words = ["Winning", "tickets:", *map(str, rng.sample(range(10_000), 22))]
    return linked("at the threshold", rng.shuffled([" ".join(words), " ".join(words[:20])]))


def crowd(rng: Rng, count: int) -> list[Case]:
    """One link, with `count` unlinked pages before it and as many between its ends.

    All begin with the same 40 shingles, and two are linked if they add at most ten between them.
    """
    words = words_where(partial(paragraph, rng, 3), lambda n: n >= 40)[:44]
    lengths = [*[10] * count, 9, *[10] * count, 1]
    numbers = iter(rng.sample(range(10_000), sum(lengths)))
    *texts, copy = (" ".join([*words, *(str(next(numbers)) for _ in range(n))]) for n in lengths)
    return [*apart("crowded links", texts), Case("crowded links", copy)]


def short_texts(rng: Rng) -> list[list[Case]]:
    stubs = [fill(rng, template) for template in rng.shuffled(STUBS)]
    route = fill(rng, "{town} to {town2}").split(" to ")
    return [
        *(apart("short texts", [stub]) for stub in stubs[3:]),
        apart("short texts", [" to ".join(route), " to ".join(route[::-1])]),
        *(linked("short copies", [stub, stub.upper()]) for stub in stubs[:3]),
    ]


def odd_texts(rng: Rng, footer: str) -> list[list[Case]]:
    def marked(text: str, mark: str) -> str:
        return " ".join(word + mark * (place % 4 == 0) for place, word in enumerate(text.split()))

    marks = [",", "é", "e\u0301", "2", "²", " -", " |", " •"]
    story, spaced, opening = paragraph(rng, 3), paragraph(rng, 2), paragraph(rng, 14)
    chant = fill(rng, "Up with {town}, up we go, all of us!")
    return [
        apart("different words", [story, *(marked(story, mark) for mark in marks)]),
        apart(
            "different short texts",
            ["Straße zu", "STRASSE ZU", "Straßezu", "Straße zu!", "Straße zu zu"],
        ),
        apart("different words", [f"{opening} {paragraph(rng, 5)}" for _ in range(2)]),
        apart("different words", ["The pool is shut again", "The pool is shut again today"]),
        *(
            apart(
                "different words", [f"Now{glue}here is a dry seat", f"Now here{glue}is a dry seat"]
            )
            for glue in ["", "-", "_", "|", ",", "\u200b"]
        ),
        apart("different words", ["Die Straße ist heute zu", "DIE STRASSE IST HEUTE ZU"]),
        apart("different short texts", ["The pool is shut", "pool is shut again"]),
        apart("unrelated pages", [" ".join(awkward(paragraph(rng, 1))) + " "]),
        linked("case and spacing", [spaced, " " + spaced.replace(" ", "\u00a0\t")]),
        linked(
            "case and spacing", ["No bus on the ring road", "No\u2028bus\x85on\u3000the ring road"]
        ),
        linked("short copies", ["Été à Genève", "ÉTÉ  À\nGENÈVE "]),
        linked("repeated shingles", [f"{chant} " * 2, f"{chant} " * 9]),
        # Every shingle that these two share is among the commonest of all.
        linked("shared footer", [f"Sorry! {footer}", f"{footer} Goodbye."]),
    ]


def identify(rng: Rng, cases: list[Case]) -> list[Case]:
    """Give each text a shard and an id. A reused id is that of a copy in another shard."""
    shards = [f"crawl-{index * SHARDS // len(cases):02}" for index in range(len(cases))]
    ids = rng.distinct(len(cases), lambda: rng.digits(6))
    copies = [
        i for i, case in enumerate(cases) if case.name == "exact copies" and not case.expected
    ]
    for index in (i for i, case in enumerate(cases) if case.name == "reused ids"):
        if donors := [i for i in copies if shards[i] != shards[index]]:
            copies.remove(donor := rng.pick(donors))
            ids[index] = ids[donor]
    rows = [
        {"shard": s, "id": i, "text": c.row} for s, i, c in zip(shards, ids, cases, strict=True)
    ]
    return [Case(c.name, row, c.expected and row) for c, row in zip(cases, rows, strict=True)]
