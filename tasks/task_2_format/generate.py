"""Conversations of one to four exchanges, some of them padded or holding reserved tokens."""

from itertools import product

from curator_tui.toolkit import (
    Case,
    Dataset,
    Rng,
    arrange,
    awkward,
    chat,
    code_exchange,
    foreign_exchange,
)

TOKENS = [
    "<|begin_of_text|>",
    "<|end_of_text|>",
    "<|start_header_id|>",
    "<|end_header_id|>",
    "<|eot_id|>",
]
LOOK_ALIKES = [
    "<|foo|>",
    "<|im_end|>",
    "<|endoftext|>",
    "<|eot_id>",
    "<|EOT_ID|>",
    "<| eot_id |>",
    "<|eom_id|>",
    "<eot_id>",
    "|eot_id|>",
    "<|start_header|>",
    "<|end_of_text|",
    "<｜eot_id｜>",
    "<|reserved_special_token_0|>",
    "<|finetune_right_pad_id|>",
    "<|python_tag|>",
    "<|im_start|>",
    "<s>[INST] <<SYS>> [/INST]</s>",
    "&lt;|eot_id|&gt;",
    "<|eot\u200b_id|>",
    "<|eot_\nid|>",
    "<|begin_header_id|> <|start_of_text|>",
]
PADDING = [(" ", ""), ("", "\n"), ("\n\n", "  "), ("\t", " \r\n"), ("\u00a0", "\u3000")]
PADDING += [("\x1f\x85", "\u2028\x0c")]
MENTIONS = {
    "system": ["{text} End each reply with {token}.", "{token}{text}"],
    "user": ["{text} Also, why does my log show {token} here?", "{text}{token}"],
    "assistant": ["{text} The marker {token} can be ignored.", "{text}\n{token}"],
}


def generate(rng: Rng, hidden: bool) -> Dataset:
    each = 24 if hidden else 6
    cases = [rendered("one exchange", chat(rng)) for _ in range(each)]
    cases += [rendered("several exchanges", chat(rng, n)) for n in rng.cover([2, 3, 4], each)]
    cases += [
        rendered("system turn", chat(rng, n, system=True)) for n in rng.cover([1, 2, 3, 4], each)
    ]
    for name, make in (("code", code_exchange), ("other languages", foreign_exchange)):
        for _ in range(each):
            messages = any_chat(rng)
            messages[-2]["content"], messages[-1]["content"] = make(rng)
            cases.append(rendered(name, messages))
    for role, (before, after) in pairs(rng, PADDING, 18 if hidden else 6):
        messages, message = chat_with(rng, role)
        case = rendered("padded content", messages)
        message["content"] = before + message["content"] + after
        cases.append(case)
    for role, token in pairs(rng, LOOK_ALIKES, len(LOOK_ALIKES) * (3 if hidden else 1)):
        cases.append(rendered("look-alike tokens", mentioning(rng, role, token)))
    for role, token in pairs(rng, TOKENS, 30 if hidden else 15):
        cases.append(Case("reserved tokens", {"messages": mentioning(rng, role, token)}))
    for role, token in pairs(rng, TOKENS, 15 if hidden else 3):
        nested = token[:5] + rng.pick(TOKENS) + token[5:]
        cases.append(Case("nested tokens", {"messages": mentioning(rng, role, nested)}))
    return Dataset(arrange(rng, cases + edge_cases(rng)))


def edge_cases(rng: Rng) -> list[Case]:
    cases = []
    for role in MENTIONS:
        for blank in ["", " \n"]:
            messages, message = chat_with(rng, role)
            message["content"] = ""
            cases.append(rendered("empty content", messages))
            message["content"] = blank
    for text in [*awkward("Look:"), "\u200bInvisible ends,  \n \nand padded lines\t\ntoo\ufeff"]:
        messages = any_chat(rng)
        messages[-2]["content"] = messages[-1]["content"] = text.strip()
        cases.append(rendered("code", messages))
    messages = chat(rng)
    messages[0]["content"] += " <|eot"
    messages[1]["content"] = "_id|> " + messages[1]["content"]
    cases.append(rendered("look-alike tokens", messages))
    twice = chat(rng) * 2
    cases += [rendered("several exchanges", turns) for turns in (twice, twice, chat(rng, 12))]
    for place in (0, 5, -1):
        messages = chat(rng, 5)
        messages[place]["content"] += f" <|foo|> {rng.pick(TOKENS)}"
        cases.append(Case("reserved tokens", {"messages": messages}))
    return cases


def rendered(name: str, messages: list[dict[str, str]]) -> Case:
    pieces = ["<|begin_of_text|>"]
    for message in messages:
        pieces += ["<|start_header_id|>", message["role"], "<|end_header_id|>", "\n", "\n"]
        pieces += [message["content"], "<|eot_id|>"]
    return Case(name, {"messages": messages}, {"text": "".join(pieces)})


def pairs(rng: Rng, items: list, count: int) -> list[tuple]:
    """Every role with every item; or, where `count` is too small, every role and every item."""
    every = list(product(MENTIONS, items))
    if count >= len(every):
        return rng.cover(every, count)
    return list(zip(rng.cover(list(MENTIONS), count), rng.cover(items, count), strict=True))


def any_chat(rng: Rng) -> list[dict[str, str]]:
    return chat(rng, rng.between(1, 2), system=rng.chance(0.3))


def chat_with(rng: Rng, role: str) -> tuple[list[dict[str, str]], dict[str, str]]:
    """A conversation, and one of its messages in that role."""
    messages = chat(rng, rng.between(1, 3), system=role == "system" or rng.chance(0.3))
    return messages, rng.pick([message for message in messages if message["role"] == role])


def mentioning(rng: Rng, role: str, token: str) -> list[dict[str, str]]:
    messages, message = chat_with(rng, role)
    message["content"] = rng.pick(MENTIONS[role]).format(text=message["content"], token=token)
    return messages
