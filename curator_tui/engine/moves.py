"""Whatever a player hands over, made into something that can be played and recorded."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Any

from pydantic import ValidationError

from curator_tui.errors import InputError
from curator_tui.readers import describe_invalid, parse_json
from curator_tui.schema import Call, DataCuratorAction, Reply

# Far more than an edit may hold, so clipping to it never changes what an action does.
MAX_FIELD_CHARS = 256 * 1024

_MAX_ITEMS = 10_000
_MAX_DEPTH = 30
_MAX_INTEGER = 10**100


@dataclass(frozen=True)
class Move:
    fields: dict[str, Any]
    """The action as it is recorded."""
    action: DataCuratorAction | None
    problem: str | None = None
    """Why there is no action."""


def as_move(given: object) -> Move:
    """Never raises: what is not a valid action becomes a move with a problem."""
    if isinstance(given, DataCuratorAction):
        # Checked again, since its fields can be assigned anything after it is made.
        given = {name: value for name, value in vars(given).items() if value is not None}
    if not isinstance(given, Mapping):
        problem = "an action is an object with a command."
        return Move({"value": as_plain_data(given)}, None, problem)
    try:
        checked = DataCuratorAction.model_validate(dict(given))
    except ValidationError as error:
        return Move(as_plain_data(given), None, f"{describe_invalid(error)}.")
    fields = as_plain_data(checked.model_dump(exclude_none=True))
    return Move(fields, DataCuratorAction.model_construct(**fields))


def moves_of(reply: Reply) -> list[Move]:
    """A move for each call of a reply, or one invalid move when it has none."""
    if not reply.calls:
        return [Move({}, None, reply.problem or "the reply held no command.")]
    return [_call_as_move(call) for call in reply.calls]


def as_plain_data(value: object, depth: int = _MAX_DEPTH) -> Any:
    """A bounded copy that JSON can hold."""
    if isinstance(value, str):
        return value[:MAX_FIELD_CHARS]
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return max(-_MAX_INTEGER, min(value, _MAX_INTEGER))
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    if isinstance(value, Mapping) and depth:
        items = islice(value.items(), _MAX_ITEMS)
        return {str(as_plain_data(key, 0)): as_plain_data(item, depth - 1) for key, item in items}
    if isinstance(value, list | tuple) and depth:
        return [as_plain_data(item, depth - 1) for item in value[:_MAX_ITEMS]]
    return f"<{type(value).__name__}>"


def _call_as_move(call: Call) -> Move:
    arguments: object = call.arguments
    if isinstance(arguments, str):
        try:
            arguments = parse_json(arguments.strip() or "{}")
        except InputError as error:
            return Move({"command": call.name}, None, f"arguments: {error}.")
    if not isinstance(arguments, dict):
        return Move({"command": call.name}, None, "the arguments must be an object.")
    others = {name: value for name, value in arguments.items() if name != "command"}
    return as_move({"command": call.name, **others})
