"""Advisory locks on files and folders. The system drops one when its holder is killed."""

import sys


def lock(descriptor: int, *, shared: bool = False, wait: bool = False) -> bool:
    """False if another holds the lock. Where there are no locks, everyone gets it."""
    if sys.platform != "win32":
        import fcntl

        kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        try:
            fcntl.flock(descriptor, kind if wait else kind | fcntl.LOCK_NB)
        except OSError as error:  # Some network file systems have no locks at all.
            return not isinstance(error, BlockingIOError)
    return True
