"""Fairness: a model wrote each of these from the objective and the visible workspace alone."""

from pathlib import Path

import pytest

from curator_tui.base.paths import bundled
from curator_tui.core.task import Attempt
from curator_tui.curation import load_task
from curator_tui.sandbox import shared_sandbox

SOLUTIONS = Path(__file__).parents[1] / "fixtures" / "second_solutions"
TASKS = sorted({path.parent.name for path in bundled("tasks").glob("*/task.toml")} - {"tutorial"})


@pytest.mark.sweep
@pytest.mark.parametrize("task_id", TASKS)
def test_an_independent_solution_scores_1(task_id):
    task, text = (
        load_task(bundled("tasks") / task_id),
        (SOLUTIONS / f"{task_id}.py").read_text("utf-8"),
    )
    for seed in range(2 if task.info.difficulty == "hard" else 20):
        instance = task.instance(seed)
        attempt = Attempt({**instance.code, instance.layout.entry: text})
        grade = instance.grade(attempt, shared_sandbox(trusted=True))
        assert grade.score == 1, (seed, grade.summary)
