"""Word problems with a known answer, and the working that leads up to it."""

from fractions import Fraction
from typing import NamedTuple

from curator_tui.toolkit import Rng, fill


class Problem(NamedTuple):
    text: str
    working: str
    value: Fraction


# Templates of the form `problem => working`.
PRODUCTS = [
    "{name} packs {a} boxes with {b} {fruit} each. How many is that? => We need {a} lots of {b}.",
    "The {place} has {a} rows of {b} seats. How many seats are there? => Multiply {a} by {b}.",
    "{company} ships {b} parcels a day. How many go in {a} days? => That is ${a} \\times {b}$.",
    "A {job} earns {b} euros a job. What do {a} jobs pay? => The pay is {b} taken {a} times.",
    "A field near {town} is {a} m by {b} m. Find its area. => Area is length times width.",
    "{name} reads {b} pages a week. How many in {a} weeks? => Each of the {a} weeks adds {b}.",
]
DIFFERENCES = [
    "It is {a} degrees in {town} and gets {b} colder. What is it now? => Take {b} from {a}.",
    "{name} has {a} euros and pays {b} for a {thing}. Find the balance. => It is ${a} - {b}$.",
    "A lift on floor {a} goes down {b} floors. Where does it stop? => Count {b} down from {a}.",
    "{name} wins {a} quiz points, then loses {b}. Find the score. => Subtract the loss of {b}.",
]
SHARES = [
    "{name} sells {a} of {b} {event} tickets. What fraction is that? => Divide {a} by {b}.",
    "{a} kg of {vegetable} fill {b} bags. How many kg are in each? => Share {a} among {b}.",
    "A bag has {b} beads, and {a} are {colour}. How likely is {colour}? => It is {a} out of {b}.",
    "{name} walks {a} km in {b} minutes. How far is that a minute? => Divide distance by time.",
]
HUGE = [
    "What is {a} times {b}? => Long multiplication by {b} does it, one digit at a time.",
    "A machine at {company} runs {a} steps a day. How many in {b} days? => Multiply by {b}.",
]


def small(rng: Rng) -> Problem:
    a, b = rng.between(4, 24), rng.between(6, 35)
    return _pose(rng, PRODUCTS, a, b, Fraction(a * b))


def large(rng: Rng) -> Problem:
    a, b = rng.between(25, 900), rng.between(60, 2500)
    return _pose(rng, PRODUCTS, a, b, Fraction(a * b))


def huge(rng: Rng) -> Problem:
    a, b = int(f"7{rng.digits(17)}"), rng.between(12, 99)
    return _pose(rng, HUGE, a, b, Fraction(a * b))


def difference(rng: Rng, *, negative: bool) -> Problem:
    a, b = sorted(rng.sample(range(2, 30), 2), reverse=not negative)
    return _pose(rng, DIFFERENCES, a, b, Fraction(a - b))


def share(rng: Rng, wholes: tuple[int, ...] = (4, 5, 10, 20, 25, 50)) -> Problem:
    """By default, a fraction that two decimal places write exactly."""
    b = rng.pick(wholes)
    a = rng.between(2, b - 1)
    return _pose(rng, SHARES, a, b, Fraction(a, b))


def _pose(rng: Rng, templates: list[str], a: int, b: int, value: Fraction) -> Problem:
    text, working = fill(rng, rng.pick(templates), a=a, b=b).split(" => ")
    return Problem(text, working, value)


def rewriting(rng: Rng, answer: str) -> Problem:
    """A problem whose value does not matter, since its sample gives the reference."""
    text = fill(rng, "{name} wants {a} written in another way.", a=answer.strip())
    return Problem(text, "Keep the value and change the form.", Fraction(0))
