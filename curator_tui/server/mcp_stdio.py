"""MCP on standard input and output, through the official SDK. One process serves one client."""

import asyncio
from typing import Any

from mcp import types
from mcp.server import Server, ServerRequestContext
from mcp.server.stdio import stdio_server

from curator_tui import __version__
from curator_tui.server.mcp_client import INSTRUCTIONS, McpClient, client_tools


def serve_stdio(client: McpClient) -> None:
    """Serve until the client closes standard input."""

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult.model_validate({"tools": client_tools(client.pool)})

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        introduction = context.session.client_params
        client.name = client.name or (introduction and introduction.client_info.name)
        result = await client.call(call.name, call.arguments or {})
        return types.CallToolResult.model_validate(result)

    server: Server[Any] = Server(
        "curator-tui",
        version=__version__,
        instructions=INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )

    async def run() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    try:
        asyncio.run(run())
    finally:
        client.pool.close()
