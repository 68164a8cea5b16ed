"""Whole rows, some with unusual line breaks in their text, among lines that are not rows."""

import json
from collections.abc import Callable

from curator_tui.toolkit import (
    Case,
    Dataset,
    Rng,
    arrange,
    awkward,
    code_exchange,
    dropped,
    exchanges,
    foreign_exchange,
    kept,
)

FIELDS = [
    ("prompt", "completion"),
    ("question", "answer"),
    ("instruction", "response"),
    ("query", "reply"),
]
SEPARATORS = {"line separator": "\u2028", "paragraph separator": "\u2029", "next line": "\x85"}
SIGN_OFFS = ["Thanks!", "Sent from my phone", "Thank you in advance.", "Keep it short, please."]
# Each turns the JSON of a row into text that holds no row.
DAMAGE: list[Callable[[str], str]] = [
    lambda line: line[: len(line) * 2 // 3],
    lambda line: line[:-1] + ",}",
    lambda line: line + line[: len(line) // 3],
    lambda line: repr(json.loads(line)),
    lambda line: line[:-12] + "\n" + line[-12:],
    lambda line: f"[{line}]",
    lambda line: json.dumps(line),
    lambda line: json.dumps(dict(list(json.loads(line).items())[:-1])),
    lambda line: json.dumps(dict(list(json.loads(line).items())[::2])),
    lambda line: json.dumps(dict(list(json.loads(line).items())[1:])),
    lambda line: json.dumps(list(json.loads(line))),
    lambda line: json.dumps({key.upper(): value for key, value in json.loads(line).items()}),
    lambda line: f'{{"data": {line}}}',
    lambda line: f"{line} {line}",
    lambda line: f"{line},",
    lambda line: f"# {line}",
    lambda line: f"\ufeff{line}",
    lambda line: f"{line}\u00a0",
    lambda line: f"{line}\0\0\0",
    lambda line: f"\0\0\0{line}",
    lambda line: line[:-2] + '\t"}',
    lambda _: "null\n0\n{}\n{}",
]


def generate(rng: Rng, hidden: bool) -> Dataset:
    fields = rng.shared.sample(FIELDS, 2)[hidden]
    cases = arrange(rng, whole_rows(rng, fields, 3 if hidden else 1))
    # The file's last line is a whole row, so there is something to lose by mishandling it.
    last = cases.pop(max(i for i, case in enumerate(cases) if case.name == "ordinary rows"))
    # Nor is the first line damaged, where a byte-order mark would be the file's own.
    cases.insert(0, cases.pop(next(i for i, case in enumerate(cases) if case.expected)))
    damage = iter(rng.cover(DAMAGE, sum(case.expected is None for case in cases)))
    lines, skipped = [], 0
    for case in cases:
        text = json.dumps(case.row, ensure_ascii=case.name == "escapes")
        if case.expected is None:
            text = next(damage)(text)
            skipped += text.count("\n") + 1
        if case.name == "padded lines":
            text = f" \t{text}  "
        ending = "\r\n" if case.name == "CRLF" else "\n"
        lines.append(Case(case.name, text + ending, case.expected))
    # A line that is repeated, id and all, is a row each time.
    place = next(i for i, line in enumerate(lines) if line.name == "ordinary rows")
    lines.insert(place, lines[place])
    lines.append(lines[place])
    for blank in ["\n", "\r\n", "  \t\n"]:
        lines.insert(rng.between(1, len(lines)), dropped("blank lines", blank))
    lines.append(Case("no final newline", json.dumps(last.row, ensure_ascii=False), last.row))
    report = {"written": sum(line.expected is not None for line in lines), "skipped": skipped}
    lines.append(Case("report", None, report, file="report.json"))
    return Dataset(lines, files={"config.json": {"required_fields": ["id", *fields]}})


def whole_rows(rng: Rng, fields: tuple[str, str], scale: int) -> list[Case]:
    stock = iter(exchanges(rng, 110 * scale))

    def row(pair: tuple[str, str]) -> dict[str, str]:
        return dict(zip(fields, pair, strict=True))

    def pasted(mark: str) -> dict[str, str]:
        prompt, completion = next(stock)
        if rng.chance(0.3):
            return row((prompt, completion + mark))
        return row((prompt + mark * rng.between(1, 2) + rng.pick(SIGN_OFFS), completion))

    pairs = [next(stock) for _ in range(rng.between(18, 24) * scale)]
    pairs += [make(rng) for make in [code_exchange, foreign_exchange] * 2 * scale]
    cases = [kept("ordinary rows", row(pair)) for pair in pairs]
    cases.append(kept("ordinary rows", {**row(next(stock)), "rating": rng.between(1, 5)}))
    cases.append(kept("ordinary rows", row((next(stock)[0], ""))))
    for value in [None, 0, False, [], " ", 1.0, 2**70, {"turns": [1, None]}]:
        cases.append(kept("odd values", {**row(next(stock)), rng.pick(fields): value}))
    cases.append(kept("odd values", {**row(next(stock)), "notes": None, "meta": {"tags": []}}))
    cases += [kept("odd values", row((text, text))) for text in awkward(next(stock)[0])]
    cases += [kept("odd values", row(pairs[0])), kept("padded lines", row(next(stock)))]
    for name, mark in SEPARATORS.items():
        cases += [kept(name, pasted(mark)) for _ in range(rng.between(2, 4) * scale)]
    cases += [
        kept("escapes", pasted(mark)) for mark in [*SEPARATORS.values(), "\r\n", "\0\f"] * scale
    ]
    cases += [kept("CRLF", row(next(stock))) for _ in range(4 * scale)]
    broken = len(DAMAGE) + rng.between(0, 3 * scale)
    return cases + [dropped("malformed lines", row(next(stock))) for _ in range(broken)]
