"""A plain subprocess for each run, for machines without confinement. It keeps only the limits."""

import contextlib
import itertools
import os
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence

from curator_tui.base.errors import SandboxError
from curator_tui.sandbox import folders, interpreter, packages
from curator_tui.sandbox.folders import Printed
from curator_tui.sandbox.inside.cleanup import kill_group, remove_run, remove_tree
from curator_tui.sandbox.job import Job, RunResult
from curator_tui.sandbox.runs import Run, Setting
from curator_tui.sandbox.scheduling import core_slot


class PortableSandbox:
    confined = False

    def __init__(self) -> None:
        try:
            self._root = folders.make_root()
            self._janitor = subprocess.Popen(
                interpreter.command("cleanup", os.fsdecode(self._root)),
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
        self._environments = packages.Environments(self._root)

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
        with contextlib.ExitStack() as on_failure:
            try:
                import_paths, venv = self._imports(job)
                variables = {b"PATH": packages.search_path(venv)} if venv else {}
                folder = folders.make_run(self._root, next(self._numbers))
                on_failure.callback(remove_run, folder)
                setting = Setting.prepare(job, folder, folder, import_paths, link=False)
                request = interpreter.request(job, folder, import_paths, variables)
                command = interpreter.command("launch", request.hex(), venv=venv)
                process = Subprocess(folder, command, talks=talks, announce=self._tell_janitor)
            except OSError as error:
                raise SandboxError(f"The sandbox could not start a run: {error}") from error
            on_failure.pop_all()
        return Run(process, setting)

    def _imports(self, job: Job) -> tuple[list[bytes], bytes]:
        """Where the job's packages are, and the virtual environment that holds them, if any."""
        if not (job.packages or job.processes or job.watch):
            return [], b""
        if sys.platform == "win32":  # Making links takes a privilege there.
            parents = {os.fsencode(path.parent) for path in packages.locate(job)}
            return [*sorted(parents), os.fsencode(interpreter.INSIDE)], b""
        environment = self._environments.get(job)
        return [environment.site_packages], environment.folder

    def _tell_janitor(self, pid: int) -> None:
        assert self._janitor.stdin
        with contextlib.suppress(OSError, ValueError):
            self._janitor.stdin.write(b"%d\n" % pid)


class Subprocess:
    """A run's process. Threads do the waiting, which is the one way that works on every system."""

    helpers = 0

    def __init__(
        self,
        folder: bytes,
        command: Sequence[str | bytes],
        *,
        talks: bool,
        announce: Callable[[int], None] = lambda pid: None,
        descriptors: Sequence[int] = (),
        group: int | None = None,
    ) -> None:
        """`announce` gets the process's id when it starts, and its negative when it ends.

        It joins the process group `group`, or else leads a session of its own.
        """
        self.folder, self._announce = folder, announce
        self.stdout, self.stderr = (Printed(os.path.dirname(folder)) for _ in range(2))
        self._process = subprocess.Popen(
            command,
            cwd=folder,
            stdin=subprocess.PIPE if talks else subprocess.DEVNULL,
            stdout=subprocess.PIPE if talks else self.stdout.descriptor,
            stderr=self.stderr.descriptor,
            env=interpreter.environment(),
            start_new_session=group is None,
            process_group=group,
            pass_fds=descriptors,
        )
        self.pid = self._process.pid
        self._group = group or self.pid
        announce(self.pid)
        self._code = 0
        self._ended = threading.Event()
        self._input: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._output: queue.Queue[bytes] = queue.Queue(maxsize=64)
        self._released = False
        for work in (self._await_end, self._write, self._read) if talks else (self._await_end,):
            threading.Thread(target=work, daemon=True).start()

    def wait(self, seconds: float) -> int | None:
        return self._code if self._ended.wait(seconds) else None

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
            kill_group(self._group)
            self._ended.wait()
        return self._code

    def release(self) -> None:
        self.kill()
        self._released = True
        self._input.put(b"")
        self.stdout.close()
        self.stderr.close()
        remove_run(self.folder)

    def _await_end(self) -> None:
        self._code = self._wait_for_tree()
        self._announce(-self.pid)
        self._ended.set()

    def _wait_for_tree(self) -> int:
        """Wait for the process, end what it left running, and return its exit code."""
        code = self._process.wait()
        kill_group(self._group)
        return code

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
