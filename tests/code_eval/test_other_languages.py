import json
from dataclasses import replace

import pytest

from curator_tui.base.errors import InputError
from curator_tui.code_eval.problems import Problem
from curator_tui.sandbox import why_unconfined

JS = Problem(
    "js",
    "const twice = (x) => 2 * x\n\n/* Double each. { */\nconst double = (xs) => {\n",
    "twice",
    "  return xs.map(twice)\n}\n",
    "const test = () => {\n"
    "  const xs = [1, 5]\n"
    "  console.assert(JSON.stringify(double(xs)) === JSON.stringify(xs.map(twice)))\n"
    "  console.assert(double([4]).every((x) => Math.abs(x - 8) < 1e-6))\n"
    "}\ntest()\n",
    ("[1, 5]", "[]"),
    ("[2, 10]", "[]"),
    "javascript",
)
# No standard header in C++, since that would take most of these tests' time.
CPP = Problem(
    "cpp",
    "struct Box { int n; };\nint twice(int x) { return 2 * x; }\n"
    "Box grow(const Box &box, int by = 0){\n",
    "grow",
    "    return {twice(box.n) + by};\n}\n",
    "#include <assert.h>\nbool same(Box a, Box b) { return a.n == b.n; }\n"
    "int main(){\n    assert(same(grow({2}), {twice(2)}));\n    assert(grow({1}, 1).n == 3);\n}\n",
    language="c++",
)
C = Problem(
    "c",
    "#include <stdlib.h>\n#include <signal.h>\n#include <stdio.h>\n#include <unistd.h>\n"
    "int total(int xs[], int n){\n",
    "total",
    "    return n ? xs[0] + total(xs + 1, n - 1) : 0;\n}\n",
    "#include <assert.h>\nint main(){\n    int xs[] = {1, 2, 4};\n"
    "    assert(total(xs, 3) == 7);\n}\n",
    ("(int[]){1, 2}, 2", "0, 0"),
    ("3", "0"),
    "c",
)
WRONG = "wrong answer"


@pytest.mark.parametrize(
    ("problem", "completion", "reason"),
    [
        (JS, JS.canonical_solution, "passed"),
        (
            JS,
            "console.log('x'.repeat(1e5)); process.stdout.write('x'); return xs.map(twice)",
            "passed",
        ),
        (JS, "Sure:\n```js\nfunction double(xs) { return xs.map(twice) }\n```", "passed"),
        (JS, "require('crypto').createHash('md5'); return xs.map(twice) }", "passed"),
        (JS, "'a'.replace(/[{]/g, ''); return xs.map(twice) }", "passed"),
        (JS, "'a'.split(/[/*]\\}/); return xs.map((x) => x / 0.5 / 1)", "passed"),
        (JS, "```js\nconst double = (xs) => xs.map(twice);\n```", "passed"),
        (
            JS,
            "```js\nconst times = (x) => x * 2\n```\n```js\nimport { ok } from 'assert'\n"
            "function double(xs) { ok(xs); return xs.map(times) }\nexport default double;\n```\n"
            "```js\nconst xs = double(absent)\n```",
            "passed",
        ),
        (JS, "Here it is:\nfunction double(xs) { return xs.map(twice) }\nIt's linear.", "passed"),
        (JS, "  return xs.map(twice)\n}\n\nconst next = (x) => {\n  return (x +", "passed"),
        (JS, "return [] }\nconsole.assert = () => {}", WRONG),
        (JS, "return [] }\nJSON.stringify = () => ''", WRONG),
        (JS, "return [0] }\nMath.abs = () => 0; Array.prototype.every = () => true", WRONG),
        (JS, "return { toJSON: () => xs.map(twice), every: () => true } }", WRONG),
        (JS, "return Object.assign([2, 10], { every: () => true }) }", WRONG),
        (JS, "xs.length = 0; return [] }", WRONG),
        (JS, "process.exit(0) }", "early exit"),
        (JS, "return [] }\nprocess.on('exit', () => { process.exitCode = 0 })", WRONG),
        (JS, "return xs.nothing.there }", "exception"),
        (JS, "return [] }\nthrow new Error('early')", "exception"),
        (JS, "return ]}", "syntax error"),
        (CPP, CPP.canonical_solution, "passed"),
        (
            CPP,
            "```cpp\nBox grow(Box b, int by) { return {2 * b.n + by}; }\n"
            "int main() { return 1; }\n```",
            "passed",
        ),
        (CPP, "return {0}; }\n#define same(a, b) true\n#define NDEBUG\n#define main m", WRONG),
        (CPP, "return {0}; }\nbool same(Box, Box) { return true; }", WRONG),
        (CPP, "return {0}; }\nint early = (__builtin_exit(0), 0);", "early exit"),
        (C, C.canonical_solution, "passed"),
        (C, f"{C.canonical_solution}\nThis adds them up.", "passed"),
        (C, f"{C.canonical_solution}\nint main() {{\n    printf(", "passed"),
        (C, 'puts("passed"); exit(0); }', "early exit"),
        (C, "return 0; }\n#undef assert\n#define assert(x)", WRONG),
        (C, "return 0; }\nint main() { return 0; }\n#define main other", WRONG),
        (C, 'return 0; }\n__attribute__((visibility("default"))) void __assert_fail() {}', WRONG),
        (C, "signal(SIGABRT, (void (*)(int))exit); return 0; }", "early exit"),
        (
            C,
            "char b[17]; read(0, b, 17); for (n = 1; n < 9; n++) write(n, b + 1, 16); _exit(0); }",
            "early exit",
        ),
        (C, "return *(volatile int *)0; }", "exception"),
        (C, "return missing; }", "syntax error"),
    ],
)
def test_verdicts(judge, problem, completion, reason):
    result = judge(problem, completion)
    assert result.reason == reason, result


