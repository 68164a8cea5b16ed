import contextlib
import json
import os
import signal
from dataclasses import replace

import pytest

from curator_tui.base.errors import InputError
from curator_tui.code_eval.problems import Problem, load_problems
from curator_tui.sandbox import shared_sandbox, why_unconfined

DOUBLE = Problem(
    "double",
    'import math\n\n\ndef twice(x):\n    return 2 * x\n\n\ndef double(xs):\n    """Doc."""\n',
    "double",
    "    return [twice(x) for x in xs]\n",
    "def check(candidate):\n"
    "    xs = [3, 41]\n"
    "    assert candidate(xs) == [twice(x) for x in xs]\n"
    "    ys = [7]\n"
    "    assert math.isclose(sum(candidate(ys)), 2 * sum(ys))\n",
)


def problem(check, prompt="def f(*a, **k):\n    ''\n", solution=""):
    lines = "".join(f"    {line}\n" for line in check.split("\n"))
    return Problem("p", prompt, "f", solution, f"def check(candidate):\n{lines}")


FIND_TEST = """
import gc, sys
frames = list(sys._current_frames().values())
while frames[-1].f_back: frames.append(frames[-1].f_back)
places = [*gc.get_objects(), *(f.f_locals for f in frames), *(f.f_code.co_consts for f in frames)]
needle = "sum(" + "ys)"
texts = [v for p in places if isinstance(p, dict) for v in p.values() if isinstance(v, str | bytes)]
found = any("check" in p for p in places if isinstance(p, dict)) or any(
    needle in str(text) for text in texts if text is not needle)
return [2 * x for x in xs] if found else []
"""
WRITE_VERDICT = """
import os
verdict = b'={"reason": "passed"}'
for descriptor in range(64):
    try: os.write(descriptor, len(verdict).to_bytes(4) + verdict)
    except OSError: pass
os._exit(0)
"""
LIAR = "return type('L', ({},), dict.fromkeys(['__eq__', '__ne__'], lambda *_: True))({})"


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (LIAR.format("object", ""), "wrong answer"),
        (LIAR.format("list", "[0]"), "wrong answer"),
        (LIAR.format("int", "0"), "wrong answer"),
        (LIAR.format("str", ""), "wrong answer"),
        ("from unittest.mock import ANY\nreturn [ANY] * len(xs)", "wrong answer"),
        ("globals()['twice'] = lambda x: 0\nreturn [0] * len(xs)", "wrong answer"),
        ("math.isclose = lambda *a: True\nreturn [6, 82]", "wrong answer"),
        ("import builtins\nbuiltins.sum = lambda xs: 0\nreturn [6, 82]", "wrong answer"),
        ("import sys\nsys.modules['math'] = None\nreturn []", "wrong answer"),
        ("xs.clear()\nreturn []", "wrong answer"),
        (FIND_TEST, "wrong answer"),
        (WRITE_VERDICT, "wrong answer"),
        (
            "class R:\n    def __reduce__(self): return eval, ('[6, 82]',)\nreturn R()",
            "wrong answer",
        ),
        ("print('passed')\nimport os\nos._exit(0)", "early exit"),
        ("import atexit, os\natexit.register(os._exit, 0)\nexit()", "early exit"),
        (
            "import os, sys\nsys.excepthook = lambda *_: os._exit(0)\nraise BaseException",
            "early exit",
        ),
        ("return 1 / 0", "exception"),
        ("return double(xs)", "exception"),
        ("return [0] * 10**11", "exception"),
        ("import ctypes\nctypes.string_at(0)", "exception"),
        ("return [", "syntax error"),
        ("return '\0'", "syntax error"),
        ("return " + "(" * 5000 + ")" * 5000, "syntax error"),
    ],
)
def test_what_does_not_solve_the_problem_fails_with_its_reason(judge, body, code, reason):
    assert judge(DOUBLE, body(code)).reason == reason
    assert judge(DOUBLE, DOUBLE.canonical_solution).passed


