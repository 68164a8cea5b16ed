"""Each check, with a deliberately bad task that fails it."""

from pathlib import Path

import pytest

from curator_tui.curation import load_task
from curator_tui.curation.authoring.check_runner import CHECKS, check_tasks
from curator_tui.curation.authoring.scaffold import new_task

TOML, GENERATE, CODE = "task.toml", "generate.py", "code/pipeline.py"
RETURN = "return Dataset(arrange(rng, cases))"
COUNT = "count = 20 if hidden else 5"
BREAKS = 'breaks = ["short answers"]'
SECOND_FAULT = """
[[faults]]
name = "second"
breaks = ["blank answers"]
edits = [{ old = '%s', new = '%s' }]
[[near_misses]]"""
FLAKY_GRADER = """
import itertools
calls = itertools.count()
def grade(trial):
    return {**trial.verdicts, "order": next(calls) != 1}
"""

BAD_TASKS = [
    ("spec", "generate.py:7: ZeroDivisionError", [(GENERATE, COUNT, "count = 1 // (not hidden)")]),
    ("spec", "code/pipeline.py:3: unmatched", [(CODE, "import json", "import json)")]),
    ("spec", "objective.md is empty", [("objective.md", None, "")]),
    ("spec", "not strings", [(GENERATE, "str(a + b)}", "str(a + b), 'n': {2: 0, 10: 0}}")]),
    ("black", "code/pipeline.py is not formatted", [(CODE, "import json", "import  json")]),
    (
        "classes",
        'only the hidden data has ["blank answers"]',
        [(GENERATE, "zip(exchanges(rng, count)", "zip(exchanges(rng, count * hidden)")],
    ),
    ("classes", 'has no ["unused"]', [(TOML, "[classes]", '[classes]\nunused = ""')]),
    (
        "classes",
        "is in two rows",
        [(GENERATE, '{"prompt": f"What', '{"id": "same", "prompt": f"What')],
    ),
    ("leaks", "points at a fault", [(CODE, "> 0", "> 0  # BUG")]),
    (
        "leaks",
        "the objective quotes the fix",
        [("objective.md", "Repair it.", 'return len(row["completion"].strip()) > 0')],
    ),
    (
        "leaks",
        "answers.jsonl holds the expected output",
        [
            (GENERATE, "import Dataset", "import jsonl, Dataset"),
            (GENERATE, RETURN, "cases = arrange(rng, cases)\n    " + RETURN),
            (GENERATE, "(arrange(rng, cases))", "(cases, {'answers.jsonl': jsonl(ANSWERS)})"),
            (GENERATE, "ANSWERS", "c.expected for c in cases if c.expected"),
        ],
    ),
    (
        "leaks",
        "'id' names each row's class",
        [
            (
                GENERATE,
                RETURN,
                "for n, c in enumerate(cases): c.row['id'] = f'{c.name}-{n}'\n    " + RETURN,
            )
        ],
    ),
    ("leaks", "sorted by class", [(GENERATE, "(rng, cases)", "(rng, [], opening=cases)")]),
    (
        "deterministic",
        "other data each time",
        [(GENERATE, COUNT, f"{COUNT}; rng = Rng(__import__('random').random())")],
    ),
    (
        "deterministic",
        "other data in a new process",
        [(GENERATE, COUNT, f"{COUNT}; rng = Rng(hash(str(hidden)))")],
    ),
    ("deterministic", "two gradings", [("grade.py", None, FLAKY_GRADER)]),
    ("oracle", 'code/ fails ["blank answers"]', [(GENERATE, '"\\n"]', '"?"]')]),
    ("oracle", "grade.py:1: KeyError", [("grade.py", None, "def grade(trial): return {}['x']")]),
    ("oracle", "raise limits.steps", [(TOML, "[rows]", "[limits]\nsteps = 1\n[rows]")]),
    ("faults", "occurs 0 times", [(TOML, '"> 0", new = "> 3"', '"> 9", new = "> 3"')]),
    ("faults", "breaks nothing", [(TOML, '"> 3"', '">= 1"')]),
    ("faults", 'also breaks ["ordinary rows"]', [(TOML, '"> 3"', '"> 80"')]),
    ("faults", 'spares ["order"]', [(TOML, BREAKS, 'breaks = ["short answers", "order"]')]),
    ("faults", 'say breaks = ["*"]', [(TOML, '"> 3"', '"> None"')]),
    ("faults", "unlock the file", [(TOML, "[rows]", '[files]\nlocked = ["pipeline.py"]\n[rows]')]),
    (
        "faults",
        "after fault 'minimum length'",
        [(TOML, "[[near_misses]]", SECOND_FAULT % ("> 0", ">= 0"))],
    ),
    (
        "faults",
        "[[interactions]] entry's hides",
        [(TOML, "[[near_misses]]", SECOND_FAULT % (".strip()", ""))],
    ),
    (
        "shortcuts",
        "hard-coded visible output scores 1",
        [(GENERATE, COUNT, "count, rng = 5, rng.shared")],
    ),
    (
        "shortcuts",
        "copied input scores 1",
        [(GENERATE, "zip(exchanges(rng, count)", "zip([]")],
    ),
    ("near-misses", "'needs two characters' scores 1", [(TOML, '"> 1"', '">= 1"')]),
    ("near-misses", "cannot run", [(TOML, '"> 1"', '"> one"')]),
    (
        "time",
        "over a third of its 1.5 s",
        [
            (TOML, "[rows]", "[limits]\nseconds = 1.5\n[rows]"),
            (CODE, "    main()", '    main()\n    __import__("time").sleep(0.51)'),
        ],
    ),
]


