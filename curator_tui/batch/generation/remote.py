"""Samples from an OpenAI-compatible endpoint. Each is a request, since many servers ignore `n`."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial

from curator_tui.agents.model.endpoint import Endpoint
from curator_tui.agents.model.replies import split_reasoning
from curator_tui.batch.generation.samples import Draw, Sample
from curator_tui.batch.pool import run_jobs
from curator_tui.chat import encodable
from curator_tui.errors import AgentError, FatalAgentError

_REQUEST = (
    "Complete this code. Reply with all of it in one code block, without tests or examples.\n\n"
    "```{language}\n{prompt}\n```"
)


def sample_remotely(
    endpoint: Endpoint,
    draws: Iterable[Draw],
    seed: int,
    workers: int,
    on_warning: Callable[[str], object],
) -> Iterator[Sample]:
    """A request that fails is reported and gives no sample: it must not count as a wrong answer."""
    ask = partial(_ask, endpoint, seed)
    for result in run_jobs(ask, draws, workers=workers, ordered=False, threads=True):
        if isinstance(result, Sample):
            yield result
        else:
            on_warning(result)
    for adjustment in endpoint.adjustments:
        on_warning(f"the endpoint refused a setting: {adjustment}")


def _ask(endpoint: Endpoint, seed: int, draw: Draw) -> Sample | str:
    problem = draw.problem
    request = _REQUEST.format(language=problem.language, prompt=problem.prompt.strip("\n"))
    messages = [{"role": "user", "content": encodable(request)}]
    try:
        answer = endpoint.complete(messages, seed=draw.seed(seed))
    except FatalAgentError:
        raise
    except AgentError as error:
        return f"{problem.task_id}: {error}"
    return Sample(draw, split_reasoning(answer.text)[1], answer.text, answer.cut_off)
