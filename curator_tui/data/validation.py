"""Parsed values to models, with errors that name the key."""

from typing import TYPE_CHECKING, TypeVar

from curator_tui.base.errors import InputError, Source

if TYPE_CHECKING:
    from pydantic import BaseModel, ValidationError

Model = TypeVar("Model", bound="BaseModel")

_PLAIN_WORDS = {
    "missing": "is missing",
    "extra_forbidden": "unknown key",
    "model_type": "must be an object",
    "dict_type": "must be an object",
}
_MAX_PROBLEMS = 3


def validated(
    model: type[Model], value: object, source: Source | None = None, line: int | None = None
) -> Model:
    from pydantic import ValidationError  # Not at the top: the first frame does not wait for it.

    try:
        return model.model_validate(value)
    except ValidationError as error:
        raise InputError(describe_invalid(error), source, line) from None


def refuse_newer_format(
    values: object, newest: int, source: Source | None = None, line: int | None = None
) -> None:
    """Say so, before the keys of a later version are called unknown."""
    found = values.get("format") if isinstance(values, dict) else None
    if isinstance(found, int) and found > newest:
        cause = f"format {found} is newer than this version reads ({newest}); upgrade curator-tui"
        raise InputError(cause, source, line)


def describe_invalid(error: "ValidationError") -> str:
    """The first few problems, each as `faults[0].name: is missing`."""
    problems = []
    for problem in error.errors(include_url=False, include_input=False)[:_MAX_PROBLEMS]:
        parts = (f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"])
        key = "".join(parts).removeprefix(".")[:200]
        words = _PLAIN_WORDS.get(problem["type"], problem["msg"].removeprefix("Value error, "))
        words = words.replace("Input should", "should")
        problems.append(f"{key}: {words}" if key else words)
    return "; ".join(problems)