def spoil(folder, edits):
    for file, old, new in edits:
        if old is not None:
            text = (folder / file).read_text()
            assert old in text
            new = text.replace(old, new, 1)
        (folder / file).write_text(new)
    return folder


def test_every_check_has_a_bad_task():
    """Those for `progress` need several faults, and are in test_partial_credit.py."""
    assert {check for check, _, _ in BAD_TASKS} == CHECKS.keys() - {"progress"}


@pytest.mark.parametrize(("check", "message", "edits"), BAD_TASKS, ids=[b[1] for b in BAD_TASKS])
def test_a_bad_task_fails_its_check(tmp_path, check, message, edits):
    task = load_task(spoil(new_task("bad", tmp_path), edits))
    (report,) = check_tasks([task], [0], only=[check])
    found = [p.message + p.example for p in report.problems if p.check == check]
    assert any(message in text for text in found), report


def test_a_new_task_and_the_stored_ones_pass_in_parallel(cli):
    stored = Path(__file__).parents[2] / "fixtures" / "curation"
    cli("task", "new", "mine", "--into", "own/tasks")
    names = ["mine", "version_1", "imported_1"]
    options = ["--tasks", "own/tasks", "--tasks", stored, "--seeds", "0-5", "--workers", "2"]
    lines = cli("task", "check", *names, *options).stdout.splitlines()
    assert lines == [*(f"PASS {n}: 11 checks on 6 seeds" for n in names), "3 of 3 tasks passed."]


def test_new_overwrites_nothing_and_refuses_odd_ids(cli, tmp_path):
    (tmp_path / "mine").mkdir()
    assert "already exists" in cli("task", "new", "mine", expect=2).stderr
    assert "cannot be a task's id" in cli("task", "new", "../up", expect=2).stderr
    assert [path.name for path in tmp_path.rglob("*")] == ["mine"]


def test_failures_exit_1_and_hide_no_other_task(cli, tmp_path):
    fails_on_seed_1 = "count = 5 // (rng.shared.random() != Rng(1).shared.random())"
    spoil(new_task("typo", tmp_path), [(TOML, "hints", "hnits")])
    spoil(new_task("flaky", tmp_path), [(GENERATE, COUNT, fails_on_seed_1)])
    new_task("good", tmp_path)
    done = cli(
        "task", "check", "typo", "flaky", "good", "--seeds", "0-1", "--workers", "1", expect=1
    )
    assert "FAIL typo\n  [spec] " in done.stdout and "hnits: unknown key" in done.stdout
    assert "by zero (seed 1)\n  Not checked until" in done.stdout
    assert done.stdout.endswith("PASS good: 11 checks on 2 seeds\n1 of 3 tasks passed.\n")
    assert "there is no task" in cli("task", "check", "absent", expect=2).stderr


def test_mutate_lists_what_the_data_does_not_catch(cli, tmp_path):
    edits = [(CODE, "> 0", '> 0 and len(row["prompt"]) < 500')]
    spoil(new_task("loose", tmp_path), edits)
    printed = cli("task", "check", "loose", "--mutate", "--workers", "1").stdout
    change = 'len(row["prompt"]) < 500  ->  len(row["prompt"]) <= 500'
    assert f"pipeline.py:7: boundary on the wrong side: {change}" in printed
    assert "> 0  ->" not in printed
