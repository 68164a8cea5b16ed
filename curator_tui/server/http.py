"""The server's HTTP side: the access checks, and `/reset`, `/step` and `/state`.

The routes answer in OpenEnv's dialect and the earlier environment's at once.
"""

import base64
import hmac
from contextlib import suppress
from uuid import uuid4

from fastapi import APIRouter, Request, Response
from starlette.requests import HTTPConnection
from starlette.types import ASGIApp, Receive, Scope, Send

from curator_tui.base.addresses import is_loopback
from curator_tui.core.schema import DataCuratorState
from curator_tui.server.protocol import (
    Json,
    ProtocolError,
    ServerSettings,
    decode,
    encode,
    read_move,
    reset_request,
    step_answer,
)
from curator_tui.server.sessions import SessionPool, Slot


def episode_routes(pool: SessionPool) -> APIRouter:
    router = APIRouter()

    def slot_of(fields: Json) -> Slot | None:
        return pool.named(fields["episode_id"]) if fields.get("episode_id") else pool.shared()

    @router.post("/reset")
    async def reset(request: Request) -> Response:
        """Start an episode. The body may give `task_id`, `seed` and `episode_id`."""
        wanted = reset_request(await _fields(request, pool))
        key = wanted.episode_id or str(uuid4())
        is_own = bool(wanted.episode_id)
        slot = pool.named(key) if pool.find(key) else pool.take(key, claimed=is_own)
        try:
            observation = await slot.reset(wanted.model_copy(update={"episode_id": key}))
        except ProtocolError:
            if slot.session is None:
                pool.release(slot)
            raise
        openenv = {"observation": observation, "reward": None, "done": False, "episode_id": key}
        return json_response(observation | openenv)

    @router.post("/step")
    async def step(request: Request) -> Response:
        """Play `{"action": {…}}`, or a flat action. An `episode_id` picks the episode."""
        fields = await _fields(request, pool)
        move, slot = read_move(fields.get("action", fields), pool.settings), slot_of(fields)
        if slot is None:
            raise ProtocolError("EXECUTION_ERROR", "No episode has started; POST /reset first.")
        slot.shared = not slot.claimed
        played, session = await slot.play(move)
        answer = step_answer(played, session.done) | {"episode_id": slot.key}
        if "action" not in fields:
            answer |= {"reward": played.reward.model_dump(), "info": session.info}
        return json_response(answer)

    @router.get("/state")
    async def state(request: Request) -> Response:
        """Where the episode stands."""
        slot = slot_of(dict(request.query_params))
        return json_response(slot.state() if slot else DataCuratorState().model_dump())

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


async def _fields(request: Request, pool: SessionPool) -> Json:
    return dict(request.query_params) | await read_body(request, pool.settings.max_message_bytes)


class Guard:
    """Middleware that checks the token, the host name and the origin of every request."""

    def __init__(self, app: ASGIApp, settings: ServerSettings) -> None:
        self._app, self._settings = app, settings
        self._on_loopback = settings.host == "::1" or is_loopback(f"//{settings.host}")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        is_open = scope["type"] == "lifespan" or scope["path"] == "/health"
        refusal = None if is_open else self._refusal(HTTPConnection(scope))
        if refusal is None:
            await self._app(scope, receive, send)
            return
        response = error_response(refusal)
        if refusal.code == "UNAUTHORIZED":
            response.headers["WWW-Authenticate"] = 'Basic realm="curator-tui"'
        await response(scope, receive, send)

    def _refusal(self, connection: HTTPConnection) -> ProtocolError | None:
        host, origin = connection.headers.get("host", ""), connection.headers.get("origin")
        if origin is not None and origin.partition("://")[2].lower() != host.lower():
            return ProtocolError("FORBIDDEN", "Requests from another origin's page are refused.")
        if not self._answers_to(host):
            return ProtocolError("FORBIDDEN", "Unknown host name; allow it with --allow-host.")
        token = self._settings.token
        if token and not hmac.compare_digest(_offered_token(connection), token.encode()):
            return ProtocolError("UNAUTHORIZED", "Send the header Authorization: Bearer TOKEN.")
        return None

    def _answers_to(self, host_header: str) -> bool:
        """A page can point its own domain at loopback, and would then count as the same origin."""
        allowed = [name.lower() for name in self._settings.allowed_hosts]
        if not (allowed or self._on_loopback):
            return True
        return is_loopback(f"//{host_header}") or host_header.lower().partition(":")[0] in allowed


def _offered_token(connection: HTTPConnection) -> bytes:
    scheme, _, value = connection.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        return value.strip().encode("latin-1")
    # OpenEnv's client sets no headers, but passes on a password that is written in the URL.
    with suppress(ValueError):
        return base64.b64decode(value).partition(b":")[2]
    return b""
