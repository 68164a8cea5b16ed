"""The confined sandbox: Landlock, seccomp and limits, in children of a fork server. Linux only."""

import collections
import contextlib
import itertools
import marshal
import os
import select
import signal
import socket
import subprocess
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NoReturn, TypeVar

from curator_tui.base.errors import SandboxError
from curator_tui.sandbox import bubblewrap, folders, interpreter
from curator_tui.sandbox.canaries import check_canaries
from curator_tui.sandbox.folders import Printed
from curator_tui.sandbox.inside.cleanup import remove_run, remove_tree
from curator_tui.sandbox.inside.server import DONE, HEADER_BYTES, READY, SCRIPT, STATUS, Order
from curator_tui.sandbox.job import (
    Job,
    RunInterruptedError,
    RunLostError,
    RunResult,
    RunStarvedError,
)
from curator_tui.sandbox.packages import Environment, Environments
from curator_tui.sandbox.policy import Policy, is_plain
from curator_tui.sandbox.runs import Run, Setting
from curator_tui.sandbox.scheduling import check_interrupt, core_slot
from curator_tui.sandbox.seccomp import compile_filter

IDLE_SECONDS = 180
"""A server that has preloaded packages holds 100 MB or more, so it ends after this long unused."""
_SPARES = 2
_ATTEMPTS = _SPARES + 2
_PATIENCE_SECONDS = 300
"""How long a server may stay silent, even on a very busy machine, before it is given up on."""
_POLL_SECONDS = 0.1

T = TypeVar("T")


