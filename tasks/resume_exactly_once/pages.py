"""Rows whose fate is known."""

from curator_tui.toolkit import Case, Rng, fill, paragraph, sentence

NOTICES = [
    "Sign up to hear about every {event} in {town} before tickets go on sale in {month} this year.",
    "Comments on {name} {surname}'s story closed on {day}, but you can still write to the editor.",
    "Our office in {town} is shut on {day} because of {weather}, and letters may take longer.",
    "This page was paid for by {company}, which had no say in what {name} {surname} wrote.",
]
GREETINGS = ["Grüße aus {town}!", "Café news —", "“Well done, {name}” 🎉", "From £{2-9}:"]


class Pages:
    def __init__(self, rng: Rng, min_words: int) -> None:
        self._rng, self._min_words = rng, min_words
        self._ids = iter(rng.ids(2_000))

    def case(self, name: str, text: str, *, keep: bool = True) -> Case:
        row = {"id": next(self._ids), "text": text}
        return Case(name, row, row if keep else None)

    def page(self, name: str, *, accented: bool = False) -> Case:
        rng = self._rng
        opening = fill(rng, rng.pick(GREETINGS)) + " " if accented or rng.chance(0.1) else ""
        return self.case(name, opening + paragraph(rng, rng.between(1, 2)))

    def pages(self, name: str, low: int, high: int) -> list[Case]:
        return [self.page(name) for _ in range(self._rng.between(low, high))]

    def stub(self, name: str, *, keep: bool = False) -> Case:
        """Just long enough to keep, or a word short."""
        words = sentence(self._rng).split()[: self._min_words - (not keep)]
        return self.case(name, " ".join(words) + "...", keep=keep)

    def notices(self) -> list[str]:
        """Texts that a site repeats. They differ from one another."""
        return [fill(self._rng, template) for template in self._rng.shuffled(NOTICES)]
