"""Connects each browser's WebSocket to its seat's app, which outlives the connection.

A reload or a dropped link comes back to the same process, so nothing on the screen is lost. Twice a
second the browser is sent a beat. That shows it that the link works, and says how many of its
messages of keys have arrived, so that it can send the others again.
"""

import asyncio
import json
import os
import secrets
import signal
from collections import defaultdict
from collections.abc import Callable, Collection
from contextlib import suppress
from enum import IntEnum
from typing import Any, cast

from aiohttp import WSMsgType, web
from textual_serve.app_service import AppService
from textual_serve.download_manager import DownloadManager

from curator_tui.base.errors import CuratorError
from curator_tui.sandbox import core_count
from curator_tui.workshop.forking import Forked, ForkServer
from curator_tui.workshop.settings import LINGER_SECONDS, AppConfig

_BEAT_SECONDS = 0.5
_SILENT_SECONDS = 30
_CLOSING_SECONDS = 2
_EXIT_SECONDS = 8
_STARTING_SECONDS = 2
_MAX_MESSAGE_BYTES = 1024 * 1024
_MAX_COLUMNS, _MAX_ROWS = 500, 200


class CloseCode(IntEnum):
    """Why a socket was closed. link.js reconnects by itself after any code below 4000."""

    RECONNECT = 1001
    HOST_STOPPED = 1012
    OTHER_TAB = 4001
    APP_ENDED = 4002
    REMOVED = 4003
    NO_CONSENT = 4004
    FINISHED = 4005


class _Tab:
    """One connection. Those that one page makes in turn, also across a reload, share `page`."""

    def __init__(self, request: web.Request) -> None:
        self.socket = web.WebSocketResponse(
            autoping=False, receive_timeout=_SILENT_SECONDS, max_msg_size=_MAX_MESSAGE_BYTES
        )
        self.request, self.page = request, request.query.get("page") or secrets.token_hex()
        self.size = _size(request.query.get("width"), request.query.get("height"))
        self.close_code: asyncio.Future[CloseCode] = asyncio.get_running_loop().create_future()

    def dismiss(self, reason: CloseCode) -> None:
        if not self.close_code.done():
            self.close_code.set_result(reason)

    async def close(self) -> None:
        self.dismiss(CloseCode.RECONNECT)
        closing = asyncio.ensure_future(self.socket.close(code=self.close_code.result()))
        await asyncio.wait([closing], timeout=_CLOSING_SECONDS)
        if not closing.done() and self.request.transport:  # A laptop whose lid was shut.
            self.request.transport.abort()


class _App(AppService):
    """One running app, and the tab that shows it, if any does."""

    def __init__(self, process: Forked, config: AppConfig) -> None:
        super().__init__(
            "",
            write_bytes=self._show,
            write_str=_ignore,
            close=_ignore,
            download_manager=DownloadManager(),
        )
        self.config, self._pid = config, process.pid
        self._process, self._stdin = cast("asyncio.subprocess.Process", process), process.stdin
        self.tab: _Tab | None = None
        self.ending: asyncio.Future[CloseCode] = asyncio.get_running_loop().create_future()
        self.has_drawn = asyncio.Event()
        self._page, self._stream, self._keys = "", "", 0
        self._lingering: asyncio.TimerHandle | None = None

    def end(self, reason: CloseCode) -> None:
        if not self.ending.done():
            self.ending.set_result(reason)

    async def run_to_its_end(self) -> CloseCode:
        """Returns when the process has gone, and so has let go of its files."""
        running = asyncio.create_task(self.run())
        await asyncio.wait((running, self.ending), return_when=asyncio.FIRST_COMPLETED)
        self.end(CloseCode.APP_ENDED)
        with suppress(OSError):
            self.stdin.write_eof()
        await asyncio.wait([running], timeout=_EXIT_SECONDS)
        if not running.done():
            with suppress(ProcessLookupError):
                os.kill(self._pid, signal.SIGKILL)
            running.cancel()
        self.stdin.close()
        return self.ending.result()

    async def show_in(self, tab: _Tab) -> None:
        """Until the tab goes or is dismissed."""
        is_same_page, is_first = tab.page == self._page, not self._page
        if self.tab and not is_same_page and "again" in tab.request.query:
            return tab.dismiss(CloseCode.OTHER_TAB)  # Only a person may take the app over.
        if self.tab:
            self.tab.dismiss(CloseCode.RECONNECT if is_same_page else CloseCode.OTHER_TAB)
        if not is_same_page:
            self._page, self._stream, self._keys = tab.page, secrets.token_hex(8), 0
        if self._lingering:
            self._lingering.cancel()
        self.tab = tab
        work = [asyncio.create_task(self._beat(tab)), asyncio.create_task(self._listen(tab))]
        try:
            if not is_first:
                await self.set_terminal_size(*tab.size)
                await self.send_meta({"type": "reconnected"})
            ends: list[asyncio.Future[Any]] = [*work, tab.close_code]
            await asyncio.wait(ends, return_when=asyncio.FIRST_COMPLETED)
        finally:
            if self.tab is tab:
                self.tab, loop = None, asyncio.get_running_loop()
                self._lingering = loop.call_later(LINGER_SECONDS, self.end, CloseCode.APP_ENDED)
            await tab.close()
            for task in work:
                task.cancel()

    async def on_meta(self, data: bytes) -> None:
        """An app may neither send files nor open other pages."""
        if json.loads(data)["type"] == "drawn":
            self.has_drawn.set()

    async def _show(self, data: bytes) -> None:
        if self.tab and not self.tab.socket.closed:
            with suppress(ConnectionError):  # The app's output must be drained whatever happens.
                await self.tab.socket.send_bytes(data)

    async def _beat(self, tab: _Tab) -> None:
        """A browser answers the ping by itself, even where it has slowed a hidden tab's scripts."""
        with suppress(ConnectionError):
            while self.tab is tab:
                await tab.socket.send_json(["beat", {"stream": self._stream, "keys": self._keys}])
                await tab.socket.ping()
                await asyncio.sleep(_BEAT_SECONDS)

    async def _listen(self, tab: _Tab) -> None:
        with suppress(TimeoutError, ConnectionError):
            async for message in tab.socket:
                if self.tab is not tab or self.ending.done():
                    continue
                if message.type == WSMsgType.PONG:
                    await self.send_meta({"type": "heard"})
                elif message.type == WSMsgType.PING:
                    await tab.socket.pong(message.data)
                elif message.type == WSMsgType.TEXT:
                    with suppress(ValueError, RecursionError):
                        await self._obey(json.loads(message.data), tab)

    async def _obey(self, message: object, tab: _Tab) -> None:
        match message:
            case ["stdin", str(keys)]:
                self._keys += 1
                await self.send_bytes(keys.encode(errors="replace"))
            case ["resize", {"width": width, "height": height}]:
                await self.set_terminal_size(*_size(width, height))
            case ["ping", str(stamp)]:
                await tab.socket.send_json(["pong", stamp])


