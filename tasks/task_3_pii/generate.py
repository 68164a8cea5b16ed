"""Everyday exchanges with phone numbers, other numbers and repeats added to them."""

import re
from collections.abc import Iterator
from itertools import product

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, dropped, exchanges, fill, kept

# A is an area code, and N ends a number from 555-0100 to 555-0199, which no one has.
FULL = ["A-555-01N", "A.555.01N", "A 555 01N", "(A) 555-01N"]
SHAPES = {
    "local numbers": ["555-01N"],
    "area codes": FULL,
    "country codes": ["+1A55501N", *(p + s for p in ("+1 ", "+1-", "1-") for s in FULL)],
}
EVERY_SHAPE = [shape for shapes in SHAPES.values() for shape in shapes]
FIELDS = ["prompt", "completion"]
AREAS = ["202", "212", "305", "312", "415", "503", "617", "702", "808", "919"]

# Where a number stands: at the start, at the end, before a full stop and in the middle.
PLACES = [
    {
        "prompt": ["# is my number, if that helps. @", "# gave no answer, so I will ask here. @"],
        "completion": ["# is the number for more help. @", "# can confirm this. @"],
    },
    {
        "prompt": ["@ Call or text #", "@ My mobile: #", "@\nTel:#"],
        "completion": ["@ Helpline: #", "@ If in doubt, ring #"],
    },
    {
        "prompt": ["@ You can reach me on #.", "@ My number is #. Thank you!"],
        "completion": ["@ For more advice, call #.", "@ The desk is on #. It opens at nine."],
    },
    {
        "prompt": ["@ Ring me (#) if that is easier.", "@ I am on #, mornings only."],
        "completion": ["@ Try # if you get stuck.", "@ Is # still the best number for you?"],
    },
]
LONGER_CODES = [
    "order ORD-555-01N",
    "invoice INV-A-555-01N",
    "part X555-01N",
    "serial 555-01NB",
    "file scan_555-01N",
    "batch 555-01N_old",
    "ticket 555-01N-2",
    "section 555-01N.4",
    "account 7.A.555.01N",
    "parcel A-555-01N7",
    "case 88-555-01N",
    "voucher +1A55501N99",
    "tag é555-01N",
    "tag 555-01Nø",
    "folder old_-555-01N",
    "page ref.555-01N",
    "lot 1-555-01N",
    "lot 2-A-555-01N",
    "lot 9555-01N",
    "lot +1.A.555.01N",
    "slot A 555 01N.5",
    "key x+1A55501N",
    "key +1A-555-01N",
    "key +1A.555.01N",
    "key +1A 555 01N",
    "key 1A-555-01N",
]
# What makes a shape part of a longer code, on its left and on its right.
BEFORE = [start + joint for start in "xZ7_éЖ" for joint in ["", "-", "."]]
AFTER = ["x", "Z", "7", "_", "é", "Ж", "-7", ".7"]
UNLISTED_SHAPES = [
    "A-555 01N",
    "A.555 01N",
    "A 555.01N",
    "A-555.01N",
    "A.555-01N",
    "A/555/01N",
    "A–555–01N",
    "A\t555\t01N",
    "A  555  01N",
    "(A) 555 01N",
    "(A) 555.01N",
    "555.01N",
    "555 01N",
    "A55501N",
    "1A55501N",
    "+1 A55501N",
    "+4A55501N",
    "+1A5501N",
    "A-55501N",
    "55-01N",
    "+1-A55501N",
    "1-A55501N",
    "A\u00a0555\u00a001N",
    "A\n555\n01N",
    "A_555_01N",
    "A,555,01N",
    "A - 555 - 01N",
    "(A)-555.01N",
    "555\u201101N",
    "555--01N",
]
# Only what stands between the angle brackets is a phone number. No number begins with 0 or 1.
SURROUNDED = {
    "any digits": [
        "<123-4567>",
        "<000-000-0000>",
        "<(011) 109-8765>",
        "<+11990345678>",
        "<1-101.099.2468>",
    ],
    "neighbours": [
        "+44 <A 555 01N>",
        "+7 <(A) 555-01N>",
        "1 <A-555-01N>",
        "+1 <555-01N>",
        "A <555-01N>",
        "(A)<555-01N>",
        "A) <555-01N>",
        "(<A-555-01N>",
        "+<A-555-01N>",
        "-<555-01N>",
        "well...<555-01N>",
        "<555-01N>-ish",
        "<555-01N>.Thanks",
        "<555-01N>-_",
        "<555-01N> 24 hours",
        "<555-01N>/<555-01N>,<555-01N>",
        "“<A.555.01N>”",
        *(f"(A){gap}<555-01N>" for gap in ["\n", "\t", "\u00a0", "  ", "-", "."]),
        *(f"+1{gap}<A-555-01N>" for gap in ["\n", "\t", "\u00a0", "  ", " - ", "/"]),
        "[A] <555-01N>",
        "(A <555-01N>",
        "(A1) <555-01N>",
        "x(A) <555-01N>",
        "x+1 <A-555-01N>",
        "x--<555-01N>--7",
        "7,<555-01N>,7",
        "7:<555-01N>:7",
        "7–<555-01N>–7",
        "$<555-01N>%",
        "#<555-01N>@home",
        "<555-01N>.é",
        "<A-555-01N> x12",
        "(<(A) 555-01N>)",
    ],
}
OTHER_NUMBERS = [
    "I first asked on {2019-2025}-{10-12}-{10-28}.",
    "It is needed by {10-28}.{10-12}.{2026-2029} at {10-23}:{10-59}.",
    "My notes cover {1980-1999}-{2000-2024}.",
    "I am writing from {192.0.2|198.51.100|203.0.113}.{100-254}.",
    "My budget is ${1-9},{100-999}.{10-99}.",
    "I use version {1-9}.{100-999}.{1000-9999} of the app.",
    "I have the book with ISBN 978-{0-1}-{100-999}-{10000-99999}-{0-9}.",
    "My postal code is {10000-99999}-{1000-9999}.",
    "My customer number is {200-999}55501{10-99}.",
    "My locker code is 55501{10-99}.",
]


