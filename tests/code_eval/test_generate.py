import json

import pytest

from tests.provider import Provider, refuses, says

REPLY = "```python\ndef one():\n    return 1\n```"


@pytest.fixture
def generate(cli, tmp_path):
    problem = {"prompt": "def one():\n", "entry_point": "one", "canonical_solution": "    return 1"}
    problem["test"] = "def check(candidate):\n    assert candidate() == 1\n"
    rows = (json.dumps({"task_id": name, **problem}) for name in "ab")
    (tmp_path / "problems.jsonl").write_text("\n".join(rows))

    def run(provider, model="openai:tiny", output="samples.jsonl", expect=0):
        options = ("--model", model, "--base-url", provider.url, "-n", 2, "-o", output)
        return cli("code-eval", "generate", "problems.jsonl", *options, expect=expect)

    return run


def drawn(tmp_path):
    rows = map(json.loads, (tmp_path / "samples.jsonl").read_text().splitlines())
    return sorted((row["task_id"], row["sample"]) for row in rows)


EVERY_SAMPLE = [("a", 0), ("a", 1), ("b", 0), ("b", 1)]


def test_the_samples_can_be_scored(generate, cli):
    with Provider(says(f"<think>```python\nwrong\n```</think>{REPLY}")) as provider:
        generate(provider)
    assert "def one():" in provider.requests[0]["messages"][0]["content"]
    assert "return 1" not in json.dumps(provider.requests)
    files = ("problems.jsonl", "samples.jsonl")
    scores = cli("code-eval", "score", *files, "--timeout", 30, "--json").stdout
    assert json.loads(scores)["pass@1"] == 1


def test_a_second_run_draws_only_what_failed_or_was_torn(generate, tmp_path):
    with Provider(refuses(400, "Odd"), REPLY, refuses(402, "Pay up"), REPLY) as provider:
        assert "Stopped after 1 of 4" in generate(provider, expect=1).stderr
        with (tmp_path / "samples.jsonl").open("a") as file:
            file.write('{"task_id": "b", "comple')
        assert "1 of 4 samples are already" in generate(provider).stderr
        generate(provider)
    assert drawn(tmp_path) == EVERY_SAMPLE
    assert len(provider.requests) == 3 + 3
    assert len({request["seed"] for request in provider.requests}) == 4


def test_a_failed_request_is_no_sample(generate, tmp_path):
    with Provider(refuses(400, "Odd"), REPLY) as provider:
        assert "1 of 4 requests failed" in generate(provider, expect=1).stderr
    assert drawn(tmp_path) == EVERY_SAMPLE[1:]


def test_it_adds_to_no_other_file(generate, tmp_path):
    with Provider(REPLY) as provider:
        generate(provider)
        assert "whose model is 'openai:tiny'" in generate(provider, "openai:big", expect=2).stderr
        refusal = generate(provider, output="problems.jsonl", expect=2).stderr
        assert "problems.jsonl:1: completion: is missing" in refusal
        assert "hf:NAME" in generate(provider, "tiny", expect=2).stderr
    assert drawn(tmp_path) == EVERY_SAMPLE
