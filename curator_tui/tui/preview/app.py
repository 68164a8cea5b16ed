"""`curator-tui preview`: the data pane as an app of its own."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from curator_tui.base.display import counted
from curator_tui.base.errors import CuratorError, InputError
from curator_tui.data.content import Content
from curator_tui.data.writing import check_new_file, write_rows
from curator_tui.tui import keys
from curator_tui.tui.preview.bars import short_name
from curator_tui.tui.preview.counts import CountListing
from curator_tui.tui.preview.listing import Listing
from curator_tui.tui.preview.widget import DatasetPreview
from curator_tui.tui.preview_keys import CHANGES, QUESTIONS
from curator_tui.tui.screen import BaseApp, CommandScreen
from curator_tui.tui.threads import in_thread
from curator_tui.tui.widgets.key_bar import KeyBar

MAX_SAVED_ROWS = 1_000_000


class PreviewScreen(CommandScreen[None]):
    OFFERS = keys.PREVIEW
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*OFFERS)
    ABOUT = (
        "Each filter or sort works on the rows that the last one left, and Esc undoes the latest."
        " A condition is written as in Python, with fields by name. Your files are never changed."
    )
    OTHER_KEYS = (
        ("enter", "Open a row"),
        *QUESTIONS,
        ("1 2 3", "With two files: the first, the second, or the changes between them"),
        *CHANGES,
    )

    def __init__(self, files: Sequence[tuple[str, Content]], key: str | None) -> None:
        super().__init__(id="_default")
        self.preview = preview = DatasetPreview()
        names = [short_name(name, 24) for name, _ in files]
        preview.labels, preview.key = {"input": names[0]}, key
        preview.show_input(*files[0])
        if files[1:]:
            if names[0] == names[1]:
                names = [short_name(_distinct_part(name, files), 24) for name, _ in files]
            preview.labels = {"input": names[0], "output": names[1], "changes": "Changes"}
            preview.name_sides("first file", "second file")
            preview.show_output(*files[1])

    def compose(self) -> ComposeResult:
        yield self.preview
        yield KeyBar()

    def action_close(self) -> None:
        self.app.exit()

    def action_save_rows(self) -> None:
        if listing := self.preview.listing:
            hint = "a new file: .jsonl, .csv or .parquet, and .gz or .zst to compress"
            self.preview.ask("Save as", hint, partial(self._save, listing))

    def _save(self, listing: Listing, typed: str) -> None:
        try:
            path = Path(typed.strip()).expanduser()
        except RuntimeError:
            raise InputError("names no user's home", typed) from None
        check_new_file(path)
        if not listing.is_whole:
            raise InputError("The rows are not all listed yet, or the file cannot be read whole.")
        if listing.count > MAX_SAVED_ROWS:
            raise InputError(f"At most {MAX_SAVED_ROWS:,} rows can be saved. Filter them first.")
        positions = listing.selection.positions if listing.selection else range(listing.count)
        self.spawn(partial(self._write, path, listing, positions), "save")

    async def _write(self, path: Path, listing: Listing, positions: Sequence[int]) -> None:
        def write() -> str:
            if isinstance(listing, CountListing):
                rows, broken = listing.as_rows(), 0
            else:
                # In the file's own order, each block is read once.
                read = {position: listing.row(position) for position in sorted(positions)}
                sound = [row for row in map(read.__getitem__, positions) if not row.problem]
                is_text = not any(row.parsed for row in sound)
                rows = [row.value for row in sound if row.parsed or is_text]
                broken = sum(
                    not (row.parsed or is_text) and bool(row.text.strip()) for row in read.values()
                )
            write_rows(path, rows)
            left_out = f" Left out {counted(broken, 'line')} that could not be read." * (broken > 0)
            return f"Saved {counted(len(rows), 'row')} to {path}.{left_out}"

        try:
            self.app.tell(await in_thread(write))
        except CuratorError as error:
            self.app.report(error)


def _distinct_part(name: str, files: Sequence[tuple[str, Content]]) -> str:
    """`old` for `runs/old/train.jsonl`, when the other is `runs/new/train.jsonl`."""
    shared = set.intersection(*({*re.split(r"[/\\]", other)} for other, _ in files))
    return next((part for part in re.split(r"[/\\]", name) if part not in shared), name)


class PreviewApp(BaseApp):
    def __init__(
        self, files: Sequence[tuple[str, Content]], key: str | None, theme: str | None = None
    ) -> None:
        super().__init__(theme=theme)
        self._files, self._key = files, key

    def get_default_screen(self) -> PreviewScreen:
        return PreviewScreen(self._files, self._key)
