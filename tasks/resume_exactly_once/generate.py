"""Sources laid out around the point where each one's worker stopped."""

from dataclasses import dataclass, field
from typing import Any

from pages import Pages

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, fill, jsonl

WRITTEN, LATER = "written rows", "later shards"
TORN = ["cut in a line", "cut in a character", "cut before a line feed"]
# By the number of the first shard that is left: a checkpoint that is cut short, or out of date.
STALE_CHECKPOINTS = {99: '{"shard": "sha', 999: '{"shard": "shard-998.jsonl", "line": 2}'}


@dataclass
class Source:
    deleted: list[Case]
    """The rows of the shards that are gone."""
    shards: list[list[Case]]
    first_number: int
    written: list[Case] = field(default_factory=list)
    """The rows that are dealt with, the deleted ones included."""
    fragment: bytes = b""
    checkpoint: tuple[int, int] | None = None
    """An index into `shards`, and how many of its rows the worker had read."""
    stale_checkpoint: str | None = None
    """The text of a checkpoint that is of no use."""


def generate(rng: Rng, hidden: bool) -> Dataset:
    config = {"min_words": rng.between(5, 8), "max_copies": rng.shared.shuffled([2, 3])[hidden]}
    pages, copies = Pages(rng, config["min_words"]), config["max_copies"]
    sources = [torn(rng, pages, cut, copies) for cut in TORN]
    sources += [in_flight(rng, pages), at_boundary(rng, pages), not_started(rng, pages, copies)]
    sources += [after_checkpoint(pages), *barely_started(pages), finished(pages)]
    sources += [similar_texts(pages, copies, config["min_words"]) for _ in range(2)]
    sources += [longer_number(pages, copies, *pair) for pair in STALE_CHECKPOINTS.items()]
    sources += [after_a_copy(pages, copies), nothing_to_keep(pages)]
    names = rng.distinct(len(sources), lambda: fill(rng, "{site}").removesuffix(".example"))
    files: dict[str, Any] = {
        "config.json": config,
        "sources.jsonl": jsonl({"name": n} for n in names),
    }
    cases = []
    for name, source in zip(names, rng.shuffled(sources), strict=True):
        cases += [case for shard in (source.deleted, *source.shards) for case in shard]
        files |= {f"sources/{name}/{file}": data for file, data in leftovers(source).items()}
    return Dataset(cases, files)


def leftovers(source: Source) -> dict[str, Any]:
    names = [f"shard-{source.first_number + index}.jsonl" for index in range(len(source.shards))]
    files: dict[str, Any] = {
        name: jsonl(case.row for case in shard)
        for name, shard in zip(names, source.shards, strict=True)
    }
    if source.checkpoint:
        index, line = source.checkpoint
        files["checkpoint.json"] = {"shard": names[index], "line": line}
    if source.stale_checkpoint is not None:
        files["checkpoint.json"] = source.stale_checkpoint
    if source.checkpoint or source.written:
        rows = [case.expected for case in source.written if case.expected]
        files["kept.jsonl"] = jsonl(rows).encode() + source.fragment
    return files


def torn(rng: Rng, pages: Pages, cut: str, copies: int) -> Source:
    """The worker stopped while writing a row. Copies and short rows lie on both sides of it."""
    full, nearly_full, *_ = pages.notices()
    texts = [full] * (copies - 1) + [nearly_full] * (copies - 2)
    texts += [f" {text.upper()}\n".replace(" ", "\u2028\t\x85", 2) for text in (full, nearly_full)]
    earlier = [pages.case(WRITTEN, text) for text in texts]
    deleted = rng.shuffled(earlier + pages.pages(WRITTEN, 10, 14))
    head = rng.shuffled([*pages.pages(WRITTEN, 3, 5), pages.stub("short rows")])
    row = pages.page(cut, accented=cut == "cut in a character")
    name = "copies across the cut"
    repeats = [
        pages.case(name, nearly_full),
        pages.case(name, full.replace(" ", "  ", 1), keep=False),
        pages.case(name, nearly_full.upper(), keep=False),
    ]
    others = [*pages.pages("rest of the shard", 4, 6), pages.stub("short rows")]
    tail = arrange(rng, [repeats, *others], id_field=None)

    line = jsonl([row.row]).encode()
    inside_character = next((i for i, byte in enumerate(line) if byte & 0xC0 == 0x80), 0)
    length = dict(zip(TORN, [rng.between(1, 28), inside_character, len(line) - 1], strict=True))[
        cut
    ]
    current = [*head, row, pages.stub("short rows"), pages.page("rest of the shard"), *tail]
    shards = [current, pages.pages(LATER, 12, 16)]
    number = rng.pick([2, 3, 4, 5, 6, 7, 11, 12])
    return Source(deleted, shards, number, deleted + head, line[:length], (0, len(head) + 2))


