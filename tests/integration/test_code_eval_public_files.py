"""The public problem files, and human-eval's own verdicts."""

import json
import shutil
import subprocess
import sys

import pytest

HUMAN_EVAL = "data/human-eval/HumanEval.jsonl.gz"
GPT_4 = "data/model-samples/gpt-4-0613_vanilla.jsonl"


def verdicts(path):
    return [json.loads(line)["passed"] for line in path.read_text().splitlines()]


@pytest.fixture
def score(cli, tmp_path):
    def run(*arguments):
        cli("code-eval", "score", *arguments, "--timeout", 30, "--results", "ours.jsonl")
        return verdicts(tmp_path / "ours.jsonl")

    return run


@pytest.mark.parametrize(
    ("file", "passes"),
    [
        (HUMAN_EVAL, 164),
        ("data/llm-foundry/human_eval.jsonl", 164),
        ("data/llm-foundry/human_eval_return_simple.jsonl", 37),
        ("data/llm-foundry/processed_human_eval_js.jsonl", 161),
        ("data/llm-foundry/processed_human_eval_cpp.jsonl", 161),
        ("data/llm-foundry/processed_human_eval_c.jsonl", 8),
    ],
)
def test_canonical_solutions_pass(score, shared, file, passes):
    assert sum(score(shared / file, "--canonical")) == passes


def test_strict_verdicts_are_human_evals(score, shared, tmp_path):
    pytest.importorskip("human_eval")
    samples = shutil.copy(shared / GPT_4, tmp_path / "samples.jsonl")
    code = (
        "import sys; from human_eval.evaluation import evaluate_functional_correctness as run\n"
        "run(sys.argv[1], k=[1], n_workers=2, timeout=30, problem_file=sys.argv[2])"
    )
    subprocess.run([sys.executable, "-c", code, samples, shared / HUMAN_EVAL], check=True)
    theirs = verdicts(tmp_path / "samples.jsonl_results.jsonl")
    assert score(shared / HUMAN_EVAL, samples, "--strict") == theirs
    assert sum(score(shared / HUMAN_EVAL, samples, "--field", "raw_completion")) >= sum(theirs)
