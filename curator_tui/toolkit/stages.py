"""What the files of a task family import. `docs/families.md` is the reference."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from curator_tui.toolkit.rng import Item, Rng
from curator_tui.toolkit.text import fill

ID_LENGTH = 10


@dataclass(frozen=True)
class Fault:
    """A mistake that can be planted in a stage."""

    name: str
    symptom: str
    """What a colleague would notice in the output. It goes into the ticket."""
    hint: str
    edits: Mapping[str, str]
    """Correct text, and what replaces it. A style takes the edits whose text it has."""
    _: KW_ONLY
    held_out: bool = False
    """Planted only in test tasks."""


class Draft:
    """A data set that is being made. The seed's settings are its attributes, as in `MIN_WORDS`."""

    def __init__(
        self, rng: Rng, settings: Mapping[str, Any], make_row: Callable[["Draft"], dict[str, Any]]
    ) -> None:
        self.rng, self._settings, self._make_row = rng, settings, make_row
        self.sources: Sequence[str] = ()
        """Where the next rows may come from."""
        self.side: defaultdict[str, list[Any]] = defaultdict(list)
        """The lines or rows of each further data file, by its name, in the order of the file."""
        self._taken: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        if name not in self._settings:
            raise AttributeError(f"there is no setting {name}")
        return self._settings[name]

    def row(self, **fields: Any) -> dict[str, Any]:
        """An ordinary row, which every stage keeps, with a new id and these fields replaced."""
        label = self.unique(lambda: int(self.rng.random() * 2**40).to_bytes(ID_LENGTH // 2).hex())
        return {"id": label, **self._make_row(self), **fields}

    def pick(self, *items: Item) -> Item:
        return self.rng.pick(items)

    def fill(self, template: str, **values: object) -> str:
        return fill(self.rng, template, **values)

    def unique(self, make: str | Callable[[], str]) -> str:
        """Fill a template, or call a function, until it gives a text that is new to this data."""
        for _ in range(1000):
            if (text := self.fill(make) if isinstance(make, str) else make()) not in self._taken:
                self._taken.add(text)
                return text
        raise ValueError(f"{make!r} has run out of new values")
