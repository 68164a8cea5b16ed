"""Watch over one run, confined or not: hold it to its limits, and say how it ended."""

import contextlib
import os
import re
import signal
import stat
import time
from typing import Protocol

from curator_tui.base.errors import SandboxError
from curator_tui.sandbox import folders, interpreter
from curator_tui.sandbox.inside.launch import CANNOT_START
from curator_tui.sandbox.job import Ending, Job, RunResult
from curator_tui.sandbox.printed import Printed

_MAX_THREADS = 256
_TICK_SECONDS = 0.025
_OUT_OF_MEMORY = re.compile(
    r"^[\w.]*MemoryError\b.*\s*\Z|std::bad_alloc|heap out of memory|out of memory allocating", re.M
)

Stop = tuple[Ending, str]


class Process(Protocol):
    """A run's process, as each runner provides it."""

    folder: bytes
    stdout: Printed
    stderr: Printed

    @property
    def pid(self) -> int: ...

    def wait(self, seconds: float) -> int | None:
        """The exit code (a negative one is a signal), or None if it has not ended in time."""
        ...

    def send(self, data: memoryview, seconds: float) -> int:
        """How many of the bytes were taken in time."""
        ...

    def receive(self, seconds: float) -> bytes | None:
        """Some output; empty at its end, and None if there was none in time."""
        ...

    def kill(self) -> int:
        """End it with all that it started, wait for that, and return the exit code."""
        ...

    def release(self) -> None: ...


