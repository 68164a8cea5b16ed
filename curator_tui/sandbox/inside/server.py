"""The fork server: a small, clean interpreter that forks a confined child for each run.

Standard input is a socket to the engine. Each message on it orders a child and brings a status
socket, on which the server sends the child's id and, later, its exit code. When the engine closes
that socket, the child is killed and its folders are removed. When the engine ends, all of them are.
A job goes straight to its child, so no run can find another's code or data in its memory.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import contextlib
import ctypes
import fcntl
import gc
import marshal
import os
import resource
import select
import struct
import sys
import time
from collections.abc import Callable
from typing import Any

from . import kernel
from .cleanup import HOME_SUFFIX, remove_run, remove_tree
from .launch import SHELL_REFUSED, launch, preload_script, tidy_interpreter

STATUS = struct.Struct("i")
"""A process id, then an exit code (a negative one is a signal)."""
READY, DONE = b"R", b"D"
"""What a child writes to the engine. `DONE` is followed by the exit code."""
HEADER_BYTES = 5
"""A request starts with a byte that is 1 for a conversation, and four for its length."""

SCRIPT = "--script"

Order = tuple[bytes, bytes, bool]
"""A child's workspace, its seccomp filter, and whether its job has packages."""

# Not `random` or `threading`: their hooks would run at every fork.
_STANDARD_MODULES = """__future__ ast bisect collections copy csv dataclasses datetime decimal
    functools hashlib heapq html itertools json math operator pathlib pickle re sqlite3 string
    textwrap traceback typing unicodedata encodings.ascii encodings.latin_1 encodings.utf_8_sig"""
_MAX_ORDER_BYTES, _MAX_DESCRIPTORS = 1 << 15, 8
_SETTLE_SECONDS = 10
# High numbers, so that a script's files get the descriptors that they usually do.
_CGROUP, _HOME, _CONTROL = 61, 62, 63

_own_folders: list[str] = []
"""In a child, its workspace and its home."""


def main() -> None:
    """The arguments are the root folder and, for a server that preloads packages, how many
    seconds it may be idle, the packages' folder and the modules to import. For a server that
    preloads a script, they are the root folder, `SCRIPT` and its path."""
    root, *preloading = sys.argv[2:]
    script = preloading[1] if preloading[:1] == [SCRIPT] else None
    _prepare([] if script else _STANDARD_MODULES.split())  # A smaller process forks faster.
    if script:
        preload_script(script)
    elif preloading:
        _preload(preloading[1], preloading[2:])
    gc.collect()
    gc.freeze()
    server = _Server(float(preloading[0]) if preloading and not script else None)
    try:
        engine_ended = server.serve()
    finally:
        server.end_children()
    if engine_ended:
        remove_tree(os.fsencode(root))
    os._exit(0)


def _prepare(modules: list[str]) -> None:
    kernel.drop_privileges()
    most_files = min(resource.getrlimit(resource.RLIMIT_NOFILE)[1], 1 << 16)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    # The engine's own choices about signals are inherited, and must not reach a run.
    _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
    _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
    _signal.signal(_signal.SIGINT, _signal.default_int_handler)
    os.umask(0o022)
    for name in modules:
        with contextlib.suppress(ImportError):
            __import__(name)
    compile("", "", "exec")  # The first call sets up the compiler.
    _excuse_metadata_changes()
    _use_private_semaphores()
    _note_refused_shells()
    tidy_interpreter()


def _preload(folder: str, modules: list[str]) -> None:
    # Libraries work out their cache folders when imported. This path leads each child to its own.
    os.environ["HOME"] = f"/proc/self/fd/{_HOME}"
    sys.path.append(folder)
    for name in modules:
        with contextlib.suppress(Exception):  # The run meets the same error, and shows it.
            __import__(name)
    if generator := sys.modules.get("numpy.random"):
        os.register_at_fork(after_in_child=generator.seed)
    # polars starts a thread as it is imported. A fork while that works could copy a held lock.
    deadline = time.monotonic() + _SETTLE_SECONDS
    while _other_threads_are_busy() and time.monotonic() < deadline:
        time.sleep(0.005)


