"""A crawl in groups of related pages, with the files that an earlier release left behind."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import cycle, pairwise
from typing import Any

from crawl import Crawl

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, csv_text, fill, sentence

FATES = ["superseded", "withdrawn", "too_short", "released"]
EMAILS = ["{name}@{site}", "{name}.{surname}@{site}", "{name}+{month}@post.{site}"]
MARKED_EMAILS = [
    "Write to «Jo_Ann-2@Mail-Box.Example», or to «7@a.b.c.example»!",
    "Mail <«desk@post.example»>; or try:«desk@post.example»...",
    "Ask «zoë.sørby@post.example», «desk@café.example» or «иван@почта.испытание».",
    "Follow @towncrier, install crier@latest, and buy 3 @ 2.50 at post.example.",
]
CONTACTS = [
    "To book a place at the {town} {event} in {month}, write to <>.",
    "Send your pictures of the {town} {place} to <>, and we will print the best on {day}.",
    "{Name} {surname} (<>) is collecting memories of the {place} {feature}.",
]


def generate(rng: Rng, hidden: bool) -> Dataset:
    crawl = Crawl(rng)
    groups: list[list[Case]] = []
    for _ in range(3 if hidden else 1):
        for make in (revisions, withdrawals, contacts, repeats, lengths, cached):
            groups += make(crawl)
    groups += [*addresses(crawl), *odd_texts(crawl)]
    others = [crawl.page("ordinary pages", crawl.story()) for _ in range(40)]
    cases = arrange(rng, [*groups, *others[12:]], opening=others[:12])

    responses = [
        {"url": old, "status": status, "location": new}
        for (old, new), status in zip(crawl.moves, cycle([301, 301, 308]))
    ]
    responses += [{"url": crawl.url(), "status": code, "location": ""} for code in [404, 503] * 4]
    files = {
        "config.json": {"min_words": crawl.min_words},
        "withdrawals.txt": "".join(f"{url}\n" for url in rng.shuffled(crawl.withdrawals)),
        "crawl/responses.csv": csv_text(rng.shuffled(responses)),
        "cache/redacted.json": dict(sorted(crawl.cached.items())),
        "cache/raw_dataset.json": earlier_release(cases),
    }
    audit = {"input": len(cases)} | {fate: crawl.fates[fate] for fate in FATES}
    return Dataset([*cases, Case("audit counts", None, audit, "audit.json")], files)


def earlier_release(cases: Sequence[Case]) -> list[Any]:
    """What older code made of this crawl: every row, cut down to its first sentence."""
    rows = [
        {"id": row["id"], "url": row["url"], "text": row["text"].partition(". ")[0].split("\n")[0]}
        for row in (case.row for case in cases)
    ]
    return [rows, {"input": len(rows), **dict.fromkeys(FATES, 0), "released": len(rows)}]


def revisions(crawl: Crawl) -> Iterator[list[Case]]:
    rng = crawl.rng

    def history(name: str, numbers: list[int]) -> list[Case]:
        url, (opening, _) = crawl.url(), crawl.story()
        fates = ["superseded"] * (len(numbers) - 1) + ["released"]
        return [
            crawl.page(name, [opening, crawl.story()[1]], fate, url=url, revision=number)
            for number, fate in zip(numbers, fates, strict=True)
        ]

    yield history("revisions", sorted(rng.sample(range(1, 10), 3)))
    yield history("revisions", sorted(rng.sample(range(1, 10), 2)))[::-1]
    yield history("long histories", [rng.between(7, 9), rng.between(10, 14)])
    yield rng.shuffled(history("long histories", [9, 10, rng.between(11, 25)]))
    yield history("long histories", [25, 100])[::-1]

    # An older revision never stands in for a newer one that is dropped.
    url = crawl.url()
    yield [
        crawl.page("revisions", crawl.story(), "superseded", url=url, revision=2),
        crawl.page("revisions", [sentence(rng)], "too_short", url=url, revision=3),
    ]


def withdrawals(crawl: Crawl) -> Iterator[list[Case]]:
    def withdrawn(name: str, listed: str, url: str) -> list[Case]:
        crawl.withdrawals.append(listed)
        return [crawl.page(name, crawl.story(), "withdrawn", url=url, revision=5)]

    for _ in range(3):
        url = crawl.url()
        old = crawl.page("withdrawals", crawl.story(), "superseded", url=url, revision=1)
        yield [old, *withdrawn("withdrawals", url, url)]
    for name, times in [
        ("moved once", 1),
        ("moved often", 2),
        ("moved often", crawl.rng.between(4, 7)),
    ]:
        urls = crawl.moved(times)
        yield withdrawn(name, urls[0], urls[-1])
    for times, back, now in [(1, 0, 1), (3, 1, 2)]:
        urls = crawl.moved(times)
        crawl.moves.append((urls[-1], urls[back]))
        yield withdrawn("redirect loops", urls[0], urls[now])
    for times in (1, 1, 2, 3):
        yield [crawl.page("moved but allowed", crawl.story(), url=crawl.moved(times)[-1])]
    # A withdrawal of a page that is not in the crawl, whose address begins that of one that is.
    crawl.withdrawals.append(url := crawl.url())
    yield [crawl.page("moved but allowed", crawl.story(), url=f"{url}-2")]

    gone, story = withdrawn("text of dropped pages", url := crawl.url(), url)[0], crawl.story()
    quoted = gone.row["text"].split("\n\n")[0]
    yield [gone, crawl.page("text of dropped pages", [*story, quoted])]


def contacts(crawl: Crawl) -> Iterator[list[Case]]:
    rng = crawl.rng
    for template, email in zip(CONTACTS, rng.shuffled(EMAILS), strict=True):
        line, first, second = f"{sentence(rng)} {fill(rng, template)}", crawl.story(), crawl.story()
        one, other = (line.replace("<>", a) for a in rng.distinct(2, partial(address, rng, email)))
        yield [
            crawl.page(
                "email addresses", [*first, one], left=[*first, line.replace("<>", "[EMAIL]")]
            ),
            crawl.page("equal after redaction", [*second, other], left=second),
        ]


def address(rng: Rng, template: str) -> str:
    return fill(rng, template).lower()


def repeats(crawl: Crawl) -> Iterator[list[Case]]:
    rng = crawl.rng
    for _ in range(2):
        first, second, third = crawl.story(), crawl.story(), crawl.story()
        yield [
            crawl.page("repeated paragraphs", first),
            crawl.page("repeated paragraphs", [second[0], first[1], second[1]], left=second),
            crawl.page("repeated paragraphs", [*third, first[0].upper()]),
            crawl.page("left blank", first[::-1], "too_short"),
        ]
        refrain, (opening, ending) = sentence(rng), crawl.story()
        yield [crawl.page("repeats within a page", [opening, refrain, ending, refrain])]
        stub = sentence(rng)
        yield [
            crawl.page("first seen in a short page", [stub], "too_short"),
            crawl.page("first seen in a short page", [stub, *crawl.story()]),
        ]


def lengths(crawl: Crawl) -> Iterator[list[Case]]:
    enough, short, story = crawl.min_words, crawl.min_words - 1, crawl.story()
    yield [crawl.page("minimum length", [crawl.exactly(enough)])]
    yield [crawl.page("minimum length", [crawl.exactly(short)], "too_short")]
    yield [
        crawl.page("short after repeats", story),
        crawl.page("short after repeats", [story[0], crawl.exactly(short)], "too_short"),
    ]


def cached(crawl: Crawl) -> Iterator[list[Case]]:
    for name in ["revised since the last release", "ordinary pages"] * 3:
        page = crawl.page(name, crawl.story())
        text = page.row["text"] if name == "ordinary pages" else "\n\n".join(crawl.story())
        crawl.cached[page.row["url"]] = text
        yield [page]


def addresses(crawl: Crawl) -> Iterator[list[Case]]:
    def variants(url: str) -> list[str]:
        return [f"{url}/", url.upper(), url.replace("https", "http"), f"{url}?page=2", f"{url}#top"]

    crawl.withdrawals.append(listed := crawl.url())
    for url in [*variants(listed), *variants(other := crawl.url()), other]:
        yield [crawl.page("similar addresses", crawl.story(), url=url)]
    # A withdrawal goes forwards from the listed address, and covers every stop on the way.
    earlier, listed, *later = crawl.moved(4)
    crawl.withdrawals.append(listed)
    yield [crawl.page("moved but allowed", crawl.story(), url=earlier)]
    yield [crawl.page("moved often", crawl.story(), "withdrawn", url=url) for url in later]
    yield [crawl.page("withdrawals", [sentence(crawl.rng)], "withdrawn", url=listed)]
    crawl.withdrawals.append((urls := crawl.moved(25))[0])
    yield [crawl.page("moved often", crawl.story(), "withdrawn", url=urls[-1])]
    # One address moved to three others in turn, and another page moved to one of those too.
    listed, other, *targets = (crawl.url() for _ in range(5))
    crawl.withdrawals += [listed, listed]
    crawl.moves += [(other, targets[0]), *((listed, url) for url in targets)]
    yield [crawl.page("moved once", crawl.story(), "withdrawn", url=url) for url in targets]
    yield [crawl.page("moved but allowed", crawl.story(), url=other)]
    urls = [crawl.url() + ending for ending in [",1", "?tags=a,b", '?q="Café"', "%2C/#Top"]]
    crawl.withdrawals.append(urls[0])
    crawl.moves += pairwise(urls)
    yield [crawl.page("moved often", crawl.story(), "withdrawn", url=url) for url in urls]
    # A move does not make two addresses one page.
    yield [crawl.page("moved but allowed", crawl.story(), url=url) for url in crawl.moved(1)]


def odd_texts(crawl: Crawl) -> Iterator[list[Case]]:
    rng = crawl.rng
    for text in MARKED_EMAILS:
        story, line = crawl.story(), f"{sentence(rng)} {text}"
        written, left = re.sub("[«»]", "", line), re.sub("«.*?»", "[EMAIL]", line)
        yield [crawl.page("email addresses", [written, *story], left=[left, *story])]
    url = f"{crawl.url()}?by=editor@post.example"
    yield [crawl.page("email addresses", crawl.story(), url=url)]
    first = crawl.story()
    text = first[0]
    similar = [
        f"{text} ",
        text.replace(" ", "  ", 1),
        text[:-1],
        f"{text}\n{first[1]}",
        f"Also: {text}",
    ]
    similar += [f"{text} Café.", f"{text} Cafe\u0301.", awkward(text)[2], f" {sentence(rng)}"]
    yield [crawl.page("similar paragraphs", first)] + [
        crawl.page("similar paragraphs", [opening, one, ending])
        for one in similar
        for opening, ending in [crawl.story()]
    ]
    yield [crawl.page("similar paragraphs", [f" {text}\t" for text in crawl.story()])]
    story = crawl.story()
    yield [
        crawl.page("repeated paragraphs", [*crawl.story(), "The end."]),
        crawl.page("repeated paragraphs", ["The end.", *story, "The end."], left=story),
    ]
    enough, short = crawl.min_words, crawl.min_words - 1
    words = crawl.exactly(enough).split()
    yield [crawl.page("counting words", ["\n".join(words[:9]), "\t".join(words[9:])])]
    for space in "\u00a0\u2009\u3000\u2028\x85":
        yield [crawl.page("counting words", [crawl.exactly(enough).replace(" ", space, 1)])]
    yield [crawl.page("counting words", [f"{crawl.exactly(short)} —"])]
    spaced = crawl.exactly(short).replace(" ", "  ", 2).replace("e", "e-e\u200be", 2)
    yield [crawl.page("counting words", [spaced], "too_short")]
    text = crawl.exactly(short)
    yield [crawl.page("counting words", [f"{text} jo@post.example"], left=[f"{text} [EMAIL]"])]
