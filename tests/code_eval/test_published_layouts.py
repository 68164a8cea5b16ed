"""Small problems of our own, in the layouts of the published sets."""

import json
from dataclasses import replace

import pyarrow as pa
import pytest
from pyarrow import parquet

from curator_tui.base.errors import InputError
from curator_tui.code_eval.grading import check_problem
from curator_tui.code_eval.problems import Problem, load_problems
from curator_tui.code_eval.scoring import read_samples

PROMPT, RIGHT = 'def half(n):\n    """Halve it."""\n', "    return n / 2\n"
WHOLE = f"def half(n):\n{RIGHT}"
ASSERTIONS = ["assert math.isclose(half(3), 1.5)", "assert half(8) == 4"]
HUMAN_EVAL = {
    "task_id": "Own/0",
    "prompt": PROMPT,
    "entry_point": "half",
    "canonical_solution": RIGHT,
    "test": "def check(candidate):\n    assert candidate(8) == 4\n",
}
PLUS = HUMAN_EVAL | {"base_input": [[8]], "plus_input": [[2], [3]], "atol": 0}
MBPP = {"task_id": 7, "prompt": "Halve it.", "code": WHOLE, "test_list": ASSERTIONS}
MBPP |= {"test_imports": ["import math"]}
JS, CPP = "function half(n){\n", "#include <assert.h>\ndouble half(double n) {\n"
CPP_TEST = "int main() {\n    auto candidate = half;\n    assert(candidate(3) == 1.5);\n}\n"
BRACED = "    return n / 2;\n}\n"
# Each layout's row, and a right completion of it.
LAYOUTS = {
    "HumanEval+": (PLUS, RIGHT),
    "HumanEval+, with inputs as text": (PLUS | {"plus_input": "[[3]]"}, RIGHT),
    "MBPP+": (
        {key: value for key, value in PLUS.items() if key != "test"}
        | {"prompt": '"""Halve it."""\n', "canonical_solution": WHOLE, "assertion": ASSERTIONS[1]},
        WHOLE,
    ),
    "MBPP, sanitized": (MBPP, WHOLE),
    "MBPP": (
        {"task_id": 7, "text": 'Halve """it""".', "code": WHOLE.replace("\n", "\r\n")}
        | {"test_list": ASSERTIONS, "test_setup_code": "import math"},
        WHOLE,
    ),
    "HumanEvalPack's Python": (
        HUMAN_EVAL | {"test": "def check(half):\n    assert half(3) == 1.5\n\ncheck(half)"},
        RIGHT,
    ),
    "HumanEvalPack's JavaScript": (
        HUMAN_EVAL
        | {"prompt": JS, "canonical_solution": BRACED, "test": "console.assert(half(3) === 1.5)"},
        BRACED,
    ),
    "MultiPL-E's Python": (
        {"name": "Own_0_half", "language": "py", "prompt": PROMPT}
        | {"tests": "def check(f):\n    assert f(3) == 1.5\ndef test():\n    check(half)\ntest()"},
        RIGHT,
    ),
    "MultiPL-E's JavaScript": (
        {"name": "Own_0_half", "language": "js", "prompt": JS}
        | {"tests": "const assert = require('node:assert');\nassert.deepEqual(half(3), 1.5);"},
        BRACED,
    ),
    "MultiPL-E's C++": (
        {"name": "Own_0_half", "language": "cpp", "prompt": CPP, "tests": "}\n" + CPP_TEST},
        "    return n / 2;",
    ),
}


@pytest.fixture
def load(tmp_path):
    def run(row):
        (tmp_path / "problems.jsonl").write_text(json.dumps(row))
        return load_problems(tmp_path / "problems.jsonl")[0]

    return run


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_tells_right_from_wrong(judge, load, name):
    row, right = LAYOUTS[name]
    assert judge(load(row), right, strict=True).passed
    assert judge(load(row), right.replace("n / 2", "4"), strict=True).reason == "wrong answer"


@pytest.mark.parametrize("name", LAYOUTS)
def test_parquet_gives_the_same_problem(load, tmp_path, name):
    row = LAYOUTS[name][0]
    parquet.write_table(pa.Table.from_pylist([row]), tmp_path / "test.parquet")
    assert load_problems(tmp_path / "test.parquet") == [load(row)]


@pytest.mark.parametrize("row", [PLUS, MBPP])
def test_they_can_be_played(cli, tmp_path, row):
    parquet.write_table(pa.Table.from_pylist([row]), tmp_path / "p.parquet")
    done = cli("run", row["task_id"], "--tasks", "p.parquet", "--agent", "oracle", "--json")
    assert json.loads(done.stdout)["score"] == 1


def test_an_extra_input_is_named_and_floats_need_only_be_close(judge, load):
    detail = judge(load(PLUS), "    return float(n // 2)\n").detail
    assert detail == "got 1.0, expected 1.5 for plus_input[1], [3]"
    assert judge(load(PLUS), "    return n / 2 + 1e-8\n").passed


@pytest.mark.parametrize(
    ("prompt", "language"),
    [
        (PROMPT, "python"),
        (JS, "javascript"),
        ("#include <stdio.h>\nint half(int n){\n", "c"),
        ("#include <vector>\nint half(int n){\n", "c++"),
    ],
)
def test_a_missing_language_is_read_from_the_code(load, prompt, language):
    row = {"task_id": "a", "prompt": prompt, "entry_point": "half", "test": "t"}
    assert load(row).language == language


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"prompt": PROMPT.replace("def ", "def\xa0")}, "problem Own/0: its prompt cannot be"),
        ({"prompt": "func half(n int) int {\n", "test": "t"}, "give its language"),
        ({"language": "rs"}, "language: 'rs' is not"),
        ({"plus_input": [3]}, "plus_input: must be a list that holds"),
        ({"plus_input": [[3]], "canonical_solution": ""}, "needs a canonical_solution"),
    ],
)
def test_what_is_not_understood_is_refused(load, changes, words):
    with pytest.raises(InputError, match=words):
        check_problem(load(HUMAN_EVAL | changes))


@pytest.fixture
def samples(tmp_path):
    first = Problem("a", PROMPT, "half")
    problems = {"a": first, "b": replace(first, task_id="b", prompt="def f():\n", entry_point="f")}

    def read(content):
        (tmp_path / "generations.json").write_text(json.dumps(content))
        found = read_samples(tmp_path / "generations.json", problems, "completion")
        return [(each.task_id, each.completion, each.is_whole) for each in found]

    return read


def test_samples_as_other_harnesses_write_them(samples):
    two = [("a", RIGHT, False), ("a", "    pass", False)]
    assert samples([[PROMPT + RIGHT, PROMPT + "    pass"]]) == two
    assert samples({"name": "a", "completions": [RIGHT, "    pass"]}) == two
    assert samples([["def f():\n    pass"]]) == [("b", "    pass", False)]
    assert (
        samples([[WHOLE]]) == samples({"task_id": "a", "solution": WHOLE}) == [("a", WHOLE, True)]
    )


def test_generations_of_another_set_are_refused(samples):
    with pytest.raises(InputError, match="list 1 starts with no problem's prompt"):
        samples([["def other():\n    pass"]])
