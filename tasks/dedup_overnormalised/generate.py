"""Groups of rows that only look alike, and groups that are one question written in several ways."""

import unicodedata
from collections.abc import Callable, Iterator

from wording import ACCENTED, CLOSINGS, DIFFERENT, FOLDED, NEARLY_THE_SAME, SHARP_S, SUMS

from curator_tui.toolkit import (
    Case,
    Dataset,
    Rng,
    arrange,
    awkward,
    dropped,
    exchanges,
    fill,
    kept,
    paragraph,
)

FIELDS = [
    ("prompt", "completion"),
    ("question", "answer"),
    ("instruction", "response"),
    ("query", "reply"),
]
RESPACINGS: list[Callable[[str], str]] = [
    lambda text: text.replace(" ", "  ", 2),
    lambda text: text.replace(" ", "\n", 1),
    lambda text: text.replace(" ", "\u00a0", 1),
    lambda text: f" {text}\t\n",
    lambda text: text.replace(" ", "\t\u2003\r\n", 1),
    lambda text: f"\u3000{text}",
    lambda text: text.replace(" ", "\u202f\f\u2028", 1),
]


def generate(rng: Rng, hidden: bool) -> Dataset:
    asked, answered = rng.shared.sample(FIELDS, 2)[hidden]
    scale = 3 if hidden else 1
    spare, *stock = exchanges(rng, 31 * scale + 1)

    def row(question: str, answer: str) -> dict[str, str]:
        return (
            {answered: answer, asked: question} if hidden else {asked: question, answered: answer}
        )

    cases: list[Case | list[Case]] = [kept("ordinary rows", row(*p)) for p in stock[13 * scale :]]
    cases += [kept(name, row(question, answer)) for name, question, answer in sums(rng, 2 * scale)]
    for name, templates in DIFFERENT.items():
        for template in some(rng, templates, hidden):
            cases += [kept(name, row(*p.split(" => "))) for p in fill(rng, template).split(" | ")]
    for name, groups in NEARLY_THE_SAME.items():
        cases += [kept(name, row(text, "It depends.")) for group in groups for text in group]
    report = paragraph(rng, 24)
    for text in ["Who?", "When?"]:
        for question in [f"{report} {text}", f"{text} {report}"]:
            cases.append(kept("long questions", row(question, "The report does not say.")))
    cases += [kept("ordinary rows", row(text, text)) for text in awkward(paragraph(rng, 1))]
    for name, questions, answer in copies(rng, iter(stock), hidden):
        first, *later = (row(question, answer) for question in rng.shuffled(questions))
        if name == "other answers":
            rng.pick([first, *later])[answered] += f" {rng.pick(CLOSINGS)}"
        cases.append([kept(name, first), *(dropped(name, copy) for copy in later)])

    # Hidden ids must be unique, so there the row that borrows one waits for a second run.
    ordered, files = arrange(rng, cases), {"config.json": {"dedup_field": asked}}
    label = next(case.row["id"] for case in ordered if case.name == "ordinary rows")
    shared = Dataset([*ordered, kept("ordinary rows", {"id": label, **row(*spare)})], files=files)
    return Dataset(ordered, files=files, notes=lambda: shared) if hidden else shared


def some(rng: Rng, templates: list[str], hidden: bool) -> list[str]:
    """No template is used twice, so no two groups can meet by chance."""
    return templates if hidden else rng.sample(templates, len(templates) // 2)


def sums(rng: Rng, count: int) -> Iterator[tuple[str, str, str]]:
    for left, template in zip(rng.sample(range(2, 60), count), rng.cover(SUMS, count), strict=True):
        right, name = rng.between(2, 12), fill(rng, "{name}")
        for kind, text, value in [
            ("operators", f"{left}+{right}", left + right),
            ("operators", f"{left}-{right}", left - right),
            ("digits", f"{left}*{right}", left * right),
            ("digits", f"{left}*{right + 1}", left * (right + 1)),
        ]:
            yield kind, fill(rng, template, sum=text, name=name), f"It is {value}."


def copies(
    rng: Rng, stock: Iterator[tuple[str, str]], hidden: bool
) -> Iterator[tuple[str, list[str], str]]:
    """A class, the ways in which one question is written, and its answer."""
    changes: dict[str, list[Callable[[str], str]]] = {
        "exact copies": [str, str],
        "other answers": [str, str],
        "letter case": [str.upper, str.lower],
        "whitespace": RESPACINGS,
    }
    for name, ways in changes.items():
        for change in ways * (3 if hidden else 1):
            question, answer = next(stock)
            yield name, [question, *[change(question)] * rng.pick([1, 1, 2])], answer
    yield "whitespace", ["", " ", "\n"], "Your message is empty."
    yield "case folding", ["ÉTÉ  ou hiver ?", "e\u0301te\u0301 ou hiver ? "], "Été."
    for pair in FOLDED:
        yield "case folding", list(pair), "Look it up."
    for template in some(rng, SHARP_S, hidden):
        question, answer = fill(rng, template).split(" => ")
        yield "case folding", [question, question.upper()], answer
    for template in some(rng, ACCENTED, hidden):
        question, answer = fill(rng, template).split(" => ")
        yield "decomposed accents", [question, unicodedata.normalize("NFD", question)], answer
