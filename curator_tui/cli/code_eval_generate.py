"""`code-eval generate`"""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from curator_tui.agents.model.settings import ModelOptions, public_name
from curator_tui.cli.model_options import ApiKey, BaseUrl, RequestTimeout, Temperature, from_flags
from curator_tui.cli.options import Workers, or_bundled
from curator_tui.cli.output import progress_bar, say, tell, warn
from curator_tui.errors import CuratorError, InputError
from curator_tui.kinds.code_eval.problems import load_problems

if TYPE_CHECKING:
    from curator_tui.batch.generation.samples import Sample, SampleFile

_DEFAULTS = ModelOptions()
_HOW_TO_GO_ON = "Run the same command again to draw the rest."


def generate(
    problems: Annotated[
        Path, typer.Argument(metavar="PROBLEMS", callback=or_bundled, help="A problem file.")
    ],
    model: Annotated[str, typer.Option(metavar="SPEC", help="hf:NAME or openai:MODEL.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="FILE", help="Samples are added to this file.")
    ],
    n: Annotated[int, typer.Option("-n", min=1, max=10_000, help="Samples of each problem.")] = 1,
    temperature: Temperature = _DEFAULTS.temperature,
    max_tokens: Annotated[int | None, typer.Option(min=1, help="The longest completion.")] = None,
    seed: Annotated[int, typer.Option(help="Another seed draws other samples.")] = 0,
    fewshot: Annotated[int, typer.Option(min=0, help="hf: solved examples in each prompt.")] = 0,
    batch_size: Annotated[int, typer.Option(min=1, help="hf: samples drawn at once.")] = 8,
    workers: Workers = 1,
    base_url: BaseUrl = None,
    api_key: ApiKey = None,
    request_timeout: RequestTimeout = _DEFAULTS.timeout,
) -> None:
    """Sample completions from a model. It goes on from what the output file already holds."""
    # Not at the top: `code-eval score` loads this file too, and should start quickly.
    from curator_tui.agents.model.endpoint import Endpoint
    from curator_tui.batch.generation.local import LocalModel, LocalOptions
    from curator_tui.batch.generation.remote import sample_remotely
    from curator_tui.batch.generation.samples import SampleFile

    kind, _, name = model.partition(":")
    if kind != "openai" and not (kind == "hf" and name):
        raise InputError(f"{model!r} is not a model; use hf:NAME or openai:MODEL", "--model")
    if kind == "openai" and fewshot:
        raise InputError("works only with hf:NAME", "--fewshot")
    longest = max_tokens or _DEFAULTS.max_tokens
    flags = from_flags(None, base_url, api_key, False, temperature, longest, request_timeout)
    endpoint = Endpoint.open(name, flags) if kind == "openai" else None
    loaded, label = load_problems(problems), endpoint.name if endpoint else public_name(name)
    settings = {"model": f"{kind}:{label}", "temperature": temperature, "fewshot": fewshot}
    file = SampleFile(output, settings)
    draws, total = list(file.missing(loaded, n)), len(loaded) * n
    if len(draws) < total:
        tell(f"{total - len(draws):,} of {total:,} samples are already in {output}.")
    if draws and endpoint:
        _keep(sample_remotely(endpoint, draws, seed, workers, warn), file, len(draws))
    elif draws:
        options = LocalOptions(temperature, max_tokens, fewshot, batch_size, seed)
        _keep(LocalModel(name, problems, options).sample(draws), file, len(draws))
    say(f"{output} has {total:,} samples: {n:,} of each of {len(loaded):,} problems.")


def _keep(samples: "Iterable[Sample]", file: "SampleFile", wanted: int) -> None:
    drawn = cut_off = 0
    tell(f"Drawing {wanted:,} samples.")
    try:
        with file.appending() as append, progress_bar("Generating", wanted) as advance:
            for sample in samples:
                append(sample)
                drawn, cut_off = drawn + 1, cut_off + sample.cut_off
                advance()
    except (KeyboardInterrupt, CuratorError):
        tell(f"Stopped after {drawn:,} of {wanted:,} samples. {_HOW_TO_GO_ON}")
        raise
    if cut_off:
        warn(f"{cut_off:,} of {drawn:,} samples reached the token limit; see --max-tokens.")
    if drawn < wanted:
        raise CuratorError(f"{wanted - drawn:,} of {wanted:,} requests failed. {_HOW_TO_GO_ON}")
