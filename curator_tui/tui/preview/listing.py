"""A list of rows to show, with the person's place in it and the filter on it."""

from abc import ABC, abstractmethod
from array import array
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from rich.text import Text

from curator_tui.tui.preview.columns import SHIFT_CHARS
from curator_tui.tui.preview.document import Line
from curator_tui.tui.preview.forms import Row
from curator_tui.tui.preview.jobs import Job
from curator_tui.tui.preview.marked import Look
from curator_tui.tui.preview.search import Query
from curator_tui.tui.preview.summary import Summary
from curator_tui.tui.themes import Palette

_MAX_MATCHES = 2_000_000


@dataclass
class Filter:
    label: str
    """What follows the count, as in `3 broken`."""
    select: Callable[[Job], Iterator[int]]
    query: Query | None = None
    positions: "array[int]" = field(default_factory=lambda: array("I"))
    done: bool = False

    def run(self, job: Job) -> None:
        for position in self.select(job):
            self.positions.append(position)
            if len(self.positions) == _MAX_MATCHES:
                self.label += " or more"
                break
        self.done = True


class Listing(ABC):
    """An index counts the entries that pass the filter, and a position counts them all."""

    def __init__(self, summary: Summary) -> None:
        self.summary, self.dataset = summary, summary.dataset
        self.filter: Filter | None = None
        self.cursor = self.top = self.shift = 0

    @property
    def count(self) -> int:
        return len(self.filter.positions) if self.filter else self.total

    def position(self, index: int) -> int:
        return self.filter.positions[index] if self.filter else index

    def move_to(self, index: int) -> None:
        self.cursor = max(min(index, self.count - 1), 0)

    def shift_by(self, step: int) -> None:
        """Scroll sideways, but not far past the end of the rows around the cursor."""
        near = range(max(self.cursor - 2, 0), min(self.cursor + 3, self.count))
        longest = max((self.size_of(self.position(index)) for index in near), default=0)
        self.shift = max(min(self.shift + step, max(longest // SHIFT_CHARS, self.shift)), 0)

    def go_to_line(self, line: int) -> None:
        position = self.position_of(line)
        if self.filter:
            index = bisect_left(self.filter.positions, position)
            if index < self.count and self.position(index) == position:
                return self.move_to(index)
        self.filter = None
        return self.move_to(position)

    def set_filter(self, new: Filter | None) -> None:
        """Lifting a filter leaves the cursor on the same row, now among its neighbours."""
        self.cursor = self.position(self.cursor) if self.count and not new else 0
        self.filter, self.top, self.shift = new, 0, 0

    def why_empty(self) -> str:
        if self.filter:
            return "Nothing found." if self.filter.done else "Searching…"
        return self.why_none()

    @property
    @abstractmethod
    def total(self) -> int: ...

    @abstractmethod
    def why_none(self) -> str: ...

    @abstractmethod
    def status(self, styles: Palette) -> Text:
        """A few words for the top bar."""

    @abstractmethod
    def heading(self, look: Look) -> Text: ...

    @abstractmethod
    def draw(self, position: int, look: Look) -> Text: ...

    @abstractmethod
    def title(self, position: int) -> str: ...

    @abstractmethod
    def row(self, position: int) -> Row:
        """The entry's row; of two, the newer."""

    @abstractmethod
    def size_of(self, position: int) -> int:
        """The entry's bytes, counted without parsing them."""

    @abstractmethod
    def lines(self, position: int, look: Look) -> list[Line]:
        """The entry at full length."""

    @abstractmethod
    def position_of(self, line: int) -> int: ...

    @abstractmethod
    def matching(self, query: Query, job: Job) -> Iterator[int]: ...

    @abstractmethod
    def broken(self, job: Job) -> Iterator[int]: ...