def in_flight(rng: Rng, pages: Pages) -> Source:
    """A batch that spans two shards was read but not written. A finished shard is still there."""
    name = "read but not written"
    deleted, finished, head = (pages.pages(WRITTEN, 6, 9) for _ in range(3))
    current = [*head, pages.stub("short rows"), *pages.pages(name, 2, 3)]
    following = pages.pages(name, 2, 3)
    shards = [finished, current, following + pages.pages(LATER, 10, 12)]
    written = deleted + finished + head
    return Source(deleted, shards, rng.between(2, 6), written, checkpoint=(2, len(following)))


def at_boundary(rng: Rng, pages: Pages) -> Source:
    """The last row on disk is from a shard that is gone."""
    deleted = pages.pages(WRITTEN, 12, 16)
    read = [pages.stub("short rows"), *pages.pages("cut between shards", 2, 4)]
    current = [*read, *pages.pages("rest of the shard", 5, 7), pages.stub("short rows", keep=True)]
    shards = [current, pages.pages(LATER, 10, 14)]
    return Source(deleted, shards, rng.between(3, 8), deleted, checkpoint=(0, len(read)))


def not_started(rng: Rng, pages: Pages, copies: int) -> Source:
    """Eleven shards and nothing else. The order of the shards decides which copies are kept."""
    shards = [pages.pages("not started", 3, 5) for _ in range(11)]
    notice = pages.notices()[0]
    for index in [*rng.sample(range(1, 9), copies), 9, 10]:
        copy = pages.case("shard order", notice, keep=index < 9)
        shards[index].insert(rng.between(0, len(shards[index])), copy)
    return Source([], shards, 1)


def longer_number(pages: Pages, copies: int, number: int, checkpoint: str) -> Source:
    """The second shard's number has one more digit than the first's."""
    deleted, notice = pages.pages(WRITTEN, 2, 3), pages.notices()[0]
    shards = [
        [pages.case("shard order", notice) for _ in range(copies)],
        [pages.case("shard order", notice, keep=False)],
    ]
    return Source(deleted, shards, number, deleted, stale_checkpoint=checkpoint)


def after_checkpoint(pages: Pages) -> Source:
    """The checkpoint is right, and the half-written row after it ends in a brace."""
    head = pages.pages(WRITTEN, 3, 5)
    row = pages.case(
        "cut after a checkpoint",
        "The form shows {name} where each of our readers' names should be.",
    )
    line = jsonl([row.row]).encode()
    shards = [[*head, row]]
    return Source([], shards, 9, head, line[: line.index(b"}") + 1], (0, len(head)))


def after_a_copy(pages: Pages, copies: int) -> Source:
    """The last row on disk has the text of rows before it and after it."""
    notice = pages.notices()[0]
    head = [
        row for _ in range(copies) for row in (pages.page(WRITTEN), pages.case(WRITTEN, notice))
    ]
    tail = [
        pages.page("rest of the shard"),
        pages.case("copies across the cut", notice, keep=False),
    ]
    return Source([], [head + tail], 1, head, checkpoint=(0, len(head)))


def barely_started(pages: Pages) -> list[Source]:
    """The output is empty, or holds only a part of its first row."""
    empty, torn = pages.pages("not started", 2, 3), pages.page("cut after a checkpoint")
    return [
        Source([], [empty], 0, checkpoint=(0, 0)),
        Source([], [[torn]], 1, fragment=jsonl([torn.row]).encode()[:30], checkpoint=(0, 0)),
    ]


def nothing_to_keep(pages: Pages) -> Source:
    """One shard has only short rows and the next is empty, but work goes on after them."""
    first, last = (pages.pages("not started", 1, 2) for _ in range(2))
    return Source([], [first, [pages.stub("short rows") for _ in range(2)], [], last], 1)


def finished(pages: Pages) -> Source:
    """Every shard is gone, and only the output is left."""
    rows = pages.pages(WRITTEN, 3, 5)
    return Source(rows, [], 1, rows)


def similar_texts(pages: Pages, copies: int, min_words: int) -> Source:
    """The same texts each time, since one source's copies do not count for another."""
    text = "Die Straße zum Café am alten Hafen ist heute leider den ganzen Tag zu"
    others = [text.upper(), f"{text}.", text.replace("é", "e\u0301"), text.replace(" am ", " am")]
    others += [" ".join(text.split()[::-1]), f"{text} und morgen", *awkward(text)[1:]]
    same = [text.replace(" ", "\n\t", 1), text.replace(" ", "\u00a0"), text.replace("é", "É")]
    same.append(text.replace(" ", "\u2028 \u3000"))
    words = text.split()[-min_words:]
    name = "what makes a copy"
    rows = [pages.case(name, one) for one in [text] * copies + others]
    rows += [pages.case(name, one, keep=False) for one in same]
    for count, space in enumerate("\n\u00a0\u2009\x85", 1):
        rows.append(pages.case("short rows", space.join([*words[1:], "—" * count])))
    rows.append(pages.case("short rows", "  ".join(words[1:]) + " ", keep=False))
    rows.append(pages.case("short rows", "-".join(text.split()), keep=False))
    return Source([], [rows], 1)
