"""Chats that fit `max_length`, and chats built so that the cut falls at a chosen token."""

from collections.abc import Callable

from chats import (
    Chat,
    length,
    odd_chats,
    ordinary,
    quoting,
    reading,
    repeated_role,
    unanswered,
    with_tools,
    words,
)

from curator_tui.toolkit import Case, Dataset, Rng, arrange

SPECIAL = ["<end>", "<unk>", "<system>", "<user>", "<assistant>", "<tool>"]
UNKNOWN = "quokka"
DROPPED = {"no reply", "other speakers only", "reply cut off"}


def generate(rng: Rng, hidden: bool) -> Dataset:
    limit = rng.shared.sample([80, 88, 96, 104, 112], 2)[hidden]

    def fitting(make: Callable[[], Chat]) -> Chat:
        while length(messages := make()) >= limit:
            pass
        return messages

    chats: list[tuple[str, Chat]] = []
    for turn in range(6 if hidden else 3):
        chats += {
            "one exchange": reading(rng, limit - turn, count_reply=True)
            if turn % 2
            else fitting(lambda: ordinary(rng)),
            "several exchanges": fitting(lambda: ordinary(rng, 2)),
            "system turns": fitting(lambda: ordinary(rng, system=True)),
            "consecutive assistant turns": fitting(lambda: repeated_role(rng, "assistant")),
            "consecutive user turns": fitting(lambda: repeated_role(rng, "user")),
            "tool turns": fitting(lambda: with_tools(rng)),
            "quoted replies": fitting(lambda: quoting(rng)),
            "no reply": unanswered(rng),
            "exact length": reading(rng, limit, count_reply=True),
            "reply cut short": reading(rng, limit + [1, 3, 6][turn % 3], count_reply=True),
            "one target left": reading(rng, limit - 2, count_reply=False),
            "reply cut off": reading(rng, limit + [-1, 0, 7][turn % 3], count_reply=False),
        }.items()

    chats += odd_chats(rng)
    for roles in [("system", "tool"), ("user", "user"), ("user", "tool", "system")]:
        chats.append(("other speakers only", [(role, "Are you there?") for role in roles]))
    greeting = [("user", "Hello."), ("assistant", "Hello!")]
    for past in (-1, 0, 9):
        later = reading(rng, limit - length(greeting) + past, count_reply=False)
        chats.append(("cut after a reply", greeting + later))

    used = {word for _, messages in chats for _, content in messages for word in words(content)}
    # The id 0 goes to a word that is the only target of some row.
    first = next(words(chat[-1][1])[0] for name, chat in chats if name == "one target left")
    vocabulary = [first, *rng.shuffled(SPECIAL), *sorted(used - {UNKNOWN, first})]
    ids = {token: index for index, token in enumerate(vocabulary)}
    cases = [
        Case(
            name,
            {"messages": [{"role": role, "content": content} for role, content in messages]},
            None if name in DROPPED else example(messages, ids, limit),
        )
        for name, messages in chats
    ]
    files = {"vocab.txt": "\n".join([*vocabulary, ""]), "config.json": {"max_length": limit}}
    return Dataset(arrange(rng, cases), files=files)


def example(messages: Chat, ids: dict[str, int], limit: int) -> dict[str, list[int]]:
    """Lay each token out with who said it: nobody for a role token, and `pad` for padding."""
    slots: list[tuple[str, str]] = []
    for role, content in messages:
        slots += [(f"<{role}>", ""), *((word, role) for word in [*words(content), "<end>"])]
    slots = (slots + [("<end>", "pad")] * limit)[:limit]
    slots = [("<unk>" if token == UNKNOWN else token, speaker) for token, speaker in slots]
    return {
        "input_ids": [ids[token] for token, _ in slots],
        "attention_mask": [int(speaker != "pad") for _, speaker in slots],
        "labels": [ids[token] if speaker == "assistant" else -100 for token, speaker in slots],
    }
