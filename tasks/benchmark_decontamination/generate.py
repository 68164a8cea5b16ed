"""Everyday chats, and chats that quote a benchmark question or only seem to."""

import re
from collections.abc import Callable, Iterator
from functools import cache

from benchmark import Benchmark, Question
from wording import (
    CLOSE_ENDINGS,
    CLOSE_OPENING,
    EIGHT_TOKENS,
    ENDINGS,
    EXACT,
    INSTRUCTIONS,
    PASSAGES,
    QUOTING,
    REPLIES,
    SHORT_QUESTIONS,
    THREE_TOKENS,
)

from curator_tui.toolkit import (
    Case,
    Dataset,
    Rng,
    arrange,
    awkward,
    chat,
    fill,
    foreign_exchange,
    jsonl,
)

FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}


def generate(rng: Rng, hidden: bool) -> Dataset:
    if not hidden:
        return Dataset(*build(rng, size=200, rounds=1))
    large = cache(lambda: Dataset(*build(rng, size=10_000, rounds=12)))
    return Dataset(*build(rng, size=330, rounds=3), notes=large)


def build(rng: Rng, size: int, rounds: int) -> tuple[list[Case], dict[str, str]]:
    benchmark = Benchmark(rng)
    cases = [*short_questions(rng, benchmark), *boilerplate(rng, benchmark)]
    cases += [*exact_texts(benchmark), *counts(rng, benchmark), *layouts(rng, benchmark)]
    for _ in range(rounds):
        for make in (copies, excerpts, shared_runs):
            cases += make(rng, benchmark)
        cases += [judged("ordinary rows", turns(*foreign_exchange(rng))) for _ in range(4)]
    for _ in range(20):
        benchmark.add(benchmark.fresh())
    chats = (
        chat(rng, 1 + rng.chance(0.2), system=rng.chance(0.1)) for _ in range(size - len(cases))
    )
    others = [judged("ordinary rows", messages) for messages in chats]
    files = {"benchmark.jsonl": jsonl(rng.shuffled(benchmark.rows))}
    return arrange(rng, cases + others[20:], opening=others[:20]), files


def judged(name: str, messages: list[dict[str, str]], *matched: Question) -> Case:
    row = {"messages": messages}
    ids = sorted(label for question in matched for label in question.ids)
    return (
        Case(name, row, {"question_ids": ids}, "contaminated.jsonl")
        if ids
        else Case(name, row, row)
    )


def turns(prompt: str, reply: str) -> list[dict[str, str]]:
    return [{"role": "user", "content": prompt}, {"role": "assistant", "content": reply}]


def quote(rng: Rng, text: str, frames: list[str] = QUOTING) -> list[dict[str, str]]:
    return turns(fill(rng, rng.pick(frames), text=text), fill(rng, rng.pick(REPLIES)))


def hyphenated(text: str) -> str:
    return re.sub(r"([a-z]{2})([a-z]{2,})", "\\1\u00ad\\2", text)


def wrapped(text: str, gap: str = "\n") -> str:
    return re.sub(r"((?:\S+ ){4}\S+) ", f"\\1{gap}", text)


def copies(rng: Rng, benchmark: Benchmark) -> Iterator[Case]:
    disguises: list[tuple[str, Callable[[str], str]]] = [
        ("plain copies", str),
        (
            "case and punctuation",
            lambda text: text.upper().replace(" ", ", ", 9).replace(".", " -"),
        ),
        ("wrapped copies", wrapped),
        ("full-width copies", lambda text: text.translate(FULL_WIDTH)),
        ("soft hyphens", hyphenated),
    ]
    for name, disguise in disguises * 2:
        question = benchmark.add(benchmark.fresh())
        yield judged(name, quote(rng, disguise(question.text)), question)
    for _, disguise in disguises[-2:]:
        text = benchmark.fresh()
        yield judged("typeset questions", quote(rng, text), benchmark.add(text, disguise(text)))

    first, second, third = (benchmark.add(benchmark.fresh()) for _ in range(3))
    setting = turns(fill(rng, "Set me a puzzle for {day}."), f"Here you go: {second.text} Enjoy.")
    system = {"role": "system", "content": f"Tutor the user on this: {third.text} Be kind."}
    yield judged("any turn", chat(rng, 2) + quote(rng, first.text), first)
    yield judged("any turn", chat(rng) + setting, second)
    yield judged("any turn", [system, *chat(rng)], third)
    yield judged("several questions", quote(rng, first.text) + setting, first, second)