def _other_threads_are_busy() -> bool:
    for thread in set(os.listdir("/proc/self/task")) - {str(os.getpid())}:
        with contextlib.suppress(OSError), open(f"/proc/self/task/{thread}/stat", "rb") as file:
            if not file.read().rpartition(b") ")[2].startswith(b"S"):
                return True
    return False


class _Child:
    def __init__(self, pid: int, folder: bytes, status: int) -> None:
        self.pid, self.folder, self.status = pid, folder, status
        self.pidfd = kernel.open_pidfd(pid)
        self.ended = self.released = False

    def report(self, number: int) -> None:
        with contextlib.suppress(OSError):  # The engine has stopped listening.
            os.write(self.status, STATUS.pack(number))

    def kill(self) -> None:
        os.kill(self.pid, _signal.SIGKILL)
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, _signal.SIGKILL)

    def report_end(self) -> None:
        # Not reaped yet, so that the id cannot pass to another process while the engine holds it.
        status = os.waitid(os.P_PID, self.pid, os.WEXITED | os.WNOWAIT)
        assert status is not None
        self.report(status.si_status if status.si_code == os.CLD_EXITED else -status.si_status)

    def remove(self) -> None:
        os.waitpid(self.pid, 0)
        os.close(self.pidfd)
        os.close(self.status)
        remove_run(self.folder)


class _Server:
    def __init__(self, idle_seconds: float | None) -> None:
        self.engine = _socket.socket(fileno=0)
        self.pid = os.getpid()
        self.idle_milliseconds = idle_seconds and idle_seconds * 1000
        self.children: dict[int, _Child] = {}
        """By each descriptor that is being watched."""
        self.events = select.poll()
        self.events.register(0, select.POLLIN)

    def serve(self) -> bool:
        """True when the engine has ended, and False when this server has been idle too long."""
        while events := self.events.poll(None if self.children else self.idle_milliseconds):
            for descriptor, _ in events:
                if descriptor:
                    self.notice(descriptor)
                elif not self.take_order():
                    return True
        return False

    def take_order(self) -> bool:
        space = _socket.CMSG_SPACE(4 * _MAX_DESCRIPTORS)
        message, attached, _, _ = self.engine.recvmsg(_MAX_ORDER_BYTES, space)
        if message:
            self.fork(marshal.loads(message), list(memoryview(attached[0][2]).cast("i")))
        return bool(message)

    def fork(self, order: Order, attached: list[int]) -> None:
        status, *descriptors = attached
        try:
            pid = os.fork()
        except OSError:  # This run is lost, and the others go on.
            os.close(status)
        else:
            if not pid:
                _become_child(order, descriptors, self.pid)
            self.watch(_Child(pid, order[0], status))
        for descriptor in descriptors:
            os.close(descriptor)

    def watch(self, child: _Child) -> None:
        child.report(child.pid)
        for descriptor in (child.status, child.pidfd):
            self.children[descriptor] = child
            self.events.register(descriptor, select.POLLIN)

    def notice(self, descriptor: int) -> None:
        child = self.children.pop(descriptor)
        self.events.unregister(descriptor)
        if descriptor == child.status:
            child.released = True
            child.kill()
        else:
            child.ended = True
            if not child.released:
                child.report_end()
        if child.ended and child.released:
            child.remove()

    def end_children(self) -> None:
        remaining = set(self.children.values())
        for child in remaining:
            child.kill()
        for child in remaining:
            os.waitpid(child.pid, 0)


def _become_child(order: Order, descriptors: list[int], server: int) -> None:
    code = 1
    try:
        _confine(order, descriptors, server)
        code = _run_job()
    except BaseException as error:
        os.write(2, f"{type(error).__name__}: {error}\n".encode(errors="replace"))
    finally:
        os._exit(code)


