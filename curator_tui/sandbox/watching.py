"""Work out a watched run's `Activity`: the files, packages and processes that it used."""

import ast
import contextlib
import ctypes
import os
import stat
import struct
import sys
import weakref
from collections.abc import Iterator, Sequence

from curator_tui.sandbox import folders, packages
from curator_tui.sandbox.inside.cleanup import HOME_SUFFIX
from curator_tui.sandbox.interpreter import ACTIVITY_LOG
from curator_tui.sandbox.job import Activity, Job

_LONG_AGO = 10**18
"""Every given file gets this time of change, in nanoseconds, so that any write shows."""
_READ_ONCE = 0x1 | 0x10 | 0x80000000  # IN_ACCESS, IN_CLOSE_NOWRITE and IN_ONESHOT.
_EVENT = struct.Struct("iIII")


class Watcher:
    """Make one when the workspace has been filled with copies, before the run starts.

    Python's audit hook names the modules and processes. Only Linux's inotify also sees the files
    that native code opens, as polars and DuckDB do.
    """

    def __init__(self, job: Job, folder: bytes, seen_as: bytes, imports: Sequence[bytes]) -> None:
        self._job, self._folder, self._seen_as, self._imports = job, folder, seen_as, imports
        self._names: dict[int, str] = {}
        libc = ctypes.CDLL(None) if sys.platform == "linux" else None
        self._inotify: int = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC) if libc else -1
        if self._inotify >= 0:
            weakref.finalize(self, os.close, self._inotify)
        for name in job.files:
            path = os.path.join(folder, folders.encode_name(name))
            os.utime(path, ns=(_LONG_AGO, _LONG_AGO))
            if libc:
                self._names[libc.inotify_add_watch(self._inotify, path, _READ_ONCE)] = name

    def activity(self, listing: folders.Listing) -> Activity:
        """Ask once the run has ended, and before its files are collected."""
        job, log = self._job, self._log()
        read = {*self._notified(), *_under(self._seen_as, log)} & job.files.keys()
        written = {
            name.decode("utf-8", "replace")
            for name, status in listing.items()
            if stat.S_ISREG(status.st_mode) and status.st_mtime_ns != _LONG_AGO
        }
        opened = (path for folder in self._imports for path in _under(folder, log))
        loaded = packages.providers(path for path in opened if "-info/" not in path)
        named = {name for file in read if file.endswith(".py") for name in self._imported_by(file)}
        imported = {package for package, modules in loaded.items() if modules & named}
        used = imported | packages.without_requirements(set(loaded))
        # `multiprocessing` can spawn its workers without an audit event.
        processes = b"" in log or any(b"/multiprocess" in p and b"/popen_" in p for p in log)
        return Activity(
            frozenset(read),
            frozenset(written),
            tuple(sorted(imported)),
            tuple(sorted(used)),
            processes or job.profile == "shell",
        )

    def _log(self) -> list[bytes]:
        home = self._folder + HOME_SUFFIX
        with contextlib.suppress(OSError):
            status = os.lstat(os.path.join(home, ACTIVITY_LOG))
            found = folders.collect(home, {ACTIVITY_LOG: status}, ("*",), lambda: None)
            return [path for log in found.values() for path in log.read().split(b"\0")[:-1]]
        return []

    def _notified(self) -> Iterator[str]:
        with contextlib.suppress(OSError):
            while events := os.read(self._inotify, 1 << 16):
                for watch, mask, _, _ in _EVENT.iter_unpack(events):
                    if mask & _READ_ONCE:
                        yield self._names[watch]

    def _imported_by(self, file: str) -> Iterator[str]:
        with contextlib.suppress(SyntaxError, ValueError, RecursionError):
            for node in ast.walk(ast.parse(self._job.files[file].read())):
                if isinstance(node, ast.Import):
                    yield from (alias.name.partition(".")[0] for alias in node.names)
                elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
                    yield node.module.partition(".")[0]


def _under(folder: bytes, paths: list[bytes]) -> list[str]:
    start = folder + os.sep.encode()
    inside = (path.removeprefix(start) for path in paths if path.startswith(start))
    return [path.decode("utf-8", "replace").replace(os.sep, "/") for path in inside]