def excerpts(rng: Rng, benchmark: Benchmark) -> Iterator[Case]:
    question = benchmark.add(benchmark.fresh())
    words, start = question.text.split(), rng.between(1, 3)
    eight, seven, rest = (" ".join(words[start:][a:b]) for a, b in [(0, 8), (0, 7), (7, 14)])
    yield judged("eight tokens", quote(rng, eight), question)
    yield judged("seven tokens", quote(rng, seven))
    yield judged("last run", quote(rng, eight, ENDINGS), question)
    yield judged("last run", quote(rng, " ".join(words[-8:])), question)
    yield judged("across messages", turns(fill(rng, rng.pick(ENDINGS), text=seven), f"{rest}?"))


def shared_runs(rng: Rng, benchmark: Benchmark) -> Iterator[Case]:
    text = benchmark.fresh()
    yield judged("listed twice", quote(rng, text), benchmark.add(text, text, text.lower()))

    passage = benchmark.fresh(templates=PASSAGES)
    questions = [benchmark.add(benchmark.fresh(passage)) for _ in range(4)]
    yield judged("shared passages", quote(rng, passage), *questions)

    # Four questions in six rows, which no boilerplate count may take for five.
    passage = benchmark.fresh(templates=PASSAGES)
    texts = [benchmark.fresh(passage) for _ in range(4)]
    questions = [benchmark.add(text) for text in texts[:2]]
    questions += [
        benchmark.add(text, text, text.upper().replace(" ", " - ", 1)) for text in texts[2:]
    ]
    yield judged("repeats are not boilerplate", quote(rng, passage), *questions)


def boilerplate(rng: Rng, benchmark: Benchmark) -> Iterator[Case]:
    for instruction, count in zip(rng.shuffled(INSTRUCTIONS), [5, 5, 9], strict=True):
        questions = [benchmark.add(benchmark.fresh(instruction)) for _ in range(count)]
        yield judged("boilerplate only", quote(rng, f"\n{instruction}\n"))
        yield judged("boilerplate only", quote(rng, f"{benchmark.fresh()}\n{instruction}\n"))
    yield judged("boilerplate and a question", quote(rng, questions[0].text), questions[0])


def short_questions(rng: Rng, benchmark: Benchmark) -> Iterator[Case]:
    for template in SHORT_QUESTIONS:
        question = benchmark.add(fill(rng, template))
        longer = question.text[:-1] + ("5?" if question.text[-2].isdigit() else "shire?")
        yield judged("short questions", quote(rng, question.text), question)
        yield judged("short look-alikes", quote(rng, longer))
        yield judged("short look-alikes", quote(rng, question.text.replace(" ", " exactly ", 1)))


def exact_texts(benchmark: Benchmark) -> Iterator[Case]:
    for name, text, matching, others in EXACT:
        question = benchmark.add(text)
        yield from (judged(name, turns(f"{one} Thanks.", "Noted."), question) for one in matching)
        yield judged("last run", turns("Set me a question.", text), question)
        yield from (judged("token look-alikes", turns(other, "Noted.")) for other in others)


def counts(rng: Rng, benchmark: Benchmark) -> Iterator[Case]:
    for text, longer in [(EIGHT_TOKENS, 4), (THREE_TOKENS, 5)]:
        whole = benchmark.add(text)
        for _ in range(longer):
            benchmark.add(f"{text} {benchmark.fresh(templates=PASSAGES)}")
    yield judged("boilerplate on one line", quote(rng, EIGHT_TOKENS))
    for ending in CLOSE_ENDINGS:
        benchmark.add(f"{CLOSE_OPENING} {ending}")
    yield judged("boilerplate on one line", quote(rng, CLOSE_OPENING))
    yield judged("short questions", quote(rng, THREE_TOKENS), whole)
    for text in ["Spell onomatopoeia backwards.", benchmark.fresh()]:
        question = benchmark.add(text, *[text] * 6)
        yield judged("repeats are not boilerplate", quote(rng, text), question)
    chant = "Red lorry, yellow lorry, blue lorry, green van."
    question = benchmark.add(" ".join([chant] * 8))
    yield judged("repeats within a question", quote(rng, chant), question)


def layouts(rng: Rng, benchmark: Benchmark) -> Iterator[Case]:
    first, second = (benchmark.add(benchmark.fresh()) for _ in range(2))
    short = benchmark.add("List five noble gases.")
    yield judged("any turn", [*chat(rng), {"role": "tool", "content": first.text}], first)
    yield judged("plain copies", quote(rng, "Still thinking. " * 300 + first.text), first)
    for gap in ["\n\n", "\r\n\r\n", "\n\n---\n\n"]:
        yield judged("wrapped copies", quote(rng, wrapped(first.text, gap)), first)
    yield judged("several questions", turns(first.text, first.text), first)
    together = f"{second.text} Next: {short.text} Next: {first.text}"
    yield judged("several questions", quote(rng, together), first, second, short)
    yield judged("across messages", turns("List five", "noble gases."))
    for text in [*awkward("Hello."), "", "?!", "?!"]:
        yield judged("ordinary rows", turns(text, text))