class ConfinedSandbox:
    confined = True

    def __init__(self) -> None:
        """Raises `SandboxError` where the kernel lacks what it takes."""
        self._lock = threading.RLock()
        self._spares: dict[tuple[str, ...], list[_Child]] = collections.defaultdict(list)
        """Children that wait for a plain job, by what their server has preloaded."""
        self._scripts: dict[bytes, str] = {}
        self._numbers = itertools.count()
        self._closed = False
        self._process_obstacle: str | None = None
        try:
            self._root = folders.make_root()
            self._servers: dict[tuple[str, ...], _ForkServer] = {(): _ForkServer(self._root)}
            """By what each has preloaded."""
        except OSError as error:
            raise SandboxError(f"The sandbox could not start: {error}") from error
        self._environments = Environments(self._root)
        try:
            self._policy = Policy(self._root)
            compile_filter("python", self._policy.abi)
        except Exception as error:  # The libraries fail in many ways where they cannot work.
            self._servers[()].close()
            remove_tree(self._root)
            raise SandboxError(str(error)) from error

    @property
    def server_pids(self) -> list[int]:
        """Of the fork servers that are running, with the one for the standard library first."""
        with self._lock:
            return [server.pid for server in self._servers.values() if server.alive]

    def run(self, job: Job) -> RunResult:
        with core_slot():
            return self.run_now(self._checked(job))

    def converse(self, job: Job) -> Run:
        job = self._checked(job)
        return _retried(lambda: self._start(job, talks=True))

    def why_no_processes(self) -> str:
        """What keeps runs that start processes from being confined here; empty if nothing does."""
        if self._process_obstacle is None:
            try:
                check_canaries(self.run_now, processes=True)
                self._process_obstacle = ""
            except (RunInterruptedError, RunStarvedError):
                raise
            except SandboxError as error:
                folders.check_room(self._root)
                self._process_obstacle = str(error).rstrip(".")
        return self._process_obstacle

    def close(self) -> None:
        with self._lock:
            if not self._closed:
                self._closed = True
                self._drop_spares()
                for server in self._servers.values():
                    server.close()
                self._policy.close()
                remove_tree(self._root)

    def _checked(self, job: Job) -> Job:
        """The job as it can run here."""
        if job.processes and (obstacle := self.why_no_processes()):
            raise SandboxError(
                f"This pipeline starts processes, which cannot be confined here: {obstacle}. "
                f"{bubblewrap.ADVICE} To run code that you trust unconfined, set "
                "CURATOR_SANDBOX=portable."
            )
        return replace(job, processes=True) if job.watch and not self.why_no_processes() else job

    def run_now(self, job: Job) -> RunResult:
        """For trial runs: wait for no core, and take bubblewrap on trust."""

        def attempt() -> RunResult:
            with contextlib.closing(self._start(job, talks=False)) as run:
                return run.finish()

        return _retried(attempt)

    def _start(self, job: Job, *, talks: bool) -> Run:
        self._repair()
        if job.processes:
            folder = folders.make_run(self._root, next(self._numbers))
            try:
                return bubblewrap.start(job, folder, self._environments.get(job), talks=talks)
            except BaseException:
                remove_run(folder)
                raise
        packages = self._environments.get(job) if job.packages or job.watch else None
        imports = [packages.site_packages] if packages else []
        with self._lock:
            preloading = self._preloading(job, packages)
            spares = self._spares[preloading] if is_plain(job) else []
            child = spares.pop(0) if spares else self._order(job, packages, preloading)
        if preloading[:1] == (SCRIPT,):
            job = replace(job, files={k: v for k, v in job.files.items() if k != job.script})
        try:
            setting = Setting.prepare(job, child.folder, child.folder, imports, link=True)
            child.begin(interpreter.request(job, child.folder, imports, {}), talks=talks)
            run = Run(child, setting)
            # Only now, while the engine would be waiting anyway.
            with self._lock, contextlib.suppress(RunLostError):
                while is_plain(job) and len(spares) < _SPARES:
                    spares.append(self._order(job, None, preloading))
        except BaseException:
            child.release()
            raise
        return run

    def _repair(self) -> None:
        """Replace the root folder and the main server if they have gone, and forget idle ones."""
        with self._lock:
            if self._closed:
                raise SandboxError("The sandbox has been closed.")
            if not os.path.isdir(self._root):  # Something tidied the temporary folder.
                for server in self._servers.values():
                    server.abandon()
                os.mkdir(self._root, 0o700)
                self._policy.renew()
                self._scripts.clear()
            for key in [key for key, server in self._servers.items() if not server.alive]:
                del self._servers[key]
                self._drop_spares()
            if () not in self._servers:
                self._servers = {(): _ForkServer(self._root), **self._servers}

    def _preloading(self, job: Job, packages: Environment | None) -> tuple[str, ...]:
        """The arguments of the fork server that the job's runs come from."""
        if packages and (modules := packages.modules_to_preload(job)):
            return str(IDLE_SECONDS), os.fsdecode(packages.site_packages), *modules
        if not (job.preload and is_plain(job)):
            return ()
        if (code := job.files[job.script].read()) not in self._scripts:
            path = os.fsdecode(b"%s/script-%d.pyc" % (self._root, len(self._scripts)))
            with open(path, "wb") as file:
                file.write(code)
            self._scripts[code] = path
        return SCRIPT, self._scripts[code]

    def _order(
        self, job: Job, packages: Environment | None, preloading: tuple[str, ...]
    ) -> "_Child":
        if self._closed:
            raise RunLostError("The sandbox has been closed.")
        if preloading not in self._servers:
            self._servers[preloading] = _ForkServer(self._root, *preloading)
        folder = folders.make_run(self._root, next(self._numbers))
        try:
            with self._policy.rulesets(job, packages, folder) as rulesets:
                order = (folder, compile_filter(job.profile, self._policy.abi), bool(packages))
                return self._servers[preloading].fork(order, rulesets)
        except BaseException:
            remove_run(folder)
            raise

    def _drop_spares(self) -> None:
        for spares in self._spares.values():
            while spares:
                spare = spares.pop()
                spare.release()
                remove_run(spare.folder)


def _retried(attempt: Callable[[], T]) -> T:
    """A run that the sandbox lost is started again."""
    try:
        for _ in range(_ATTEMPTS - 1):
            with contextlib.suppress(RunLostError):
                return attempt()
        return attempt()
    except OSError as error:
        raise SandboxError(f"The sandbox could not carry out a run: {error}") from error


