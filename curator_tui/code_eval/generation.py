"""Samples from an OpenAI-compatible endpoint. Each is a request, since many servers ignore `n`.

The file of samples. Each is on disk as soon as it is drawn, so a kill loses none.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from curator_tui.agents.endpoint import Endpoint
from curator_tui.agents.model import split_reasoning
from curator_tui.base.atomic_write import atomic_write
from curator_tui.base.errors import AgentError, CuratorError, FatalAgentError, InputError
from curator_tui.code_eval.problems import Problem, task_id_of, text_field
from curator_tui.core.chat import encodable
from curator_tui.data import parse_json, read_lines
from curator_tui.runner.pool import run_jobs

_REQUEST = (
    "Complete this code. Reply with all of it in one code block, without tests or examples.\n\n"
    "```{language}\n{prompt}\n```"
)


@dataclass(frozen=True)
class Draw:
    """One sample to be drawn."""

    problem: Problem
    position: int
    """The problem's, in its file."""
    sample: int

    def seed(self, base: int) -> int:
        """Its own for each draw, so that a resumed run does not repeat the samples it has."""
        return zlib.crc32(ascii((base, self.problem.task_id, self.sample)).encode()) >> 1


@dataclass(frozen=True)
class Sample:
    draw: Draw
    completion: str
    raw_completion: str
    cut_off: bool


class SampleFile:
    def __init__(self, path: Path, settings: Mapping[str, Any]) -> None:
        """Every row carries `settings`, so that two models' samples are never mixed."""
        self._path, self._settings = path, settings
        self._drawn: defaultdict[str, set[int]] = defaultdict(set)
        if path.suffix.lower() == ".gz":
            raise InputError("samples are written as plain JSON Lines; use .jsonl", path)
        if path.is_dir():
            raise InputError("is a folder; name a file, such as samples.jsonl", path)
        for line, row in self._rows():
            try:
                self._note(row)
            except InputError as error:
                raise InputError(f"{error.cause}; choose another -o", path, line) from None

    def missing(self, problems: Sequence[Problem], n: int) -> Iterator[Draw]:
        for position, problem in enumerate(problems):
            drawn = self._drawn[problem.task_id]
            free = (number for number in count() if number not in drawn)
            for _ in range(n - len(drawn)):
                yield Draw(problem, position, next(free))

    @contextmanager
    def appending(self) -> Iterator[Callable[[Sample], None]]:
        with self._reported():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if self._path.is_file():  # It may be torn, or have been saved in another encoding.
                atomic_write(self._path, b"".join(_encoded(row) for _, row in self._rows()))
            file = self._path.open("ab")

        def append(sample: Sample) -> None:
            row = {
                "task_id": sample.draw.problem.task_id,
                "completion": sample.completion,
                "raw_completion": sample.raw_completion,
                "sample": sample.draw.sample,
                "cut_off": sample.cut_off,
            }
            with self._reported():
                file.write(_encoded({**row, **self._settings}))
                file.flush()

        try:
            yield append
        finally:
            with self._reported():
                file.close()

    def _rows(self) -> Iterator[tuple[int, Any]]:
        for number, line in read_lines(self._path) if self._path.is_file() else ():
            try:
                if line.strip():
                    yield number, parse_json(line, self._path, number)
            except InputError:
                is_torn = not line.endswith("\n") and '{"task_id"'.startswith(line[:10])
                if not is_torn:
                    raise

    def _note(self, row: Any) -> None:
        drawn = self._drawn[task_id_of(row)]
        text_field(row, "completion")
        for name, value in self._settings.items():
            if row.get(name, value) != value:
                raise InputError(f"holds samples whose {name} is {row[name]!r:.100}, not {value!r}")
        number = row.get("sample")
        if not isinstance(number, int) or number in drawn:
            number = next(free for free in count(len(drawn)) if free not in drawn)
        drawn.add(number)

    @contextmanager
    def _reported(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise CuratorError(f"{self._path}: cannot be written: {error.strerror}") from None


def _encoded(row: Mapping[str, Any]) -> bytes:
    return (json.dumps(row) + "\n").encode("ascii")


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
