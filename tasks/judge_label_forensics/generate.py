"""Prompts whose winner is chosen first, and the calls to the judge that make it win."""

from collections.abc import Sequence
from itertools import product

from judge import FAILURES, Batch, Judge

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, exchanges, fill, jsonl

GOOD = ["{text}", "Sure. {text}", "{text} I hope that helps.", "{text} Ask if you need more."]
MIDDLING = [
    "I am not sure, but: {half}...",
    "{half}, or something like that.",
    "Maybe this? {half}",
]
POOR = [
    "{No idea|Hard to say|Who knows}. Ask your {relative}.",
    "Have you thought of taking up {hobby} instead?",
    "I would rather talk about {subject}.",
    "Look it up on {site}.",
    "That depends on the weather in {town}.",
]


class Contest:
    """Makes items, and remembers what must become of them."""

    def __init__(self, rng: Rng) -> None:
        self.rng, self.judge = rng, Judge(rng)
        self.cases: list[Case] = []
        self._ids, self._exchanges = iter(rng.ids(1_000)), iter(exchanges(rng, 300))

    def prompt(self, name: str, ratings: Sequence[int], *, won: bool = True) -> list[str]:
        """The ids, in ascending order if there is a tie, of answers of which the first wins."""
        prompt, text = next(self._exchanges)
        ids = [next(self._ids) for _ in ratings]
        if len(set(ratings)) < len(ratings):
            ids.sort()
        words = text.split()
        half = " ".join(words[: len(words) // 2 + 1]).rstrip(".,")
        styles = [self.rng.shuffled(style) for style in (POOR, MIDDLING, GOOD)]
        for index, (label, rating) in enumerate(zip(ids, ratings, strict=True)):
            template = styles[(rating > 3) + (rating > 6)].pop()
            row = {
                "id": label,
                "prompt": prompt,
                "answer": fill(self.rng, template, text=text, half=half),
            }
            self.cases.append(
                Case(name, row, {**row, "rating": rating} if won and not index else None)
            )
        return ids

    def ratings(self) -> list[int]:
        return [self.rng.between(8, 10), self.rng.between(5, 7), self.rng.between(1, 4)]

    def rate(self, name: str, ratings: Sequence[int], batches: Sequence[Batch]) -> None:
        for label, rating, batch in zip(self.prompt(name, ratings), ratings, batches, strict=True):
            self.judge.ask(batch, label, rating)


def generate(rng: Rng, hidden: bool) -> Dataset:
    contest = Contest(rng)
    for _ in range(3 if hidden else 1):
        for add in (ordinary, scales, joins, retries):
            add(contest)
    extremes(contest)
    known = calibrate(contest)
    requests, results = contest.judge.logs()
    files = {
        "requests.jsonl": jsonl(requests),
        "results.jsonl": jsonl(results),
        "calibration.json": known,
    }
    return Dataset(arrange(rng, contest.cases, id_field=None), files)


def ordinary(contest: Contest) -> None:
    rng, judge = contest.rng, contest.judge
    for _ in range(16):
        contest.rate("ordinary prompts", contest.ratings(), rng.picks(judge.plain, 3))
    for _ in range(3):
        best, _, worst = contest.ratings()
        contest.rate("ties", [best, best, best, worst], rng.picks(judge.plain, 4))
        ratings = sorted(rng.sample(range(1, 5), 3), reverse=True)
        contest.rate("weak batch", ratings, [judge.weak] * 3)
    failed, lost = contest.prompt("unrated prompts", contest.ratings()[:2], won=False)
    judge.ask(rng.pick(judge.plain), failed, None)
    judge.never_answer(lost)


def scales(contest: Contest) -> None:
    rng, judge = contest.rng, contest.judge
    for name, batches in [
        ("reversed scales", judge.reversed),
        ("stretched scales", judge.stretched),
    ]:
        for batch in batches:
            contest.rate(name, contest.ratings(), [batch] * 3)
            contest.rate(name, contest.ratings(), [rng.pick(judge.plain), batch, batch])


def joins(contest: Contest) -> None:
    rng, judge = contest.rng, contest.judge
    for batch in rng.sample(judge.plain, 3):
        best, _, worst = contest.ratings()
        winner, loser = contest.prompt("results out of order", [best, worst])
        judge.answer_out_of_order(judge.ask(batch, winner, best), judge.ask(batch, loser, worst))
    for _ in range(2):
        early, late = sorted(rng.sample(judge.plain, 2), key=judge.batches.index)
        best, _, worst = contest.ratings()
        winner, loser = contest.prompt("reused request ids", [best, worst])
        judge.ask(late, loser, worst).request_id = judge.ask(early, winner, best).request_id


def retries(contest: Contest) -> None:
    rng, judge = contest.rng, contest.judge
    west, *_, east = sorted(judge.plain, key=lambda batch: batch.offset_hours)
    days = 3_000

    def retry(
        name: str, before: Batch, after: Batch, wait: int, failing: int | None = None
    ) -> None:
        """The winner is sent twice. Unless a call fails, the first rating is out of date."""
        best, second, worst = contest.ratings()
        winner, rival = contest.prompt(name, [best, second])
        first, last = {None: (worst, best), 0: (None, best), 1: (best, None)}[failing]
        minute = rng.between(1, 6_000)
        judge.ask(before, winner, first, minute)
        judge.ask(after, winner, last, minute + wait)
        judge.ask(rng.pick(judge.plain), rival, second)

    for before, after in [(west, east), (east, west)]:
        retry("retries", before, after, days)
        retry("retries", before, after, days, failing=0)
        retry("failed retries", before, after, days, failing=1)
        retry("time zones", before, after, rng.between(5, 100))
    retry("retries on another scale", west, rng.pick(judge.reversed), days)
    retry("retries on another scale", east, rng.pick(judge.stretched), days)

    # The latest rating counts even when it is the lower.
    best, second, worst = contest.ratings()
    winner, demoted = contest.prompt("retries", [second, worst])
    judge.ask(west, winner, second)
    judge.ask(east, demoted, best, 1)
    judge.ask(west, demoted, worst, days)


def extremes(contest: Contest) -> None:
    rng, judge = contest.rng, contest.judge
    for rating in range(1, 11):
        contest.rate("stretched scales", [rating], judge.stretched[-1:])
    for batch in [*judge.reversed, *judge.stretched[:-1]]:
        for rating in (1, 10):
            contest.rate("ends of a scale", [rating], [batch])
    contest.rate("ties across scales", [7, 7, 7], [judge.plain[0], *judge.stretched[-2:]])
    contest.rate("ties across scales", [6, 6, 6], [judge.stretched[-1], *judge.plain[:2]])
    # Fractional scores convert with a float's error, which must break no tie either way.
    for batch, rating, step in product(judge.stretched[-4::3], (3, 4, 7, 8), (1, -1)):
        contest.rate("ties across scales", [rating] * 2, [batch, judge.plain[0]][::step])
    # An answer with no rating does not stand in the way of a poor one.
    winner, failed, lost = contest.prompt("unrated prompts", [1, 9, 8])
    judge.ask(judge.plain[0], winner, 1)
    judge.ask(judge.plain[0], failed, None)
    judge.never_answer(lost)
    judge.never_answer(winner)
    for status in FAILURES:
        [failed] = contest.prompt("unrated prompts", [9], won=False)
        judge.ask(judge.plain[0], failed, None).failure = status
    # Joined to the names of their batches, these two request ids read the same.
    short, long = judge.plain[:2]
    one, other = (contest.prompt("reused request ids", [rating])[0] for rating in (9, 2))
    judge.ask(short, one, 9).request_id = long.name[-1] + judge.ask(long, other, 2).request_id
    # These two are the same only as numbers.
    one, other = (contest.prompt("ordinary prompts", [rating])[0] for rating in (9, 2))
    judge.ask(long, one, 9).request_id = "0" + judge.ask(long, other, 2).request_id
    # The last of several calls is later by under a second, or by less than an odd offset.
    by_offset = sorted(judge.batches, key=lambda batch: batch.offset_hours)
    odd = next(batch for batch in by_offset if batch.offset_hours == 5.5)
    for before, after in [*[(judge.plain[0],) * 2] * 4, (odd, by_offset[0]), (by_offset[0], odd)]:
        [winner] = contest.prompt("close finishes", [6])
        minute = rng.between(1, 6_000)
        for seconds, rating in [(1e-6, 3), (2e-6, 9), (3e-6, 2), (4e-6, 8)]:
            judge.ask(before, winner, rating, minute).seconds = seconds
        judge.ask(after, winner, 6, minute).seconds = 5e-6
    # Prompts that differ at all are different prompts, whatever their answers.
    prompt, answer = contest.cases[0].row["prompt"], contest.cases[0].row["answer"]
    for other in [prompt.upper(), f"{prompt} ", prompt.replace(" ", "  ", 1), *awkward(prompt)]:
        contest.rate("similar prompts", [5], judge.plain[:1])
        case = contest.cases[-1]
        case.row |= {"prompt": other, "answer": answer if other.isupper() else f"{other} "}
        case.expected |= case.row
    # An empty answer competes like any other.
    for blank in ["", " \n"]:
        contest.rate("ordinary prompts", [2, 1], judge.plain[:2])
        case = contest.cases[-2]
        case.row["answer"] = case.expected["answer"] = blank


def calibrate(contest: Contest) -> dict[str, int]:
    rng, judge = contest.rng, contest.judge
    # An ordinary answer wins its prompt although a calibration item is better.
    winner, best, worst, twin = contest.prompt("calibration items", [6, 10, 3, 6])
    contest.cases[-1].row["answer"] = contest.cases[-4].row["answer"]
    judge.ask(rng.pick(judge.plain), winner, 6)
    judge.ask(rng.pick(judge.plain), best, 10)
    known = {best: 10, worst: 3, twin: 6}
    for pair in ([9, 2], [7, 5], [8, 1]):
        known.update(zip(contest.prompt("calibration items", pair, won=False), pair, strict=True))
    for batch, count in zip(judge.batches, rng.cover([2, 3, 4], len(judge.batches)), strict=True):
        is_sparse = count == 2
        for label in rng.sample(list(known)[is_sparse:], count):
            for _ in range(1 if is_sparse else rng.between(1, 3)):
                judge.ask(batch, label, known[label])
        if is_sparse:
            judge.ask(batch, best, None)
    return dict(sorted(known.items()))
