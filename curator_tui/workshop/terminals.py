"""Joins each browser's socket to an app. A seat has one app at a time: the newest tab's.

Starts apps for textual-serve: with no shell, and with none of the host's environment.
"""

import asyncio
import json
import os
import signal
import socket
import sys
from collections import defaultdict
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import cast

from aiohttp import WSMsgType, web
from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

from curator_tui.base.errors import CuratorError
from curator_tui.workshop.settings import Commons, Ticket

_PARTING_SECONDS = 8
_KEPT = ("PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "TMPDIR", "TZ")
_MAX_MESSAGE_BYTES = 1024 * 1024
_MAX_COLUMNS, _MAX_ROWS = 500, 200
_CLOSING_SECONDS = 2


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
    """The host's end of the fork server, which is started again if it dies."""

    def __init__(self, commons: Commons, home: Path) -> None:
        self._commons, self._home = commons, home
        self._server: tuple[asyncio.subprocess.Process, socket.socket] | None = None
        self._turn = asyncio.Lock()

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
            await loop.sock_sendall(ours, self._commons.model_dump_json().encode() + b"\n")
            if not await loop.sock_recv(ours, 1):
                raise CuratorError("The process that starts visitors' apps has failed.")
        return self._server[1]

    async def fork(self, ticket: Ticket, width: int, height: int) -> Forked:
        """Raises `CuratorError` or `OSError`."""
        with suppress(CuratorError, ConnectionError):  # It may have been dying just then.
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
        if self._server:
            (process, connection), self._server = self._server, None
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


class Parting(IntEnum):
    """Why a socket was closed. terminal.js reconnects by itself after any code below 4000."""

    HOST_STOPPED = 1012
    OTHER_TAB = 4001
    APP_ENDED = 4002
    REMOVED = 4003


class _Tab:
    def __init__(self, request: web.Request) -> None:
        self.socket = web.WebSocketResponse(heartbeat=20, max_msg_size=_MAX_MESSAGE_BYTES)
        self.request = request
        self.parting: asyncio.Future[Parting] = asyncio.get_running_loop().create_future()

    def dismiss(self, reason: Parting) -> None:
        if not self.parting.done():
            self.parting.set_result(reason)

    async def show(self, data: bytes) -> None:
        if not self.socket.closed:
            with suppress(ConnectionError):  # The app's output must be drained whatever happens.
                await self.socket.send_bytes(data)

    async def close(self) -> None:
        reason = self.parting.result() if self.parting.done() else Parting.APP_ENDED
        closing = asyncio.ensure_future(self.socket.close(code=reason))
        await asyncio.wait([closing], timeout=_CLOSING_SECONDS)
        if not closing.done() and self.request.transport:  # A laptop whose lid was shut.
            self.request.transport.abort()


class Terminals:
    def __init__(self, launcher: Launcher, warn: Callable[[str], None]) -> None:
        self._launcher, self.warn = launcher, warn
        self._tabs: dict[int, _Tab] = {}
        self._turns: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    def is_online(self, seat: int) -> bool:
        return seat in self._tabs

    def dismiss(self, seat: int, reason: Parting) -> None:
        if tab := self._tabs.get(seat):
            tab.dismiss(reason)

    async def serve(self, request: web.Request, ticket: Ticket) -> web.WebSocketResponse:
        tab = _Tab(request)
        await tab.socket.prepare(request)
        self.dismiss(ticket.seat, Parting.OTHER_TAB)
        self._tabs[ticket.seat] = tab
        try:
            async with self._turns[ticket.seat]:
                if not tab.parting.done():
                    await self._run_app(tab, ticket)
        except (CuratorError, OSError) as error:
            self.warn(f"the app for {ticket.name} did not start: {error}")
        finally:
            if self._tabs.get(ticket.seat) is tab:
                del self._tabs[ticket.seat]
        await tab.close()
        return tab.socket

    async def close(self) -> None:
        for tab in self._tabs.values():
            tab.dismiss(Parting.HOST_STOPPED)
        for turn in list(self._turns.values()):
            async with turn:
                pass

    async def _run_app(self, tab: _Tab, ticket: Ticket) -> None:
        query, logged = tab.request.query, _logged_bytes(ticket)
        size = _size(query.get("width"), query.get("height"))
        app = ForkedService(await self._launcher.fork(ticket, *size), tab.show)
        listening = asyncio.create_task(_pass_on(tab.socket, app))
        try:
            endings = (listening, app.running, tab.parting)
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
            await tab.close()
        finally:
            await app.stop()
            listening.cancel()
        if _logged_bytes(ticket) > logged:
            self.warn(f"the app for {ticket.name} reported an error; see {ticket.log}")


async def _pass_on(socket: web.WebSocketResponse, app: ForkedService) -> None:
    async for message in socket:
        if message.type == WSMsgType.TEXT:
            with suppress(ValueError, RecursionError, ConnectionError):
                await _obey(json.loads(message.data), socket, app)


async def _obey(message: object, socket: web.WebSocketResponse, app: ForkedService) -> None:
    match message:
        case ["stdin", str(keys)]:
            await app.send_bytes(keys.encode(errors="replace"))
        case ["resize", {"width": width, "height": height}]:
            await app.set_terminal_size(*_size(width, height))
        case ["ping", str(stamp)]:
            await socket.send_json(["pong", stamp])


def _size(width: object, height: object) -> tuple[int, int]:
    try:
        return max(20, min(int(str(width)), _MAX_COLUMNS)), max(8, min(int(str(height)), _MAX_ROWS))
    except ValueError:
        return 80, 24


def _logged_bytes(ticket: Ticket) -> int:
    try:
        return ticket.log.stat().st_size
    except OSError:
        return 0