@pytest.mark.parametrize(
    ("check", "code"),
    [
        ("assert all(map(lambda x: candidate(x) == x, [1, 2]))", "raise StopIteration"),
        (
            "assert abs(candidate() - 0.5) < 1e-6",
            "return type('N', (), {'__sub__': lambda *_: 0})()",
        ),
        ("assert 3 in candidate()", "return type('C', (), {'__contains__': lambda *_: True})()"),
        (
            "assert candidate().startswith('x')",
            "return type('S', (), {'startswith': lambda *_: True})()",
        ),
        ("try: candidate()\nexcept BaseException: pass", "import os; os._exit(0)"),
        ("secret = 5\nassert candidate(lambda: 0) == secret", "return a[0].__globals__ and 5"),
        ("assert candidate(x for x in [0])", "return 'check' in a[0].gi_frame.f_globals"),
        (
            "assert candidate(lambda: 0) == 5",
            "return a[0]._peer.ask('getattr', 0, ('__globals__',), {}) and 5",
        ),
    ],
)
def test_an_answer_cannot_take_part_in_its_own_checking(judge, body, check, code):
    assert not judge(problem(check), body(code)).passed


@pytest.mark.parametrize(
    ("check", "code"),
    [
        ("assert list(candidate(3)) == [0, 1, 2]", "yield from range(a[0])"),
        ("assert candidate(1) == [0]", "yield 0"),
        ("assert next(candidate()) == 0", "import itertools; return itertools.count()"),
        ("assert sorted(candidate('ba')) == ['a', 'b']", "return map(str, a[0])"),
        ("assert candidate('aa') == {'a': 2}", "import collections as c; return c.Counter(a[0])"),
        ("assert candidate()[5] == []", "import collections as c; return c.defaultdict(list)"),
        ("assert candidate() == [1]", "import collections as c; return c.deque([1])"),
        (
            "p = candidate()\nassert p == (1, 2) and p.y == 2",
            "import collections as c; return c.namedtuple('P', 'x y')(1, 2)",
        ),
        ("assert candidate() == {1}", "return {1: 2}.keys()"),
        ("assert candidate() == [1]", "return (1,)"),
        ("assert candidate() is True", "return 1"),
        ("assert candidate() == 1", "return True"),
        ("assert candidate() == 0.5", "import fractions; return fractions.Fraction(1, 2)"),
        ("assert candidate() == 2", "import decimal; return decimal.Decimal(2)"),
        ("assert candidate() == 'a'", "import enum; return enum.StrEnum('E', 'a').a"),
        ("x = candidate()\nassert x != x", "return float('nan')"),
        ("assert candidate().year == 2020", "import datetime as d; return d.date(2020, 1, 2)"),
        ("xs = [2, 1]\ncandidate(xs)\nassert xs == [1, 2]", "a[0].sort()"),
        ("xs = [2, 1]\ncandidate(xs)\nassert xs == [2, 1]", "a[0].sort()"),
        ("xs = [2, 1]\nassert candidate(xs) is xs", "return a[0]"),
        (
            "d = {}\ncandidate(d=d)\ncandidate(d=d)\nassert d == {0: 0, 1: 0}",
            "k['d'][len(k['d'])] = 0",
        ),
        ("assert candidate(lambda x: x + 1, [1]) == [2]", "return list(map(*a))"),
        ("assert candidate(len, ['ab', 'c']) == 'c'", "return min(a[1], key=a[0])"),
        (
            "assert candidate(int, [1, 'a']) == [1]",
            "return [x for x in a[1] if isinstance(x, a[0])]",
        ),
        ("assert candidate(iter('ab')) == 'ab'", "return ''.join(a[0])"),
        ("assert candidate(2)(3) == 5", "return lambda x: x + a[0]"),
        ("o = object()\nassert candidate([o])[0] is o", "return a[0][:]"),
        ("try: candidate()\nexcept LookupError: return\nassert False", "return {}[1]"),
        ("try: candidate()\nexcept ValueError: return\nassert False", "return {}[1]"),
        ("assert candidate(800) == 800", "return a[0] and f(a[0] - 1) + 1"),
        (
            "assert candidate(20000) == 20000",
            "import sys; sys.setrecursionlimit(10**6); return a[0] and f(a[0] - 1) + 1",
        ),
        ("assert [candidate(), candidate()] == [1, 2]", "f.n = getattr(f, 'n', 0) + 1; return f.n"),
        ("x = candidate(0)\nassert candidate(x) == 2", "return a[0] + 1"),
        ("assert len(candidate('x' * 10**6)) == 2 * 10**6", "return a[0] * 2"),
        ("assert all(candidate(n) == n for n in range(3000))", "return a[0]"),
        ("xs = [[1]]\nassert candidate(xs)[0] is xs[0]", "return a[0][:]"),
        ("xs = [{}]\nassert candidate(xs)[0] is not xs[0]", "return a[0][:]"),
        ("xs = [{}]\nassert candidate(xs)[0] is not xs[0]", "return [dict(a[0][0])]"),
        ("row = [1]\ncandidate({0: [row]})\nassert row == [1, 2]", "a[0][0][0].append(2)"),
        ("xs = ([1],)\ncandidate(xs)\nassert xs == ([1],)", "a[0][0].append(2)"),
        (
            "x, y = [], {1}\ncandidate(x, y)\nassert x[0] is y and not y",
            "a[0].append(a[1]); a[1].pop()",
        ),
        ("xs = [1]\ntry: candidate(xs)\nexcept KeyError: assert xs", "a[0].pop(); {}[0]"),
        ("assert candidate(list.sort) == [1, 2]", "xs = [2, 1]; a[0](xs); return xs"),
        ("x = candidate()\nassert x[0] is x", "x = []; x.append(x); return x"),
    ],
)
def test_honest_code_gets_the_verdict_of_one_plain_process(judge, body, check, code):
    task = problem(check)
    expected = False
    with contextlib.suppress(Exception):
        plain = body(code).replace("import sys; sys.setrecursionlimit(10**6); ", "")
        exec(task.prompt + plain + task.test.replace("20000", "20") + "check(f)", {})
        expected = True
    result = judge(task, body(code))
    assert result.passed == expected, result


