"""A plain subprocess for each run, for machines without confinement. It keeps only the limits."""

import contextlib
import itertools
import os
import queue
import subprocess
import threading
from collections.abc import Callable

from curator_tui.base.errors import SandboxError
from curator_tui.sandbox import folders, interpreter, requests
from curator_tui.sandbox.inside.janitor import kill_group
from curator_tui.sandbox.inside.removal import remove_tree
from curator_tui.sandbox.job import Job, RunResult
from curator_tui.sandbox.printed import Printed
from curator_tui.sandbox.runs import Run
from curator_tui.sandbox.scheduling import core_slot


class PortableSandbox:
    confined = False

    def __init__(self) -> None:
        try:
            self._root = folders.make_root()
            self._janitor = subprocess.Popen(
                interpreter.command("janitor", os.fsdecode(self._root)),
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                env=interpreter.environment(),
                start_new_session=True,
            )
        except OSError as error:
            raise SandboxError(f"The sandbox could not start: {error}") from error
        self._numbers = itertools.count()

    def run(self, job: Job) -> RunResult:
        with core_slot(), contextlib.closing(self._start(job, talks=False)) as run:
            return run.finish()

    def converse(self, job: Job) -> Run:
        return self._start(job, talks=True)

    def close(self) -> None:
        self._tell_janitor(0)
        assert self._janitor.stdin
        self._janitor.stdin.close()
        self._janitor.wait()
        remove_tree(self._root)

    def _start(self, job: Job, *, talks: bool) -> Run:
        folder = os.path.join(self._root, b"run-%d" % next(self._numbers))
        request = requests.encode(job, _import_paths(job))
        try:
            os.mkdir(folder)
            given_bytes = folders.fill(folder, job, link=False)
            return Run(_Subprocess(folder, request, talks, self._tell_janitor), job, given_bytes)
        except OSError as error:
            remove_tree(folder)
            raise SandboxError(f"The sandbox could not start a run: {error}") from error

    def _tell_janitor(self, pid: int) -> None:
        assert self._janitor.stdin
        with contextlib.suppress(OSError, ValueError):
            self._janitor.stdin.write(b"%d\n" % pid)


def _import_paths(job: Job) -> list[bytes]:
    if not job.packages:
        return []
    from curator_tui.sandbox.packages import locate

    return sorted({os.fsencode(path.parent) for path in locate(job.packages)})


class _Subprocess:
    """Threads do the waiting, since that is the one way that works on every system."""

    def __init__(
        self, folder: bytes, request: bytes, talks: bool, announce: Callable[[int], None]
    ) -> None:
        self.folder, self._announce = folder, announce
        self.stdout, self.stderr = (Printed(os.path.dirname(folder)) for _ in range(2))
        self._process = subprocess.Popen(
            interpreter.command("launch", request.hex()),
            cwd=folder,
            stdin=subprocess.PIPE if talks else subprocess.DEVNULL,
            stdout=subprocess.PIPE if talks else self.stdout.descriptor,
            stderr=self.stderr.descriptor,
            env=interpreter.environment(),
            start_new_session=True,
        )
        self.pid = self._process.pid
        announce(self.pid)
        self._ended = threading.Event()
        self._input: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._output: queue.Queue[bytes] = queue.Queue(maxsize=64)
        self._released = False
        for work in (self._await_end, self._write, self._read) if talks else (self._await_end,):
            threading.Thread(target=work, daemon=True).start()

    def wait(self, seconds: float) -> int | None:
        return self._process.returncode if self._ended.wait(seconds) else None

    def send(self, data: memoryview, seconds: float) -> int:
        self._input.put(bytes(data))
        return len(data)

    def receive(self, seconds: float) -> bytes | None:
        try:
            data = self._output.get(timeout=seconds)
        except queue.Empty:
            return None
        if not data:
            self._output.put(data)
        return data

    def kill(self) -> int:
        if not self._ended.is_set():
            kill_group(self.pid)
            self._ended.wait()
        return self._process.returncode

    def release(self) -> None:
        self.kill()
        self._released = True
        self._input.put(b"")
        self.stdout.close()
        self.stderr.close()
        remove_tree(self.folder)

    def _await_end(self) -> None:
        self._process.wait()
        kill_group(self.pid)
        self._announce(-self.pid)
        self._ended.set()

    def _write(self) -> None:
        assert self._process.stdin
        with contextlib.suppress(OSError), self._process.stdin as stream:
            while data := self._input.get():
                stream.write(data)
                stream.flush()

    def _read(self) -> None:
        assert self._process.stdout
        with self._process.stdout as stream:
            data = None
            while data != b"" and not self._released:
                data = os.read(stream.fileno(), 1 << 16)
                while not self._released:
                    with contextlib.suppress(queue.Full):
                        self._output.put(data, timeout=0.1)
                        break