class Run:
    """A job that has started. It is also the `Conversation` of both sandboxes."""

    def __init__(self, process: Process, job: Job, given_bytes: int) -> None:
        self._process, self._job, self._given_bytes = process, job, given_bytes
        self._started = time.monotonic()
        self._next_check = self._started + _TICK_SECONDS
        self._stop: Stop | None = None
        self._closed = False
        self.allow(job.limits.seconds)

    def allow(self, seconds: float) -> None:
        self._seconds, self._deadline = seconds, time.monotonic() + seconds
        self._waited_before: float | None = None

    def extend(self, seconds: float) -> None:
        self._deadline += seconds

    def send(self, data: bytes) -> None:
        rest = memoryview(data)
        while rest and self._may_go_on():
            rest = rest[self._process.send(rest, _TICK_SECONDS) :]

    def receive(self) -> bytes:
        while self._may_go_on():
            if (data := self._process.receive(_TICK_SECONDS)) is not None:
                return data
        return b""

    def poll(self, seconds: float) -> bytes:
        return (self._may_go_on() and self._process.receive(seconds)) or b""

    def finish(self) -> RunResult:
        process, job = self._process, self._job
        code = None
        while code is None:
            code = process.wait(_TICK_SECONDS) if self._may_go_on() else process.kill()
        seconds = time.monotonic() - self._started
        listing, excess = self._measure(0)
        if not excess:
            folders.check_room(os.path.dirname(process.folder))
        aliases = self._aliases()
        stdout = process.stdout.text(job.limits.printed_bytes, aliases)
        stderr = process.stderr.text(job.limits.printed_bytes, aliases)
        if job.profile != "python" and code == 127 and stderr.startswith(CANNOT_START):
            raise SandboxError(stderr.strip())
        ending, explanation = self._stop or excess or self._own_ending(code, stderr)
        files = folders.collect(process.folder, listing, job.collect, process.kill)
        return RunResult(ending, code, stdout, stderr, seconds, files, explanation)

    def close(self) -> None:
        if not self._closed:
            self._closed = True
            self._process.release()

    def _may_go_on(self) -> bool:
        if self._stop is None and (now := time.monotonic()) >= self._next_check:
            if now < self._deadline + self._time_lost():
                self._stop = self._check_process()
            elif self._process.wait(0) is None:
                unit = "second" if self._seconds == 1 else "seconds"
                self._stop = "timed_out", f"The run timed out after {self._seconds:g} {unit}."
            if self._stop:
                self._process.kill()
            self._next_check = time.monotonic() + _TICK_SECONDS
        return self._stop is None

    def _time_lost(self) -> float:
        """How much of the time allowed went on waiting for a processor, as far as that counts."""
        most = (self._job.limits.stretch - 1) * self._seconds
        if most <= 0:
            return 0
        waited = _seconds_waited(self._process.pid)
        if self._waited_before is None:
            self._waited_before = waited
        return min(max(waited - self._waited_before, 0), most)

    def _check_process(self) -> Stop | None:
        threads, unlinked_bytes = _inspect(self._process.pid)
        if threads > _MAX_THREADS:
            return "out_of_memory", f"The run was stopped: it started over {_MAX_THREADS} threads."
        return self._measure(unlinked_bytes)[1]

    def _measure(self, unlinked_bytes: int) -> tuple[folders.Listing, Stop | None]:
        """What the folder holds, and the limit on writing that has been passed, if any."""
        process, limits = self._process, self._job.limits
        most = limits.files + sum(name.count("/") + 1 for name in self._job.files)
        try:
            listing = folders.list_entries(process.folder, most + 1)
        except folders.UnmeasurableError:
            cause = f"it made a folder that is unreadable or over {folders.MAX_DEPTH} deep"
            return {}, ("too_many_files", f"The run was stopped: {cause}.")
        sizes = (status.st_size for status in listing.values() if stat.S_ISREG(status.st_mode))
        ending: Ending = "too_many_files"
        if process.stdout.size + process.stderr.size > limits.printed_bytes:
            ending = "too_much_output"
            cause = f"it printed too much output (the limit is {_size(limits.printed_bytes)})"
        elif len(listing) > most:
            cause = f"it made too many files (the limit is {limits.files:,})"
        elif sum(sizes) + unlinked_bytes > self._given_bytes + limits.disk_bytes:
            cause = f"it wrote too much to files (the limit is {_size(limits.disk_bytes)})"
        else:
            return listing, None
        return listing, (ending, f"The run was stopped: {cause}.")

    def _own_ending(self, code: int, stderr: str) -> Stop:
        if code and _OUT_OF_MEMORY.search(stderr):
            limit = _size(self._job.limits.memory_bytes)
            return "out_of_memory", f"The run ran out of memory (the limit is {limit})."
        if code >= 0:
            return "exited", ""
        name = next((each.name for each in signal.Signals if each == -code), f"signal {-code}")
        subject = "The Python interpreter" if self._job.profile == "python" else "The program"
        return "crashed", f"{subject} crashed ({name}: {signal.strsignal(-code)})."

    def _aliases(self) -> list[tuple[bytes, bytes]]:
        folder = self._process.folder
        root = os.path.dirname(folder)
        packages = (root + b"/packages", b"<python>/packages")
        own = [(folder + os.sep.encode(), b""), (folder, b"."), packages, (root, b"..")]
        return [*own, *interpreter.aliases()]


def _inspect(pid: int) -> tuple[int, int]:
    """A process's threads, and the bytes of the files that it has open but has unlinked."""
    threads, unlinked = 0, {}
    with contextlib.suppress(OSError):
        threads = os.stat(f"/proc/{pid}/task").st_nlink - 2
        for name in os.listdir(f"/proc/{pid}/fd"):
            with contextlib.suppress(OSError):
                status = os.stat(f"/proc/{pid}/fd/{name}")
                if int(name) > 2 and stat.S_ISREG(status.st_mode) and not status.st_nlink:
                    unlinked[status.st_ino] = status.st_size
    return threads, sum(unlinked.values())


def _seconds_waited(pid: int) -> float:
    try:
        with open(f"/proc/{pid}/schedstat", "rb") as counters:
            return int(counters.read().split()[1]) / 1e9
    except (OSError, IndexError):
        return 0


def _size(count: int) -> str:
    return f"{count / (1 << 20):,.0f} MB" if count >= 1 << 20 else f"{count:,} bytes"
