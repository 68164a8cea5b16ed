"""Sentences with slots."""

import re
import tomllib
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from curator_tui.toolkit.rng import Rng

_SLOT = re.compile(r"\{\{|\}\}|\{([^{}]+)\}")
_RANGE = re.compile(r"(\d+)-(\d+)")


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
