"""Flags that several commands share."""

import inspect
import math
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from curator_tui.agents.model_settings import ModelOptions
from curator_tui.base.errors import InputError
from curator_tui.base.paths import bundled
from curator_tui.core.actions import COMMAND_SETS, NEWEST
from curator_tui.core.catalog import Catalog
from curator_tui.data import parse_json, read_text

if TYPE_CHECKING:
    CommandSetName = str
else:
    CommandSetName = Literal[tuple(COMMAND_SETS)]

_Command = Callable[..., None]
DEFAULT_OUT = Path("trajectories")
_MAX_SEEDS = 1_000_000

TaskPaths = Annotated[
    list[Path] | None,
    typer.Option(
        "--tasks",
        metavar="PATH",
        help="Add a task's folder or packed file, a folder of tasks, a code-eval file or an eval"
        " set. A task's generator and grader run with your rights.",
    ),
]
UnneededTaskPaths = Annotated[list[Path] | None, typer.Option("--tasks", hidden=True)]
"""Taken by commands that read all they need from recordings, so a script can pass it to each."""
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder for recordings.")]
ThemeName = Annotated[str | None, typer.Option("--theme", metavar="NAME", help="The colour theme.")]
Seeds = Annotated[
    str,
    typer.Option("--seeds", metavar="SEEDS", help="A number, a range or a list: 3, 0-9, 1,4-6."),
]
Workers = Annotated[int, typer.Option("--workers", min=1, help="How many to run at once.")]
RayAddress = Annotated[
    str | None, typer.Option("--ray", metavar="ADDRESS", help="Spread the work over a Ray cluster.")
]
Commands = Annotated[
    CommandSetName,
    typer.Option("--commands", help="basic gives only the first five."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
AllowUnconfined = Annotated[
    bool,
    typer.Option(
        "--allow-unconfined", help="Run others' code even where this machine cannot confine it."
    ),
]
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
if TYPE_CHECKING:
    from curator_tui.tui.app import EpisodeApp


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


def or_bundled(path: Path) -> Path:
    """`tasks/NAME` is the bundled file of that name too, wherever the command is run."""
    shipped = bundled("tasks") / path.name
    return (
        shipped
        if path.parent == Path("tasks") and not path.exists() and shipped.is_file()
        else path
    )


def parse_seeds(text: str) -> list[int]:
    """The seeds of `--seeds`, in order and each once."""
    seeds: dict[int, None] = {}
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,18})\s*(?:-\s*(\d{1,18})\s*)?", part)
        if not found:
            raise InputError(f"{part!r} is not a number or a range such as 0-9", "--seeds")
        first, last = int(found[1]), int(found[2] or found[1])
        if last < first:
            raise InputError(f"the range {part.strip()} runs backwards", "--seeds")
        if len(seeds) + last - first >= _MAX_SEEDS:
            raise InputError(f"more than the limit of {_MAX_SEEDS:,} seeds", "--seeds")
        seeds |= dict.fromkeys(range(first, last + 1))
    return list(seeds)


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
    request: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=VALUE", help="Set a request field; null drops it. Repeatable."),
    ] = None,
    system_prompt: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own system prompt.")
    ] = None,
    token_budget: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop once this many tokens are spent.")
    ] = None,
    max_wait: Annotated[
        int, typer.Option(min=0, metavar="SECONDS", help="How long to wait out a rate limit.")
    ] = int(_DEFAULTS.max_wait),
) -> ModelOptions:
    if not math.isfinite(temperature):
        raise InputError("must be a number", "--temperature")
    if not 0 < request_timeout <= 86_400:
        raise InputError("must be above 0 and at most a day", "--request-timeout")
    return ModelOptions(
        model,
        base_url,
        api_key,
        tool_calls,
        temperature,
        max_tokens,
        request_timeout,
        dict(map(_request_field, request or ())),
        read_text(system_prompt).strip() if system_prompt else None,
        token_budget,
        max_wait,
    )


def _request_field(text: str) -> tuple[str, object]:
    """The value is JSON, or else a plain word."""
    name, equals, value = map(str.strip, text.partition("="))
    if not (name and equals) or name in ("model", "messages", "stream"):
        cause = "must be FIELD=VALUE, for any field but model, messages and stream"
        raise InputError(cause, "--request")
    try:
        return name, parse_json(value, f"--request {name}")
    except InputError:
        if value.startswith(("{", "[", '"')):
            raise
        return name, value


with_model_options = with_flags("model_options", from_flags)


@dataclass(frozen=True)
class ScreenOptions:
    out: Out = DEFAULT_OUT
    theme: ThemeName = None
    tasks: TaskPaths = None
    allow_unconfined: AllowUnconfined = False
    commands: Commands = NEWEST.name

    def episode_app(self, catalog: Catalog, model_options: ModelOptions) -> "EpisodeApp":
        from curator_tui.tui.app import EpisodeApp

        app = EpisodeApp(
            task_paths=catalog.paths,
            out=self.out,
            theme=self.theme,
            allow_unconfined=self.allow_unconfined,
        )
        app.catalog = catalog
        app.playground.model_options = model_options
        app.playground.commands = self.commands
        return app


with_screen_options = with_flags("screen", ScreenOptions)
