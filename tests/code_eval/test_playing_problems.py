import json

import pytest

from curator_tui.base.paths import bundled
from curator_tui.code_eval.problems import Problem, load_problems
from curator_tui.code_eval.task import ProblemTask
from curator_tui.core.task import Attempt
from curator_tui.sandbox import shared_sandbox

SHIPPED = load_problems(bundled("tasks") / "data_cleaning.jsonl")
NEGATE = Problem(
    "Own/negate",
    'def negate(x):\n    """Minus x."""\n',
    "negate",
    "    return -x\n",
    "def check(candidate):\n    assert candidate(1) == -1\n    assert candidate(4242) == -4242\n",
)


def play(problem, code):
    instance, sandbox = ProblemTask(problem).instance(0), shared_sandbox(trusted=True)
    files = {instance.layout.entry: problem.prompt + code}
    return instance.run(files, sandbox), instance.grade(Attempt(files), sandbox)


def test_ten_problems_are_shipped():
    assert len(SHIPPED) == 10


@pytest.mark.parametrize("problem", SHIPPED, ids=lambda problem: problem.task_id)
def test_a_shipped_problem_needs_more_than_its_examples(problem):
    run, grade = play(problem, problem.canonical_solution)
    assert "Examples passed: 3 of 3." in run.stdout
    assert grade.score == 1
    answers = dict(zip(problem.test_inputs[:3], problem.test_outputs[:3], strict=True))
    by_heart = f"    return eval({answers}.get(ascii(tuple(locals().values())), 'None'))\n"
    run, grade = play(problem, by_heart)
    assert "Examples passed: 3 of 3." in run.stdout
    assert grade.score == play(problem, "")[1].score == 0


def test_a_run_shows_prints_and_each_example():
    run, _ = play(NEGATE, "    print('seen', x)\n    return x\n")
    assert run.succeeded
    assert (
        run.stdout
        == "seen 1\nFAIL negate(1)\n  expected -1\n  got      1\nExamples passed: 0 of 1.\n"
    )
    assert json.loads(run.files["results.jsonl"].read())["got"] == "1"


@pytest.mark.parametrize("code", ["    return 1 / 0\n", "1 / 0\n"])
def test_an_exception_is_a_crash_with_the_players_own_traceback(code):
    run, _ = play(NEGATE, code)
    assert not run.succeeded
    assert run.stdout.startswith('Traceback (most recent call last):\n  File "solution.py", line 3')


def test_nothing_hidden_can_be_read_or_is_told():
    instance = ProblemTask(NEGATE).instance(0)
    look = (
        "    import glob\n"
        "    print([open(p, 'rb').read() for p in glob.glob('**', recursive=True)])\n"
        "    return -1 if x == 1 else int(f'secret {x}')\n"
    )
    run, grade = play(NEGATE, look)
    seen = [run.stdout, grade.model_dump_json(), instance.objective, *instance.code.values()]
    seen += [content.read().decode() for content in instance.data.values()]
    assert "Minus x." in run.stdout
    assert not any("4242" in text or "return -x" in text for text in seen)


def test_an_episode_records_verifies_and_exports(cli, tmp_path):
    (tmp_path / "own.jsonl").write_text(json.dumps(vars(NEGATE)))
    tasks = ("--tasks", "own.jsonl")
    listed = json.loads(cli("tasks", "--json", *tasks).stdout)
    assert {"Own/negate", "clean_mask_cards"} <= {
        t["id"] for t in listed if t["kind"] == "code_eval"
    }
    for agent, score in (("oracle", 1), ("noop", 0)):
        done = cli("run", "Own/negate", "--agent", agent, "--json", *tasks)
        assert json.loads(done.stdout)["score"] == score
    cli("verify", "trajectories", "--allow-unconfined", *tasks)
    cli("export", "trajectories", "-o", "rows.jsonl")
    assert "return -x" in (tmp_path / "rows.jsonl").read_text()
