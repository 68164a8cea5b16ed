"""The fork server: a small, clean interpreter that forks once for each run.

Standard input is a socket to the engine. Each message on it orders a child, and brings a lease:
a socket on which the server tells the child's id and, later, how it ended. When the engine drops
a lease, the child is killed and its folder removed. When the engine is gone, so is everything.
No job passes through here, so no run can find another's code or data in its memory.

A spare that warms up is ordered as a run starts, but forked only in a lull, so that it takes no
processor time from a short run or from one that follows at once.
"""

import _signal  # type: ignore[import-not-found]
import _socket
import contextlib
import gc
import marshal
import os
import resource
import select
import struct
import sys

from . import child, kernel, warming
from .removal import remove_tree
from .script import tidy_interpreter

REPORT = struct.Struct("i")
"""A process id, then an exit code (a negative one is a signal)."""
HURRY = b"!"
"""The message, in place of an order, that a spare is needed before any lull has come."""

# Not `random` or `threading`: their hooks would run at every fork.
_PRELOADED = """__future__ bisect collections copy csv dataclasses datetime decimal functools
    hashlib heapq html itertools json math operator pathlib pickle re string textwrap typing
    unicodedata encodings.ascii encodings.latin_1 encodings.utf_8_sig"""
_MAX_ORDER_BYTES, _MAX_DESCRIPTORS = 1 << 15, 8
_LULL_AFTER_A_RUN, _LULL_IN_A_RUN = 1, 100
"""How many milliseconds with nothing to do make a lull."""


class _Child:
    def __init__(self, pid: int, folder: bytes, lease: int) -> None:
        self.pid, self.folder, self.lease = pid, folder, lease
        self.pidfd = kernel.open_pidfd(pid)
        self.ended = self.released = False

    def report(self, number: int) -> None:
        try:  # noqa: SIM105
            os.write(self.lease, REPORT.pack(number))
        except OSError:
            pass  # The engine has moved on.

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
        os.close(self.lease)
        remove_tree(self.folder)


class _Server:
    def __init__(self) -> None:
        self.engine = _socket.socket(fileno=0)
        self.pid = os.getpid()
        self.children: dict[int, _Child] = {}
        """By each descriptor that is being watched."""
        self.spares_due: list[tuple[child.Order, list[int]]] = []
        self.lull = _LULL_AFTER_A_RUN
        self.events = select.poll()
        self.events.register(0, select.POLLIN)

    def serve(self) -> None:
        while True:
            events = self.events.poll(self.lull if self.spares_due else None)
            if not events:
                self.fork_spares()
            for descriptor, _ in events:
                if descriptor:
                    self.notice(descriptor)
                elif not self.take_order():
                    return

    def take_order(self) -> bool:
        space = _socket.CMSG_SPACE(4 * _MAX_DESCRIPTORS)
        message, attached, _, _ = self.engine.recvmsg(_MAX_ORDER_BYTES, space)
        if message == HURRY:
            self.fork_spares()
        elif message:
            order: child.Order = marshal.loads(message)
            descriptors = list(memoryview(attached[0][2]).cast("i"))
            self.lull = _LULL_IN_A_RUN
            _, _, warms_up, _ = order
            if warms_up:
                self.spares_due.append((order, descriptors))
            else:
                self.fork(order, descriptors)
        return bool(message)

    def fork_spares(self) -> None:
        while self.spares_due:
            self.fork(*self.spares_due.pop(0))

    def fork(self, order: child.Order, attached: list[int]) -> None:
        lease, *descriptors = attached
        try:
            pid = os.fork()
        except OSError:  # This run is lost, and the others go on.
            os.close(lease)
        else:
            if not pid:
                _become_child(order, descriptors, self.pid)
            self.watch(_Child(pid, order[0], lease))
        for descriptor in descriptors:
            os.close(descriptor)

    def watch(self, forked: _Child) -> None:
        forked.report(forked.pid)
        for descriptor in (forked.lease, forked.pidfd):
            self.children[descriptor] = forked
            self.events.register(descriptor, select.POLLIN)

    def notice(self, descriptor: int) -> None:
        forked = self.children.pop(descriptor)
        self.events.unregister(descriptor)
        if descriptor == forked.lease:
            self.lull = _LULL_AFTER_A_RUN
            forked.released = True
            forked.kill()
        else:
            forked.ended = True
            if not forked.released:
                forked.report_end()
        if forked.ended and forked.released:
            forked.remove()

    def end_children(self) -> None:
        remaining = set(self.children.values())
        for forked in remaining:
            forked.kill()
        for forked in remaining:
            os.waitpid(forked.pid, 0)


def _become_child(order: child.Order, descriptors: list[int], server: int) -> None:
    code = 1
    try:
        code = child.serve(order, descriptors, server)
    except BaseException as error:
        os.write(2, f"{type(error).__name__}: {error}\n".encode(errors="replace"))
    finally:
        os._exit(code)


def _prepare() -> None:
    kernel.drop_privileges()
    most_files = min(resource.getrlimit(resource.RLIMIT_NOFILE)[1], 1 << 16)
    resource.setrlimit(resource.RLIMIT_NOFILE, (most_files, most_files))
    # The engine's own choices about signals are inherited, and must not reach a run.
    _signal.pthread_sigmask(_signal.SIG_SETMASK, ())
    _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)
    _signal.signal(_signal.SIGINT, _signal.default_int_handler)
    os.umask(0o022)
    for name in _PRELOADED.split():
        with contextlib.suppress(ImportError):
            __import__(name)
    warming.rehearse()
    sys.modules["re"].purge()
    child.excuse_metadata_changes()
    tidy_interpreter()
    warming.survey_memory()
    gc.collect()
    gc.freeze()


def main() -> None:
    root = os.fsencode(sys.argv[-1])
    _prepare()
    server = _Server()
    try:
        server.serve()
    finally:
        server.end_children()
    remove_tree(root)
    os._exit(0)
