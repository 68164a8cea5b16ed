"""Samples from a Hugging Face model on this machine, through `model.generate`."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

from curator_tui.base.errors import CuratorError, InputError, require_extra
from curator_tui.code_eval.dataset import InContextLearningCodeEvalDataset
from curator_tui.code_eval.generation import Draw, Sample
from curator_tui.code_eval.problems import Problem
from curator_tui.code_eval.repairs import without_run_on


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

    def sample(self, draws: Iterable[Draw]) -> Iterator[Sample]:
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

    def _generate(self, draws: Sequence[Draw]) -> Iterator[Sample]:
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
            yield Sample(draw, without_run_on(draw.problem, text), text, cut_off=end is None)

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