class _ForkServer:
    """The engine's end of `inside.server`, which explains the arguments."""

    def __init__(self, root: bytes, *preloading: str) -> None:
        self._root = root
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._complaints = Printed(root)
        with theirs:
            self._process = subprocess.Popen(
                interpreter.command("server", os.fsdecode(root), *preloading),
                cwd="/",
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=self._complaints.descriptor,
                env=interpreter.environment(for_packages=preloading[:1] not in ((), (SCRIPT,))),
                # So that it outlives a signal to the engine's group, and can clear up.
                start_new_session=True,
            )
        self.pid = self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def fork(self, order: Order, rulesets: Sequence[int]) -> "_Child":
        """Order a child, without waiting for it."""
        (status, their_status), (control, their_control) = socket.socketpair(), socket.socketpair()
        child = _Child(self, order[0], status, control, Printed(self._root), Printed(self._root))
        with their_status, their_control:
            descriptors = [their_status.fileno(), their_control.fileno()]
            descriptors += [child.stdout.descriptor, child.stderr.descriptor, *rulesets]
            try:
                socket.send_fds(self._socket, [marshal.dumps(order)], descriptors)
            except OSError as error:
                child.release()
                raise self.lost() from error
        return child

    def lost(self) -> RunLostError:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(0.2)  # Its sockets close a moment before it is seen to have ended.
        last_words = self._complaints.text(1 << 16).strip().rpartition("\n")[2]
        return RunLostError(f"The sandbox's fork server stopped. {last_words}".strip())

    def abandon(self) -> None:
        self._process.kill()
        self._process.wait()

    def close(self) -> None:
        """Have it end every child and remove the root folder."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        try:
            self._process.wait(_PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            self.abandon()
        self._socket.close()
        self._complaints.close()


class _Child:
    """A confined child. The server reports on it over `status`, and it talks over `control`."""

    helpers = 0

    def __init__(
        self,
        server: _ForkServer,
        folder: bytes,
        status: socket.socket,
        control: socket.socket,
        stdout: Printed,
        stderr: Printed,
    ) -> None:
        self.folder, self.stdout, self.stderr = folder, stdout, stderr
        self.pid = 0
        self._server, self._status, self._control = server, status, control
        self._code: int | None = None
        self._claimed: int | None = None
        self._lost = False
        self._events = select.poll()
        self._events.register(status, select.POLLIN)

    def begin(self, request: bytes, *, talks: bool) -> None:
        """Wait until the child is confined, and hand it its job."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while (pid := self._report(_POLL_SECONDS)) is None:  # The server may still be importing.
            check_interrupt()
            if time.monotonic() > deadline:
                self._give_up()
        self.pid = pid
        try:
            ready = self._control.recv(1) == READY and self._report(0) is None
            if ready:
                header = bytes([talks]) + len(request).to_bytes(HEADER_BYTES - 1)
                self._control.sendall(header + request)
        except ConnectionError:
            ready = False
        if not ready:
            cause = self.stderr.text(1 << 12).strip() or "it was killed"
            raise RunLostError(f"The sandbox could not prepare a process: {cause}")
        if not talks:
            self._events.register(self._control, select.POLLIN)

    def wait(self, seconds: float) -> int | None:
        if self._claimed is not None or self._code is not None:
            return self._code if self._claimed is None else self._claimed
        events = dict(self._events.poll(seconds * 1000))
        if self._status.fileno() in events:
            self._code = self._report(0)
        elif events:
            said = self._read()
            if len(said) == 2 and said.startswith(DONE):
                self._signal()  # In case that was not true.
                self._claimed = said[1]
                return self._claimed
            self._events.unregister(self._control)
            return self.wait(seconds)
        return self._code

    def send(self, data: memoryview, seconds: float) -> int | None:
        try:
            return self._control.send(data, socket.MSG_DONTWAIT | socket.MSG_NOSIGNAL)
        except BlockingIOError:
            return self.send(data, 0) if _ready(self._control, select.POLLOUT, seconds) else None
        except ConnectionError:
            return len(data)

    def receive(self, seconds: float) -> bytes | None:
        events = select.poll()
        events.register(self._status, select.POLLIN)
        events.register(self._control, select.POLLIN)
        return self._read() if events.poll(seconds * 1000) else None

    def kill(self) -> int:
        if self._code is None:
            self._signal()
            self._code = self._report(_PATIENCE_SECONDS)
        return self._give_up() if self._code is None else self._code

    def release(self) -> None:
        for resource in (self._status, self._control, self.stdout, self.stderr):
            resource.close()
        if self._lost:
            remove_run(self.folder)

    def _signal(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)

    def _read(self) -> bytes:
        try:
            return self._control.recv(1 << 16, socket.MSG_DONTWAIT)
        except (ConnectionError, BlockingIOError):
            return b""

    def _report(self, seconds: float) -> int | None:
        """The next number that the server sends about this child."""
        if not _ready(self._status, select.POLLIN, seconds):
            return None
        with contextlib.suppress(ConnectionError):
            if report := self._status.recv(STATUS.size):
                return int(STATUS.unpack(report)[0])
        if self.pid:
            self._signal()  # A compiler's children do not die with the server.
        self._lost = True
        raise self._server.lost()

    def _give_up(self) -> NoReturn:
        self._server.abandon()
        raise RunLostError("The sandbox's fork server stopped answering.")


def _ready(connection: socket.socket, event: int, seconds: float) -> bool:
    events = select.poll()
    events.register(connection, event)
    return bool(events.poll(seconds * 1000))
