"""Joins each browser's socket to an app. A seat has one app at a time: the newest tab's."""

import asyncio
import json
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from enum import IntEnum

from aiohttp import WSMsgType, web

from curator_tui.errors import CuratorError
from curator_tui.workshop.launcher import ForkedService, Launcher
from curator_tui.workshop.settings import Ticket

_MAX_MESSAGE_BYTES = 1024 * 1024
_MAX_COLUMNS, _MAX_ROWS = 500, 200
_CLOSING_SECONDS = 2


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
