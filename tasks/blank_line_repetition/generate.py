"""Documents built from a chosen number of lines and repeats, then laid out with or without gaps."""

from collections.abc import Iterable

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, fill, paragraph, sentence

# The repeats and the content lines of a document that is exactly at the limit.
# At each of these, one less the share of distinct lines comes out just above the limit in floats.
LIMITS = [(3, 10), (3, 20)]
REFRAINS = [
    "Subscribe to {site} for more.",
    "Order your {thing} from {company} today!",
    "Share this story with your {relative}.",
    "Photo: {name} {surname}",
    "Book now for the {month} {event}.",
    "Back to the {town} index",
    "Advertisement from {company}",
]
TIGHT, SPACED, AIRY, PADDED = "\n", "\n\n", "\n\n\n", "\n\n\n\n\n"
WHITESPACE_GAPS = ["\n \n \n", "\n\t\n  \n", "\r\n\r\n\r\n", "\n\u00a0\n\u00a0\n"]
SHORT_LINES = ["-", "7", "OK", "# # #", "```", "---", "|---|---|", "}", "<br>"]
EMPTY = ["", " ", "\u00a0\n\u3000", "\n", "\n\n\n", " \t\r\n  \n"]


def generate(rng: Rng, hidden: bool) -> Dataset:
    repeats, size = rng.shared.sample(LIMITS, 2)[hidden]
    cases = [Case("empty documents", {"text": text}) for text in EMPTY]
    for scale in [1, 1, 2, 3] if hidden else [1]:
        for groups, keep in [(good, True), (bad, False)]:
            for name, texts in groups(rng, repeats * scale, size * scale).items():
                rows = [{"text": text + rng.pick(["", "\n"])} for text in texts]
                cases += [Case(name, row, row if keep else None) for row in rows]
    for keep, groups in zip([True, False], edge_cases(rng, repeats, size), strict=True):
        for name, texts in groups.items():
            cases += [Case(name, {"text": t}, {"text": t} if keep else None) for t in texts]
    config = {"max_repeat_ratio": repeats / size}
    return Dataset(arrange(rng, cases), files={"config.json": config})


def good(rng: Rng, repeats: int, size: int) -> dict[str, list[str]]:
    def article(gap: str) -> str:
        return gap.join(lines(rng, 0, rng.between(4, 6)))

    refrain = fill(rng, rng.pick(REFRAINS))
    voices = [refrain, refrain.upper(), refrain.lower(), sentence(rng)]
    return {
        "compact articles": [sentence(rng), *(article(TIGHT) for _ in range(5))],
        "well-spaced articles": [article(gap) for gap in [SPACED, AIRY] * 3],
        "whitespace-only lines": [article(gap) for gap in WHITESPACE_GAPS],
        "different case": [TIGHT.join(rng.shuffled(voices))],
        "just below the limit": layouts(lines(rng, repeats, size + 1) for _ in range(3)),
        "at the limit": layouts(lines(rng, repeats, size) for _ in range(3)),
    }


def bad(rng: Rng, repeats: int, size: int) -> dict[str, list[str]]:
    def spam() -> list[str]:
        return lines(rng, rng.between(4, 5), 8)

    return {
        "just above the limit": layouts(lines(rng, repeats, size - 1) for _ in range(3)),
        "spam": [TIGHT.join(spam()) for _ in range(2)],
        "padded spam": [gap.join(spam()) for gap in [PADDED, "\n \n\t\n  \n   \n"]],
        "indented repeats": [
            TIGHT.join(" " * index + line for index, line in enumerate(spam())),
            TIGHT.join(line + " " * index for index, line in enumerate(spam())),
        ],
    }


def edge_cases(
    rng: Rng, repeats: int, size: int
) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The texts to keep, and those to drop, by class."""

    def numbered(count: int) -> list[str]:
        return [f"Stall {number}" for number in rng.sample(range(1, 999), count)]

    def with_repeats(count: int, total: int) -> str:
        """One line is repeated, always far from its first place and never twice in a row."""
        first, *others = numbered(total - count)
        return TIGHT.join([first, *others[count:], *(f"{o}\n{first}" for o in others[:count])])

    text, long = sentence(rng), paragraph(rng, 3)
    words = text.split()
    different = [
        [text.replace(" ", " " * count, 1) for count in range(1, 5)],
        [text + mark for mark in ["", "!", "?", "…"]],
        [" ".join(words[turn:] + words[:turn]) for turn in range(4)],
        [f"{long} {number}" for number in range(4)],
        ["Café ﬁrst", "Cafe\u0301 ﬁrst", "Cafe ﬁrst", "Café first"],
        ["Café", "Cafe\u0301"],
        ["ﬁrst", "first"],
        [text, text.upper()],
        [text, f"{text} And so on."],
    ]
    untidy = [form.replace("\u2028", "") for form in awkward(text)]  # No other line breaks.
    keep = {
        "different lines": [TIGHT.join(texts) for texts in different],
        "compact articles": [long, long, "-", "Yes yes yes yes yes", *untidy],
        "at the limit": [with_repeats(7 * repeats, 7 * size), TIGHT.join([long] * 2 + numbered(8))],
    }
    drop = {
        # By so little that the ratio, rounded to three places, is not above the limit.
        "just above the limit": [with_repeats(1000 // size * repeats, 999)],
        "short repeats": [TIGHT.join([long, *[mark] * 4]) for mark in SHORT_LINES],
        "indented repeats": [
            f"{text}{gap}{text}" for gap in ["\r\n", "\n\t", "\u00a0\n", "\n\u3000"]
        ],
        "spam": [
            TIGHT.join(numbered(30) * 2),
            TIGHT.join([*numbered(60), *["Buy now"] * 60]),
            f"{text}\r\n" + TIGHT.join(["Buy now"] * 6),
        ],
    }
    return keep, drop


def lines(rng: Rng, repeats: int, size: int) -> list[str]:
    """`size` content lines, of which `repeats` say what another has said."""
    refrains = [fill(rng, template) for template in rng.sample(REFRAINS, rng.between(1, 2))]
    fresh = rng.distinct(size - repeats - len(refrains), lambda: sentence(rng))
    return rng.shuffled(fresh + refrains + rng.picks(refrains, repeats))


def layouts(documents: Iterable[list[str]]) -> list[str]:
    """Three documents: with no gaps, with a gap after every line, and with one gap."""
    tight, spaced, (title, *body) = documents
    return [TIGHT.join(tight), SPACED.join(spaced), title + SPACED + TIGHT.join(body)]
