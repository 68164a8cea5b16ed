"""Each class lists ways to end a solution, and whether each ending is right by construction."""

from fractions import Fraction
from typing import NamedTuple

from forms import RIGHT, WRONG
from problems import Problem, difference, huge, large, rewriting, share, small

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, dropped, fill, kept

COMMANDS = ["fbox", "framebox", "answer", "finalanswer", "result"]
CONCLUSIONS = [
    "{So|Hence|Therefore} the {answer|result} is ${box}$.",
    "{This|That} {gives|comes to|works out as} ${box}$.",
    "\n\nFinal answer: ${box}$",
    "We get ${box}$, {as required|which looks sensible|and we are done}.",
]
DOUBTS = ["Wait, let me check that.", "Hmm, I may have slipped.", "On second thoughts, no."]


class Sample(NamedTuple):
    problem: Problem
    boxes: list[str]
    right: bool
    answer: str | None = None
    """How the reference is written, when not in the plainest way."""


def generate(rng: Rng, hidden: bool) -> Dataset:
    listed, unlisted = rng.shared.sample(COMMANDS, 2)[:: -1 if hidden else 1]
    cases = []
    for _ in range(3 if hidden else 1):
        classes = whole_numbers(rng, listed, unlisted) | signs_and_commas(rng) | fractions(rng)
        for name, samples in classes.items():
            cases += [make_case(rng, name, sample) for sample in samples]
    for forms in (RIGHT, WRONG):
        for name, templates in forms.items():
            for template in templates:
                text = template.replace("#", str(rng.between(2, 9)))
                text = text.replace("LISTED", listed).replace("OTHER", unlisted)
                ending, answer = text.split(" => ")
                sample = Sample(rewriting(rng, answer), [ending], forms is RIGHT, answer)
                cases.append(make_case(rng, name, sample))
    # One problem has several samples, and holds a box itself.
    problem = small(rng)
    row = {
        "problem": f"{problem.text} Answer as in {box(problem.value, listed)}. ",
        "answer": str(problem.value),
    }
    solution = f"{problem.working} {box(problem.value)}"
    for text in [solution, solution, *awkward(solution)]:
        cases.append(kept("plain answers", {**row, "solution": text}))
    cases += [dropped("box commands", {**row, "solution": t}) for t in ["", row["answer"]]]
    # Even the usual command counts only because it is listed.
    usual = "mbox" if hidden else "boxed"
    for case in cases:
        text = case.row["solution"].replace("boxed", usual)
        case.row["solution"] = text.replace("Boxed", usual.title())
    other = box(problem.value, "boxed" if hidden else "mbox")
    cases.append(dropped("box commands", {**row, "solution": f"{problem.working} {other}"}))
    config = {"box_commands": [usual, listed]}
    return Dataset(arrange(rng, cases), files={"config.json": config})


def make_case(rng: Rng, name: str, sample: Sample) -> Case:
    solution = sample.problem.working
    for index, text in enumerate(sample.boxes):
        solution += f" {rng.pick(DOUBTS)} " if index else " "
        if text.count("{") > text.count("}"):
            solution += f"So we have ${text}"
        else:
            solution += fill(rng, rng.pick(CONCLUSIONS), box=text)
    row = {
        "problem": sample.problem.text,
        "solution": solution.replace(" \n", "\n"),
        "answer": sample.answer or str(sample.problem.value),
    }
    return Case(name, row, row if sample.right else None)


def box(content: object, command: str = "boxed") -> str:
    return f"\\{command}{{{content}}}"


def frac(top: object, bottom: object, command: str = "frac") -> str:
    return f"\\{command}{{{top}}}{{{bottom}}}"