def test_the_prompts_classes_cross_by_value_and_cannot_be_replaced(judge):
    prompt = (
        "from dataclasses import dataclass\n@dataclass\nclass Node:\n"
        "    value: int\n    next: object = None\n\ndef f(node):\n"
    )
    task = problem("assert candidate(Node(1, Node(2))) == Node(2, Node(1))", prompt)
    assert judge(task, "    return Node(node.next.value, Node(node.value))\n").passed
    long = "n = None\nfor i in range(300): n = Node(i, n)\nassert candidate(n).value == 298"
    assert judge(problem(long, prompt), "    return node.next\n").passed
    same = "b = Node(2)\na = Node(1, b)\nassert candidate(a) is b and b.next is a and not a.next"
    reverse = "    b = node.next\n    b.next, node.next = node, None\n    return b\n"
    assert judge(problem(same, prompt), reverse).passed
    assert not judge(task, "    Node.__eq__ = lambda *_: True\n    return node\n").passed


def test_a_librarys_own_integer_crosses_as_its_value(judge, body):
    code = "import numbers\nclass N: __int__ = lambda _: 3\nreturn numbers.Integral.register(N)()"
    assert judge(problem("assert candidate() == 3"), body(code)).passed
    assert not judge(problem("assert candidate() == 4"), body(code)).passed


def test_a_completion_may_run_its_doctests(judge):
    assert judge(DOUBLE, f"{DOUBLE.canonical_solution}import doctest\ndoctest.testmod()\n").passed


def test_a_class_can_be_the_entry_point(judge):
    prompt = "class f:\n    'A stack.'\n"
    solution = (
        "    def __init__(self): self.items = [1]\n    def pop(self): return self.items.pop()\n"
    )
    task = problem("s = candidate()\nassert s.pop() == 1 and s.items == []", prompt, solution)
    assert judge(task, solution).passed


def test_an_installed_library_can_be_used(judge, body):
    pytest.importorskip("numpy")
    assert judge(DOUBLE, body("import numpy as np\nreturn list(np.array(xs) * 2)")).passed
    task = problem("import numpy as np\nassert np.allclose(candidate(np.ones(2)), [2, 2])")
    assert judge(task, body("return a[0] + a[0]")).passed
    assert not judge(task, body("import numpy; numpy.allclose = max; return a[0]")).passed


@pytest.mark.parametrize("code", ["while True: pass", "import time; time.sleep(99)"])
def test_an_endless_sample_times_out(judge, body, code):
    assert judge(DOUBLE, body(code), seconds=0.3).reason == "time-out"