def _confine(order: Order, descriptors: list[int], server: int) -> None:
    folder, seccomp_filter, has_packages = order
    control, stdout, stderr, *rulesets = descriptors
    os.dup2(stdout, 1)
    os.dup2(stderr, 2)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.setpgid(0, 0)
    kernel.die_with_parent()
    if os.getppid() != server:
        os._exit(1)
    os.chdir(folder)
    _own_folders.extend(map(os.fsdecode, (folder, folder + HOME_SUFFIX)))
    kept = {_CONTROL: control}
    if has_packages:
        kept[_HOME] = os.open(folder + HOME_SUFFIX, os.O_PATH)
        with contextlib.suppress(FileNotFoundError):
            # DuckDB reads this. The rule holds for as long as the file stays open.
            kept[_CGROUP] = os.open("/proc/self/cgroup", os.O_PATH)
            kernel.allow_reading(rulesets[-1], kept[_CGROUP])
    for ruleset in rulesets:
        kernel.enforce_ruleset(ruleset)
    _keep_only(kept)
    kernel.enforce_filter(seccomp_filter)


def _keep_only(descriptors: dict[int, int]) -> None:
    """Give these descriptors their new numbers, and close all others but the standard three."""
    aside = {new: fcntl.fcntl(old, fcntl.F_DUPFD, _CONTROL + 1) for new, old in descriptors.items()}
    os.closerange(3, _CONTROL + 1)
    for new, old in aside.items():
        os.dup2(old, new, inheritable=False)
    os.closerange(_CONTROL + 1, 1 << 20)


def _run_job() -> int:
    os.write(_CONTROL, READY)
    header = _read(HEADER_BYTES)
    request = _read(int.from_bytes(header[1:]))
    if header[0]:
        os.dup2(_CONTROL, 0)
        os.dup2(_CONTROL, 1)
        os.close(_CONTROL)
        return launch(request)
    code = launch(request)
    # Said here, so that the engine does not wait while the kernel takes this process apart.
    with contextlib.suppress(OSError):  # The script closed it. The server reports the end too.
        os.write(_CONTROL, DONE + bytes([code]))
    return code


def _read(size: int) -> bytes:
    data = b""
    while len(data) < size:
        data += os.read(_CONTROL, size - len(data)) or os._exit(0)
    return data


def _excuse_metadata_changes() -> None:
    """Let `shutil.copy` and its like work inside the workspace and the home.

    Landlock cannot tell whose mode or times are being changed, so seccomp refuses all of them.
    """

    def excused(change: Callable[..., None]) -> Callable[..., None]:
        def attempt(path: Any, *arguments: Any, **options: Any) -> None:
            try:
                change(path, *arguments, **options)
            except PermissionError:
                if isinstance(path, int) or not _is_own(os.fsdecode(path)):
                    raise
                os.stat(path)

        return attempt

    for name in ("chmod", "utime"):
        setattr(os, name, excused(getattr(os, name)))


def _is_own(path: str) -> bool:
    return os.path.realpath(path).startswith(tuple(folder + os.sep for folder in _own_folders))


def _use_private_semaphores() -> None:
    """Let `multiprocessing`'s locks and thread pools work without the machine's /dev/shm."""
    try:
        import _multiprocessing  # type: ignore[import-not-found, unused-ignore]
    except ImportError:
        return
    shared: Any = _multiprocessing.SemLock

    class SemLock(shared):  # type: ignore[misc]
        def __new__(cls, kind: int, value: int, maxvalue: int, name: str, unlink: bool) -> Any:
            memory = kernel.make_semaphore(value)
            lock = cls._rebuild(ctypes.addressof(memory), kind, maxvalue, None)
            lock.memory = memory
            return lock

    vars(_multiprocessing)["SemLock"] = SemLock


def _note_refused_shells() -> None:
    call = os.system

    def system(command: Any) -> int:
        open(os.path.join(_own_folders[1], SHELL_REFUSED.decode()), "w").close()
        return call(command)

    os.system = system
