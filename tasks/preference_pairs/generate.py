"""Pairs built from a prompt, a better and a worse ending, then joined into two conversations."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal

from curator_tui.toolkit import Case, Dataset, Rng, arrange, awkward, chat, exchange, fill

Messages = list[dict[str, str]]
Score = Decimal | float | None
Scores = tuple[Score, Score]

WEAK_REPLIES = [
    "{Hard|Difficult|Impossible} to say. {It depends|Opinions differ|Every case is different}.",
    "You could {look that up online|ask a friend|try a library}, I suppose.",
    "{Sorry|Unfortunately}, I {do not know much about that|cannot think of anything useful}.",
    "Just do {whatever feels right|what everyone else does|the obvious thing}.",
    "{Why not|Maybe} take up {hobby} instead of worrying about it?",
    "Ask {name} on {day}; that is more their sort of thing.",
    "People in {town} have argued about that for years.",
    "No idea, but a {job} {might|would probably} know.",
]
OPENINGS = ["Good question. ", "Happy to help. ", "Here is my view. ", "Thanks for asking. "]
FOLLOW_UPS = ["Thanks, I will try that.", "Is there anything else to know?", "Are you sure?"]
SIGN_OFFS = ["That is all I would add.", "I think so. Good luck!", "Let me know how it goes."]


@dataclass(frozen=True)
class Pair:
    prompt: Messages
    better: Messages
    worse: Messages


def generate(rng: Rng, hidden: bool) -> Dataset:
    # As a float, each of these is a little less than it should be.
    margin = Decimal(rng.shared.sample(["0.3", "0.6", "0.7", "1.2"], 2)[hidden])
    tenths = [Decimal(number) / 10 for number in range(1, 80)]
    inexact = rng.pick([n for n in tenths if float(n + margin) - float(n) > float(margin)])

    def apart(gap: Decimal | int) -> Scores:
        low = Decimal(rng.between(2, int(2 * (9 - gap)))) / 2
        return low + gap, low

    def clear() -> Scores:
        return apart(margin + rng.between(1, 4))

    cases = []
    for turn in range(12 if hidden else 3):
        rated = rng.pick([0, 0, 4, 7.5, 9])
        by_scores: dict[str, tuple[Scores, bool]] = {
            "ordinary pairs": (clear(), True),
            "two-digit scores": ((10, rng.between(4, 16) / 2), True),
            "zero scores": ((rng.between(4, 19) / 2, 0), True),
            "missing scores": ([(rated, None), (None, rated), (None, None)][turn % 3], False),
            "ties": (apart([margin, 0, margin / 2][turn % 3]), False),
            "narrow wins": (apart(margin + Decimal("0.1")), True),
        }
        for name, (scores, keep) in by_scores.items():
            cases.append(make_case(rng, name, plain(rng), scores, keep, swap=turn % 2 == 1))
        for name, (build, keep) in SHAPES.items():
            pair = build(rng)
            if not keep and turn % 4 > 1:
                pair = Pair(pair.prompt, pair.worse, pair.better)
            cases.append(make_case(rng, name, pair, clear(), keep, swap=turn % 2 == 1))
    for swap in (False, True):
        for name, scores, keep in [
            ("narrow wins", (5 + margin + Decimal("1e-23"), 5), True),
            ("ties", (inexact + margin, inexact), False),
            ("two-digit scores", (100, 85.5), True),
            ("negative scores", (-1, -4.5), True),
            ("negative scores", (2, -9), True),
            ("negative scores", (0.7, -0.7), True),
            ("zero scores", (0, -3), True),
            ("ties", (0, 0), False),
            ("ties", (-2, -2 - margin), False),
            ("missing scores", (9, None), False),
        ]:
            cases.append(make_case(rng, name, plain(rng), scores, keep, swap=swap))
        for name, pair, keep in odd_pairs(rng):
            turned = Pair(pair.prompt, pair.worse, pair.better) if swap else pair
            cases.append(make_case(rng, name, turned, clear(), keep, swap=rng.chance(0.5)))
    cases += [cases[0]] * 2
    return Dataset(arrange(rng, cases), files={"config.json": {"tie_margin": float(margin)}})


def make_case(rng: Rng, name: str, pair: Pair, scores: Scores, keep: bool, *, swap: bool) -> Case:
    better, worse = "ba" if swap else "ab"
    spelt = [None if score is None else spell(rng, score) for score in scores]
    # The order of a message's fields means nothing.
    turned = [dict(reversed(message.items())) for message in pair.prompt]
    row = {
        f"conversation_{better}": pair.prompt + pair.better,
        f"conversation_{worse}": (turned if name == "multi-turn prompts" else pair.prompt)
        + pair.worse,
        f"score_{better}": spelt[0],
        f"score_{worse}": spelt[1],
    }
    expected = {"prompt": pair.prompt, "chosen": pair.better, "rejected": pair.worse}
    return Case(name, dict(sorted(row.items())), expected if keep else None)


def spell(rng: Rng, score: Decimal | float) -> str:
    text = f"{Decimal(str(score)).normalize():f}"
    return rng.pick([text, text + ("0" if "." in text else ".0")])


def said(role: str, content: str) -> Messages:
    return [{"role": role, "content": content}]


def plain(rng: Rng, turns: int = 1) -> Pair:
    """Two replies that differ from their first letter."""
    *prompt, reply = chat(rng, turns, system=rng.chance(0.2))
    weak = reply["content"]
    while weak[0] == reply["content"][0]:
        weak = fill(rng, rng.pick(WEAK_REPLIES)) if rng.chance(0.7) else exchange(rng)[1]
    return Pair(prompt, [reply], said("assistant", weak))


def same_opening(rng: Rng) -> Pair:
    pair, opening = plain(rng), rng.pick(OPENINGS)
    better, worse = (opening + side[0]["content"] for side in (pair.better, pair.worse))
    return Pair(pair.prompt, said("assistant", better), said("assistant", worse))


def cut_short(rng: Rng) -> Pair:
    pair = plain(rng)
    text = pair.better[0]["content"]
    return replace(pair, worse=said("assistant", text[: len(text) // 2]))


def longer_endings(rng: Rng) -> Pair:
    pair = plain(rng)
    tail = said("user", rng.pick(FOLLOW_UPS)) + said("assistant", rng.pick(SIGN_OFFS))
    return Pair(pair.prompt, pair.better + tail, pair.worse + tail)


def identical(rng: Rng) -> Pair:
    return Pair(chat(rng, rng.between(1, 2)), [], [])


def prefix_only(rng: Rng) -> Pair:
    pair = plain(rng, rng.between(1, 2))
    return replace(pair, worse=[])


def different_questions(rng: Rng) -> Pair:
    first = second = chat(rng)
    while second[0] == first[0]:
        second = chat(rng)
    return Pair(chat(rng, rng.between(0, 1)), first, second)


def odd_pairs(rng: Rng) -> list[tuple[str, Pair, bool]]:
    pair = plain(rng)
    asked, good, bad = pair.prompt, pair.better, pair.worse
    text, more = good[0]["content"], said("user", rng.pick(FOLLOW_UPS))
    padded, spaced, accented, escaped = awkward(text)
    question = said("user", padded + spaced)
    brief, long = said("system", "Be brief."), said("system", "Explain in full.")
    return [
        ("small differences", Pair(asked, good, said("assistant", padded)), True),
        ("small differences", Pair(asked, good, said("assistant", text.upper())), True),
        (
            "small differences",
            Pair(question, said("assistant", accented), said("assistant", escaped)),
            True,
        ),
        (
            "small differences",
            Pair(asked, said("assistant", "Caf\u00e9"), said("assistant", "Cafe\u0301")),
            True,
        ),
        ("uneven endings", Pair(asked + said("user", "") + asked, good, bad), True),
        ("uneven endings", Pair(asked, good, said("assistant", "")), True),
        ("uneven endings", Pair(asked, good + more + good, bad), True),
        ("uneven endings", Pair(asked, good + more, bad + more + bad + more), True),
        ("uneven endings", Pair(asked + good, good, bad), True),
        ("uneven endings", Pair(brief, good, bad), True),
        ("prefix only", Pair(asked + good, more + good, []), False),
        ("prefix only", Pair(asked + good, bad, []), False),
        ("different roles", Pair(asked, good + good, said("user", text) + bad), False),
        ("different roles", Pair(asked, good, said("tool", "no results") + bad), False),
        ("different roles", Pair(asked, good, brief + bad), False),
        ("different questions", Pair([], brief + more + good, long + more + bad), False),
        ("different questions", Pair([], brief + more + good, more + bad), False),
        (
            "different questions",
            Pair([], said("user", text) + good, said("user", padded) + bad),
            False,
        ),
    ]


# Each class's builder, and whether its pairs are kept.
SHAPES: dict[str, tuple[Callable[[Rng], Pair], bool]] = {
    "same opening": (same_opening, True),
    "reply cut short": (cut_short, True),
    "multi-turn prompts": (lambda rng: plain(rng, rng.between(2, 3)), True),
    "longer endings": (longer_endings, True),
    "identical conversations": (identical, False),
    "prefix only": (prefix_only, False),
    "different questions": (different_questions, False),
}
