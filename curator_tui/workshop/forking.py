"""The host's end of the fork server.

Apps are forked with no shell, and with almost none of the host's environment.
"""

import asyncio
import os
import socket
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from curator_tui.base.errors import CuratorError
from curator_tui.workshop.settings import AppConfig, SharedConfig

_KEPT_VARIABLES = ("PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "TMPDIR", "TZ")


def _scrubbed_environment(home: Path) -> dict[str, str]:
    return {name: os.environ[name] for name in _KEPT_VARIABLES if name in os.environ} | {
        "HOME": str(home),
        "CURATOR_HOME": str(home),
        # With another home, Python would not find what `pip install --user` put in the host's.
        "PYTHONPATH": os.pathsep.join(str(Path(path).absolute()) for path in sys.path),
        "MALLOC_ARENA_MAX": "1",
        "TERM_PROGRAM": "textual",
        "TEXTUAL_ANIMATIONS": "none",
        "TEXTUAL_COLOR_SYSTEM": "truecolor",
        "TEXTUAL_DRIVER": "curator_tui.tui.web_driver:BrowserDriver",
    }


@dataclass(frozen=True)
class Forked:
    """As much of a subprocess as `AppService` uses."""

    pid: int
    stdin: asyncio.StreamWriter
    stdout: asyncio.StreamReader
    stderr: asyncio.StreamReader


class ForkServer:
    """Starts the fork server, and starts it again if it dies."""

    def __init__(self, shared: SharedConfig, home: Path) -> None:
        self._shared, self._home = shared, home
        self._server: tuple[asyncio.subprocess.Process, socket.socket] | None = None
        self._lock = asyncio.Lock()

    async def ready(self) -> socket.socket:
        if self._server is None or _has_hung_up(self._server[1]):
            await self.close()
            ours, theirs = socket.socketpair()
            with theirs:
                process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-m", "curator_tui.workshop.fork_server"),
                    stdin=theirs.fileno(),
                    env=_scrubbed_environment(self._home),
                    cwd="/",
                    start_new_session=True,  # Ctrl-C is for the host, which then closes each app.
                )
            self._server = process, ours
            ours.setblocking(False)
            loop = asyncio.get_running_loop()
            await loop.sock_sendall(ours, self._shared.model_dump_json().encode() + b"\n")
            if not await loop.sock_recv(ours, 1):
                raise CuratorError("The process that starts visitors' apps has failed.")
        return self._server[1]

    async def fork(self, config: AppConfig, width: int, height: int) -> Forked:
        """Raises `CuratorError` or `OSError`."""
        with suppress(CuratorError, ConnectionError):  # It may have been dying just then.
            return await self._fork(config, width, height)
        return await self._fork(config, width, height)

    async def _fork(self, config: AppConfig, width: int, height: int) -> Forked:
        ours, theirs = socket.socketpair()
        with theirs:
            reader, writer = await asyncio.open_unix_connection(sock=ours)
            async with self._lock:
                socket.send_fds(await self.ready(), [b"+"], [theirs.fileno()])
        writer.write(f"{config.model_dump_json()}\n{width} {height}\n".encode())
        if not (pid := await reader.readline()):
            writer.close()
            raise CuratorError("no process could be made for it")
        no_errors = asyncio.StreamReader()  # They go to the app's log.
        no_errors.feed_eof()
        return Forked(int(pid), writer, reader, no_errors)

    async def close(self) -> None:
        if self._server:
            (process, connection), self._server = self._server, None
            connection.close()
            await process.wait()


def _has_hung_up(connection: socket.socket) -> bool:
    """Known sooner than the exit of the process at its other end."""
    try:
        return not connection.recv(1, socket.MSG_PEEK)
    except OSError as error:
        return not isinstance(error, BlockingIOError)
