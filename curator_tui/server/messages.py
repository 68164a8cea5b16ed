"""What clients send and what they are answered, whichever way they are connected."""

import json
from typing import Any

from pydantic import BaseModel, Field, field_validator

from curator_tui.engine.moves import Move, as_move
from curator_tui.errors import InputError
from curator_tui.readers import parse_json, validated
from curator_tui.server.settings import ProtocolError
from curator_tui.trajectory.events import Step

Json = dict[str, Any]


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


def valid_move(action: object) -> Move:
    move = as_move(action)
    if move.problem:
        raise ProtocolError("VALIDATION_ERROR", f"Invalid action: {move.problem}")
    return move


def step_answer(step: Step, done: bool) -> Json:
    return {"observation": step.observation.model_dump(), "reward": step.reward.value, "done": done}
