import gzip
import itertools
import json

import pytest

from curator_tui.code_eval.scoring import chance, pass_at_k

PROBLEMS = [
    {
        "task_id": name,
        "prompt": "def f():\n",
        "entry_point": "f",
        "canonical_solution": "    return 1\n",
        "test": "def check(candidate):\n    assert candidate() == 1\n",
    }
    for name in ("a", "b", "c")
]
RIGHT, WRONG = "    return 1\n", "    return 2\n"


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


@pytest.fixture
def score(cli, tmp_path):
    def run(samples, *options, problems=PROBLEMS, **keywords):
        rows = (
            s if isinstance(s, dict) else {"task_id": s[0], "completion": s[1]} for s in samples
        )
        (tmp_path / "p.jsonl").write_text(lines(problems))
        (tmp_path / "s.jsonl").write_text(lines(rows))
        arguments = ("p.jsonl", "s.jsonl", "--allow-unconfined", "--timeout", 30, *options)
        return cli("code-eval", "score", *arguments, **keywords)

    return run


def test_the_estimate_is_the_share_of_draws_that_hold_a_pass():
    for samples, passed, k in itertools.product(range(4, 8), range(5), range(1, 5)):
        draws = list(itertools.combinations(range(samples), k))
        share = sum(min(draw) < passed for draw in draws) / len(draws)
        assert chance(samples, passed, k) == pytest.approx(share)
    estimate = pass_at_k([(1, 1)] * 8 + [(1, 0)] * 2, 1)
    assert (estimate.ci_low, estimate.ci_high) == pytest.approx((0.4902, 0.9433), abs=1e-4)


@pytest.mark.parametrize("workers", [1, 2, 5])
def test_uneven_samples_of_a_subset_are_scored_in_order(score, tmp_path, workers):
    samples = [("a", RIGHT), ("b", WRONG), ("a", WRONG), ("b", "return ("), ("a", WRONG)]
    samples.append({"task_id": "a", "completion": "```\nreturn 1\n```", "note": "kept"})
    done = score(samples, "--k", "1,2", "--json", "--results", "out/r.jsonl", "--workers", workers)
    assert json.loads(done.stdout) == pytest.approx({"pass@1": 1 / 4, "pass@2": 5 / 12})
    assert "2 of 3" in done.stderr
    assert "1 extracted" in done.stderr
    rows = [json.loads(line) for line in (tmp_path / "out/r.jsonl").read_text().splitlines()]
    reasons = ["passed", "wrong answer", "wrong answer", "syntax error", "wrong answer", "passed"]
    assert [row["result"].partition(":")[0] for row in rows] == reasons
    assert [row["passed"] for row in rows] == [reason == "passed" for reason in reasons]
    assert rows[-1]["note"] == "kept"


def test_strict_makes_no_repairs(score):
    report = json.loads(score([("a", "return 1")], "--strict", "--json", "--details").stdout)
    assert (report["pass@1"], report["reasons"], report["repairs"]) == (0, {"syntax error": 1}, {})


def test_files_may_be_packed_marked_and_piped(cli, tmp_path):
    text = "\ufeff" + lines(PROBLEMS).replace("\n", "\r\n\r\n")
    (tmp_path / "p.gz").write_bytes(gzip.compress(text.encode()))
    piped = lines([{"task_id": "a", "completion": RIGHT}, {"task_id": "b", "completion": WRONG}])
    options = ("--allow-unconfined", "--timeout", 30)
    done = cli("code-eval", "score", "p.gz", "/dev/stdin", *options, input=piped)
    assert "50.0%" in done.stdout


@pytest.mark.parametrize(
    ("samples", "options", "problems", "words"),
    [
        (
            [("a", RIGHT)],
            ("--k", "1,2"),
            PROBLEMS,
            "pass@2 needs 2 samples of every problem, but a",
        ),
        ([("a", RIGHT)], ("--k", "0"), PROBLEMS, "--k: '0' is not"),
        ([("a", RIGHT), ("z", RIGHT)], (), PROBLEMS, "s.jsonl:2: unknown task_id 'z'"),
        ([("a", RIGHT)], (), PROBLEMS * 2, "p.jsonl:4: task_id 'a' is repeated"),
        ([{"task_id": "a", "code": ""}], (), PROBLEMS, "s.jsonl:1: completion: is missing"),
        ([("a", None)], (), PROBLEMS, "s.jsonl:1: completion: must be text"),
        ([], (), PROBLEMS, "s.jsonl: holds no samples"),
        ([], (), [{"task_id": "a", "prompt": ""}], "p.jsonl:1: entry_point: is missing"),
        ([], (), [PROBLEMS[0] | {"test": ""}], "p.jsonl:1: test: is missing"),
        ([], (), [PROBLEMS[0] | {"language": "go"}], "p.jsonl:1: language: 'go'"),
        ([("a", RIGHT)], ("--results", "s.jsonl"), PROBLEMS, "is one of the inputs"),
        ([("a", RIGHT)], ("--canonical",), PROBLEMS, "either a file of samples or --canonical"),
    ],
)
def test_bad_input_is_named(score, samples, options, problems, words):
    assert words in score(samples, *options, problems=problems, expect=2).stderr


def test_a_missing_tool_is_not_a_failed_sample(score, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")
    (tmp_path / "r").write_text("older")
    problems = [PROBLEMS[0] | {"language": "cpp"}]
    done = score([("a", "")], "--results", "r", problems=problems, expect=1)
    assert "C++ problems need g++" in done.stderr
    assert (done.stdout, (tmp_path / "r").read_text()) == ("", "older")


def test_samples_are_not_run_unconfined_without_consent(cli, tmp_path, monkeypatch):
    monkeypatch.setenv("CURATOR_SANDBOX", "portable")
    (tmp_path / "p").write_text(lines(PROBLEMS))
    assert "--allow-unconfined" in cli("code-eval", "score", "p", "--canonical", expect=1).stderr
