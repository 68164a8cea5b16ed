"""Whatever a player hands over, made into a move that can be played and recorded."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from pydantic import BaseModel, ValidationError

from curator_tui.base.errors import InputError
from curator_tui.core.actions import DataCuratorAction
from curator_tui.core.edits import occurrences, split_lines
from curator_tui.core.schema import Call
from curator_tui.data import describe_invalid, parse_json

# Far more than an edit may hold, so clipping to it never changes what an action does.
_MAX_FIELD_CHARS = 256 * 1024

# Room for every field of an action, in a line that a recording's reader still takes.
_MAX_TOTAL_CHARS = 4 * _MAX_FIELD_CHARS + 10_000
_CHARS_PER_VALUE = 10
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
    given: Mapping[str, Any] | None = field(default=None, compare=False)
    """What was handed over, so that an episode with other commands can read it in its own way."""


def as_move(given: object, model: type[BaseModel] = DataCuratorAction) -> Move:
    """Never raises: what is not a valid action becomes a move with a problem."""
    if isinstance(given, DataCuratorAction):
        # Checked again, since its fields can be assigned anything after it is made.
        given = {name: value for name, value in vars(given).items() if value is not None}
    if not isinstance(given, Mapping):
        problem = "an action is an object with a command."
        return Move({"value": as_plain_data(given)}, None, problem)
    try:
        checked = model.model_validate(dict(given))
    except ValidationError as error:
        return Move(as_plain_data(given), None, f"{describe_invalid(error)}.", given)
    fields = as_plain_data(checked.model_dump(exclude_none=True))
    return Move(fields, DataCuratorAction.model_construct(**fields), given=given)


def call_as_move(call: Call) -> Move:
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


def as_plain_data(value: object) -> Any:
    """A bounded copy that JSON can hold, even of a list that holds itself."""
    room = _MAX_TOTAL_CHARS

    def copy(value: object, depth: int) -> Any:
        nonlocal room
        room -= _CHARS_PER_VALUE
        if isinstance(value, str):
            text = value[: min(_MAX_FIELD_CHARS, max(room, 0))]
            room -= len(text)
            return text
        if isinstance(value, Mapping) and depth and room > 0:
            items = islice(value.items(), _MAX_ITEMS)
            return {str(copy(key, 0)): copy(item, depth - 1) for key, item in items if room > 0}
        if isinstance(value, list | tuple) and depth and room > 0:
            return [copy(item, depth - 1) for item in value[:_MAX_ITEMS] if room > 0]
        return _plain_scalar(value)

    return copy(value, _MAX_DEPTH)


def _plain_scalar(value: object) -> Any:
    if value is None or isinstance(value, bool):
        return value
    if isinstance(value, int):
        return max(-_MAX_INTEGER, min(value, _MAX_INTEGER))
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    return f"<{type(value).__name__}>"


def edit_between(path: str, before: str | None, after: str) -> DataCuratorAction | None:
    """One save as one edit, whose `old_text` is the shortest unique run of lines that covers it.

    `before` is None for a new file. There is no action when nothing changed.
    """
    if before == after:
        return None
    old, new = split_lines(before or ""), split_lines(after)
    same_above = _shared_start(old, new)
    same_below = _shared_start(old[same_above:][::-1], new[same_above:][::-1])
    start, stop = _shortest_unique_run(old, same_above, len(old) - same_below)
    return DataCuratorAction(
        command="search_and_replace",
        filepath=path,
        old_text="".join(old[start:stop]),
        new_text="".join(new[start : stop + len(new) - len(old)]),
    )


def _shared_start(first: list[str], second: list[str]) -> int:
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _shortest_unique_run(lines: list[str], first: int, last: int) -> tuple[int, int]:
    text = "".join(lines)

    def is_unique(start: int, stop: int) -> bool:
        return len(list(islice(occurrences(text, "".join(lines[start:stop])), 2))) == 1

    # A run that holds a unique run is unique, so as `stop` moves down, `start` never moves up.
    best, start = (0, len(lines)), 0
    for stop in range(last, len(lines) + 1):
        if stop - first >= best[1] - best[0]:
            break
        if not is_unique(start, stop):
            continue
        while start < first and is_unique(start + 1, stop):
            start += 1
        if stop - start < best[1] - best[0]:
            best = (start, stop)
    return best
