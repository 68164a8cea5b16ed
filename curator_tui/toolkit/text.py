"""Fictional training text (exchanges, chats and documents), and the templates that make it."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from curator_tui.toolkit.rng import Rng

_BETWEEN = " => "
_STOCK_PER_TEMPLATE = 16
_SLOT = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")
_RANGE = re.compile(r"(\d+)-(\d+)")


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


def awkward(text: str) -> list[str]:
    """Forms of a text that careless code would trim, normalise, unescape or cut short."""
    return [
        f" {text}\n",
        f"\t{text}  Two spaces,\r\na new line\n\n\nand a gap. ",
        f"{text} Cafe\u0301, café, ﬁne, ½, Ａ, “so” \u2028\u00a0\u200b\ufeff🙂",
        f'{text} "Quoted", C:\\new\\1, &amp; <b>{{x}}</b> 100%s $y',
    ]


def _pair(rng: Rng, kind: str) -> tuple[str, str]:
    prompt, completion = fill(rng, rng.pick(corpus("exchanges")[kind])).split(_BETWEEN)
    return prompt, completion


@cache
def _stock() -> list[tuple[str, str]]:
    """Exchanges made once for all seeds, since picking one is far quicker than filling one."""
    rng = Rng(0, "stock")
    templates = corpus("exchanges")["everyday"] * _STOCK_PER_TEMPLATE
    return list(dict(fill(rng, template).split(_BETWEEN) for template in templates).items())


@cache
def corpus(name: str) -> dict[str, Any]:
    return tomllib.loads((Path(__file__).parent / "corpus" / f"{name}.toml").read_text("utf-8"))


def fill(rng: Rng, template: str, **values: object) -> str:
    """Fill each `{slot}`: a keyword, a word list, `{this|that}` or a range such as `{2-9}`.

    A word list gives one word for the whole template; `{name2}` is a second, different name.
    `{Name}` starts with a capital. `{{` and `}}` are braces.
    """
    pattern, slots = _compile(template)
    draw = rng.random
    chosen = {name: str(value) for name, value in values.items()}
    words = []
    for name, options, capital in slots:
        word = chosen.get(name)
        if word is None:
            if not options:
                raise ValueError(f"{{{name}}} is neither a keyword nor a word list")
            index = int(draw() * len(options))
            word = str(options[index])
            if name:
                if word in chosen.values():
                    word = _unused(options, index, chosen)
                chosen[name] = word
        words.append(word[:1].upper() + word[1:] if capital else word)
    return pattern.format(*words)


def _unused(options: Sequence[object], index: int, chosen: dict[str, str]) -> str:
    following = (str(options[index - step]) for step in range(len(options)))
    return next((word for word in following if word not in chosen.values()), str(options[index]))


@lru_cache(maxsize=4096)
def _compile(template: str) -> tuple[str, list[tuple[str, Sequence[object], bool]]]:
    """A pattern for `str.format`, and each slot's name, options and whether it has a capital."""
    slots: list[tuple[str, Sequence[object], bool]] = []

    def note(found: re.Match[str]) -> str:
        slot = found[1]
        if slot is None:
            return found[0]
        if "|" in slot:
            slots.append(("", slot.split("|"), False))
        elif span := _RANGE.fullmatch(slot):
            slots.append(("", range(int(span[1]), int(span[2]) + 1), False))
        else:
            name = slot[0].lower() + slot[1:]
            slots.append((name, _word_lists().get(name.rstrip("23"), ()), slot[0].isupper()))
        return "{}"

    return _SLOT.sub(note, template), slots


@cache
def _word_lists() -> dict[str, list[str]]:
    return {
        name: [" ".join(word.split()) for word in words.split(",")]
        for name, words in corpus("words").items()
    }
