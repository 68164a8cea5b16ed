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
from curator_tui.tui.preview.listing import FileListing, Filter, Listing

_REPORT_SECONDS = 0.1
Tab = Literal["input", "output", "changes", "file"]

_SUMMARISED_UNASKED_BYTES = 16 << 20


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
            worker, next_report = get_current_worker(), 0.0

            def tick(pause: float = 0) -> None:
                nonlocal next_report
                if worker.is_cancelled:
                    raise _StoppedError
                time.sleep(pause)  # Even a pause of 0 hands over the interpreter lock.
                if (now := time.monotonic()) >= next_report:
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

    def stop(self, *names: str) -> None:
        for name in names:
            if self._held:
                self._held.pop(name, None)
            if worker := self._latest.pop(name, None):
                worker.cancel()

    def _report(self) -> None:
        with suppress(RuntimeError):  # The app's event loop has just closed.
            self._widget.post_message(Progressed())


class Tabs:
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
            listing = self.listings[tab] = FileListing(RowIndex(name, content))
            self._jobs.start(f"{tab} index", lambda tick: self._read(listing, tick))
        return True

    def compare(self, key: str | None) -> None:
        self._discard("changes")
        before, after = self.listings.get("input"), self.listings.get("output")
        if isinstance(before, FileListing) and isinstance(after, FileListing):
            changes = self.listings["changes"] = ChangeListing(before, after, key)
            self._jobs.start("changes index", changes.diff.run)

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

    def _read(self, listing: FileListing, tick: Tick) -> None:
        listing.dataset.build(tick)
        # The summary finds broken lines, but it parses every row.
        if listing.dataset.size <= _SUMMARISED_UNASKED_BYTES and listing.summary.claim():
            listing.summary.run(tick)
