"""A problem as a task. What only play needs is imported late, so that listing stays quick."""

import hashlib
import json
from functools import cached_property
from pathlib import Path

from curator_tui.code_eval.problems import Problem, is_problem_file, load_problems
from curator_tui.core.task import Instance, Task, TaskInfo, TaskKind


def load_problem_tasks(path: Path) -> list[Task]:
    return [ProblemTask(problem) for problem in load_problems(path)]


class ProblemTask:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.info = TaskInfo(problem.task_id, "code_eval", f"Write {problem.entry_point}", "easy")

    @cached_property
    def content_hash(self) -> str:
        # `plus` came after the first release, whose problems must keep their hashes.
        unsaid = ("place",) if self.problem.plus else ("place", "plus")
        said = [value for name, value in vars(self.problem).items() if name not in unsaid]
        return hashlib.sha256(json.dumps(said).encode()).hexdigest()

    def instance(self, seed: int) -> Instance:
        """Every seed gives the same one."""
        from curator_tui.code_eval.instance import ProblemInstance

        return ProblemInstance(self.problem)


KIND = TaskKind(
    "a code-eval file",
    lambda path: not path.is_dir() and is_problem_file(path),
    load_problem_tasks,
    suffixes=(".jsonl", ".json", ".gz", ".zst", ".parquet"),
    rank=20,
)
