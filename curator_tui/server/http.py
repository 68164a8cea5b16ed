"""`/reset`, `/step` and `/state`, in OpenEnv's dialect and the earlier environment's at once."""

from uuid import uuid4

from fastapi import APIRouter, Request, Response

from curator_tui.schema import DataCuratorState
from curator_tui.server.messages import Json, decode, encode, reset_request, step_answer, valid_move
from curator_tui.server.seats import Seat, Seats
from curator_tui.server.settings import ProtocolError


def episode_routes(seats: Seats) -> APIRouter:
    router = APIRouter()

    def seat_of(fields: Json) -> Seat | None:
        return seats.named(fields["episode_id"]) if fields.get("episode_id") else seats.shared()

    @router.post("/reset")
    async def reset(request: Request) -> Response:
        """Start an episode. The body may give `task_id`, `seed` and `episode_id`."""
        wanted = reset_request(await _fields(request, seats))
        key = wanted.episode_id or str(uuid4())
        is_own = bool(wanted.episode_id)
        seat = seats.named(key) if seats.find(key) else seats.take(key, claimed=is_own)
        try:
            observation = await seat.reset(wanted.model_copy(update={"episode_id": key}))
        except ProtocolError:
            if seat.session is None:
                seats.release(seat)
            raise
        openenv = {"observation": observation, "reward": None, "done": False, "episode_id": key}
        return json_response(observation | openenv)

    @router.post("/step")
    async def step(request: Request) -> Response:
        """Play `{"action": {…}}`, or a flat action. An `episode_id` picks the episode."""
        fields = await _fields(request, seats)
        move, seat = valid_move(fields.get("action", fields)), seat_of(fields)
        if seat is None:
            raise ProtocolError("EXECUTION_ERROR", "No episode has started; POST /reset first.")
        seat.shared = not seat.claimed
        played, session = await seat.play(move)
        answer = step_answer(played, session.done) | {"episode_id": seat.key}
        if "action" not in fields:
            answer |= {"reward": played.reward.model_dump(), "info": session.info}
        return json_response(answer)

    @router.get("/state")
    async def state(request: Request) -> Response:
        """Where the episode stands."""
        seat = seat_of(dict(request.query_params))
        return json_response(seat.state() if seat else DataCuratorState().model_dump())

    return router


async def read_body(request: Request, limit: int) -> Json:
    body = b""
    async for chunk in request.stream():
        body += chunk
        if len(body) > limit:
            break
    return decode(body, limit)


def json_response(value: object, status: int = 200) -> Response:
    return Response(encode(value), status, media_type="application/json")


def error_response(error: ProtocolError) -> Response:
    return json_response({"detail": str(error), "code": error.code}, error.http_status)


async def _fields(request: Request, seats: Seats) -> Json:
    return dict(request.query_params) | await read_body(request, seats.settings.max_message_bytes)