async def _ignore(*_: object) -> None:
    pass


class Terminals:
    """`on_end` is called with the seat of an app that has ended, and may name a better reason."""

    def __init__(
        self,
        fork_server: ForkServer,
        warn: Callable[[str], None],
        on_end: Callable[[int], CloseCode | None],
    ) -> None:
        self._fork_server, self.warn, self._on_end = fork_server, warn, on_end
        self._apps: dict[int, tuple[_App, asyncio.Task[None]]] = {}
        self._seat_locks: defaultdict[int, asyncio.Lock] = defaultdict(asyncio.Lock)
        # If a whole room's apps started together, everyone would wait for as long as the last.
        self._starting = asyncio.Semaphore(core_count())

    @property
    def busy_seats(self) -> Collection[int]:
        """Those with an app that runs or is starting."""
        return {*self._apps, *(seat for seat, lock in self._seat_locks.items() if lock.locked())}

    def is_online(self, seat: int) -> bool:
        return seat in self._apps and self._apps[seat][0].tab is not None

    def end(self, seat: int, reason: CloseCode) -> None:
        if seat in self._apps:
            self._apps[seat][0].end(reason)

    async def serve(self, request: web.Request, config: AppConfig) -> web.WebSocketResponse:
        tab = _Tab(request)
        await tab.socket.prepare(request)
        try:
            async with self._seat_locks[config.seat]:
                app = await self._app_for(config, tab)
        except (CuratorError, OSError) as error:
            self.warn(f"the app for {config.name} did not start: {error}")
            tab.dismiss(CloseCode.APP_ENDED)
        else:
            await app.show_in(tab)
        await tab.close()
        return tab.socket

    async def close(self) -> None:
        for seat, lock in list(self._seat_locks.items()):
            async with lock:
                self.end(seat, CloseCode.HOST_STOPPED)
        await asyncio.gather(*(watching for _, watching in self._apps.values()))

    async def _app_for(self, config: AppConfig, tab: _Tab) -> _App:
        if config.seat in self._apps:
            app, watching = self._apps[config.seat]
            if app.config == config and not app.ending.done():
                return app
            app.end(CloseCode.OTHER_TAB)
            await watching
        logged = _logged_bytes(config)
        await self._starting.acquire()
        try:
            app = _App(await self._fork_server.fork(config, *tab.size), config)
        except BaseException:
            self._starting.release()
            raise
        self._apps[config.seat] = app, asyncio.create_task(self._watch(app, logged))
        return app

    async def _watch(self, app: _App, logged: int) -> None:
        running = asyncio.create_task(app.run_to_its_end())
        with suppress(TimeoutError):
            await asyncio.wait_for(app.has_drawn.wait(), _STARTING_SECONDS)
        self._starting.release()
        config, reason = app.config, await running
        del self._apps[config.seat]
        if _logged_bytes(config) > logged:
            self.warn(f"the app for {config.name} reported an error; see {config.log}")
        elif reason is CloseCode.APP_ENDED:
            try:
                reason = self._on_end(config.seat) or reason
            except CuratorError as error:
                self.warn(str(error))
        if app.tab:
            app.tab.dismiss(reason)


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
