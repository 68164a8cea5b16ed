"""The listings behind the pane's tabs, and the background jobs that fill them."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Literal

from textual.message import Message
from textual.widget import Widget
from textual.worker import Worker, get_current_worker

from curator_tui.data.content import Content, Tick
from curator_tui.data.row_index import RowIndex
from curator_tui.tui.preview.changes import ChangeListing
from curator_tui.tui.preview.counts import CountListing
from curator_tui.tui.preview.listing import FileListing, Listing, RowListing
from curator_tui.tui.preview.selection import Selection

_REPORT_SECONDS = 0.1
_PAUSE_EVERY_SECONDS = 0.001
Tab = Literal["input", "output", "changes", "rerun", "file"]
"""`rerun` is the changes since the previous run, which take the place of `changes` in the bar."""

_SUMMARISED_UNASKED_BYTES = 16 << 20
_SUMMARISED_UNASKED_ROWS = 200_000


class _StoppedError(Exception):
    pass


class Progressed(Message, bubble=False):
    """A job has more to show, or has ended."""


class Jobs:
    """A widget's slow work, in threads. Starting one stops the earlier one of the same name."""

    def __init__(self, widget: Widget, *, held: bool = False) -> None:
        """Jobs that are `held` wait for `release`: a widget has no workers until it is mounted."""
        self._widget = widget
        self._held: dict[str, Callable[[Tick], object]] | None = {} if held else None
        self._latest: dict[str, Worker[None]] = {}

    def start(self, name: str, work: Callable[[Tick], object]) -> None:
        self.stop(name)
        if self._held is not None:
            self._held[name] = work
            return

        def run() -> None:
            worker, next_report, next_pause = get_current_worker(), 0.0, 0.0

            def tick(pause: float = 0) -> None:
                nonlocal next_report, next_pause
                if worker.is_cancelled:
                    raise _StoppedError
                now = time.monotonic()
                if pause or now >= next_pause:
                    time.sleep(pause)  # Even a pause of 0 hands over the interpreter lock.
                    next_pause = time.monotonic() + _PAUSE_EVERY_SECONDS
                if now >= next_report:
                    next_report = now + _REPORT_SECONDS
                    self._report()

            with suppress(_StoppedError):
                work(tick)
                self._report()

        self._latest[name] = self._widget.run_worker(run, name, "preview", name, thread=True)

    def release(self) -> None:
        held, self._held = self._held or {}, None
        for name, work in held.items():
            self.start(name, work)

    def stop(self, start: str) -> None:
        """Stop the jobs whose names start so."""
        for name in [
            name for name in (*self._latest, *(self._held or ())) if name.startswith(start)
        ]:
            if self._held:
                self._held.pop(name, None)
            if worker := self._latest.pop(name, None):
                worker.cancel()

    def _report(self) -> None:
        with suppress(RuntimeError):  # The app's event loop has just closed.
            self._widget.post_message(Progressed())


class Tabs:
    """Each tab has rows, with a chain of selections on them, and perhaps counts of those."""

    def __init__(self, jobs: Jobs) -> None:
        self.listings: dict[Tab, RowListing] = {}
        self.key: str | None = None
        self.previous: Content | None = None
        """The output of the run before the latest."""
        self.sides = ("input", "output")
        self._counts: dict[Tab, list[CountListing]] = {}
        self._jobs = jobs

    def shown(self, tab: Tab) -> Listing | None:
        listing, counts = self.listings.get(tab), self._counts.get(tab)
        return (
            counts[-1] if listing and counts and counts[-1].among is listing.selection else listing
        )

    def put(self, tab: Tab, name: str, content: Content | None) -> bool:
        """Returns whether anything changed. The same bytes again keep the person's place."""
        held = self.listings.get(tab)
        # A run may write a new file to the path of the last.
        rewritten = tab != "input" and content is not None and not isinstance(content.source, bytes)
        if held and (held.dataset.name, held.dataset.content) == (name, content) and not rewritten:
            return False
        self.discard(tab)
        if content is not None:
            listing = self.listings[tab] = FileListing(RowIndex(name, content))
            self._jobs.start(f"{tab} index", lambda tick: _read(listing, tick))
        return True

    def compare(self) -> None:
        self.discard("changes")
        self.discard("rerun")
        before, after = self.listings.get("input"), self.listings.get("output")
        if isinstance(before, FileListing) and isinstance(after, FileListing):
            changes = self.listings["changes"] = ChangeListing(before, after, self.key, self.sides)
            self._jobs.start("changes index", changes.diff.run)

    def compare_runs(self) -> None:
        after = self.listings.get("output")
        if self.previous and isinstance(after, FileListing) and "rerun" not in self.listings:
            before = FileListing(RowIndex(after.dataset.name, self.previous))
            changes = ChangeListing(before, after, self.key, ("previous output", "output"))
            self.listings["rerun"] = changes
            self._jobs.start("rerun previous", before.build)
            self._jobs.start("rerun index", changes.diff.run)

    def stop_comparing(self, tab: Tab) -> None:
        if isinstance(listing := self.listings[tab], ChangeListing):
            self._jobs.stop(tab)
            listing.stopped = True

    def summarise(self, tab: Tab, wanted: bool) -> None:
        self._jobs.stop("summary")
        if wanted:
            self._jobs.start("summary", self.listings[tab].summary.run)

    def select(self, tab: Tab, new: Selection) -> None:
        """Its parent is the current selection, or an earlier one."""
        self.go_back(tab, new.parent)
        self.listings[tab].select(new)
        self._jobs.start(f"{tab} selection {len(new.chain)}.", new.run)

    def go_back(self, tab: Tab, to: Selection | None) -> None:
        """Lifting a selection leaves the cursor on the same row, now among its neighbours."""
        listing, kept = self.listings[tab], [None, *(to.chain if to else ())]
        for depth in range(len(kept), len(listing.selection.chain) + 1 if listing.selection else 0):
            self._jobs.stop(f"{tab} selection {depth}.")
        while (counts := self._counts.get(tab)) and counts[-1].among not in kept:
            self.close_counts(tab)
        if listing.selection is not to:
            listing.select(to, keep_row=True)

    def count(self, tab: Tab, counts: CountListing) -> None:
        if self.shown(tab) is not self.listings[tab]:
            self.close_counts(tab)
        self._counts.setdefault(tab, []).append(counts)
        self._jobs.start(f"{tab} count", counts.run)

    def close_counts(self, tab: Tab) -> None:
        self._jobs.stop(f"{tab} count")
        self._counts[tab].pop()

    def reset(self, tab: Tab) -> None:
        """Back to all the rows."""
        self.go_back(tab, None)
        while self._counts.get(tab):
            self.close_counts(tab)

    def tab_of(self, name: str) -> Tab:
        tabs: tuple[Tab, ...] = ("input", "output")
        names = {self.listings[tab].dataset.name: tab for tab in tabs if tab in self.listings}
        return names.get(name, "file")

    def discard(self, tab: Tab) -> None:
        self._jobs.stop(tab)
        self.listings.pop(tab, None)
        self._counts.pop(tab, None)


def is_summarised_unasked(listing: Listing) -> bool:
    """The summary finds broken lines, but it parses every row."""
    return (
        listing.dataset.size <= _SUMMARISED_UNASKED_BYTES
        and len(listing.dataset) <= _SUMMARISED_UNASKED_ROWS
    )


def _read(listing: FileListing, tick: Tick) -> None:
    listing.build(tick)
    if is_summarised_unasked(listing):
        listing.summary.run(tick)
