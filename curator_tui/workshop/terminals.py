"""Connects each browser's WebSocket to an app process. A seat has one app at a time.

Apps are forked with no shell, and with almost none of the host's environment.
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
from curator_tui.workshop.settings import AppConfig, SharedConfig

_EXIT_SECONDS = 8
_KEPT_VARIABLES = ("PATH", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "TMPDIR", "TZ")
_MAX_MESSAGE_BYTES = 1024 * 1024
_MAX_COLUMNS, _MAX_ROWS = 500, 200
_CLOSING_SECONDS = 2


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
        "TEXTUAL_DRIVER": "textual.drivers.web_driver:WebDriver",
    }


@dataclass(frozen=True)
class Forked:
    """As much of a subprocess as `AppService` uses."""

    pid: int
    stdin: asyncio.StreamWriter
    stdout: asyncio.StreamReader
    stderr: asyncio.StreamReader


class ForkServer:
    """The host's end of the fork server, which is started again if it dies."""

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
        await asyncio.wait([self.running], timeout=_EXIT_SECONDS)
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


class CloseCode(IntEnum):
    """Why a socket was closed. terminal.js reconnects by itself after any code below 4000."""

    HOST_STOPPED = 1012
    OTHER_TAB = 4001
    APP_ENDED = 4002
    REMOVED = 4003


class _Tab:
    def __init__(self, request: web.Request) -> None:
        self.socket = web.WebSocketResponse(heartbeat=20, max_msg_size=_MAX_MESSAGE_BYTES)
        self.request = request
        self.close_code: asyncio.Future[CloseCode] = asyncio.get_running_loop().create_future()

    def dismiss(self, reason: CloseCode) -> None:
        if not self.close_code.done():
            self.close_code.set_result(reason)

    async def show(self, data: bytes) -> None:
        if not self.socket.closed:
            with suppress(ConnectionError):  # The app's output must be drained whatever happens.
                await self.socket.send_bytes(data)

    async def close(self) -> None:
        reason = self.close_code.result() if self.close_code.done() else CloseCode.APP_ENDED
        closing = asyncio.ensure_future(self.socket.close(code=reason))
        await asyncio.wait([closing], timeout=_CLOSING_SECONDS)
        if not closing.done() and self.request.transport:  # A laptop whose lid was shut.
            self.request.transport.abort()


class Terminals:
    def __init__(self, fork_server: ForkServer, warn: Callable[[str], None]) -> None:
        self._fork_server, self.warn = fork_server, warn
        self._tabs: dict[int, _Tab] = {}
        self._seat_locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)

    def is_online(self, seat: int) -> bool:
        return seat in self._tabs

    def dismiss(self, seat: int, reason: CloseCode) -> None:
        if tab := self._tabs.get(seat):
            tab.dismiss(reason)

    async def serve(self, request: web.Request, config: AppConfig) -> web.WebSocketResponse:
        tab = _Tab(request)
        await tab.socket.prepare(request)
        self.dismiss(config.seat, CloseCode.OTHER_TAB)
        self._tabs[config.seat] = tab
        try:
            async with self._seat_locks[config.seat]:
                if not tab.close_code.done():
                    await self._run_app(tab, config)
        except (CuratorError, OSError) as error:
            self.warn(f"the app for {config.name} did not start: {error}")
        finally:
            if self._tabs.get(config.seat) is tab:
                del self._tabs[config.seat]
        await tab.close()
        return tab.socket

    async def close(self) -> None:
        for tab in self._tabs.values():
            tab.dismiss(CloseCode.HOST_STOPPED)
        for lock in list(self._seat_locks.values()):
            async with lock:
                pass

    async def _run_app(self, tab: _Tab, config: AppConfig) -> None:
        query, logged = tab.request.query, _logged_bytes(config)
        size = _size(query.get("width"), query.get("height"))
        app = ForkedService(await self._fork_server.fork(config, *size), tab.show)
        listening = asyncio.create_task(_forward_input(tab.socket, app))
        try:
            endings = (listening, app.running, tab.close_code)
            await asyncio.wait(endings, return_when=asyncio.FIRST_COMPLETED)
            await tab.close()
        finally:
            await app.stop()
            listening.cancel()
        if _logged_bytes(config) > logged:
            self.warn(f"the app for {config.name} reported an error; see {config.log}")


async def _forward_input(socket: web.WebSocketResponse, app: ForkedService) -> None:
    async for message in socket:
        if message.type == WSMsgType.TEXT:
            with suppress(ValueError, RecursionError, ConnectionError):
                await _handle(json.loads(message.data), socket, app)


async def _handle(message: object, socket: web.WebSocketResponse, app: ForkedService) -> None:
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


def _logged_bytes(config: AppConfig) -> int:
    try:
        return config.log.stat().st_size
    except OSError:
        return 0
