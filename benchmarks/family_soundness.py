"""On many seeds of every family task: the oracle scores 1, and any fault left scores less.

`python -m benchmarks.family_soundness SEEDS [ID…]` runs a part of it, such as `0-19`.
"""

import sys
from collections.abc import Iterator, Sequence

from benchmarks.figures import Figure
from curator_tui.cli.options import parse_seeds
from curator_tui.cli.output import tell
from curator_tui.core.catalog import Catalog
from curator_tui.curation.authoring.checks import Subject, check_oracle
from curator_tui.curation.families.task import FamilyTask
from curator_tui.sandbox import shared_sandbox

SEEDS = range(200)


def measure(seeds: Sequence[int] = SEEDS, ids: Sequence[str] = ()) -> list[Figure]:
    tasks = [task for task in Catalog().tasks if isinstance(task, FamilyTask)]
    tasks = [task for task in tasks if not ids or task.info.id in ids]
    sound = 0
    for task in tasks:
        found = [(seed, problem) for seed in seeds for problem in problems(task, seed)]
        for seed, problem in found:
            tell(f"{task.info.id}, seed {seed}: {problem}")
        sound += (count := len(seeds) - len({seed for seed, _ in found}))
        tell(f"{task.info.id}: {count} of {len(seeds)} sound")
    total = len(tasks) * len(seeds)
    return [Figure("Sound instances", f"{sound} of {total}", "", "", "all", sound == total)]


def problems(task: FamilyTask, seed: int) -> Iterator[str]:
    """Every score comes from a run in the sandbox, and none from what the composer declared."""
    subject = Subject(task.at(seed), seed, shared_sandbox())
    yield from map(str, check_oracle(subject))
    planted = subject.instance.planted
    for left in dict.fromkeys([planted, *((name,) for name in planted)]):
        if subject.score(subject.definition.code_with(left)) == 1:
            yield f"scores 1 with {', '.join(left)} left"


if __name__ == "__main__":
    (figure,) = measure(parse_seeds(sys.argv[1]), sys.argv[2:])
    sys.exit(not figure.met)
