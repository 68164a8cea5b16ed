"""What each job may touch, as Landlock rulesets and a seccomp filter. Linux only."""

import contextlib
import os
import threading
from collections.abc import Iterator
from pathlib import Path

from curator_tui.sandbox import readable
from curator_tui.sandbox.interpreter import STANDARD_LIBRARY
from curator_tui.sandbox.job import Job
from curator_tui.sandbox.rulesets import LIST, READ, RUN, WRITE, Grant, Rulesets
from curator_tui.sandbox.syscalls import compile_filter

_PLAIN = Job({}, "")
_NULL = os.fsencode(os.devnull)


class Policy:
    """The exact ruleset has hundreds of rules, too many to build for every small run.

    Plain jobs therefore get two, and may do what both allow: an exact one that they all share,
    which lets them write in any run's folder, and a short one that names only their own.
    """

    def __init__(self, root: bytes) -> None:
        self._root = root
        self._rulesets = Rulesets()
        self._lock = threading.Lock()
        self._package_folders: dict[tuple[str, ...], bytes] = {}
        self.abi = self._rulesets.abi
        self.filter(_PLAIN)
        self._shared = self._rulesets.build(self._exact(_PLAIN, root))
        paths = readable.roots(_PLAIN)
        outermost = [path for path in paths if not any(up in paths for up in path.parents)]
        self._short = [(_NULL, WRITE), *((os.fsencode(path), READ) for path in outermost)]

    def is_plain(self, job: Job) -> bool:
        """Whether a child that was confined before the job was known can run it."""
        return job.profile == "python" and not job.packages and not _linked(job)

    def filter(self, job: Job) -> bytes:
        return compile_filter(job.profile, self.abi)

    @contextlib.contextmanager
    def rulesets(self, job: Job, folder: bytes) -> Iterator[list[int]]:
        plain = self.is_plain(job)
        grants = [*self._short, (folder, WRITE)] if plain else self._exact(job, folder)
        own = self._rulesets.build(grants)
        try:
            yield [self._shared, own] if plain else [own]
        finally:
            os.close(own)

    def import_paths(self, job: Job) -> list[bytes]:
        """A folder of links to the job's packages, since site-packages may not be listed."""
        if not job.packages:
            return []
        with self._lock:
            if job.packages not in self._package_folders:
                folder = b"%s/packages%d" % (self._root, len(self._package_folders))
                paths = {path.name: path for path in _package_paths(job)}
                os.makedirs(folder, exist_ok=True)
                for name, path in paths.items():
                    os.symlink(os.fsencode(path), folder + b"/" + os.fsencode(name))
                self._package_folders[job.packages] = folder
            return [self._package_folders[job.packages]]

    def renew(self) -> None:
        """Start over in a root folder that has been made anew."""
        self._package_folders.clear()
        stale, self._shared = self._shared, self._rulesets.build(self._exact(_PLAIN, self._root))
        os.close(stale)

    def close(self) -> None:
        os.close(self._shared)

    def _exact(self, job: Job, folder: bytes) -> list[Grant]:
        outside = READ if job.profile == "python" else RUN
        own = RUN if job.profile == "program" else READ
        paths = readable.without_private(readable.roots(job))
        grants = [(path, outside) for path in paths if os.path.exists(path)]
        grants += [(_NULL, WRITE), (folder, WRITE | own)]
        grants += [(os.fsencode(path), own) for path in (*_linked(job), *_package_paths(job))]
        if job.profile == "python":
            grants += [(p, LIST) for p in (os.fsencode(STANDARD_LIBRARY), *self.import_paths(job))]
        return grants


def _linked(job: Job) -> list[Path]:
    return [content.source for content in job.files.values() if isinstance(content.source, Path)]


def _package_paths(job: Job) -> tuple[Path, ...]:
    if not job.packages:
        return ()
    from curator_tui.sandbox.packages import locate

    return locate(job.packages)
