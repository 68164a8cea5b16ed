"""Remove a folder whatever a run did to it. `shutil.rmtree` fails on deep or unreadable ones."""

import contextlib
import itertools
import os


def remove_tree(top: bytes) -> None:
    """Nothing may still be running in the folder."""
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
