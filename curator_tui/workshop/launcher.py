"""Starts apps for textual-serve: with no shell, and with none of the host's environment."""

import asyncio
import os
import signal
import socket
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import cast

from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

from curator_tui.errors import CuratorError
from curator_tui.workshop.settings import Commons, Ticket

_PARTING_SECONDS = 8
_KEPT = ("PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "TMPDIR", "TZ")


def _scrubbed_environment(home: Path) -> dict[str, str]:
    return {name: os.environ[name] for name in _KEPT if name in os.environ} | {
        "HOME": str(home),
        "CURATOR_HOME": str(home),
        # With another home, Python would not find what `pip install --user` put in the host's.
        "PYTHONPATH": os.pathsep.join(str(Path(path).absolute()) for path in sys.path),
        "MALLOC_ARENA_MAX": "1",
        "TERM_PROGRAM": "textual",
        "TEXTUAL_ANIMATIONS": "none",
        "TEXTUAL_COLOR_SYSTEM": "truecolor",
        "TEXTUAL_DRIVER": "textual.drivers.web_driver:WebDriver",
    }


@dataclass(frozen=True)
class Forked:
    """As much of a subprocess as `AppService` uses."""

    pid: int
    stdin: asyncio.StreamWriter
    stdout: asyncio.StreamReader
    stderr: asyncio.StreamReader


class Launcher:
    """The host's end of the nursery, which is started again if it dies."""

    def __init__(self, commons: Commons, home: Path) -> None:
        self._commons, self._home = commons, home
        self._nursery: tuple[asyncio.subprocess.Process, socket.socket] | None = None
        self._turn = asyncio.Lock()

    async def ready(self) -> socket.socket:
        if self._nursery is None or _has_hung_up(self._nursery[1]):
            await self.close()
            ours, theirs = socket.socketpair()
            with theirs:
                process = await asyncio.create_subprocess_exec(
                    *(sys.executable, "-P", "-m", "curator_tui.workshop.nursery"),
                    stdin=theirs.fileno(),
                    env=_scrubbed_environment(self._home),
                    cwd="/",
                    start_new_session=True,  # Ctrl-C is for the host, which then closes each app.
                )
            self._nursery = process, ours
            ours.setblocking(False)
            loop = asyncio.get_running_loop()
            await loop.sock_sendall(ours, self._commons.model_dump_json().encode() + b"\n")
            if not await loop.sock_recv(ours, 1):
                raise CuratorError("The process that starts visitors' apps has failed.")
        return self._nursery[1]

    async def fork(self, ticket: Ticket, width: int, height: int) -> Forked:
        """Raises `CuratorError` or `OSError`."""
        with suppress(CuratorError, ConnectionError):  # The nursery may have been dying just then.
            return await self._fork(ticket, width, height)
        return await self._fork(ticket, width, height)

    async def _fork(self, ticket: Ticket, width: int, height: int) -> Forked:
        ours, theirs = socket.socketpair()
        with theirs:
            reader, writer = await asyncio.open_unix_connection(sock=ours)
            async with self._turn:
                socket.send_fds(await self.ready(), [b"+"], [theirs.fileno()])
        writer.write(f"{ticket.model_dump_json()}\n{width} {height}\n".encode())
        if not (pid := await reader.readline()):
            writer.close()
            raise CuratorError("no process could be made for it")
        no_errors = asyncio.StreamReader()  # They go to the ticket's log.
        no_errors.feed_eof()
        return Forked(int(pid), writer, reader, no_errors)

    async def close(self) -> None:
        if self._nursery:
            (process, connection), self._nursery = self._nursery, None
            connection.close()
            await process.wait()


class ForkedService(AppService):
    """One running app."""

    def __init__(self, app: Forked, show: Callable[[bytes], Awaitable[None]]) -> None:
        super().__init__(
            "",
            write_bytes=show,
            write_str=_ignore,
            close=_ignore,
            download_manager=DownloadManager(),
        )
        self._app = app
        self._process, self._stdin = cast("asyncio.subprocess.Process", app), app.stdin
        self.running = asyncio.create_task(self.run())
        """Done when the process has ended, and so has let go of its recording."""

    async def on_meta(self, data: bytes) -> None:
        """An app may neither send files nor open other pages."""

    async def stop(self) -> None:
        with suppress(OSError):
            self.stdin.write_eof()
        await asyncio.wait([self.running], timeout=_PARTING_SECONDS)
        if not self.running.done():
            with suppress(ProcessLookupError):
                os.kill(self._app.pid, signal.SIGKILL)
            await asyncio.wait([self.running])
        self.stdin.close()


def _has_hung_up(connection: socket.socket) -> bool:
    """Known sooner than the exit of the process at its other end."""
    try:
        return not connection.recv(1, socket.MSG_PEEK)
    except OSError as error:
        return not isinstance(error, BlockingIOError)


async def _ignore(*_: object) -> None:
    pass
