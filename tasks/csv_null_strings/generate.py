"""Rows of strings and nulls, written out as CSV. The expected rows are the originals."""

from wording import ANSWERS

from curator_tui.toolkit import (
    Case,
    Dataset,
    Rng,
    arrange,
    csv_text,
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


def generate(rng: Rng, hidden: bool) -> Dataset:
    question, answer, person = rng.shared.sample(COLUMNS, 2)[hidden]
    scale = 3 if hidden else 1
    stock = iter(exchanges(rng, 60 * scale))
    codes = iter(rng.distinct(120 * scale, lambda: rng.pick("BCDGHKMR") + rng.digits(5)))

    def row(pair: tuple[str, str] | list[str], **cells: str | None) -> dict[str, str | None]:
        name = fill(rng, "{name}")
        return {"id": next(codes), question: pair[0], answer: pair[1], person: name, **cells}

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
    ordered: list[Case] = arrange(rng, cases, id_field=None)
    files = {
        "raw_dataset.csv": csv_text([case.row for case in ordered]),
        "config.json": {"required_columns": ["id", question, answer]},
    }
    return Dataset(ordered, files=files)


def numeric_ids(rng: Rng, scale: int) -> list[tuple[str, str]]:
    """Pairs of ids that differ as text but are the same number, or the same float."""
    found = []
    for number in rng.sample(range(1, 100), 2 * scale):
        found += [("leading zeros", f"{number:03}"), ("leading zeros", str(number))]
    for stem in rng.distinct(scale, lambda: f"{rng.between(1, 9)}{rng.digits(18)}"):
        found += [("long ids", stem + last) for last in rng.sample("0123456789", 2)]
    return found
