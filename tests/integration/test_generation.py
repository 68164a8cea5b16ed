import json
import signal
import subprocess
import sys
import time

import pytest
from torch.utils.data import DataLoader
from transformers import AutoTokenizer

from curator_tui import InContextLearningCodeEvalDataset

PROBLEMS = [
    {
        "task_id": name,
        "prompt": f'def {name}(a, b):\n    """{words}"""\n',
        "entry_point": name,
        "canonical_solution": f"    return a {sign} b\n",
        "test": f"def check(candidate):\n    assert candidate(3, 4) == {result}\n",
    }
    for name, words, sign, result in [
        ("add", "Return the sum of a and b.", "+", 7),
        ("multiply", "Return the product of the two numbers, that is a times b.", "*", 12),
    ]
]


@pytest.fixture
def problems(tmp_path):
    path = tmp_path / "problems.jsonl"
    path.write_text("\n".join(map(json.dumps, PROBLEMS)))
    return path


def samples_in(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_batches_come_from_a_data_loader(problems, small_model):
    tokenizer = AutoTokenizer.from_pretrained(small_model)
    real_token = tokenizer.encode("def")[0]
    dataset = InContextLearningCodeEvalDataset(
        problems, tokenizer, generations_per_sample=2, pass_at_k=2, pad_tok_id=real_token
    )
    batch, _ = DataLoader(dataset, batch_size=3, collate_fn=dataset.collate_fn, num_workers=1)
    assert batch["task_ids"] == ["add", "add", "multiply"]
    assert (batch["mode"], batch["pass_at_k"], batch["dataset_size"]) == ("generate", [2], 2)
    ids, mask = batch["input_ids"][0], batch["attention_mask"][0]
    assert not mask[0]
    assert tokenizer.decode(ids[mask]) == PROBLEMS[0]["prompt"] + " "

    first, second = dataset.split_batch(batch, 2)
    assert (first["sample_id"], second["sample_id"]) == ([0, 0], [1])
    assert second["input_ids"].equal(batch["input_ids"][2:])
    assert second["labels"] == [PROBLEMS[1]["canonical_solution"]]
    assert (second["pass_at_k"], second["generation_kwargs"]) == ([2], batch["generation_kwargs"])


def test_hf_loads_through_datasets_and_maps_its_columns(small_model, tmp_path):
    row = {key: value for key, value in PROBLEMS[0].items() if key != "prompt"}
    row |= {"start": "def", "rest": "add(a, b):\n", "calls": ["(3, 4)"]}
    (tmp_path / "rows.jsonl").write_text(json.dumps(row))
    loading = {"data_files": str(tmp_path / "rows.jsonl"), "cache_dir": str(tmp_path)}
    tokenizer = AutoTokenizer.from_pretrained(small_model)

    def load(columns, **split):
        return InContextLearningCodeEvalDataset(
            "hf://json", tokenizer, hf_loading_vars=loading | split, hf_parsing_map=columns
        )

    [item] = load({"prompt": ["start", "rest"], "test_inputs": ["calls"]}, split="train")
    assert (item["prompt_text"], item["test_inputs"]) == ("def add(a, b):\n", ["(3, 4)"])
    with pytest.raises(ValueError, match="hf_loading_vars: needs a split, one of train"):
        load({})
    with pytest.raises(ValueError, match="hf_parsing_map: prompt must be a list of columns"):
        load({"prompt": ["absent"]}, split="train")


def test_a_local_model_is_killed_resumes_and_solves_easy_problems(cli, problems, small_model):
    samples = problems.with_name("samples.jsonl")
    arguments = ["code-eval", "generate", problems, "--model", f"hf:{small_model}", "-n", "5"]
    arguments += ["--batch-size", "2", "--max-tokens", "24", "-o", samples]
    with subprocess.Popen([sys.executable, "-m", "curator_tui", *arguments]) as first_run:
        while first_run.poll() is None and not (samples.exists() and samples.stat().st_size):
            time.sleep(0.02)
        first_run.kill()
    assert first_run.returncode == -signal.SIGKILL
    kept = samples_in(samples)
    assert 0 < len(kept) < 10

    cli(*arguments)
    rows = samples_in(samples)
    assert rows[: len(kept)] == kept
    assert [row["task_id"] for row in rows] == ["add"] * 5 + ["multiply"] * 5
    scores = cli("code-eval", "score", problems, samples, "--strict", "--json").stdout
    assert json.loads(scores)["pass@1"] >= 0.5


def test_a_real_endpoint_gives_samples_that_pass(cli, problems, small_model, model_url):
    model = ("--model", f"openai:{small_model}", "--base-url", model_url)
    sampling = ("--max-tokens", 64, "--temperature", 0)
    cli("code-eval", "generate", problems, *model, *sampling, "-o", "samples.jsonl")
    scores = cli("code-eval", "score", problems, "samples.jsonl", "--json").stdout
    assert json.loads(scores)["pass@1"] >= 0.5
