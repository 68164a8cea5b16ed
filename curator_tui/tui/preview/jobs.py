"""Slow work in threads that can be stopped, and that leave the screen room to draw."""

import time
from collections.abc import Callable
from contextlib import suppress

from textual.message import Message
from textual.widget import Widget
from textual.worker import Worker

_REPORT_SECONDS = 0.1


class _StoppedError(Exception):
    pass


class Job:
    """What a piece of slow work calls, every millisecond or so, while it runs."""

    def __init__(self, report: Callable[[], object] = lambda: None) -> None:
        self.stopped = False
        self.worker: Worker[None] | None = None
        self._report = report
        self._next_report = 0.0

    def tick(self, pause: float = 0) -> None:
        if self.stopped or (self.worker and self.worker.is_cancelled):
            raise _StoppedError
        time.sleep(pause)  # Even a pause of 0 hands over the interpreter lock.
        if (now := time.monotonic()) >= self._next_report:
            self._next_report = now + _REPORT_SECONDS
            self._report()


class Progressed(Message, bubble=False):
    """A job has more to show, or has ended."""


class Jobs:
    """A widget's jobs. Starting one stops the earlier one of the same name."""

    def __init__(self, widget: Widget, *, held: bool = False) -> None:
        """Jobs that are `held` wait for `release`: a widget has no workers until it is mounted."""
        self._widget = widget
        self._held: dict[str, Callable[[Job], object]] | None = {} if held else None
        self._latest: dict[str, Job] = {}

    def start(self, name: str, work: Callable[[Job], object]) -> None:
        self.stop(name)
        if self._held is not None:
            self._held[name] = work
            return
        job = self._latest[name] = Job(self._report)

        def run() -> None:
            with suppress(_StoppedError):
                work(job)
                self._report()

        job.worker = self._widget.run_worker(run, name, "preview", name, thread=True)

    def release(self) -> None:
        held, self._held = self._held or {}, None
        for name, work in held.items():
            self.start(name, work)

    def stop(self, *names: str) -> None:
        for name in names:
            if self._held:
                self._held.pop(name, None)
            if job := self._latest.pop(name, None):
                job.stopped = True

    def _report(self) -> None:
        with suppress(RuntimeError):  # The app's event loop has just closed.
            self._widget.post_message(Progressed())