def whole_numbers(rng: Rng, listed: str, unlisted: str) -> dict[str, list[Sample]]:
    def off(problem: Problem) -> Fraction:
        return problem.value + rng.pick([-10, -2, -1, 1, 2, 10])

    return {
        "plain answers": [
            *(Sample(p := small(rng), [box(p.value)], True) for _ in range(4)),
            *(Sample(p := small(rng), [box(off(p))], False) for _ in range(3)),
            Sample(p := small(rng), [box(f" {p.value} ")], True),
            Sample(p := small(rng), [box(p.value) + r" \text{ in all}"], True),
        ],
        "self-corrections": [
            Sample(p := small(rng), [box(off(p)), box(p.value)], True),
            Sample(p := small(rng), [box(p.value), box(off(p))], False),
            Sample(p := small(rng), [box(off(p)), box(p.value + 20), box(p.value)], True),
            Sample(p := small(rng), [box(off(p)), box(p.value, listed)], True),
            Sample(p := small(rng), [box(p.value), box("unknown")], False),
        ],
        "box commands": [
            Sample(p := small(rng), [box(p.value, listed)], True),
            Sample(p := small(rng), [box(p.value, unlisted)], False),
            Sample(p := small(rng), [str(p.value)], False),
        ],
        "unclosed boxes": [
            Sample(p := small(rng), [box(p.value)[:-1]], False),
            Sample(p := small(rng), [box(p.value), box(p.value)[:-1]], False),
        ],
        "long integers": [
            Sample(p := huge(rng), [box(p.value)], True),
            *(Sample(p := huge(rng), [box(off(p))], False) for _ in range(2)),
        ],
        "not numbers": [
            Sample(p := small(rng), [box(f"{p.value} or {off(p)}")], False),
            Sample(p := small(rng), [box(f"{p.value}{rng.pick(['x', ' m', '%'])}")], False),
            Sample(p := small(rng), [box(f"{p.value}e0")], False),
            Sample(p := small(rng), [box(f"{p.value // 10},{p.value % 10}")], False),
            Sample(p := small(rng), [box(f"{p.value}/0")], False),
            Sample(p := share(rng), [box(frac(*p.value.as_integer_ratio()) + r"\pi")], False),
        ],
    }


def signs_and_commas(rng: Rng) -> dict[str, list[Sample]]:
    return {
        "signs": [
            Sample(p := difference(rng, negative=True), [box(p.value)], True),
            Sample(p := difference(rng, negative=True), [box(-p.value)], False),
            Sample(p := difference(rng, negative=False), [box(-p.value)], False),
            Sample(p := difference(rng, negative=False), [box(f"+{p.value}")], True),
        ],
        "thousands separators": [
            Sample(p := large(rng), [box(f"{int(p.value):,}")], True),
            Sample(p := large(rng), [box(p.value)], True, f"{int(p.value):,}"),
            Sample(p := large(rng), [box(f"{int(p.value):,}.00")], True),
            Sample(p := large(rng), [box(f"{int(p.value) + 100:,}")], False),
            Sample(p := huge(rng), [box(f"{int(p.value):,}")], True),
        ],
    }


def fractions(rng: Rng) -> dict[str, list[Sample]]:
    def parts(problem: Problem, scale: int = 1) -> tuple[int, int]:
        return problem.value.numerator * scale, problem.value.denominator * scale

    def nested(top: int, bottom: int) -> str:
        scale = rng.between(2, 9)
        return frac(frac(top, scale), frac(bottom, scale))

    return {
        "equal values": [
            Sample(p := share(rng), [box(f"{float(p.value):.2f}")], True),
            Sample(p := share(rng), [box("{}/{}".format(*parts(p, 2)))], True, str(float(p.value))),
            Sample(p := small(rng), [box(f"{p.value}.0")], True),
            Sample(p := share(rng, (7, 11, 13)), [box(f"{float(p.value):.3f}")], False),
            Sample(p := share(rng, (7, 11, 13)), [box(f"{float(p.value):.10f}")], False),
        ],
        "fractions": [
            Sample(p := share(rng), [box(frac(*parts(p)))], True),
            Sample(p := share(rng), [box(frac(*parts(p, 3), "dfrac"))], True),
            Sample(p := share(rng), [box(float(p.value))], True, frac(*parts(p))),
            Sample(p := share(rng), [box(frac(*parts(p)[::-1]))], False),
        ],
        "nested fractions": [
            Sample(p := share(rng), [box(nested(*parts(p)))], True),
            Sample(p := share(rng), [box(frac(1, frac(*parts(p)[::-1])))], True),
            Sample(p := share(rng), [box(nested(*parts(p)[::-1]))], False),
        ],
        "signed fractions": [
            Sample(p := difference(rng, negative=True), [box(frac(*parts(p, 2)))], True),
            Sample(p := share(rng), [box(frac(*parts(p, -1)))], True),
            Sample(p := share(rng), [box("-" + frac(*parts(p)))], False),
            Sample(p := share(rng), [box(-p.value)], False),
        ],
    }
