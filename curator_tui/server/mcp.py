"""MCP over HTTP, beside OpenEnv's methods. It is plain JSON-RPC, so `serve` needs no SDK."""

from collections import OrderedDict
from uuid import uuid4

from curator_tui import __version__
from curator_tui.core.chat import opening_text
from curator_tui.server.mcp_client import INSTRUCTIONS, McpClient, client_tools, command_tools
from curator_tui.server.protocol import (
    Json,
    ProtocolError,
    as_object,
    read_move,
    reset_request,
    step_answer,
)
from curator_tui.server.sessions import SessionPool, Slot

_PROTOCOL_VERSION = "2025-06-18"
_MOST_SESSIONS = 10_000
_INVALID_REQUEST, _METHOD_NOT_FOUND, _SERVER_ERROR = -32600, -32601, -32000
_RPC_CODES = {"INVALID_JSON": -32700, "VALIDATION_ERROR": -32602, "SESSION_ERROR": -32602}


class McpSessions:
    """The clients that sent `initialize`, by the id that each passes back in a header."""

    def __init__(self, pool: SessionPool) -> None:
        self._pool, self._clients = pool, OrderedDict[str, McpClient]()

    def open(self, request: Json) -> str:
        match request:
            case {"params": {"clientInfo": {"name": str(name)}}}:
                pass
            case _:
                name = ""
        self._clients[key := uuid4().hex] = McpClient(self._pool, name[:100])
        if len(self._clients) > _MOST_SESSIONS:
            self.close(next(iter(self._clients)))
        return key

    def find(self, key: str) -> McpClient:
        if key not in self._clients:
            raise ProtocolError("SESSION_ERROR", "There is no such MCP session; initialize again.")
        self._clients.move_to_end(key)
        return self._clients[key]

    def close(self, key: str) -> None:
        self.find(key).close()
        del self._clients[key]


async def answer(
    request: Json, pool: SessionPool, own_slot: Slot | None = None, client: McpClient | None = None
) -> Json:
    """The response to a JSON-RPC request. A socket's requests act on its `own_slot`."""
    request_id, method = request.get("id"), request.get("method")
    if not isinstance(method, str):
        return _failure(request_id, _INVALID_REQUEST, "A request needs a method.")
    try:
        result = await _result(
            method, as_object(request.get("params"), "params"), pool, own_slot, client
        )
    except ProtocolError as error:
        return refusal(error, request_id)
    if result is None:
        return _failure(request_id, _METHOD_NOT_FOUND, f"There is no method {method!r:.100}.")
    return {"jsonrpc": "2.0", "id": request_id, "result": result}


def refusal(error: ProtocolError, request_id: object = None) -> Json:
    return _failure(request_id, _RPC_CODES.get(error.code, _SERVER_ERROR), str(error))


async def answer_as_step(action: Json, slot: Slot) -> Json:
    """OpenEnv's tool client wraps the same two requests in steps."""
    if action["type"] == "list_tools":
        return {
            "observation": {"tools": command_tools(slot.pool)},
            "reward": None,
            "done": slot.done,
        }
    result = await _call_tool(action | {"name": action.get("tool_name")}, slot)
    data: Json = result["data"]
    return data | {"observation": {"tool_name": action["tool_name"], "result": result}}


async def _result(
    method: str, params: Json, pool: SessionPool, own_slot: Slot | None, client: McpClient | None
) -> Json | None:
    match method:
        case "initialize":
            server = {"name": "curator-tui", "version": __version__}
            offer = {"protocolVersion": _PROTOCOL_VERSION, "capabilities": {"tools": {}}}
            return offer | {"serverInfo": server, "instructions": INSTRUCTIONS}
        case "ping":
            return {}
        case "tools/list":
            return {"tools": client_tools(pool) if client else command_tools(pool)}
        case "tools/call" if client and not params.get("session_id"):
            return await _call_as(client, params)
        case "tools/call":
            return await _call_tool(params, own_slot or _slot_of(params, pool))
        case "openenv/session/create":
            return await _create_session(params, pool)
        case "openenv/session/close":
            pool.release(pool.named(params.get("session_id")))
            return {"session_id": params["session_id"], "closed": True}
    return None


async def _call_as(client: McpClient, params: Json) -> Json:
    name = params.get("name")
    if client.has_chosen or name in ("list_tasks", "start_task"):
        return await client.call(name, as_object(params.get("arguments"), "arguments"))
    # A client that chooses no task gets the default one, as it always has, but to itself.
    slot = client.take_slot()
    is_first = slot.session is None
    result = await _call_tool(params, slot)
    if is_first and slot.session:
        objective = opening_text(slot.session.recording.start.observation)
        result["content"].append({"type": "text", "text": objective})
    return result


def _slot_of(params: Json, pool: SessionPool) -> Slot:
    if params.get("session_id"):
        return pool.named(params["session_id"])
    return pool.shared() or pool.take(str(uuid4()), claimed=False)


async def _create_session(params: Json, pool: SessionPool) -> Json:
    wanted = reset_request(params)
    slot = pool.take(str(uuid4()))
    if not wanted.model_fields_set:  # OpenEnv's client goes on to reset it over a socket.
        return {"session_id": slot.key}
    try:
        return {"session_id": slot.key, "observation": await slot.reset(wanted)}
    except ProtocolError:
        pool.release(slot)
        raise


async def _call_tool(params: Json, slot: Slot) -> Json:
    arguments = as_object(params.get("arguments"), "arguments")
    move = read_move(arguments | {"command": params.get("name")}, slot.pool.settings)
    step, session = await slot.play(move, starting=reset_request({}))
    data = step_answer(step, session.done)
    return {
        "content": [{"type": "text", "text": step.observation.terminal_output}],
        "isError": step.observation.last_command_status == "Error",
        "structuredContent": data,
        "data": data,  # Where OpenEnv's client looks.
    }


def _failure(request_id: object, code: int, message: str) -> Json:
    return {"jsonrpc": "2.0", "id": request_id, "error": {"code": code, "message": message}}
