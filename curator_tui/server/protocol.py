"""The server's settings, its errors, and the messages that all its transports share."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, field_validator

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.core.actions import NEWEST, command_set
from curator_tui.core.moves import Move, as_move
from curator_tui.core.recording import Step
from curator_tui.data import parse_json, validated

_Code = Literal[
    "INVALID_JSON",
    "UNKNOWN_TYPE",
    "VALIDATION_ERROR",
    "EXECUTION_ERROR",
    "CAPACITY_REACHED",
    "SESSION_ERROR",
    "MESSAGE_TOO_LARGE",
    "IDLE_TIMEOUT",
    "UNAUTHORIZED",
    "FORBIDDEN",
]

_HTTP_STATUS: dict[_Code, int] = {
    "VALIDATION_ERROR": 422,
    "EXECUTION_ERROR": 409,
    "CAPACITY_REACHED": 503,
    "SESSION_ERROR": 404,
    "MESSAGE_TOO_LARGE": 413,
    "UNAUTHORIZED": 401,
    "FORBIDDEN": 403,
}
Json = dict[str, Any]


@dataclass(frozen=True)
class ServerSettings:
    host: str = "127.0.0.1"
    port: int = 7860
    out: Path | None = None
    max_connections: int = 64
    """Sockets, MCP sessions and HTTP episodes together."""
    idle_seconds: float = 900
    max_message_bytes: int = 1 << 20
    token: str | None = field(default=None, repr=False)
    allowed_hosts: tuple[str, ...] = ()
    """Names that a proxy in front of a loopback server passes on."""
    allow_unconfined: bool = False
    commands: str = NEWEST.name
    penalize_invalid: bool = False
    """An invalid action is played as a penalised step, where otherwise it is refused."""


class ProtocolError(CuratorError):
    """Something to tell a client. It is never a step."""

    def __init__(self, code: _Code, message: str) -> None:
        super().__init__(message)
        self.code = code

    @property
    def http_status(self) -> int:
        return _HTTP_STATUS.get(self.code, 400)


class ResetRequest(BaseModel):
    task_id: str = Field(default="task_1_bias", max_length=255)
    seed: int = Field(default=0, ge=-(2**63), lt=2**64)
    episode_id: str | None = Field(default=None, max_length=255)

    @field_validator("task_id", "seed", mode="before")
    @classmethod
    def _null_is_the_default(cls, value: object, info: Any) -> object:
        return cls.model_fields[info.field_name].default if value is None else value


def decode(message: str | bytes, limit: int) -> Json:
    """A client's JSON object. An empty message is an empty object."""
    data = message.encode() if isinstance(message, str) else message
    if len(data) > limit:
        raise ProtocolError("MESSAGE_TOO_LARGE", f"A message is at most {limit:,} bytes.")
    try:
        value = parse_json(data.decode().strip() or "{}")
    except (InputError, UnicodeError) as error:
        raise ProtocolError("INVALID_JSON", f"The message: {error}") from None
    return as_object(value, "The message")


def encode(value: object) -> str:
    return json.dumps(value)  # ASCII, since data may hold lone surrogates that UTF-8 cannot.


def as_object(value: object, name: str) -> Json:
    if value is None:
        return {}
    if not isinstance(value, dict):
        raise ProtocolError("VALIDATION_ERROR", f"{name} must be a JSON object.")
    return value


def reset_request(fields: Json) -> ResetRequest:
    try:
        return validated(ResetRequest, fields)
    except InputError as error:
        raise ProtocolError("VALIDATION_ERROR", str(error)) from None


def read_move(action: object, settings: ServerSettings) -> Move:
    move = as_move(action, command_set(settings.commands).model)
    if move.problem and not settings.penalize_invalid:
        raise ProtocolError("VALIDATION_ERROR", f"Invalid action: {move.problem}")
    return move


def step_answer(step: Step, done: bool) -> Json:
    return {"observation": step.observation.model_dump(), "reward": step.reward.value, "done": done}
