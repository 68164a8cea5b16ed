"""Draw samples from an OpenAI-compatible endpoint or a Hugging Face model, and save them."""

import json
import os
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

from curator_tui.agents.endpoint import Endpoint
from curator_tui.agents.model import split_reasoning
from curator_tui.base.atomic_write import atomic_write
from curator_tui.base.errors import (
    AgentError,
    CuratorError,
    FatalAgentError,
    InputError,
    require_extra,
)
from curator_tui.code_eval.dataset import InContextLearningCodeEvalDataset
from curator_tui.code_eval.problems import Problem, task_id_of, text_field
from curator_tui.code_eval.repairs import without_run_on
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
class Generation:
    draw: Draw
    completion: str
    raw_completion: str
    cut_off: bool


class SampleFile:
    """The output file. Each sample is written as soon as it is drawn, so a kill loses none."""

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
    def appending(self) -> Iterator[Callable[[Generation], None]]:
        with self._reported():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            if self._path.is_file():  # It may be torn, or have been saved in another encoding.
                atomic_write(self._path, b"".join(_encoded(row) for _, row in self._rows()))
            file = self._path.open("ab")

        def append(sample: Generation) -> None:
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
) -> Iterator[Generation]:
    """Each sample is a request of its own, since many servers ignore `n`.

    A request that fails is reported and gives no sample: it must not count as a wrong answer.
    """
    ask = partial(_ask, endpoint, seed)
    for result in run_jobs(ask, draws, workers=workers, ordered=False, threads=True):
        if isinstance(result, Generation):
            yield result
        else:
            on_warning(result)
    for adjustment in endpoint.adjustments:
        on_warning(f"the endpoint refused a setting: {adjustment}")


def _ask(endpoint: Endpoint, seed: int, draw: Draw) -> Generation | str:
    problem = draw.problem
    request = _REQUEST.format(language=problem.language, prompt=problem.prompt.strip("\n"))
    messages = [{"role": "user", "content": encodable(request)}]
    try:
        answer = endpoint.complete(messages, seed=draw.seed(seed))
    except FatalAgentError:
        raise
    except AgentError as error:
        return f"{problem.task_id}: {error}"
    return Generation(draw, split_reasoning(answer.text)[1], answer.text, answer.cut_off)


@dataclass(frozen=True)
class LocalOptions:
    temperature: float
    max_tokens: int | None
    """With none, as many as the longest solution in the file needs."""
    fewshot: int
    batch_size: int
    seed: int


class _Prompts(InContextLearningCodeEvalDataset):
    def _prompt_text(self, problem: Problem, examples: Sequence[Problem]) -> str:
        # Many tokenizers join a line feed to the indent after it. To their models a line feed on
        # its own means that the function is over, so the model is left to write it.
        return super()._prompt_text(problem, examples).removesuffix("\n")


class LocalModel:
    def __init__(self, name: str, problems: Path, options: LocalOptions) -> None:
        self._options = options
        self._tokenizer, self._model = _load(name)
        context = getattr(self._model.config.get_text_config(), "max_position_embeddings", None)
        if context and options.max_tokens and options.max_tokens >= context:
            raise InputError(f"must be below the model's context of {context:,}", "--max-tokens")
        self._dataset = _Prompts(
            problems,
            self._tokenizer,
            max_seq_len=context,
            num_fewshot=options.fewshot,
            continuation_delimiter="",
            generation_kwargs=self._generation_kwargs(),
        )

    def sample(self, draws: Iterable[Draw]) -> Iterator[Generation]:
        remaining = iter(draws)
        while batch := list(islice(remaining, self._options.batch_size)):
            yield from self._generate(batch)

    def _generation_kwargs(self) -> dict[str, Any]:
        options, stops = self._options, self._model.generation_config.eos_token_id
        stops = [self._tokenizer.eos_token_id, *(stops if isinstance(stops, list) else [stops])]
        settings: dict[str, Any] = {"eos_token_id": sorted(set(stops) - {None}) or None}
        if options.max_tokens:
            settings["max_new_tokens"] = options.max_tokens
        if options.temperature == 0:
            return {**settings, "do_sample": False, "temperature": None}
        return {**settings, "temperature": options.temperature}

    def _generate(self, draws: Sequence[Draw]) -> Iterator[Generation]:
        import torch

        batch = self._dataset.collate_fn([self._dataset[draw.position] for draw in draws])
        # The padding that only the file's longest prompt needs would be wasted work here.
        width = int(batch["attention_mask"].sum(dim=1).max())
        inputs = {
            key: batch[key][:, -width:].to(self._model.device)
            for key in ("input_ids", "attention_mask")
        }
        torch.manual_seed(draws[0].seed(self._options.seed))
        try:
            outputs = self._model.generate(**inputs, **batch["generation_kwargs"])
        except torch.OutOfMemoryError:
            raise CuratorError("The model ran out of memory; lower --batch-size.") from None
        stops = batch["generation_kwargs"]["eos_token_id"] or ()
        for draw, ids in zip(draws, outputs.tolist(), strict=True):
            end = next((at for at in range(width, len(ids)) if ids[at] in stops), None)
            text = self._continuation(ids[:width], ids[width:end])
            if draw.problem.prompt.endswith("\n"):
                text = text.removeprefix("\n")
            yield Generation(draw, without_run_on(draw.problem, text), text, cut_off=end is None)

    def _continuation(self, prompt: list[int], new: list[int]) -> str:
        """Decoded after the prompt, since some tokenizers drop the first space of a text."""
        before, whole, alone = self._tokenizer.batch_decode(
            [prompt, prompt + new, new],
            skip_special_tokens=True,
            clean_up_tokenization_spaces=False,
        )
        return str(whole[len(before) :] if whole.startswith(before) else alone)


def _load(name: str) -> tuple[Any, Any]:
    require_extra("hf", "torch", "transformers")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import torch
    from transformers import AutoModelForCausalLM, AutoTokenizer

    try:
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = AutoModelForCausalLM.from_pretrained(name, trust_remote_code=False)
    except (OSError, ValueError, ImportError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot be loaded: {cause}", f"hf:{name}") from None
    has_gpu = torch.accelerator.is_available()
    return tokenizer, model.to(torch.accelerator.current_accelerator() if has_gpu else "cpu")
