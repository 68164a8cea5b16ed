"""The episodes under review: which they are, which one is shown, and their marks."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from curator_tui.base.display import has_all
from curator_tui.base.errors import InputError
from curator_tui.core.marks import Marks, read_marks, write_marks
from curator_tui.core.recording import Recording
from curator_tui.core.recording_files import read_episodes, walk_recordings
from curator_tui.tui.history import Entry, entry_of, skim_entry


@dataclass(eq=False)
class Item:
    entry: Entry
    marks: Marks

    @property
    def words(self) -> str:
        """What a filter searches."""
        tags = " ".join(f"#{tag}" for tag in self.marks.tags)
        return f"{self.entry.words} {self.marks.verdict or 'unreviewed'} {tags}"


class ReviewQueue:
    """Its methods read and write files, so they block."""

    def __init__(
        self, paths: Iterable[Path], on_damaged: Callable[[InputError], object], words: str = ""
    ) -> None:
        self.items = [item for path in walk_recordings(paths) for item in _items(path, on_damaged)]
        self.items.sort(key=lambda item: item.entry.started_at)
        self.recording_of = lru_cache(maxsize=8)(_read)
        self.narrow(words, [item for item in self.items if has_all(item.words, words)])
        while self.chosen:  # Only each file's ends have been read, and the screen needs one whole.
            try:
                self.recording_of(self.current)
                break
            except InputError as error:
                on_damaged(error)
                self.items.remove(self.current)
                self.narrow(words, [item for item in self.chosen if item is not self.current])

    @property
    def current(self) -> Item:
        return self.chosen[self.index]

    @property
    def verdicts(self) -> Counter[str | None]:
        return Counter(item.marks.verdict for item in self.chosen)

    def narrow(self, words: str, chosen: list[Item], first: Item | None = None) -> None:
        """Page through these alone, from `first` or else from the first without a verdict.

        An episode stays among them when a new mark makes it cease to match the words.
        """
        self.words, self.chosen = words, chosen
        waiting = (index for index, item in enumerate(chosen) if item.marks.verdict is None)
        self.index = chosen.index(first) if first else next(waiting, 0)

    def mark(self, item: Item, change: Callable[[Marks], dict[str, object]]) -> None:
        """The marks are read again first, since another curator may share the folder."""
        marks = read_marks(item.entry)
        marks = marks.model_copy(update=change(marks))
        write_marks(item.entry, marks)
        item.marks = marks


def _items(path: Path, on_damaged: Callable[[InputError], object]) -> list[Item]:
    entry = skim_entry(path)
    entries = [entry] if entry else [entry_of(path, one) for one in read_episodes(path, on_damaged)]
    try:
        return [Item(entry, read_marks(entry)) for entry in entries if entry and not entry.is_debug]
    except InputError as error:
        on_damaged(error)
        return []


def _read(item: Item) -> Recording:
    problems: list[InputError] = []
    for recording in read_episodes(item.entry.path, problems.append):
        if recording.identity == item.entry.identity:
            return recording
    raise problems[0] if problems else InputError("holds another episode now", item.entry.path)
