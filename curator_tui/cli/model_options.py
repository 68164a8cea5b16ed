"""The flags of `openai[:MODEL]`, for every command that takes an agent."""

import inspect
import math
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any

import typer

from curator_tui.agents.model.settings import ModelOptions
from curator_tui.errors import InputError

_DEFAULTS = ModelOptions()

BaseUrl = Annotated[
    str | None,
    typer.Option(
        "--base-url", metavar="URL", help="The endpoint. [default: API_BASE_URL, OPENAI_BASE_URL]"
    ),
]
ApiKey = Annotated[
    str | None,
    typer.Option("--api-key", metavar="KEY", help="Its key. [default: HF_TOKEN, OPENAI_API_KEY]"),
]
Temperature = Annotated[
    float, typer.Option("--temperature", min=0, help="The model's temperature.")
]
MaxTokens = Annotated[int, typer.Option("--max-tokens", min=1, help="The longest reply.")]
RequestTimeout = Annotated[
    float,
    typer.Option("--request-timeout", metavar="SECONDS", help="How long to wait for a reply."),
]


def from_flags(
    model: Annotated[
        str | None,
        typer.Option("--model", metavar="NAME", help="The openai agent's. [default: MODEL_NAME]"),
    ] = None,
    base_url: BaseUrl = None,
    api_key: ApiKey = None,
    tool_calls: Annotated[
        bool, typer.Option("--tool-calls", help="Play by native tool calls, not JSON replies.")
    ] = False,
    temperature: Temperature = _DEFAULTS.temperature,
    max_tokens: MaxTokens = _DEFAULTS.max_tokens,
    request_timeout: RequestTimeout = _DEFAULTS.timeout,
) -> ModelOptions:
    if not math.isfinite(temperature):
        raise InputError("must be a number", "--temperature")
    if not 0 < request_timeout <= 86_400:
        raise InputError("must be above 0 and at most a day", "--request-timeout")
    return ModelOptions(
        model, base_url, api_key, tool_calls, temperature, max_tokens, request_timeout
    )


def with_model_options(command: Callable[..., None]) -> Callable[..., None]:
    """Replace a command's keyword-only parameter `model_options` with the flags that make it."""
    own, flags = inspect.signature(command), inspect.signature(from_flags).parameters

    @wraps(command)
    def with_flags(**given: Any) -> None:
        model_options = from_flags(**{name: given.pop(name) for name in flags})
        command(**given, model_options=model_options)

    parameters = [kept for kept in own.parameters.values() if kept.name != "model_options"]
    parameters += [flag.replace(kind=flag.KEYWORD_ONLY) for flag in flags.values()]
    with_flags.__signature__ = own.replace(parameters=parameters)  # type: ignore[attr-defined]
    with_flags.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return with_flags
