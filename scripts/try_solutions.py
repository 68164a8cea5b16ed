"""Grade a file of solutions to the bundled tasks, and list those that get the wrong verdict.

Each line is `{"task_id", "name", "why_wrong", "pipeline.py"}`. Any key with a dot in it is a file
that replaces the task's correct one. A line without `why_wrong` is a right solution.
One with an `excuse` is known to score 1, and is passed over.
Nothing that is printed quotes hidden rows, so a writer of solutions stays blind to them.
"""

import argparse
import sys
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.base.paths import bundled
from curator_tui.cli.options import parse_seeds
from curator_tui.curation import load_task
from curator_tui.curation.task import CurationInstance
from curator_tui.data import read_json_lines
from curator_tui.sandbox import shared_sandbox


@lru_cache(maxsize=20)
def _instance(task_id: str, seed: int) -> CurationInstance:
    return load_task(bundled("tasks") / task_id).instance(seed)


def read_solutions(path: Path) -> list[dict[str, Any]]:
    solutions = []
    for line, row in read_json_lines(path):
        if not (isinstance(row, dict) and {"task_id", "name"} < row.keys()):
            raise InputError("a solution has a task_id, a name and a file", path, line)
        if not row.get("excuse"):
            solutions.append(row)
    return sorted(solutions, key=lambda row: str(row["task_id"]))


def problems(solution: dict[str, Any], seeds: Sequence[int]) -> Iterator[str]:
    files = {name: text for name, text in solution.items() if "." in name}
    solved = []
    for seed in seeds:
        instance = _instance(solution["task_id"], seed)
        code = {**instance.definition.correct_code, **files}
        judgement = instance.judge(code, shared_sandbox(trusted=True))
        solved += [] if judgement.failed else [seed]
        if not judgement.trial.succeeded and seed == seeds[0]:
            errors = judgement.trial.result.stderr
            # Such an error says nothing about the task, so the solution was not really tried.
            for name in ("SyntaxError", "IndentationError", "NameError", "ModuleNotFoundError"):
                if f"\n{name}" in errors:
                    yield f"CANNOT RUN: {name}"
                    return
    if solution.get("why_wrong") and solved:
        yield f"SURVIVES on {len(solved)} of {len(seeds)} seeds: {solution['why_wrong']}"
    elif not solution.get("why_wrong") and len(solved) < len(seeds):
        yield f"IS MEANT TO BE RIGHT, but scores 1 on only {len(solved)} of {len(seeds)} seeds"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path, metavar="FILE")
    parser.add_argument("--seeds", default="0-1", help="as for `task check`; default 0-1")
    parser.add_argument("--task", action="append", help="try only this task's solutions")
    options = parser.parse_args()
    seeds = parse_seeds(options.seeds)
    solutions = [row for path in options.files for row in read_solutions(path)]
    solutions = [row for row in solutions if not options.task or row["task_id"] in options.task]
    found = 0
    for solution in solutions:
        for problem in problems(solution, seeds):
            found += 1
            print(f"{solution['task_id']}: {solution['name']}: {problem}", flush=True)
    print(f"{len(solutions)} tried on {len(seeds)} seeds; {found} listed above.")
    return 1 if found else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except CuratorError as error:
        sys.exit(str(error))
