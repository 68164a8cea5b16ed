"""`mcp`"""

from typing import Annotated

import typer

from curator_tui.base.errors import InputError, require_extra
from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import DEFAULT_OUT, AllowUnconfined, Commands, Out, TaskPaths
from curator_tui.core.actions import NEWEST
from curator_tui.core.recording_files import check_writable
from curator_tui.sandbox import shared_sandbox
from curator_tui.server.mcp_client import McpClient
from curator_tui.server.protocol import ResetRequest, ServerSettings
from curator_tui.server.sessions import SessionPool


def command(
    task: Annotated[
        str | None, typer.Option(metavar="ID", help="Give the client one attempt at this task.")
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, max=2**63 - 1, help="With --task.  [default: 0]")
    ] = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Record under this name, not the client's.")
    ] = None,
    out: Out = DEFAULT_OUT,
    tasks: TaskPaths = None,
    commands: Commands = NEWEST.name,
    allow_unconfined: AllowUnconfined = False,
) -> None:
    """Let a coding agent play, as an MCP server on standard input and output."""
    require_extra("mcp", "mcp")
    from curator_tui.server.mcp_stdio import serve_stdio

    if seed is not None and not task:
        raise InputError("needs --task", "--seed")
    catalog = open_catalog(tasks, [task] if task else ())
    assigned = None
    if task:
        found = catalog.find(task)
        assigned = ResetRequest(task_id=task if "@" in task else found.info.id, seed=seed or 0)
    # Both fail here, where the user sees it, and not in the agent's first call.
    shared_sandbox(allow_unconfined=allow_unconfined)
    check_writable(out)
    settings = ServerSettings(out=out, allow_unconfined=allow_unconfined, commands=commands)
    serve_stdio(McpClient(SessionPool(settings, catalog), player, assigned))
