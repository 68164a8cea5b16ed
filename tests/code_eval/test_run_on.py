import pytest

from curator_tui.code_eval.problems import Problem
from curator_tui.code_eval.repairs import without_run_on

PYTHON = Problem("p", 'def double(x):\n    """Twice x."""\n', "double")
BODY = "    return helper(x)\n\n"
HELPERS = """\
import math
TWO = int(2)
def helper(x):
    text = '''
unindented
'''
    return TWO * x
"""


@pytest.mark.parametrize(
    "run_on",
    [
        "",
        "print(double(1))\n",
        "result = double(1)\n",
        "result = misnamed(1)\n",
        "if __name__ == '__main__':\n    main()\n",
        "@cache\ndef double(x):\n    pass\n",
        "def cut_off(x):\n    return (",
        "```\nThis function doubles.",
    ],
)
def test_helpers_stay_and_the_rest_goes(run_on):
    assert without_run_on(PYTHON, BODY + HELPERS + run_on) == BODY + HELPERS


def test_a_broken_body_is_left_for_the_grader():
    assert without_run_on(PYTHON, "    return (\n") == "    return (\n"


@pytest.mark.parametrize("run_on", ["", "int main() {\n}\n", "int cut_off() {\n  return"])
def test_brace_languages_end_with_their_last_whole_block(run_on):
    problem = Problem("p", "int twice(int x) {\n", "twice", language="c")
    kept = "  return 2 * x;\n}\nint helper() {\n}\n"
    assert without_run_on(problem, kept + run_on) == kept