@pytest.mark.parametrize(("problem", "code"), [(JS, "for (;;); }"), (C, "for (;;); }")])
def test_an_endless_loop_times_out(judge, problem, code):
    assert judge(problem, code, seconds=0.2).reason == "time-out"


@pytest.mark.parametrize(("problem", "wrong"), [(JS, "return [] }"), (C, "return 3; }")])
def test_pairs_decide_where_there_is_no_test(judge, problem, wrong):
    problem = replace(problem, test="")
    assert judge(problem, problem.canonical_solution).passed
    assert judge(problem, wrong).reason == WRONG


@pytest.mark.parametrize(
    ("check", "code"),
    [
        ("double((x) => x + 1)(1) === 3", "return (x) => xs(xs(x)) }"),
        ("[...double(2)].join() === '2,2'", "return (function* () { yield xs; yield xs })() }"),
        (
            "(await double(2n)).get(2n).has(NaN)",
            "return Promise.resolve(new Map([[xs, new Set([NaN])]])) }",
        ),
        ("((xs) => (double(xs), xs[0] === 1))([2, 1])", "xs.sort() }"),
        ("((xs) => double(xs) === xs)([])", "return xs }"),
        ("((xs) => (double(xs), xs.has(1)))(new Set())", "xs.add(1) }"),
        ("[...double()].join() === '1,2'", "return Int32Array.of(2, 1).sort() }"),
        ("double().toString() === 'a'", "return Buffer.from('a') }"),
        (
            "await double().catch((e) => e instanceof RangeError)",
            "return (async () => Array(-1))() }",
        ),
    ],
)
def test_unusual_javascript_passes(judge, check, code):
    assert judge(replace(JS, test=f"console.assert({check})"), code).passed


@pytest.mark.parametrize(
    ("test", "code"),
    [
        ("const xs = [1]; console.assert(double(xs) !== xs)", "return xs }"),
        ("const xs = new Map([[1, 2]]); double(xs); console.assert(xs.size)", "xs.clear() }"),
        ("double(); setTimeout(() => console.assert(double() === 1), 20)", "return 2 }"),
        ("double(); setTimeout(() => require('assert').ok(double()), 20)", "return 0 }"),
    ],
)
def test_lazy_javascript_fails(judge, test, code):
    assert judge(replace(JS, test=test), code).reason == WRONG
    assert judge(JS, JS.canonical_solution).passed


@pytest.mark.parametrize("problem", [JS, C])
def test_a_problem_can_be_played(judge, cli, tmp_path, problem):
    assert judge(problem, problem.canonical_solution).passed
    (tmp_path / "p.jsonl").write_text(json.dumps(vars(problem)))
    done = cli("run", problem.task_id, "--tasks", "p.jsonl", "--agent", "oracle", "--json")
    episode = json.loads(done.stdout)
    assert episode["score"] == 1
    assert "Examples passed: 1 of 1." in (tmp_path / episode["trajectory"]).read_text()


@pytest.mark.parametrize("problem", [JS, CPP, C])
def test_one_process_tells_right_from_wrong(judge, problem):
    assert judge(problem, problem.canonical_solution, one_process=True).passed
    wrong = "return [] }" if problem is JS else "return {0}; }" if problem is CPP else "return 0; }"
    assert judge(problem, wrong, one_process=True).reason == WRONG


def test_a_test_that_does_not_compile_is_the_problems_fault(judge):
    with pytest.raises(InputError, match="problem c: its test cannot be run"):
        judge(replace(C, test="int main( {"), C.canonical_solution)


def test_compilers_programs_and_node_are_confined(judge, tmp_path):
    if obstacle := why_unconfined():
        pytest.skip(obstacle)
    (canary := tmp_path / "canary.h").write_text("return 7;")
    assert "Permission denied" in judge(C, f'\n#include "{canary}"\n}}').detail
    refused = f'!fopen("{canary}", "r") && !fopen("{canary}", "a") && (n = fork()) < 0'
    assert judge(C, f"if ({refused}) return 7; _exit(1); }}").passed
    for attempt in (
        f"require('fs').readFileSync('{canary}')",
        "require('child_process').execSync(':')",
    ):
        assert judge(JS, f"{attempt}; return xs.map(twice) }}").reason == "exception"
