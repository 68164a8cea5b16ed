"""The public problem files, and the verdicts of their own graders."""

import json
import shutil
import subprocess
import sys

import pytest

HUMAN_EVAL = "human-eval/HumanEval.jsonl.gz"
GPT_4 = "model-samples/gpt-4-0613_vanilla.jsonl"
GPT_35 = "model-samples/gpt-3.5-turbo-0613_vanilla.jsonl"
# The problems of HumanEval+ in which evalplus 0.3.1 fails those samples.
EVALPLUS_FAILS = (
    "1 6 10 11 22 25 26 32 33 36 38 39 41 43 44 54 55 56 61 64 73 75 76 77 82 83 84 87 88 89 90 91 "
    "93 94 97 98 99 100 102 103 104 106 108 110 111 113 114 115 119 120 124 125 126 127 129 130 "
    "131 132 134 137 138 139 140 141 144 145 146 154 158 163"
)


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
        ("llm-foundry/human_eval.jsonl", 164),
        ("llm-foundry/human_eval_return_simple.jsonl", 37),
        ("llm-foundry/processed_human_eval_js.jsonl", 161),
        ("llm-foundry/processed_human_eval_cpp.jsonl", 161),
        ("llm-foundry/processed_human_eval_c.jsonl", 8),
        ("humanevalpack/js.jsonl", 163),
        ("mbpp/sanitized-mbpp.json", 427),
    ],
)
def test_canonical_solutions_pass(score, public_file, file, passes):
    assert sum(score(public_file(file), "--canonical")) == passes


def test_strict_verdicts_are_human_evals(score, public_file, tmp_path):
    pytest.importorskip("human_eval")
    problems = public_file(HUMAN_EVAL)
    samples = shutil.copy(public_file(GPT_4), tmp_path / "samples.jsonl")
    code = (
        "import sys; from human_eval.evaluation import evaluate_functional_correctness as run\n"
        "run(sys.argv[1], k=[1], n_workers=2, timeout=30, problem_file=sys.argv[2])"
    )
    subprocess.run([sys.executable, "-c", code, samples, problems], check=True)
    theirs = verdicts(tmp_path / "samples.jsonl_results.jsonl")
    assert score(problems, samples, "--strict") == theirs
    assert sum(score(problems, samples, "--field", "raw_completion")) >= sum(theirs)


def test_strict_verdicts_are_evalpluss(cli, public_file, tmp_path):
    files = public_file("evalplus/HumanEvalPlus.jsonl.gz"), public_file(GPT_35)
    cli("code-eval", "score", *files, "--strict", "--timeout", 4, "--results", "ours.jsonl")
    rows = map(json.loads, (tmp_path / "ours.jsonl").read_text().splitlines())
    failed = {row["task_id"].removeprefix("HumanEval/") for row in rows if not row["passed"]}
    assert failed == set(EVALPLUS_FAILS.split())
