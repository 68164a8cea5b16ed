"""The commands as MCP tools, over JSON-RPC."""

from uuid import uuid4

from curator_tui import __version__
from curator_tui.core.actions import command_set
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
_INVALID_REQUEST, _METHOD_NOT_FOUND, _SERVER_ERROR = -32600, -32601, -32000
_RPC_CODES = {"INVALID_JSON": -32700, "VALIDATION_ERROR": -32602, "SESSION_ERROR": -32602}


def _tools(pool: SessionPool) -> list[Json]:
    actions = command_set(pool.settings.commands).actions.values()
    return [
        {"name": a.name, "description": a.description, "inputSchema": a.parameters} for a in actions
    ]


async def answer(request: Json, pool: SessionPool, own_slot: Slot | None = None) -> Json:
    """The response to a JSON-RPC request. A socket's requests act on its `own_slot`."""
    request_id, method = request.get("id"), request.get("method")
    if not isinstance(method, str):
        return _failure(request_id, _INVALID_REQUEST, "A request needs a method.")
    try:
        result = await _result(method, as_object(request.get("params"), "params"), pool, own_slot)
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
        return {"observation": {"tools": _tools(slot.pool)}, "reward": None, "done": slot.done}
    result = await _call_tool(action | {"name": action.get("tool_name")}, slot)
    data: Json = result["data"]
    return data | {"observation": {"tool_name": action["tool_name"], "result": result}}


async def _result(
    method: str, params: Json, pool: SessionPool, own_slot: Slot | None
) -> Json | None:
    match method:
        case "initialize":
            server = {"name": "curator-tui", "version": __version__}
            offer = {"protocolVersion": _PROTOCOL_VERSION, "capabilities": {"tools": {}}}
            return offer | {"serverInfo": server}
        case "ping":
            return {}
        case "tools/list":
            return {"tools": _tools(pool)}
        case "tools/call":
            return await _call_tool(params, own_slot or _slot_of(params, pool))
        case "openenv/session/create":
            return await _create_session(params, pool)
        case "openenv/session/close":
            pool.release(pool.named(params.get("session_id")))
            return {"session_id": params["session_id"], "closed": True}
    return None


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
