"""Watch over one run, confined or not: hold it to its limits, and say how it ended."""

import os
import re
import signal
import stat
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Protocol, Self, TypeVar

from curator_tui.base.errors import SandboxError
from curator_tui.sandbox import folders, interpreter
from curator_tui.sandbox.folders import Printed
from curator_tui.sandbox.inside.cleanup import HOME_SUFFIX
from curator_tui.sandbox.inside.launch import CANNOT_START, SHELL_REFUSED
from curator_tui.sandbox.job import Ending, Job, RunResult, RunStarvedError
from curator_tui.sandbox.rules import NO_PROCESSES, explain_refusal, size_in_words
from curator_tui.sandbox.scheduling import check_interrupt
from curator_tui.sandbox.usage import Usage, measure
from curator_tui.sandbox.watching import Watcher

MAX_THREADS = 256
_HOME_ALLOWANCE = 100
"""Entries in a run's home that are not counted, since bubblewrap leaves its mount points there."""
_TICK_SECONDS = 0.025
_PATIENCE_SECONDS, _PATIENCE_FACTOR = 60, 30
"""A run may wait for the machine this long, plus this many times its time limit."""
_NO_ROOM = "No space left on device"
_OUT_OF_MEMORY = re.compile(
    r"^[\w.]*MemoryError\b.*\s*\Z|std::bad_alloc|heap out of memory|out of memory allocating"
    r"|^memory allocation of \d+ bytes failed|\bOutOfMemoryException: ",
    re.M,
)

Stop = tuple[Ending, str]
T = TypeVar("T")


class Process(Protocol):
    """A run's process, as each runner provides it."""

    folder: bytes
    helpers: int
    """How many of the processes under `pid` are the sandbox's own."""
    stdout: Printed
    stderr: Printed

    @property
    def pid(self) -> int: ...

    def wait(self, seconds: float) -> int | None:
        """The exit code (a negative one is a signal), or None if it has not ended in time."""
        ...

    def send(self, data: memoryview, seconds: float) -> int | None:
        """How many of the bytes were taken, or None if none were in time."""
        ...

    def receive(self, seconds: float) -> bytes | None:
        """Some output; empty at its end, and None if there was none in time."""
        ...

    def kill(self) -> int:
        """End it with all that it started, wait for that, and return the exit code."""
        ...

    def release(self) -> None: ...


@dataclass
class Setting:
    """A job's filled workspace, and the paths by which the run knows it and its packages."""

    job: Job
    seen_as: bytes
    import_paths: Sequence[bytes]
    given_bytes: int
    watcher: Watcher | None

    @classmethod
    def prepare(
        cls, job: Job, folder: bytes, seen_as: bytes, import_paths: Sequence[bytes], *, link: bool
    ) -> Self:
        given_bytes = folders.fill(folder, job, link=link and not job.watch)
        watcher = Watcher(job, folder, seen_as, import_paths) if job.watch else None
        return cls(job, seen_as, import_paths, given_bytes, watcher)

    def aliases(self) -> list[tuple[bytes, bytes]]:
        """The paths that would differ from run to run, and what output shows in their place."""
        folder = self.seen_as
        own = [(folder + HOME_SUFFIX, b"~"), (folder + os.sep.encode(), b""), (folder, b".")]
        root = os.path.dirname(folder)
        links = [(path, b"<python>/packages0") for path in self.import_paths if root in path]
        return [*own, *links, (root, b".."), *interpreter.aliases()]


