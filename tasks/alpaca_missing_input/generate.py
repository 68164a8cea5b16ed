"""Records with and without an input. Each prompt is joined from the pieces of its template."""

from wording import (
    BRACES,
    BRACES_ALONE,
    HEADINGS,
    NULL_WORDS,
    OPENINGS,
    REMINDERS,
    WITH_INPUT,
    ZERO,
)

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, exchanges, fill

NO_INPUT: dict[str, list[dict[str, str | None]]] = {
    "missing input": [{}],
    "null input": [{"input": None}],
    "empty input": [{"input": ""}],
    "whitespace input": [
        {"input": blank} for blank in [" ", "\n", "\t", "  \r\n", "\u00a0", "\u3000\f"]
    ],
}


PLACEHOLDERS = ["<noinput>", "No input", "none", "nan", "-", "?", "[]", '""', "\u200b"]


def generate(rng: Rng, hidden: bool) -> Dataset:
    long_opening, short_opening = rng.shared.sample(OPENINGS, 2)[hidden]
    short_opening = f"\n{short_opening}"  # A template's own whitespace stays too.
    before, between, after = rng.shared.sample(HEADINGS, 2)[hidden]
    reminder = rng.shared.sample(REMINDERS, 2)[hidden]
    scale = 3 if hidden else 1

    def paired(name: str, instruction: str, given: str, output: str) -> Case:
        prompt = long_opening + before + instruction + between + given
        prompt += reminder + instruction + after
        row = {"instruction": instruction, "input": given, "output": output}
        return Case(name, row, {"prompt": prompt, "completion": output})

    def alone(name: str, instruction: str, output: str, blank: dict[str, str | None]) -> Case:
        prompt = short_opening + before + instruction + after
        row = {"instruction": instruction, **blank, "output": output}
        return Case(name, row, {"prompt": prompt, "completion": output})

    def records(templates: list[str], count: int) -> list[list[str]]:
        return [fill(rng, template).split(" => ") for template in rng.cover(templates, count)]

    cases = [paired("real input", *texts) for texts in records(WITH_INPUT, 14 * scale)]
    for name, templates in {
        "zero": ZERO,
        "words for nothing": NULL_WORDS,
        "braces": BRACES,
    }.items():
        cases += [paired(name, *texts) for texts in records(templates, len(templates))]
    for instruction, given, output in records(WITH_INPUT, 2 * scale):
        cases.append(paired("padded text", f"{instruction} ", f"  {given}\n", f" {output}\n"))
        cases.append(paired("padded text", f"\n{instruction}", f"\n\n{given}", f"\n{output}"))
    stock = iter(exchanges(rng, 32 * scale))
    for name, blanks in NO_INPUT.items():
        count = rng.between(6, 8) * scale
        cases += [alone(name, *next(stock), blank) for blank in rng.cover(blanks, count)]
    for instruction, output in records(BRACES_ALONE, len(BRACES_ALONE)):
        blank = rng.pick(rng.pick(list(NO_INPUT.values())))
        cases.append(alone("braces without input", instruction, output, blank))
    for given in PLACEHOLDERS:
        cases.append(paired("words for nothing", "Copy this out.", given, given))
    (instruction, output), (twice, answer) = exchanges(rng, 2)
    for texts in zip(awkward(instruction), awkward("Notes:"), awkward(output), strict=True):
        cases.append(paired("padded text", *texts))
        cases.append(alone("padded text without input", texts[0], texts[2], {"input": None}))
    cases += [paired("every row", twice, "Be brief.", text) for text in [answer, answer, ""]]
    cases += [paired("every row", twice, twice, answer), paired("every row", "", twice, answer)]
    cases.append(alone("every row", twice, "", {}))

    layouts = {
        "with_input": f"{long_opening}{before}{{instruction}}{between}{{input}}"
        f"{reminder}{{instruction}}{after}",
        "without_input": f"{short_opening}{before}{{instruction}}{after}",
    }
    return Dataset(arrange(rng, cases), files={"templates.json": layouts})
