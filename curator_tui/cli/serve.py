"""`serve`"""

from pathlib import Path
from typing import Annotated

import typer

from curator_tui.base.errors import require_extra
from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import AllowUnconfined, Commands, TaskPaths
from curator_tui.cli.output import tell
from curator_tui.server.protocol import ServerSettings

_DEFAULT = ServerSettings()


def command(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = _DEFAULT.host,
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks one.")] = _DEFAULT.port,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Record episodes here.")] = None,
    tasks: TaskPaths = None,
    max_connections: Annotated[
        int, typer.Option(min=1, help="Sockets, MCP sessions and HTTP episodes together.")
    ] = _DEFAULT.max_connections,
    idle_seconds: Annotated[
        float, typer.Option(min=0.1, help="Drop a client that is silent for this long.")
    ] = _DEFAULT.idle_seconds,
    max_message_bytes: Annotated[
        int, typer.Option(min=100, help="Refuse a larger request.")
    ] = _DEFAULT.max_message_bytes,
    token: Annotated[
        str | None, typer.Option(envvar="CURATOR_TOKEN", help="Require this bearer token.")
    ] = None,
    allow_host: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="A host name that clients may use.")
    ] = None,
    allow_unconfined: AllowUnconfined = False,
    commands: Commands = _DEFAULT.commands,
    penalize_invalid: Annotated[
        bool,
        typer.Option(
            "--penalize-invalid", help="Play an invalid action as a penalised step, not an error."
        ),
    ] = False,
) -> None:
    """Serve the environment over OpenEnv's WebSocket, HTTP and MCP."""
    require_extra("server", "fastapi", "uvicorn", "websockets")
    from curator_tui.server.app import serve

    settings = ServerSettings(
        host=host,
        port=port,
        out=out,
        max_connections=max_connections,
        idle_seconds=idle_seconds,
        max_message_bytes=max_message_bytes,
        token=token,
        allowed_hosts=tuple(allow_host or ()),
        allow_unconfined=allow_unconfined,
        commands=commands,
        penalize_invalid=penalize_invalid,
    )
    serve(settings, open_catalog(tasks), lambda url: tell(f"Serving on {url} (Ctrl-C stops it)"))