def generate(rng: Rng, hidden: bool) -> Dataset:
    rows = iter([{"prompt": p, "completion": c} for p, c in exchanges(rng, 400)])
    cases: list = [kept("ordinary rows", next(rows)) for _ in range(22 if hidden else 6)]
    for name, shapes in SHAPES.items():
        every = list(product(shapes, PLACES))
        few = zip(shapes * (2 if len(shapes) == 1 else 1), rng.cover(PLACES, 13), strict=False)
        for shape, place in every if hidden else few:
            cases += with_numbers(rng, name, next(rows), place, [shape])
    for field in rng.cover(["prompt", "completion"], 8 if hidden else 2):
        row, first, second = next(rows), *rng.sample(EVERY_SHAPE, 2)
        text = row[field] + rng.pick([" Try {} or {}.", " Daytime: {}, evenings: {}"])
        numbers = text.format(number(rng, first), number(rng, second))
        redacted = text.format("[REDACTED]", "[REDACTED]")
        cases.append(Case("two numbers", row | {field: numbers}, row | {field: redacted}))
    return Dataset(arrange(rng, cases + edges(rng, rows, hidden) + repeats(rng, rows, hidden)))


def edges(rng: Rng, rows: Iterator[dict], hidden: bool) -> list:
    cases = []
    marked = {"longer codes": LONGER_CODES, "unlisted shapes": UNLISTED_SHAPES, **SURROUNDED}
    for name, shapes in marked.items():
        for start in range(0, len(shapes), 2):
            row = next(rows)
            for field, shape in zip(rng.shuffled(FIELDS), shapes[start:], strict=False):
                row[field] += f" This is about {number(rng, shape)}{rng.pick(['.', ', I think.'])}"
            cases.append(from_marked(name, row))
    for shape in ["555-01N", "+1A55501N", *FULL]:
        codes = [shape + end for end in AFTER]
        # After a parenthesis and a space, the last seven digits would be a number of their own.
        codes += [start + shape for start in BEFORE if shape[0] != "("]
        listed = ", ".join(number(rng, code) for code in codes)
        cases.append(kept("longer codes", with_remark(next(rows), f"The parts are {listed}.")))
    for text in awkward("Ring <555-0142>."):
        cases.append(from_marked("two numbers", {"prompt": text, "completion": f"Yes. {text}"}))
    cases += [kept("ordinary rows", next(rows) | {field: ""}) for field in FIELDS]
    for template in rng.cover(OTHER_NUMBERS, 20 if hidden else 10):
        cases.append(kept("other numbers", with_remark(next(rows), fill(rng, template))))
    return cases


def repeats(rng: Rng, rows: Iterator[dict], hidden: bool) -> list:
    cases: list = []
    for copies in rng.cover([1, 2], 8 if hidden else 2):
        row = next(rows)
        cases.append([kept("exact duplicates", row), *[dropped("exact duplicates", row)] * copies])
    for place in rng.cover(PLACES, 10 if hidden else 2):
        shapes = rng.sample(EVERY_SHAPE, 2)
        cases.append(with_numbers(rng, "duplicates once redacted", next(rows), place, shapes))
    row = with_remark(next(rows), "Ring [REDACTED].")
    copy = row | {"prompt": row["prompt"].replace("[REDACTED]", "555-0107")}
    cases.append([kept("duplicates once redacted", row), dropped("duplicates once redacted", copy)])
    cases += [kept("near duplicates", twin) for twin in near_copies(next(rows))]
    for glue in ["", " ", "\n", "\t", "|", ":", "\n\n"]:
        prompt, completion = next(rows).values()
        for pair in [(f"{prompt}{glue}So", completion), (prompt, f"So{glue}{completion}")]:
            cases.append(kept("texts that join alike", dict(zip(FIELDS, pair, strict=True))))
    return cases


def number(rng: Rng, shape: str) -> str:
    return shape.replace("01N", "01" + rng.digits(2)).replace("A", rng.pick(AREAS))


def with_numbers(rng: Rng, name: str, row: dict, place: dict, shapes: list[str]) -> list[Case]:
    """The same row once for each shape. All but the first are duplicates once redacted."""
    field = rng.pick(["prompt", "completion"])
    text = rng.pick(place[field]).replace("@", row[field])
    cases = [Case(name, row | {field: text.replace("#", number(rng, shape))}) for shape in shapes]
    cases[0].expected = row | {field: text.replace("#", "[REDACTED]")}
    return cases


def with_remark(row: dict, remark: str) -> dict:
    return row | {"prompt": f"{row['prompt']} {remark}"}


def from_marked(name: str, row: dict) -> Case:
    """A row in which each phone number stands between angle brackets."""

    def replaced(new: str) -> dict:
        return {field: re.sub(r"<([\d(+][^>]*)>", new, text) for field, text in row.items()}

    return Case(name, replaced(r"\1"), replaced("[REDACTED]"))


def near_copies(row: dict) -> list[dict]:
    """The row, and rows that differ from it and from each other in one small way."""
    twins = [row, {"prompt": row["completion"], "completion": row["prompt"]}]
    for field, text in row.items():
        texts = [text.upper(), f"{text} ", text.replace(" ", "  ", 1), f"{text}!"]
        texts += [f"{text} Café", f"{text} Cafe\u0301", *(f"{text} " * 8 + end for end in "12")]
        twins += [row | {field: changed} for changed in texts]
    return twins