class Run:
    """A job that has started. It is also the `Conversation` of both sandboxes.

    Its time limit is spent by processor time and by sleep, and not by waiting for a processor or
    for the caller. So it ends the same way on a busy machine as on an idle one.
    """

    def __init__(self, process: Process, setting: Setting) -> None:
        self._process, self._setting, self._job = process, setting, setting.job
        self._started = self._checked = time.monotonic()
        self._cpu_seconds = 0.0
        self._stop: Stop | None = None
        self._closed = False
        self.allow(setting.job.limits.seconds)

    def allow(self, seconds: float) -> None:
        self._seconds = self._seconds_left = seconds
        self._seconds_starved = 0.0

    def extend(self, seconds: float) -> None:
        self._seconds_left += seconds

    def send(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest and (sent := self._await(partial(self._process.send, rest))):
            rest = rest[sent:]

    def receive(self) -> bytes:
        return self._await(self._process.receive) or b""

    def poll(self, seconds: float) -> bytes:
        deadline = time.monotonic() + seconds

        def attempt(patience: float) -> bytes | None:
            left = max(deadline - time.monotonic(), 0)
            data = self._process.receive(min(patience, left))
            return b"" if data is None and left <= patience else data

        return self._await(attempt) or b""

    def finish(self) -> RunResult:
        process, job = self._process, self._job
        if (code := self._await(process.wait)) is None:
            code = process.kill()
        seconds = time.monotonic() - self._started
        listing, home, excess = self._measure(0)
        aliases = self._setting.aliases()
        stdout = process.stdout.text(job.limits.printed_bytes, aliases)
        stderr = process.stderr.text(job.limits.printed_bytes, aliases)
        if not excess:
            # A file that filled the disk may be gone by now, as temporary and shared ones are.
            complained = _NO_ROOM in stdout or _NO_ROOM in stderr
            wanted_bytes = job.limits.disk_bytes if complained else 0
            folders.check_room(os.path.dirname(process.folder), wanted_bytes)
        if job.profile != "python" and code == 127 and stderr.startswith(CANNOT_START):
            raise SandboxError(stderr.strip())
        ending, explanation = self._stop or excess or self._own_ending(code, stderr)
        refusal = NO_PROCESSES if SHELL_REFUSED in home else ""
        refusal = (
            explain_refusal(job, stderr if code else stdout + stderr, failed=bool(code)) or refusal
        )
        activity = self._setting.watcher.activity(listing) if self._setting.watcher else None
        files = folders.collect(process.folder, listing, job.collect, process.kill)
        return RunResult(
            ending, code, stdout, stderr, seconds, files, explanation, refusal, activity
        )

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._process.release()

    def _await(self, attempt: Callable[[float], T | None]) -> T | None:
        """Repeat `attempt` until it gives something, checking the limits. None after a stop."""
        began = time.monotonic()
        while self._stop is None:
            patience = self._checked + _TICK_SECONDS - time.monotonic()
            if patience > 0 and (answer := attempt(patience)) is not None:
                return answer
            check_interrupt()
            usage = measure(self._process.pid)
            # A run that sleeps because it has answered is waiting for us.
            answer = attempt(0)
            self._charge(usage, began, answered=answer is not None)
            if self._process.wait(0) is None and (stop := self._check(usage)):
                self._stop = stop
                self._process.kill()
            elif answer is not None:
                return answer
        return None

    def _charge(self, usage: Usage, began: float, *, answered: bool) -> None:
        """Account for the time since the last check. We have waited on the run since `began`."""
        now = time.monotonic()
        elapsed = min(now - self._checked, now - began + _TICK_SECONDS)
        busy = max(usage.cpu_seconds - self._cpu_seconds, 0)
        self._checked, self._cpu_seconds = now, self._cpu_seconds + busy
        self._seconds_left -= busy
        if not usage.asleep:
            self._seconds_starved += elapsed - busy
        elif not answered:
            self._seconds_left -= max(elapsed - busy, 0)

    def _check(self, usage: Usage) -> Stop | None:
        if self._seconds_left <= 0:
            unit = "second" if self._seconds == 1 else "seconds"
            return "timed_out", f"The run timed out after {self._seconds:g} {unit}."
        if self._seconds_starved > _PATIENCE_SECONDS + _PATIENCE_FACTOR * self._seconds:
            raise RunStarvedError(
                f"This machine is too busy: a run waited {self._seconds_starved:.0f} seconds for "
                "a processor or a disk, so it was given up and not graded."
            )
        job = self._job
        if usage.threads > MAX_THREADS:
            return "out_of_memory", f"The run was stopped: it started over {MAX_THREADS} threads."
        if len(usage.pids) - self._process.helpers > job.limits.processes:
            cause = f"it had over {job.limits.processes} processes at once"
            return "out_of_memory", f"The run was stopped: {cause}."
        if interpreter.counts_resident_memory(job) and usage.memory_exceeds(
            job.limits.memory_bytes
        ):
            return self._out_of_memory()
        return self._measure(usage.unlinked_bytes())[2]

    def _measure(self, unlinked_bytes: int) -> tuple[folders.Listing, folders.Listing, Stop | None]:
        """What the workspace and the home hold, and the limit on writing that has been passed."""
        process, job, limits = self._process, self._job, self._job.limits
        most = limits.files + sum(name.count("/") + 1 for name in (*job.files, *job.folders))
        try:
            listing = folders.list_entries(process.folder, most + 1)
            home = folders.list_entries(process.folder + HOME_SUFFIX, most + _HOME_ALLOWANCE + 1)
        except folders.UnmeasurableError:
            cause = f"it made a folder that is unreadable or over {folders.MAX_DEPTH} deep"
            return {}, {}, ("too_many_files", f"The run was stopped: {cause}.")
        entries = (*listing.values(), *home.values())
        written = sum(status.st_size for status in entries if stat.S_ISREG(status.st_mode))
        ending: Ending = "too_many_files"
        if process.stdout.size + process.stderr.size > limits.printed_bytes:
            ending, limit = "too_much_output", size_in_words(limits.printed_bytes)
            cause = f"it printed too much output (the limit is {limit})"
        elif len(listing) + max(len(home) - _HOME_ALLOWANCE, 0) > most:
            cause = f"it made too many files (the limit is {limits.files:,})"
        elif written + unlinked_bytes > self._setting.given_bytes + limits.disk_bytes:
            cause = f"it wrote too much to files (the limit is {size_in_words(limits.disk_bytes)})"
        else:
            return listing, home, None
        return listing, home, (ending, f"The run was stopped: {cause}.")

    def _out_of_memory(self) -> Stop:
        limit = size_in_words(self._job.limits.memory_bytes)
        return "out_of_memory", f"The run ran out of memory (the limit is {limit})."

    def _own_ending(self, code: int, stderr: str) -> Stop:
        if code and _OUT_OF_MEMORY.search(stderr):
            return self._out_of_memory()
        if code >= 0:
            return "exited", ""
        name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
        subject = "The Python interpreter" if self._job.profile == "python" else "The program"
        return "crashed", f"{subject} crashed ({name}: {signal.strsignal(-code)})."
