"""Clears up after the portable runner when the engine ends, however it ends."""

import contextlib
import os
import signal
import sys

from .removal import remove_tree


def kill_group(pid: int) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


def main() -> None:
    """Each line of input is the id of a run that began, or its negative, or 0 at the end."""
    running: set[int] = set()
    for pid in iter(lambda: int(sys.stdin.readline() or 0), 0):
        running = running | {pid} if pid > 0 else running - {-pid}
    for pid in running:
        kill_group(pid)
    remove_tree(os.fsencode(sys.argv[-1]))
