"""The confined sandbox: Landlock, seccomp and limits, in children of a fork server. Linux only."""

import collections
import contextlib
import itertools
import os
import threading
from collections.abc import Callable
from typing import TypeVar

from curator_tui.base.errors import SandboxError
from curator_tui.sandbox import folders, requests
from curator_tui.sandbox.forks import Fork, ForkServer
from curator_tui.sandbox.inside.removal import remove_tree
from curator_tui.sandbox.job import Job, RunLostError, RunResult
from curator_tui.sandbox.runs import Run
from curator_tui.sandbox.scheduling import core_slot

_SPARES = 2
_ATTEMPTS = _SPARES + 2

T = TypeVar("T")


class ConfinedSandbox:
    confined = True

    def __init__(self, *, small: bool = False) -> None:
        """Raises `SandboxError` where the kernel or the libraries are missing.

        A `small` one starts each run a little later, and holds half the memory.
        """
        self._small = small
        self._lock = threading.RLock()
        self._spares: collections.deque[Fork] = collections.deque()
        self._numbers = itertools.count()
        self._closed = False
        try:
            self._root = folders.make_root()
            self._server = ForkServer(self._root)
        except OSError as error:
            raise SandboxError(f"The sandbox could not start: {error}") from error
        try:
            # Imported while the server starts. They fail in many ways where they cannot work.
            from curator_tui.sandbox.policy import Policy

            self._policy = Policy(self._root)
        except Exception as error:
            self._server.close()
            remove_tree(self._root)
            raise SandboxError(str(error)) from error

    @property
    def landlock_abi(self) -> int:
        return self._policy.abi

    @property
    def server_pid(self) -> int:
        return self._server.pid

    def run(self, job: Job) -> RunResult:
        def attempt() -> RunResult:
            with contextlib.closing(self._start(job, talks=False)) as run:
                return run.finish()

        with core_slot():
            return _persist(attempt)

    def converse(self, job: Job) -> Run:
        return _persist(lambda: self._start(job, talks=True))

    def close(self) -> None:
        with self._lock:
            if not self._closed:
                self._closed = True
                self._drop_spares()
                self._server.close()
                self._policy.close()
                remove_tree(self._root)

    def _start(self, job: Job, *, talks: bool) -> Run:
        fork = self._take(job)
        try:
            given_bytes = folders.fill(fork.folder, job, link=True)
            fork.begin(requests.encode(job, self._policy.import_paths(job)), talks=talks)
            run = Run(fork, job, given_bytes)
            # Only now, while the engine would be waiting anyway.
            with self._lock, contextlib.suppress(RunLostError):
                while self._policy.is_plain(job) and len(self._spares) < _SPARES:
                    # Warming up buys latency with processor time, which conversations are short of.
                    self._spares.append(self._order(job, warm=not talks))
        except BaseException:
            fork.release()
            raise
        return run

    def _take(self, job: Job) -> Fork:
        with self._lock:
            if self._closed:
                raise SandboxError("The sandbox has been closed.")
            if not os.path.isdir(self._root):  # Something tidied the temporary folder.
                self._server.abandon()
                os.mkdir(self._root, 0o700)
                self._policy.renew()
            if not self._server.alive:
                self._drop_spares()
                self._server = ForkServer(self._root)
            if self._spares and self._policy.is_plain(job):
                return self._spares.popleft()
            return self._order(job, warm=False)

    def _order(self, job: Job, *, warm: bool) -> Fork:
        if self._closed:
            raise RunLostError("The sandbox has been closed.")
        folder = b"%s/run-%d" % (self._root, next(self._numbers))
        os.mkdir(folder)
        try:
            with self._policy.rulesets(job, folder) as rulesets:
                order = (folder, self._policy.filter(job), warm, not self._small)
                return self._server.fork(order, rulesets)
        except BaseException:
            remove_tree(folder)
            raise

    def _drop_spares(self) -> None:
        while self._spares:
            spare = self._spares.pop()
            spare.release()
            remove_tree(spare.folder)


def _persist(attempt: Callable[[], T]) -> T:
    """A run that the sandbox lost is started again."""
    try:
        for _ in range(_ATTEMPTS - 1):
            with contextlib.suppress(RunLostError):
                return attempt()
        return attempt()
    except OSError as error:
        raise SandboxError(f"The sandbox could not carry out a run: {error}") from error
