"""Solutions that break a task's contract, and must score under 1."""

import json
from pathlib import Path

import pytest

from curator_tui.base.paths import bundled
from scripts.try_solutions import problems, read_solutions

ROUNDS = sorted((Path(__file__).parents[1] / "fixtures" / "wrong_solutions").iterdir())
# The rest never scored 1, and there are too many to run each time. The script runs them all.
ONCE_SURVIVED = [row for path in ROUNDS for row in read_solutions(path) if row.get("survived")]


@pytest.mark.sweep
@pytest.mark.parametrize("task_id", sorted({row["task_id"] for row in ONCE_SURVIVED}))
def test_what_once_scored_1_no_longer_does(task_id):
    own = [row for row in ONCE_SURVIVED if row["task_id"] == task_id]
    assert [row["name"] for row in own if any(problems(row, [0]))] == []


def test_a_wrong_verdict_or_a_solution_that_cannot_run_is_listed(tmp_path):
    right = (bundled("tasks") / "tutorial/code/pipeline.py").read_text("utf-8")
    rows = [("", right), ("x", "pass"), ("x", right), ("", "pass"), ("x", "unknown")]
    with (tmp_path / "rows.jsonl").open("w") as file:
        for why, code in rows:
            row = {"task_id": "tutorial", "name": "", "why_wrong": why, "pipeline.py": code}
            print(json.dumps(row), file=file)
    found = ["".join(problems(row, [0]))[:8] for row in read_solutions(tmp_path / "rows.jsonl")]
    assert found == ["", "", "SURVIVES", "IS MEANT", "CANNOT R"]


@pytest.mark.sweep
def test_the_public_cases_score_under_1_on_20_seeds(shared):
    for solution in read_solutions(shared / "cases" / "wrong_solutions.jsonl"):
        assert list(problems(solution, range(20))) == [], solution["name"]