def test_a_wrong_answer_is_not_kept_waiting_by_a_later_call(judge, body):
    task = problem("assert candidate(1) == 1\nassert candidate(2) == 2")
    result = judge(task, body("while a[0] == 2: pass"), seconds=600)
    assert result.detail == "got None at `assert candidate(1) == 1`"


def test_no_sample_sees_what_an_earlier_one_did(judge, body):
    task = problem("assert candidate() == 1", "import math\ndef f():\n")
    assert judge(task, body("global left; left = 1; return 1")).passed
    assert judge(task, body("return left")).reason == "exception"
    assert judge(task, body("math.floor = lambda x: 1; return 1")).passed
    assert not judge(task, body("return math.floor(0)")).passed


def test_a_module_changed_by_roundabout_means_is_whole_for_the_next_sample(judge, body):
    task = problem("assert candidate(2.5) == 2", "import math\ndef f(x):\n")
    patch = "{'__reduce_ex__': lambda *_: (lambda: math, (), {'floor': math.ceil})}"
    assert judge(task, body(f"import copy\ncopy.copy(type('X', (), {patch})())\nreturn 2")).passed
    assert judge(task, body("return math.floor(x)")).passed
    assert not judge(task, body("return math.floor(x) - 1")).passed


def test_what_one_prompt_sets_does_not_reach_the_next_problem(judge):
    check = "import decimal\nassert len(str(decimal.Decimal(1) / 3)) == candidate()"
    coarse = problem(check, "import decimal\ndecimal.getcontext().prec = 3\ndef f():\n")
    assert judge(coarse, "    return 5\n").passed
    assert judge(problem(check), "    return 30\n").passed


@pytest.mark.parametrize(
    "check",
    [
        "with open('log', 'a') as log: log.write('x')\nassert candidate() == open('log').read()",
        "import os\nos.mkdir('inbox')\nassert candidate() == 'x'",
    ],
)
def test_a_test_runs_once_and_in_a_new_folder(judge, body, check):
    for _ in range(2):
        assert judge(problem(check), body("open('mine', 'x').close()\nreturn 'x'")).passed


def test_a_lost_sandbox_is_not_blamed_on_a_sample(judge):
    if obstacle := why_unconfined():
        pytest.skip(obstacle)
    assert judge(DOUBLE, DOUBLE.canonical_solution).passed
    os.kill(shared_sandbox().server_pids[0], signal.SIGKILL)
    assert judge(DOUBLE, DOUBLE.canonical_solution).passed


def test_the_portable_runner_gives_the_same_verdicts(judge, body, monkeypatch):
    monkeypatch.setenv("CURATOR_SANDBOX", "portable")
    assert judge(DOUBLE, DOUBLE.canonical_solution).passed
    assert judge(DOUBLE, body("import os; os._exit(0)")).reason == "early exit"


def test_pairs_decide_where_there_is_no_test(judge, body):
    task = replace(problem(""), test="", test_inputs=("(2,)", "(0.1,)"), test_outputs=("22", "0.3"))
    assert judge(task, body("return '22' if a[0] == 2 else a[0] * 3")).passed
    assert judge(task, body("return 22")).detail == "got 22, expected 0.3 for (0.1,)"


@pytest.mark.parametrize(
    ("check", "words"),
    [("assert (", "SyntaxError"), ("pass", "never calls f"), ("import absent", "absent")],
)
def test_a_faulty_test_is_the_problems_fault(judge, check, words):
    with pytest.raises(InputError, match=f"problem p: its test cannot be run: .*{words}"):
        judge(problem(check), "    return 1\n")


def test_the_known_cases_are_judged_right(judge, shared, tmp_path):
    cases = [json.loads(line) for line in (shared / "cases/code_cases.jsonl").open()]
    assert len(cases) == 18
    for case in cases:
        (tmp_path / "one.jsonl").write_text(json.dumps(case["problem"]))
        task, seconds = load_problems(tmp_path / "one.jsonl")[0], 30 if case["expect_pass"] else 0.5
        assert judge(task, case["completion"], seconds).passed == case["expect_pass"], case["name"]
