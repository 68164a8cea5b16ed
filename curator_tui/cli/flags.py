"""Flags that several commands share, and that reach each of them as one value."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

_Command = Callable[..., None]


def with_flags(name: str, make: Callable[..., object]) -> Callable[[_Command], _Command]:
    """Replace a command's keyword-only parameter `name` with the flags that `make` takes."""
    flags = inspect.signature(make).parameters

    def decorate(command: _Command) -> _Command:
        @wraps(command)
        def flagged(**given: Any) -> None:
            value = make(**{flag: given.pop(flag) for flag in flags})
            command(**given, **{name: value})

        own = inspect.signature(command)
        parameters = [kept for kept in own.parameters.values() if kept.name != name]
        parameters += [flag.replace(kind=flag.KEYWORD_ONLY) for flag in flags.values()]
        flagged.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
        flagged.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return flagged

    return decorate
