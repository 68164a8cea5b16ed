"""The listings that the preview holds, and the background work that fills them."""

from typing import Literal

from curator_tui.data.content import Content
from curator_tui.tui.preview.change_listing import ChangeListing
from curator_tui.tui.preview.dataset import Dataset
from curator_tui.tui.preview.file_listing import FileListing
from curator_tui.tui.preview.jobs import Job, Jobs
from curator_tui.tui.preview.listing import Filter, Listing

Tab = Literal["input", "output", "changes", "file"]

_SUMMARISED_UNASKED_BYTES = 16 << 20


class Shelf:
    def __init__(self, jobs: Jobs) -> None:
        self.listings: dict[Tab, Listing] = {}
        self._jobs = jobs

    def put(self, tab: Tab, name: str, content: Content | None) -> bool:
        """Returns whether anything changed. The same bytes again keep the person's place."""
        held = self.listings.get(tab)
        # A run may write a new file to the path of the last.
        rewritten = tab != "input" and content is not None and not isinstance(content.source, bytes)
        if held and (held.dataset.name, held.dataset.content) == (name, content) and not rewritten:
            return False
        self._discard(tab)
        if content is not None:
            listing = self.listings[tab] = FileListing(Dataset(name, content))
            self._jobs.start(f"{tab} index", lambda job: self._read(listing, job))
        return True

    def compare(self, key: str | None) -> None:
        self._discard("changes")
        before, after = self.listings.get("input"), self.listings.get("output")
        if isinstance(before, FileListing) and isinstance(after, FileListing):
            changes = self.listings["changes"] = ChangeListing(before, after, key)
            self._jobs.start("changes index", changes.comparison.run)

    def summarise(self, tab: Tab) -> None:
        summary = self.listings[tab].summary
        if summary.claim():
            self._jobs.start(f"{'output' if tab == 'changes' else tab} summary", summary.run)

    def filter(self, tab: Tab, new: Filter | None) -> None:
        self._jobs.stop(f"{tab} filter")
        self.listings[tab].set_filter(new)
        if new:
            self._jobs.start(f"{tab} filter", new.run)

    def tab_of(self, name: str) -> Tab:
        tabs: tuple[Tab, ...] = ("input", "output")
        names = {self.listings[tab].dataset.name: tab for tab in tabs if tab in self.listings}
        return names.get(name, "file")

    def _discard(self, tab: Tab) -> None:
        self._jobs.stop(f"{tab} index", f"{tab} summary", f"{tab} filter")
        self.listings.pop(tab, None)

    def _read(self, listing: FileListing, job: Job) -> None:
        listing.dataset.index(job)
        # The summary finds broken lines, but it parses every row.
        if listing.dataset.size <= _SUMMARISED_UNASKED_BYTES and listing.summary.claim():
            listing.summary.run(job)
