"""When runs go: no more at once than there are cores, and only until the caller interrupts."""

import contextlib
import os
import sys
import threading
from collections.abc import Iterator
from typing import Protocol

from curator_tui.sandbox.job import RunInterruptedError

_POLL_SECONDS = 0.1


class Slots(Protocol):
    """A semaphore, from `threading` or from `multiprocessing`."""

    def acquire(self, blocking: bool, timeout: float, /) -> bool: ...

    def release(self) -> None: ...


class _ThreadState(threading.local):
    holds_slot = False
    interrupt: threading.Event | None = None


def core_count() -> int:
    """The cores that this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


_slots: Slots = threading.Semaphore(core_count())
_thread = _ThreadState()


def share_slots(slots: Slots) -> None:
    """Count this process's runs against a semaphore that a batch's other workers use too."""
    global _slots
    _slots = slots


@contextlib.contextmanager
def core_slot() -> Iterator[None]:
    """Wait for a free core and hold it. A thread that holds one already does not wait again."""
    if _thread.holds_slot:
        yield
        return
    slots = _slots
    check_interrupt()
    while not slots.acquire(True, _POLL_SECONDS):
        check_interrupt()
    try:
        _thread.holds_slot = True
        yield
    finally:
        _thread.holds_slot = False
        slots.release()


@contextlib.contextmanager
def interrupt_on(event: threading.Event) -> Iterator[None]:
    """Let any thread stop the runs that this thread makes in the block, by setting `event`.

    The run is killed and raises `RunInterruptedError`, so it is neither graded nor recorded.
    """
    before, _thread.interrupt = _thread.interrupt, event
    try:
        yield
    finally:
        _thread.interrupt = before


def check_interrupt() -> None:
    if _thread.interrupt and _thread.interrupt.is_set():
        raise RunInterruptedError("The run was stopped.")


if sys.platform != "win32":  # The threads that held slots do not exist in a forked copy.
    os.register_at_fork(after_in_child=lambda: share_slots(threading.Semaphore(core_count())))
