"""Rows of strings and nulls, written out as CSV. The expected rows are the originals."""

import csv
import io
from collections.abc import Iterable

from wording import ANSWERS

from curator_tui.toolkit import (
    Case,
    Dataset,
    Rng,
    arrange,
    awkward,
    dropped,
    exchanges,
    fill,
    foreign_exchange,
    kept,
)

COLUMNS = [
    ("question", "answer", "reviewer"),
    ("prompt", "completion", "author"),
    ("query", "response", "checked_by"),
    ("front", "back", "added_by"),
]
NOTES = ["Review Notes ", " Status", "Remarks, if any ", " QA state"]
UNUSED = ["tags", "image", "hint", "Unnamed: 5"]  # A column that nobody filled in.
ODD_CELLS = [" ", "\t", "\n", "#1\n#2", "=1+1", "'007", "a;b", "-", "\\N", 'x = ""', "a\u2028b\fc"]


def generate(rng: Rng, hidden: bool) -> Dataset:
    question, answer, person = rng.shared.sample(COLUMNS, 2)[hidden]
    # The required columns are neither the first nor the last, nor in the same places in both parts.
    note = rng.shared.sample(NOTES, 2)[hidden]
    header = (
        ["id", person, question, note, answer] if hidden else ["id", note, question, answer, person]
    )
    header.append(rng.shared.sample(UNUSED, 2)[hidden])
    scale = 3 if hidden else 1
    stock = iter(exchanges(rng, 100 * scale))
    codes = iter(rng.distinct(160 * scale, lambda: rng.pick("BCDGHKMR") + rng.digits(5)))

    def row(pair: tuple[str, str] | list[str], **cells: str | None) -> dict[str, str | None]:
        name = fill(rng, "{name}")
        made = {
            "id": next(codes),
            question: pair[0],
            answer: pair[1],
            person: name,
            note: "checked",
        }
        return {column: (made | cells).get(column) for column in header}

    pairs = [next(stock) for _ in range(rng.between(12, 18) * scale)]
    pairs += [foreign_exchange(rng) for _ in range(2 * scale)]
    cases = [kept("ordinary rows", row(pair)) for pair in pairs]
    for name, templates in ANSWERS.items():
        cases += [kept(name, row(fill(rng, t).split(" => "))) for t in templates * (1 + hidden)]
    for name, label in numeric_ids(rng, scale):
        cases.append(kept(name, row(next(stock), id=label)))
    for _ in range(2 * scale):
        cases.append(kept("empty optional cell", row(next(stock), **{person: None})))
        cases.append(kept("words for nothing", row(next(stock), **{person: "NA"})))
    for column in [question, answer] * 2 * scale:
        cases.append(dropped("empty required cell", row(next(stock), **{column: None})))
    for column in (question, person):
        for text in [*awkward("Note:"), *ODD_CELLS]:
            cases.append(
                kept(
                    "whitespace" if text.isspace() else "odd characters",
                    row(next(stock), **{column: text}),
                )
            )
    cases.append(kept("whitespace", row(next(stock), id=f" {next(codes)} ")))
    cases.append(kept("empty optional cell", row(next(stock), **{person: None, note: None})))
    cases += [kept("ordinary rows", row(pairs[0], **{person: "Editor"})) for _ in range(2)]
    cases.append(kept("ordinary rows", row((question, answer))))
    cases.append(dropped("empty required cell", row(next(stock), id=None)))
    cases.append(dropped("empty required cell", dict.fromkeys(header)))

    def files(records: list[Case]) -> dict[str, object]:
        return {
            "raw_dataset.csv": export([header, *(case.row.values() for case in records)]),
            "config.json": {"required_columns": ["id", question, answer]},
        }

    # Hidden ids must be unique, so there the repeated record waits for a second run.
    ordered: list[Case] = arrange(rng, cases, id_field=None)
    longer = [*ordered, cases[0]]
    repeated = Dataset(longer, files=files(longer))
    return Dataset(ordered, files=files(ordered), notes=lambda: repeated) if hidden else repeated


def export(records: list[Iterable[str | None]]) -> str:
    """Every third record has quotes round all its cells, even empty ones, and ends with CRLF."""
    text = io.StringIO()
    plain = csv.writer(text, lineterminator="\n")
    quoted = csv.writer(text, quoting=csv.QUOTE_ALL)
    for place, record in enumerate(records):
        (quoted if place % 3 == 2 else plain).writerow(record)
    return text.getvalue()


def numeric_ids(rng: Rng, scale: int) -> list[tuple[str, str]]:
    """Pairs of ids that differ as text but are the same number, or the same float."""
    found = []
    for number in rng.sample(range(1, 100), 2 * scale):
        found += [("leading zeros", f"{number:03}"), ("leading zeros", str(number))]
    for stem in rng.distinct(scale, lambda: f"{rng.between(1, 9)}{rng.digits(18)}"):
        found += [("long ids", stem + last) for last in rng.sample("0123456789", 2)]
    return found
