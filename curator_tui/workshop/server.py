"""Builds the workshop's web application, and runs it until a signal stops it."""

import asyncio
import signal
import socket
import sys
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from curator_tui.base import addresses
from curator_tui.base.errors import SandboxError
from curator_tui.core.catalog import Catalog
from curator_tui.core.config import load_config
from curator_tui.sandbox import why_unconfined
from curator_tui.workshop.host_pages import HostPages
from curator_tui.workshop.room import Room
from curator_tui.workshop.settings import SharedConfig, WorkshopSettings
from curator_tui.workshop.site import Site, add_headers
from curator_tui.workshop.terminals import ForkServer, Terminals
from curator_tui.workshop.visitor_pages import VisitorPages

_MAX_FORM_BYTES = 8192


@dataclass(frozen=True)
class Invitation:
    urls: list[str]
    """The likeliest first."""
    code: str
    host_url: str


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
        invitation = Invitation(urls, room.keys.code, f"{urls[0]}/host?key={room.keys.host_key}")
        paths = tuple(path.absolute() for path in (*catalog.paths, *load_config().tasks))
        shared = SharedConfig(
            task_paths=paths, solutions_flag=room.solutions_flag, study=room.study
        )
        fork_server = ForkServer(shared, room.folder / "host")
        site = Site(
            room, catalog, Terminals(fork_server, warn), urls[0], addresses.is_loopback(own[0])
        )
        asyncio.run(_run(site, fork_server, listener, lambda: announce(invitation)))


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
        await stop.wait()
    finally:
        await runner.cleanup()
        await fork_server.close()
