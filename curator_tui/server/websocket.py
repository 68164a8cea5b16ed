"""The `/ws` route, which gives each connection an environment of its own."""

import asyncio
from contextlib import suppress

from fastapi import WebSocket, WebSocketDisconnect

from curator_tui.server import mcp
from curator_tui.server.protocol import (
    Json,
    ProtocolError,
    as_object,
    decode,
    encode,
    read_move,
    reset_request,
    step_answer,
)
from curator_tui.server.sessions import SessionPool, Slot


async def serve_socket(socket: WebSocket, pool: SessionPool) -> None:
    await socket.accept()
    # Starlette raises RuntimeError on sending to a client that has just left.
    with suppress(WebSocketDisconnect, RuntimeError):
        try:
            await _hold_a_slot(socket, pool)
        except ProtocolError as error:
            await socket.send_text(encode(_error_message(error)))
            # A client that is still sending its first request would see the close, not the cause.
            with suppress(TimeoutError):
                await asyncio.wait_for(socket.receive(), timeout=1)
        await socket.close()


async def _hold_a_slot(socket: WebSocket, pool: SessionPool) -> None:
    mcp_session = socket.query_params.get("session_id")
    slot = pool.named(mcp_session) if mcp_session else pool.take()
    if slot.connected:
        raise ProtocolError("SESSION_ERROR", "That session already has a connection.")
    slot.connected = True
    try:
        while (received := await _receive(socket, pool.settings.idle_seconds)) is not None:
            try:
                message = decode(received, pool.settings.max_message_bytes)
                answer = await _answer(message, slot, pool)
            except ProtocolError as error:
                answer = _error_message(error)
            if answer is None:
                return
            await socket.send_text(encode(answer))
    finally:
        slot.connected = False
        if not mcp_session:
            pool.release(slot)


async def _receive(socket: WebSocket, idle_seconds: float) -> str | bytes | None:
    try:
        async with asyncio.timeout(idle_seconds):
            message = await socket.receive()
    except TimeoutError:
        cause = f"The connection was closed after {idle_seconds:g} idle seconds."
        raise ProtocolError("IDLE_TIMEOUT", cause) from None
    if message["type"] == "websocket.disconnect":
        return None
    return message.get("text") or message.get("bytes") or ""


async def _answer(message: Json, slot: Slot, pool: SessionPool) -> Json | None:
    data = as_object(message.get("data"), "data")
    match message.get("type"):
        case "reset":
            observation = await slot.reset(reset_request(data))
            answer = {"observation": observation, "reward": None, "done": False}
            return {"type": "observation", "data": answer}
        case "step" if "command" not in data and data.get("type") in ("list_tools", "call_tool"):
            return {"type": "observation", "data": await mcp.answer_as_step(data, slot)}
        case "step":
            step, session = await slot.play(read_move(data, pool.settings))
            return {"type": "observation", "data": step_answer(step, session.done)}
        case "state":
            return {"type": "state", "data": slot.state()}
        case "mcp":
            return {"type": "mcp", "data": await mcp.answer(data, pool, slot)}
        case "close":
            return None
        case other:
            cause = f"The type {other!r:.100} is not reset, step, state, mcp or close."
            raise ProtocolError("UNKNOWN_TYPE", cause)


def _error_message(error: ProtocolError) -> Json:
    return {"type": "error", "data": {"message": str(error), "code": error.code}}
