"""Pages with a known fate, and the addresses that they have had."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from curator_tui.toolkit import Case, Rng, fill, paragraph

ADDRESS = "https://{site}/{news|local|events|archive|stories}/{2015-2024}/{place}-{feature}"


class Crawl:
    def __init__(self, rng: Rng) -> None:
        self.rng = rng
        self.min_words = rng.between(28, 33)
        self.fates: Counter[str] = Counter()
        self.withdrawals: list[str] = []
        self.cached: dict[str, str] = {}
        """The text that an earlier release had for some addresses."""
        self.moves: list[tuple[str, str]] = []
        self._urls = iter(rng.distinct(600, lambda: fill(rng, ADDRESS).replace(" ", "-")))

    def url(self) -> str:
        return next(self._urls)

    def story(self) -> list[str]:
        """New paragraphs that are long enough together."""
        return [paragraph(self.rng, 2), paragraph(self.rng, self.rng.between(2, 3))]

    def exactly(self, words: int) -> str:
        """A new paragraph of this length."""
        while len((text := paragraph(self.rng, 2)).split()) != words:
            pass
        return text

    def moved(self, times: int) -> list[str]:
        """The addresses of a page, oldest first."""
        urls = [self.url() for _ in range(times + 1)]
        self.moves += pairwise(urls)
        return urls

    def page(
        self,
        name: str,
        paragraphs: Sequence[str],
        fate: str = "released",
        *,
        left: Sequence[str] = (),
        url: str = "",
        revision: int = 0,
    ) -> Case:
        """A row. `left` is what is released of it, if not all."""
        self.fates[fate] += 1
        url, revision = url or self.url(), revision or self.rng.between(1, 14)
        row = {"url": url, "revision": str(revision), "text": "\n\n".join(paragraphs)}
        expected = {"url": url, "text": "\n\n".join(left or paragraphs)}
        return Case(name, row, expected if fate == "released" else None)
