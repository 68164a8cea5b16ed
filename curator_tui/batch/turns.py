"""Batches may share a folder, but one that resumes must see all that the others will write."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def turn_in(folder: Path, *, alone: bool, on_waiting: Callable[[str], object]) -> Iterator[None]:
    """Mark the folder as in use. With `alone`, first wait until no other batch is using it.

    The lock is on the folder itself, so a kill leaves nothing behind. Where there are no locks,
    nobody waits; a folder that cannot be made is reported by the first recording.
    """
    with ExitStack() as stack:
        if sys.platform != "win32":
            import fcntl

            with suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True)
                stack.callback(os.close, lock := os.open(folder, os.O_RDONLY))
                try:
                    fcntl.flock(lock, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
                except BlockingIOError:
                    if alone:
                        on_waiting(f"Waiting for another run that is writing to {folder}.")
                        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
