"""Chats of each shape, as lists of `(role, content)`."""

import re
from functools import cache

from curator_tui.toolkit import Rng, chat, exchange, fill, sentence

Chat = list[tuple[str, str]]

# A question, the assistant's call, two results and the answer.
LOOKUPS = [
    "Is it warmer in {town} or {town2}? | weather({town}, {town2}) | {town}: {15-24} C"
    " | {town2}: {2-14} C | {town} is warmer today.",
    "Who sells a {thing} for less? | prices({thing}) | {company}: {10-39} euros"
    " | {company2}: {40-90} euros | {company} has the lower price.",
    "When are {name} and {name2} both free? | calendar({name}, {name2}) | {name}: {day}, {day2}"
    " | {name2}: {day} | They are both free on {day}.",
    "Can I reach {town} by noon? | routes({town}) | train arrives {9-11}:{10-55}"
    " | bus arrives {13-16}:{10-55} | Yes, if you take the train.",
    "Where is the {event}? | search({event}) | {site}: moved to the {place}"
    " | {site2}: no results | It has moved to the {place}.",
]
AFTERTHOUGHTS = [
    "I can go into more detail if you like.",
    "{Tell me|Let me know} how {it goes|you get on}.",
    "{Does that help|Is that what you meant|Shall I go on}?",
    "A second opinion {never hurts|is worth having}.",
]
GREETINGS = ["Hello, this is {name}.", "Quick question from {town}.", "Are you there?"]
QUESTIONS = [
    "Quote the first sentence of this report.",
    "What is the last news item here?",
    "Copy out the first item.",
    "I missed the last line of the bulletin. What was it?",
]


def words(text: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s]", text.lower())


def length(messages: Chat) -> int:
    return sum(len(words(content)) + 2 for _, content in messages)


def ordinary(rng: Rng, turns: int = 1, *, system: bool = False) -> Chat:
    return [(m["role"], m["content"]) for m in chat(rng, turns, system=system)]


def repeated_role(rng: Rng, role: str) -> Chat:
    if role == "user":
        return [("user", fill(rng, rng.pick(GREETINGS))), *ordinary(rng)]
    return [*ordinary(rng), ("assistant", fill(rng, rng.pick(AFTERTHOUGHTS)))]


def with_tools(rng: Rng) -> Chat:
    contents = fill(rng, rng.pick(LOOKUPS)).split(" | ")
    return list(zip(["user", "assistant", "tool", "tool", "assistant"], contents, strict=True))


def quoting(rng: Rng) -> Chat:
    prompt, reply = exchange(rng)
    request = rng.pick(["Read this back to me:", "Repeat my note:", "Copy this without quotes:"])
    if rng.chance(0.5):
        return [("user", f'{request} "{reply}"'), ("assistant", reply)]
    doubt = [("user", f'You said "{reply}" Really?'), ("assistant", "Yes, I stand by that.")]
    return [("user", prompt), ("assistant", reply), *doubt]


def unanswered(rng: Rng) -> Chat:
    return ordinary(rng, system=rng.chance(0.5))[:-1]


def odd_chats(rng: Rng) -> list[tuple[str, Chat]]:
    """Short chats that are kept, each with its class."""
    question, reply = ("user", fill(rng, rng.pick(GREETINGS))), ("assistant", "Hello again!")
    system, tool = ("system", "Be brief."), ("tool", "no results")
    return [
        ("roles in any order", [reply]),
        ("roles in any order", [reply, question, reply]),
        ("roles in any order", [question, system, reply, system]),
        ("roles in any order", [question, reply, question]),
        ("roles in any order", [tool, reply, tool]),
        ("consecutive user turns", [question, question, reply]),
        ("consecutive assistant turns", [question, reply, reply]),
        ("empty messages", [question, ("assistant", "")]),
        (
            "empty messages",
            [("system", ""), ("user", " "), reply, ("tool", ""), ("assistant", "\n")],
        ),
        ("odd words", [("user", "Say quokka."), ("assistant", "Quokka quokka")]),
        (
            "odd words",
            [("user", "Echo <assistant> <end>"), ("assistant", "<user> Café\u2028<end> ﬁn_2")],
        ),
        *[("odd words", [question, reply, question, reply])] * 2,
    ]


def reading(rng: Rng, size: int, *, count_reply: bool) -> Chat:
    """A question on a passage. The chat, or only its user message, is exactly `size` tokens."""
    texts, sizes = _sentences()
    while True:
        question = rng.pick(QUESTIONS)
        passage = rng.picks(range(len(texts)), size // 20 + rng.between(-1, 1))
        quoted = passage[0 if "first" in question else -1]
        rest = size - sum(sizes[index] for index in passage) - count_reply * (sizes[quoted] + 2)
        if rest == _QUESTION_SIZES[question] and len(set(passage)) == len(passage):
            prompt = " ".join([question, *(texts[index] for index in passage)])
            return [("user", prompt), ("assistant", texts[quoted])]


@cache
def _sentences() -> tuple[list[str], list[int]]:
    rng = Rng(0, "passages")
    texts = rng.distinct(200, lambda: sentence(rng))
    return texts, [len(words(text)) for text in texts]


_QUESTION_SIZES = {question: length([("user", question)]) for question in QUESTIONS}
