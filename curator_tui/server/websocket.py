"""`/ws`: one environment for each connection."""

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
    reset_request,
    step_answer,
    valid_move,
)
from curator_tui.server.sessions import Seat, Seats


async def serve_socket(socket: WebSocket, seats: Seats) -> None:
    await socket.accept()
    # Starlette raises RuntimeError on sending to a client that has just left.
    with suppress(WebSocketDisconnect, RuntimeError):
        try:
            await _hold_a_seat(socket, seats)
        except ProtocolError as error:
            await socket.send_text(encode(_error_message(error)))
            # A client that is still sending its first request would see the close, not the cause.
            with suppress(TimeoutError):
                await asyncio.wait_for(socket.receive(), timeout=1)
        await socket.close()


async def _hold_a_seat(socket: WebSocket, seats: Seats) -> None:
    mcp_session = socket.query_params.get("session_id")
    seat = seats.named(mcp_session) if mcp_session else seats.take()
    if seat.connected:
        raise ProtocolError("SESSION_ERROR", "That session already has a connection.")
    seat.connected = True
    try:
        while (received := await _receive(socket, seats.settings.idle_seconds)) is not None:
            try:
                message = decode(received, seats.settings.max_message_bytes)
                answer = await _answer(message, seat, seats)
            except ProtocolError as error:
                answer = _error_message(error)
            if answer is None:
                return
            await socket.send_text(encode(answer))
    finally:
        seat.connected = False
        if not mcp_session:
            seats.release(seat)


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


async def _answer(message: Json, seat: Seat, seats: Seats) -> Json | None:
    data = as_object(message.get("data"), "data")
    match message.get("type"):
        case "reset":
            observation = await seat.reset(reset_request(data))
            answer = {"observation": observation, "reward": None, "done": False}
            return {"type": "observation", "data": answer}
        case "step" if "command" not in data and data.get("type") in ("list_tools", "call_tool"):
            return {"type": "observation", "data": await mcp.answer_as_step(data, seat)}
        case "step":
            step, session = await seat.play(valid_move(data))
            return {"type": "observation", "data": step_answer(step, session.done)}
        case "state":
            return {"type": "state", "data": seat.state()}
        case "mcp":
            return {"type": "mcp", "data": await mcp.answer(data, seats, seat)}
        case "close":
            return None
        case other:
            cause = f"The type {other!r:.100} is not reset, step, state, mcp or close."
            raise ProtocolError("UNKNOWN_TYPE", cause)


def _error_message(error: ProtocolError) -> Json:
    return {"type": "error", "data": {"message": str(error), "code": error.code}}
