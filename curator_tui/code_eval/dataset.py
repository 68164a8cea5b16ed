"""Code problems as batches for a language model, in the shape that Composer gave them."""

import random
from collections.abc import Mapping, Sequence
from copy import deepcopy
from os import PathLike
from pathlib import Path
from typing import Any

from curator_tui.base.errors import InputError, require_extra
from curator_tui.code_eval.problems import Problem, load_problems, problems_from

_Batch = dict[str, Any]

_DEFAULT_CONTEXT = 2048
_LARGEST_REAL_CONTEXT = 10**8  # A tokenizer that knows of no limit reports about 1e30.
_SPARE_ANSWER_TOKENS = 10
_ANSWER_TOKENS_WITHOUT_SOLUTIONS = 512
# Each key of a batch that holds a list, and the key of an item that fills it.
_LISTS = {
    "task_ids": "task_id",
    "prompts": "prompt_text",
    "labels": "canonical_solution",
    "tests": "test",
    "entry_points": "entry_point",
    "test_inputs": "test_inputs",
    "test_outputs": "test_outputs",
    "languages": "language",
    "sample_id": "sample_id",
}
_ONE_PER_ROW = {"input_ids", "attention_mask", *_LISTS}


class InContextLearningCodeEvalDataset:
    """A problem file for `DataLoader(dataset, batch_size, collate_fn=dataset.collate_fn)`.

    Each problem comes `generations_per_sample` times in a run. docs/code-generation.md describes
    the arguments and the batches. Only `collate_fn` needs torch.
    """

    def __init__(
        self,
        dataset_uri: str | PathLike[str],
        tokenizer: Any,
        *,
        generations_per_sample: int = 1,
        pass_at_k: int | Sequence[int] = 1,
        max_seq_len: int | None = None,
        pad_tok_id: int | None = None,
        num_fewshot: int = 0,
        fewshot_random_seed: int = 1234,
        prompt_string: str = "",
        example_delimiter: str = "\n",
        continuation_delimiter: str = " ",
        prelimiter: str = "",
        destination_path: str | PathLike[str] | None = None,
        generation_kwargs: Mapping[str, Any] | None = None,
        hf_loading_vars: Mapping[str, Any] | None = None,
        hf_parsing_map: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        del destination_path  # Composer copied the file there; it is read where it lies.
        self.tokenizer, self.generations_per_sample = tokenizer, generations_per_sample
        self.pass_at_k = [pass_at_k] if isinstance(pass_at_k, int) else list(pass_at_k)
        self.max_seq_len = _context_of(tokenizer) if max_seq_len is None else max_seq_len
        self.pad_tok_id = _pad_of(tokenizer) if pad_tok_id is None else pad_tok_id
        self._num_fewshot, self._prompt_string = num_fewshot, prompt_string
        self._prelimiter, self._example_delimiter = prelimiter, example_delimiter
        self._continuation_delimiter = continuation_delimiter
        overrides = dict(generation_kwargs or {})
        self._check(overrides.get("max_new_tokens"))
        self._problems = _problems_at(str(dataset_uri), hf_loading_vars or {}, hf_parsing_map or {})
        self.max_answer_length = self._longest_answer()
        room = self.max_seq_len - self._kept_for_the_answer(overrides.get("max_new_tokens"))
        self._prompts = [ids[-room:] for ids in self._encode_prompts(fewshot_random_seed)]
        self.max_prompt_length = max(map(len, self._prompts))
        self.generation_kwargs = {
            "pad_token_id": self.pad_tok_id,
            "num_beams": 1,
            "do_sample": True,
            "use_cache": True,
            "temperature": 0.2,
            "eos_token_id": tokenizer.eos_token_id,
            "max_new_tokens": min(
                self.max_answer_length, self.max_seq_len - self.max_prompt_length
            ),
            **overrides,
        }

    def __len__(self) -> int:
        return len(self._problems) * self.generations_per_sample

    def __getitem__(self, index: int) -> dict[str, Any]:
        sample_id = range(len(self))[index] // self.generations_per_sample
        problem, ids = self._problems[sample_id], self._prompts[sample_id]
        padding = self.max_prompt_length - len(ids)
        return {
            "sample_id": sample_id,
            "prompt": [self.pad_tok_id] * padding + ids,
            # From the length, never from the ids: a real token may equal the pad id.
            "attention_mask": [False] * padding + [True] * len(ids),
            "task_id": problem.task_id,
            "prompt_text": problem.prompt,
            "canonical_solution": problem.canonical_solution,
            "test": problem.test,
            "entry_point": problem.entry_point,
            "test_inputs": list(problem.test_inputs),
            "test_outputs": list(problem.test_outputs),
            "language": problem.language,
        }

    def collate_fn(self, data: Sequence[Mapping[str, Any]]) -> _Batch:
        require_extra("hf", "torch")
        import torch

        return {
            "input_ids": torch.tensor([item["prompt"] for item in data], dtype=torch.long),
            "attention_mask": torch.tensor([item["attention_mask"] for item in data]),
            **{key: [item[field] for item in data] for key, field in _LISTS.items()},
            "mode": "generate",
            "pass_at_k": list(self.pass_at_k),
            "generations_per_sample": self.generations_per_sample,
            "dataset_size": len(self._problems),
            "generation_kwargs": deepcopy(self.generation_kwargs),
        }

    def split_batch(self, batch: _Batch, microbatch_size: int) -> list[_Batch]:
        if microbatch_size < 1:
            raise InputError("must be at least 1", "microbatch_size")
        return [
            {
                key: value[at : at + microbatch_size] if key in _ONE_PER_ROW else deepcopy(value)
                for key, value in batch.items()
            }
            for at in range(0, self.get_num_samples_in_batch(batch), microbatch_size)
        ]

    def get_num_samples_in_batch(self, batch: _Batch) -> int:
        return len(batch["input_ids"])

    def _check(self, max_new_tokens: int | None) -> None:
        bounds = {
            "generations_per_sample": (self.generations_per_sample, 1),
            "pass_at_k": (min(self.pass_at_k, default=0), 1),
            "max_seq_len": (self.max_seq_len, 2),
            "num_fewshot": (self._num_fewshot, 0),
            "max_new_tokens": (max_new_tokens, 1),
        }
        for name, (value, least) in bounds.items():
            if value is not None and value < least:
                raise InputError(f"must be at least {least}", name)
        if (k := max(self.pass_at_k)) > self.generations_per_sample:
            cause = f"{k} is more than generations_per_sample ({self.generations_per_sample})"
            raise InputError(cause, "pass_at_k")

    def _longest_answer(self) -> int:
        solutions = filter(None, (problem.canonical_solution for problem in self._problems))
        lengths = (len(self._encode(solution)) + _SPARE_ANSWER_TOKENS for solution in solutions)
        return max(lengths, default=_ANSWER_TOKENS_WITHOUT_SOLUTIONS)

    def _kept_for_the_answer(self, asked_for: int | None) -> int:
        """The tokens of the context that no prompt may take."""
        if asked_for and asked_for < self.max_seq_len:
            return asked_for
        return max(1, min(self.max_answer_length, self.max_seq_len // 4))

    def _encode_prompts(self, seed: int) -> list[list[int]]:
        generator, opening = random.Random(seed), self._opening_tokens()
        solved = [problem for problem in self._problems if problem.canonical_solution]
        prompts = []
        for problem in self._problems:
            # One more than is needed, in case the problem itself is drawn.
            drawn = generator.sample(solved, min(len(solved), self._num_fewshot + 1))
            examples = [other for other in drawn if other is not problem][: self._num_fewshot]
            prompts.append(opening + self._encode(self._prompt_text(problem, examples)))
        return prompts

    def _prompt_text(self, problem: Problem, examples: Sequence[Problem]) -> str:
        def question(asked: Problem) -> str:
            return self._prelimiter + asked.prompt + self._continuation_delimiter

        answered = (question(example) + example.canonical_solution for example in examples)
        parts = [self._prompt_string, *answered, question(problem)]
        return self._example_delimiter.join(filter(None, parts))

    def _opening_tokens(self) -> list[int]:
        """What the tokenizer puts before a text. What it puts after would end the text early."""
        bare, wrapped = self._encode("a"), self._encode("a", special=True)
        starts = (at for at in range(len(wrapped)) if wrapped[at : at + len(bare)] == bare)
        return wrapped[: next(starts, 0)]

    def _encode(self, text: str, special: bool = False) -> list[int]:
        # Tokenizers refuse lone surrogates, and would warn of lengths that are cut later.
        text = text.encode(errors="replace").decode()
        return list(self.tokenizer(text, add_special_tokens=special, verbose=False)["input_ids"])


def _problems_at(
    uri: str, loading_vars: Mapping[str, Any], parsing_map: Mapping[str, Sequence[str]]
) -> list[Problem]:
    """As in Composer, the two settings apply to `hf://` alone."""
    if "://" not in uri:
        return load_problems(Path(uri))
    if not uri.startswith("hf://"):
        raise InputError("only local files and hf://NAME are read; download it first", uri)
    require_extra("hf", "datasets")
    from datasets import load_dataset

    rows = load_dataset(uri.removeprefix("hf://"), **loading_vars)
    if isinstance(rows, dict):
        raise InputError(f"needs a split, one of {', '.join(rows)}", "hf_loading_vars")
    return problems_from(enumerate((_parsed(row, parsing_map) for row in rows), 1), uri)


def _parsed(row: dict[str, Any], parsing_map: Mapping[str, Sequence[str]]) -> dict[str, Any]:
    """Each field from its columns. A single column keeps its type, as `test_inputs` needs."""
    fields = dict(row)
    for name, columns in parsing_map.items():
        if isinstance(columns, str) or not set(columns) <= row.keys():
            cause = f"{name} must be a list of columns, out of {', '.join(row):.200}"
            raise InputError(cause, "hf_parsing_map")
        values = [row[column] for column in columns]
        fields[name] = values[0] if len(values) == 1 else " ".join(map(str, values))
    return fields


def _context_of(tokenizer: Any) -> int:
    length = getattr(tokenizer, "model_max_length", None)
    return int(length) if length and length < _LARGEST_REAL_CONTEXT else _DEFAULT_CONTEXT


def _pad_of(tokenizer: Any) -> int:
    known = (tokenizer.pad_token_id, tokenizer.eos_token_id)
    return next((token for token in known if token is not None), 0)
