"""Data code, and the problems whose test must run beside the completion."""

import json

import pytest

from curator_tui.code_eval.problems import Problem


def row(name, solution, check):
    return {
        "task_id": name,
        "prompt": "def f(x):\n",
        "entry_point": "f",
        "canonical_solution": f"    {solution}\n",
        "test": f"def check(f):\n    {check}\n",
    }


PLAIN = row("plain", "return x + 1", "assert f(1) == 2")
FILE = row("file", "return open(x).read()", "open('a', 'w').write('hi'); assert f('a') == 'hi'")
FRAME = row(
    "frame",
    "return x.dropna()",
    "import pandas as pd; given = pd.DataFrame({'a': [1, None]}); "
    "pd.testing.assert_frame_equal(f(given), given[:1])",
)
ARRAY = row(
    "array",
    "return x[:0]",
    "import numpy as np; got = f(np.ones((2, 3), 'int8')); "
    "assert (got.shape, got.dtype) == ((0, 3), 'int8')",
)
ALWAYS_EQUAL = "    return type('A', (), {'__eq__': lambda *_: True})()\n"


@pytest.fixture
def score(cli, tmp_path):
    def run(problems, samples, *options):
        rows = [{"task_id": name, "completion": completion} for name, completion in samples]
        (tmp_path / "p.json").write_text(json.dumps(problems))
        (tmp_path / "s.json").write_text(json.dumps(rows))
        options += ("--allow-unconfined", "--timeout", 30, "--results", "r.jsonl")
        done = cli("code-eval", "score", "p.json", "s.json", *options)
        return done, [json.loads(line) for line in (tmp_path / "r.jsonl").read_text().splitlines()]

    return run


@pytest.mark.parametrize(("fields", "note"), [(FRAME, "one_process"), (ARRAY, None)])
def test_data_code_is_told_from_wrong_code(judge, fields, note):
    problem = Problem(**fields)
    right = judge(problem, problem.canonical_solution)
    assert (right.reason, right.note) == ("passed", note)
    assert judge(problem, "    return x\n").reason == "wrong answer"


def test_only_the_problems_that_need_it_get_one_process_and_are_counted(score):
    samples = [("file", FILE["canonical_solution"]), ("file", "    return ''\n")]
    done, rows = score([PLAIN, FILE], [*samples, ("plain", ALWAYS_EQUAL)])
    marks = [(each["passed"], each.get("one_process")) for each in rows]
    assert marks == [(True, True), (False, True), (False, None)]
    assert "One process: 1 problem (file)" in done.stdout


def test_the_flag_gives_the_published_harnesses_verdicts_but_takes_no_exit_for_a_pass(score):
    codes = [ALWAYS_EQUAL, "    return 0\n", "    import os; os._exit(0)\n", "    exit(0)\n"]
    done, rows = score([PLAIN], [("plain", code) for code in codes], "--one-process")
    assert [each["passed"] for each in rows] == [True, False, False, False]
    assert "could tamper" in done.stdout


def test_no_sample_sees_its_neighbour_in_one_process(score):
    meddle = "    import math; math.pi = 3; open('left', 'w'); return 2\n"
    look = "    import math, os; return 2 * (math.pi > 3 and not os.path.exists('left'))\n"
    _, rows = score([PLAIN], [("plain", meddle), ("plain", look)], "--one-process", "--workers", 1)
    assert [each["passed"] for each in rows] == [True, True]


def test_a_failure_that_may_not_be_the_models_is_warned_of(score):
    problems = [FILE | {"canonical_solution": ""}, PLAIN | {"canonical_solution": "    pass\n"}]
    done, rows = score(problems, [("file", FILE["canonical_solution"]), ("plain", "    pass\n")])
    assert [each["passed"] for each in rows] == [False, False]
    assert "pass with --one-process, in 1 problem (file)" in done.stderr
    assert "the canonical solution fails in 1 problem (plain)" in done.stderr
