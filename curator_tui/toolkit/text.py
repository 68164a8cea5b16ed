"""Fictional training text: prompts with completions that fit them, chats and documents."""

from functools import cache

from curator_tui.toolkit.rng import Rng
from curator_tui.toolkit.templates import corpus, fill

_BETWEEN = " => "
_STOCK_PER_TEMPLATE = 16


def exchange(rng: Rng) -> tuple[str, str]:
    """A prompt and its completion, each one line of ASCII."""
    return rng.pick(_stock())


def exchanges(rng: Rng, count: int) -> list[tuple[str, str]]:
    """Exchanges whose prompts all differ."""
    stock = _stock()
    if count <= len(stock):
        return rng.sample(stock, count)
    found = dict(stock)
    while len(found) < count:
        prompt, completion = _pair(rng, "everyday")
        found[f"{sentence(rng)} {prompt}" if prompt in found else prompt] = completion
    return rng.shuffled(found.items())


def code_exchange(rng: Rng) -> tuple[str, str]:
    """A request for code, and code of several lines with indents, braces or backslashes."""
    return _pair(rng, "code")


def foreign_exchange(rng: Rng) -> tuple[str, str]:
    """An exchange in another language. Both sides are NFC and hold characters outside ASCII."""
    return _pair(rng, "foreign")


def chat(rng: Rng, turns: int = 1, *, system: bool = False) -> list[dict[str, str]]:
    """Messages: `turns` pairs of a user's and an assistant's, after an optional system turn."""
    messages = []
    if system:
        instruction = fill(rng, rng.pick(corpus("prose")["system"]))
        messages.append({"role": "system", "content": instruction})
    for prompt, completion in rng.picks(_stock(), turns):
        messages.append({"role": "user", "content": prompt})
        messages.append({"role": "assistant", "content": completion})
    return messages


def sentence(rng: Rng) -> str:
    """A sentence of local news in ASCII, one of many millions."""
    return fill(rng, rng.pick(corpus("prose")["sentences"]))


def paragraph(rng: Rng, sentences: int = 3) -> str:
    """Sentences about one town, on one line."""
    templates = rng.sample(corpus("prose")["sentences"], sentences)
    town = fill(rng, "{town}")
    return " ".join([fill(rng, template, town=town) for template in templates])


def document(rng: Rng, paragraphs: int = 3) -> str:
    """Paragraphs of two to four sentences, with a blank line between them."""
    return "\n\n".join([paragraph(rng, rng.between(2, 4)) for _ in range(paragraphs)])


def _pair(rng: Rng, kind: str) -> tuple[str, str]:
    prompt, completion = fill(rng, rng.pick(corpus("exchanges")[kind])).split(_BETWEEN)
    return prompt, completion


@cache
def _stock() -> list[tuple[str, str]]:
    """Exchanges made once for all seeds, since picking one is far quicker than filling one."""
    rng = Rng(0, "stock")
    templates = corpus("exchanges")["everyday"] * _STOCK_PER_TEMPLATE
    return list(dict(fill(rng, template).split(_BETWEEN) for template in templates).items())
