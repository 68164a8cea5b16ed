"""The flags of `openai[:MODEL]`, for every command that takes an agent."""

import math
from typing import Annotated

import typer

from curator_tui.agents.model.settings import ModelOptions
from curator_tui.cli.flags import with_flags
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
_MaxTokens = Annotated[int, typer.Option("--max-tokens", min=1, help="The longest reply.")]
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
    max_tokens: _MaxTokens = _DEFAULTS.max_tokens,
    request_timeout: RequestTimeout = _DEFAULTS.timeout,
) -> ModelOptions:
    if not math.isfinite(temperature):
        raise InputError("must be a number", "--temperature")
    if not 0 < request_timeout <= 86_400:
        raise InputError("must be above 0 and at most a day", "--request-timeout")
    return ModelOptions(
        model, base_url, api_key, tool_calls, temperature, max_tokens, request_timeout
    )


with_model_options = with_flags("model_options", from_flags)
