"""The engine's end of the fork server, and of each child that it forks. Linux only."""

import contextlib
import marshal
import os
import select
import signal
import socket
import subprocess
from collections.abc import Sequence

from curator_tui.sandbox import interpreter
from curator_tui.sandbox.inside.child import DONE, HEADER_BYTES, READY, Order
from curator_tui.sandbox.inside.removal import remove_tree
from curator_tui.sandbox.inside.server import HURRY, REPORT
from curator_tui.sandbox.job import RunLostError
from curator_tui.sandbox.printed import Printed

_PATIENCE_SECONDS = 30
"""How long the server may take over what should be instant, before it is given up on."""


class ForkServer:
    def __init__(self, root: bytes) -> None:
        self._root = root
        self._socket, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        self._complaints = Printed(root)
        with theirs:
            self._process = subprocess.Popen(
                interpreter.command("server", os.fsdecode(root)),
                cwd="/",
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=self._complaints.descriptor,
                env=interpreter.environment(),
                # So that it outlives a signal to the engine's group, and can clear up.
                start_new_session=True,
            )
        self.pid = self._process.pid

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def fork(self, order: Order, rulesets: Sequence[int]) -> "Fork":
        """Order a child, without waiting for it."""
        (lease, their_lease), (control, their_control) = socket.socketpair(), socket.socketpair()
        fork = Fork(self, order[0], lease, control, Printed(self._root), Printed(self._root))
        with their_lease, their_control:
            descriptors = [their_lease.fileno(), their_control.fileno()]
            descriptors += [fork.stdout.descriptor, fork.stderr.descriptor, *rulesets]
            try:
                socket.send_fds(self._socket, [marshal.dumps(order)], descriptors)
            except OSError as error:
                fork.release()
                raise self.lost() from error
        return fork

    def hurry(self) -> None:
        with contextlib.suppress(OSError):  # A lease tells of the server's end.
            self._socket.send(HURRY)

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


class Fork:
    """A confined child. `lease` leads to the server and is believed; `control` to the child."""

    def __init__(
        self,
        server: ForkServer,
        folder: bytes,
        lease: socket.socket,
        control: socket.socket,
        stdout: Printed,
        stderr: Printed,
    ) -> None:
        self.folder, self.stdout, self.stderr = folder, stdout, stderr
        self.pid = 0
        self._server, self._lease, self._control = server, lease, control
        self._code: int | None = None
        self._claimed: int | None = None
        self._lost = False
        self._events = select.poll()
        self._events.register(lease, select.POLLIN)

    def begin(self, request: bytes, *, talks: bool) -> None:
        """Wait until the child is confined, and hand it its job."""
        if not _ready(self._lease, select.POLLIN, 0):
            self._server.hurry()
        self.pid = self._report(_PATIENCE_SECONDS) or self._give_up()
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
        if self._lease.fileno() in events:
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
        events.register(self._lease, select.POLLIN)
        events.register(self._control, select.POLLIN)
        return self._read() if events.poll(seconds * 1000) else None

    def kill(self) -> int:
        if self._code is None:
            self._signal()
            self._code = self._report(_PATIENCE_SECONDS)
        return self._give_up() if self._code is None else self._code

    def release(self) -> None:
        for resource in (self._lease, self._control, self.stdout, self.stderr):
            resource.close()
        if self._lost:
            remove_tree(self.folder)

    def _signal(self) -> None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)

    def _read(self) -> bytes:
        try:
            return self._control.recv(1 << 16, socket.MSG_DONTWAIT)
        except (ConnectionError, BlockingIOError):
            return b""

    def _report(self, seconds: float) -> int | None:
        """The server's next word on this child."""
        if not _ready(self._lease, select.POLLIN, seconds):
            return None
        with contextlib.suppress(ConnectionError):
            if report := self._lease.recv(REPORT.size):
                return int(REPORT.unpack(report)[0])
        if self.pid:
            self._signal()  # A compiler's children do not die with the server.
        self._lost = True
        raise self._server.lost()

    def _give_up(self) -> int:
        self._server.abandon()
        raise RunLostError("The sandbox's fork server stopped answering.")


def _ready(connection: socket.socket, event: int, seconds: float) -> bool:
    events = select.poll()
    events.register(connection, event)
    return bool(events.poll(seconds * 1000))
