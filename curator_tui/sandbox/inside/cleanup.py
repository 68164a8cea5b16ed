"""Clear up after runs: end their processes and remove their folders."""

import contextlib
import itertools
import os
import signal
import sys

HOME_SUFFIX = b".home"
"""A run's home folder lies beside its workspace, under the same name plus this."""


def remove_run(folder: bytes) -> None:
    remove_tree(folder)
    remove_tree(folder + HOME_SUFFIX)


def remove_tree(top: bytes) -> None:
    """Remove a folder in which nothing runs any more. `shutil` fails on deep or unreadable ones."""
    try:
        os.rmdir(top)
    except OSError:
        with contextlib.suppress(OSError):
            _empty(top)
            os.rmdir(top)


def _empty(top: bytes) -> None:
    # Each subfolder is first moved up to the top, so that no path grows too long to name.
    names = (os.path.join(top, b".removing-%d-%d" % (os.getpid(), n)) for n in itertools.count())
    pending = [top]
    while pending:
        folder = pending.pop()
        with os.scandir(folder) as listing:
            entries = list(listing)
        for entry in entries:
            with contextlib.suppress(OSError):
                if entry.is_dir(follow_symlinks=False):
                    os.chmod(entry.path, 0o700)
                    moved = next(name for name in names if not os.path.lexists(name))
                    os.rename(entry.path, moved)
                    pending.append(moved)
                else:
                    _unlink(entry.path)
        if folder != top:
            with contextlib.suppress(OSError):
                os.rmdir(folder)


def _unlink(path: bytes) -> None:
    try:
        os.unlink(path)
    except PermissionError:  # Windows keeps read-only files.
        if not os.path.islink(path):
            os.chmod(path, 0o600)
            os.unlink(path)


def kill_group(pid: int) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            os.kill(pid, signal.SIGTERM)
        else:
            os.killpg(pid, signal.SIGKILL)


def main() -> None:
    """The portable runner's janitor, which clears up when the engine ends, however it ends.

    Each line of input is the id of a run that began, its negative when it ended, or 0 at the end.
    """
    running: set[int] = set()
    for pid in iter(lambda: int(sys.stdin.readline() or 0), 0):
        running = running | {pid} if pid > 0 else running - {-pid}
    for pid in running:
        kill_group(pid)
    remove_tree(os.fsencode(sys.argv[-1]))
