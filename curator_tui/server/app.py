"""The server's routes and its page at `/`, and the loop that serves them."""

import asyncio
import signal
import socket
import sys
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from html import escape
from importlib.resources import files
from string import Template

import uvicorn
from fastapi import APIRouter, FastAPI, Request, Response, WebSocket
from fastapi.responses import HTMLResponse
from starlette.requests import ClientDisconnect

from curator_tui import __version__
from curator_tui.base.addresses import listen, urls
from curator_tui.base.display import visible
from curator_tui.core.actions import CommandSet, command_set
from curator_tui.core.catalog import Catalog
from curator_tui.core.recording_files import check_writable
from curator_tui.core.schema import DataCuratorObservation, DataCuratorState
from curator_tui.core.task import Task
from curator_tui.sandbox import Sandbox, shared_sandbox
from curator_tui.server import mcp
from curator_tui.server.http import Guard, episode_routes, error_response, json_response, read_body
from curator_tui.server.protocol import Json, ProtocolError, ServerSettings
from curator_tui.server.sessions import SessionPool
from curator_tui.server.websocket import serve_socket

_OPENENV_STANDARD = "1.0.0"
_MCP_SESSION = "Mcp-Session-Id"
_DESCRIPTION = "Repair broken data-curation pipelines, graded on hidden data."
# A message this many times over the limit is not read just to be refused: the socket closes.
_HARD_LIMIT_FACTOR = 8


def home_page(tasks: Sequence[Task], commands: CommandSet, base_url: str) -> str:
    def row(*cells: object) -> str:
        return "<tr>" + "".join(f"<td>{escape(visible(str(c)))}</td>" for c in cells) + "</tr>"

    infos = [task.info for task in tasks]
    rows = (
        row(info.id, info.title, info.kind, info.difficulty, info.step_budget) for info in infos
    )
    template = Template(files("curator_tui.server").joinpath("page.html").read_text("utf-8"))
    actions = (row(name, action.description) for name, action in commands.actions.items())
    tables = {"rows": "\n".join(rows), "commands": "\n".join(actions)}
    return template.substitute(tables, url=escape(base_url), version=__version__)


def serve(settings: ServerSettings, catalog: Catalog, announce: Callable[[str], object]) -> None:
    """Serve until interrupted. `announce` gets the address once clients can connect."""
    sandbox = shared_sandbox(allow_unconfined=settings.allow_unconfined)
    if settings.out:
        check_writable(settings.out)
    config = uvicorn.Config(
        _create_app(settings, catalog),
        log_level="warning",
        ws_max_size=settings.max_message_bytes * _HARD_LIMIT_FACTOR,
        ws_per_message_deflate=False,
        timeout_graceful_shutdown=15,
    )
    # uvicorn raises the signal again when it has stopped; exiting properly then cleans up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with listen(settings.host, settings.port) as listener:
        announce(urls(settings.host, listener.getsockname()[1])[0])
        _Server(config, sandbox).run([listener])


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, sandbox: Sandbox) -> None:
        super().__init__(config)
        self._sandbox = sandbox

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._sandbox.close()  # First, or stopping would wait for every client's endless loop.
        await super().shutdown(sockets)


def _create_app(settings: ServerSettings, catalog: Catalog) -> FastAPI:
    pool = SessionPool(settings, catalog)
    mcp_sessions = mcp.McpSessions(pool)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        reaper = asyncio.create_task(_keep_releasing_idle(pool))
        yield
        reaper.cancel()
        pool.close()

    # No /docs: FastAPI's page loads its scripts from the internet.
    app = FastAPI(
        title="curator-tui",
        description=_DESCRIPTION,
        version=_OPENENV_STANDARD,
        lifespan=lifespan,
        docs_url=None,
        redoc_url=None,
    )
    app.add_middleware(Guard, settings=settings)
    app.exception_handler(ProtocolError)(lambda _, error: error_response(error))
    app.exception_handler(ClientDisconnect)(lambda *_: Response(status_code=400))
    for router in (episode_routes(pool), _about_routes(catalog, command_set(settings.commands))):
        app.include_router(router)
        app.include_router(router, prefix="/api", include_in_schema=False)

    @app.websocket("/ws")
    async def websocket(socket: WebSocket) -> None:
        await serve_socket(socket, pool)

    @app.post("/mcp")
    async def json_rpc(request: Request) -> Response:
        """The commands as MCP tools. Each MCP session has episodes of its own."""
        key = request.headers.get(_MCP_SESSION)
        client = mcp_sessions.find(key) if key else None
        try:
            call = await read_body(request, settings.max_message_bytes)
        except ProtocolError as error:
            return json_response(mcp.refusal(error))
        if str(call.get("method")).startswith("notifications/"):
            return Response(status_code=202)
        response = json_response(await mcp.answer(call, pool, client=client))
        if call.get("method") == "initialize":
            response.headers[_MCP_SESSION] = mcp_sessions.open(call)
        return response

    @app.delete("/mcp")
    async def end_mcp_session(request: Request) -> Response:
        mcp_sessions.close(request.headers.get(_MCP_SESSION, ""))
        return Response(status_code=204)

    return app


def _about_routes(catalog: Catalog, commands: CommandSet) -> APIRouter:
    router = APIRouter()

    @router.get("/", include_in_schema=False)
    @router.get("/web", include_in_schema=False)
    async def page(request: Request) -> Response:
        return HTMLResponse(home_page(catalog.tasks, commands, str(request.base_url).rstrip("/")))

    @router.get("/health")
    async def health() -> Json:
        return {"status": "healthy"}

    @router.get("/metadata")
    async def metadata() -> Json:
        return {"name": "curator-tui", "description": _DESCRIPTION, "version": __version__}

    @router.get("/schema")
    async def schema() -> Json:
        return {
            "action": commands.model.model_json_schema(),
            "observation": DataCuratorObservation.model_json_schema(),
            "state": DataCuratorState.model_json_schema(),
        }

    @router.get("/tasks")
    async def tasks() -> Response:
        return json_response([task.info.as_row() for task in catalog.tasks])

    return router


async def _keep_releasing_idle(pool: SessionPool) -> None:
    while True:
        await asyncio.sleep(min(pool.settings.idle_seconds / 2, 30))
        pool.release_idle()
