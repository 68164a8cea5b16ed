"""How much of one file may be kept in memory. Many tiny values cost far more than their text."""

from pathlib import Path

from curator_tui.base.errors import InputError

MAX_LINE_CHARS = 32 << 20
MAX_BLANK_LINES = 100_000
MAX_HELD_CHARS = 256 << 20
MAX_MARKS = 5_000_000

_FEW_MARKS = 1000


def count_marks(text: str) -> int:
    """At least as many as the values in this JSON, found without parsing it."""
    return sum(map(text.count, "[{,:"))


class SizeTally:
    """The running total for a reader that keeps every line that it parses."""

    def __init__(self, path: Path, max_values: int = MAX_MARKS) -> None:
        self._path, self._max_values = path, max_values
        self._chars = self._values = 0

    def add(self, text: str, value: object) -> None:
        marks = sum(map(text.count, "[{,"))
        self._chars += len(text)
        # Marks inside a long text, such as an excerpt of data, cost nothing extra.
        self._values += marks if marks < _FEW_MARKS else min(marks, _count_values(value))
        if self._chars > MAX_HELD_CHARS:
            raise InputError(f"is over the limit of {MAX_HELD_CHARS:,} characters", self._path)
        if self._values > self._max_values:
            raise InputError(f"is over the limit of {self._max_values:,} values", self._path)


def _count_values(value: object) -> int:
    count, waiting = 0, [value]
    while waiting:
        item = waiting.pop()
        count += 1
        if isinstance(item, dict | list):
            waiting += item.values() if isinstance(item, dict) else item
    return count
