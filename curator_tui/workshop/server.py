"""Builds the workshop's web application, and runs it until a signal stops it."""

import asyncio
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from importlib.resources import files
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from curator_tui.base import addresses
from curator_tui.base.errors import CuratorError, SandboxError
from curator_tui.core.catalog import Catalog
from curator_tui.core.config import load_config
from curator_tui.sandbox import why_unconfined
from curator_tui.workshop.board import VisitorResults
from curator_tui.workshop.forking import ForkServer
from curator_tui.workshop.host_pages import HostPages
from curator_tui.workshop.room import Room
from curator_tui.workshop.settings import HOST_SEAT, SharedConfig, WorkshopSettings
from curator_tui.workshop.site import Site, add_headers
from curator_tui.workshop.terminals import CloseCode, Terminals
from curator_tui.workshop.visitor_pages import VisitorPages

_MAX_FORM_BYTES = 8192
_TIDYING_SECONDS = 1


@dataclass(frozen=True)
class Invitation:
    urls: list[str]
    """The likeliest first."""
    code: str
    host_url: str
    study_url: str | None = None
    """The link for participants, if they come by one."""


def serve(
    settings: WorkshopSettings,
    catalog: Catalog,
    announce: Callable[[Invitation], None],
    warn: Callable[[str], None],
) -> None:
    if obstacle := why_unconfined():
        raise SandboxError(
            f"A workshop runs visitors' code, which cannot be confined here: {obstacle}.\n"
            "Host it on a Linux machine where `curator-tui doctor` reports confinement."
        )
    public = [addresses.checked_url(settings.url)] if settings.url else []
    with (
        addresses.listen(settings.host, settings.port) as listener,
        closing(Room(settings)) as room,
    ):
        own = addresses.urls(*listener.getsockname()[:2])
        urls = public or own
        paths = tuple(path.absolute() for path in (*catalog.paths, *load_config().tasks))
        shared = SharedConfig(
            task_paths=paths,
            solutions_flag=room.solutions_flag,
            study=room.study,
            has_completion=bool(settings.completion),
        )
        fork_server = ForkServer(shared, room.folder / "host")
        terminals = Terminals(fork_server, warn, partial(_after_app, room, shared))
        is_local = addresses.is_loopback(own[0])
        site = Site(room, catalog, terminals, urls[0], is_local, settings.completion)
        host_url = f"{site.url}/host?key={room.keys.host_key}"
        study_url = room.id_param and f"{site.join_url}?{room.id_param}=THEIR_ID"
        invitation = Invitation(urls, room.keys.code, host_url, study_url)
        asyncio.run(_run(site, fork_server, listener, lambda: announce(invitation)))


def _after_app(room: Room, shared: SharedConfig, number: int) -> CloseCode | None:
    if room.forget_without_consent(number):
        return CloseCode.NO_CONSENT
    seat = room.seat(number)
    if shared.has_completion and VisitorResults.of(seat, seat.read_visitor()).has_finished:
        return CloseCode.FINISHED
    return None


def _tidy(site: Site) -> None:
    """`study withdraw` is another process, and says what it wants by deleting `visitor.json`."""
    busy = site.terminals.busy_seats
    for number in busy:
        if number != HOST_SEAT and not site.room.seat(number).is_taken:
            site.terminals.end(number, CloseCode.REMOVED)
    try:
        site.room.tidy(busy)
    except (CuratorError, OSError) as error:
        site.terminals.warn(str(error))


def _make_app(site: Site) -> web.Application:
    @web.middleware
    async def guard(request: web.Request, handler: Handler) -> web.StreamResponse:
        return await site.guard(request, handler)

    app = web.Application(middlewares=[guard], client_max_size=_MAX_FORM_BYTES)
    app.add_routes([*VisitorPages(site).routes(), *HostPages(site).routes()])
    app.router.add_static("/static", Path(__file__).with_name("static"))
    app.router.add_static("/textual", str(files("textual_serve") / "static"))
    app.on_response_prepare.append(add_headers)
    app.on_shutdown.append(lambda _: site.terminals.close())
    return app


async def _run(
    site: Site, fork_server: ForkServer, listener: socket.socket, on_ready: Callable[[], None]
) -> None:
    stop = asyncio.Event()
    if sys.platform != "win32":
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            asyncio.get_running_loop().add_signal_handler(number, stop.set)
    runner = web.AppRunner(_make_app(site), access_log=None, shutdown_timeout=3)
    await runner.setup()
    try:
        await fork_server.ready()
        await web.SockSite(runner, listener).start()
        on_ready()
        while not stop.is_set():
            _tidy(site)
            with suppress(TimeoutError):
                await asyncio.wait_for(stop.wait(), _TIDYING_SECONDS)
    finally:
        await runner.cleanup()
        await fork_server.close()
