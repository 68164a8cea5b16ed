"""A benchmark whose questions share no run of eight words unless they are meant to."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from wording import QUESTIONS

from curator_tui.toolkit import Rng, fill


@dataclass
class Question:
    text: str
    ids: list[str]


class Benchmark:
    def __init__(self, rng: Rng) -> None:
        self._rng = rng
        self._ids = iter(rng.distinct(2_000, lambda: fill(rng, "{dev|Test|val}-{1-2000}")))
        self._taken: set[str] = set()
        self.rows: list[dict[str, str]] = []

    def fresh(self, preamble: str = "", templates: Sequence[str] = QUESTIONS) -> str:
        """The text of a question. Only runs that lie within its preamble may occur elsewhere."""
        while True:
            text = f"{preamble} {fill(self._rng, self._rng.pick(templates))}".strip()
            own = _runs(text) - _runs(preamble)
            if self._taken.isdisjoint(own):
                self._taken |= own
                return text

    def add(self, text: str, *listed_as: str) -> Question:
        """List a question once, or once in each of the given spellings."""
        rows = [{"id": next(self._ids), "question": form} for form in listed_as or [text]]
        self.rows += rows
        return Question(text, [row["id"] for row in rows])


def _runs(text: str) -> set[str]:
    words = re.findall(r"\w+", text.lower())
    return {" ".join(words[start : start + 8]) for start in range(len(words) - 7)}
