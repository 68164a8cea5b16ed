"""Run the checks of `checks.py` in order, on many tasks and seeds, and merge what they find."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice
from pathlib import Path

from curator_tui.base.errors import InputError, SandboxError
from curator_tui.curation import CurationTask, load_task
from curator_tui.curation.authoring.checks import (
    Finding,
    Findings,
    Subject,
    check_black,
    check_classes,
    check_edits_apply,
    check_faults,
    check_leaks,
    check_near_misses,
    check_oracle,
    check_other_process,
    check_progress,
    check_reference,
    check_same_data,
    check_same_grade,
    check_shortcuts,
    check_spec,
    check_styles,
    check_time,
    check_unplanted,
)
from curator_tui.curation.spec import EditError, Fault
from curator_tui.runner.pool import run_jobs
from curator_tui.sandbox import shared_sandbox

CHECKS = {
    "spec": "The task's files load and fit together.",
    "black": "The code is formatted with black.",
    "classes": "Every case class is in the hidden data, and in the visible data too.",
    "leaks": "The workspace gives no answer away.",
    "deterministic": "Generation and grading give the same result every time.",
    "oracle": "The correct code is right, and the oracle scores 1 within the step budget.",
    "time": "The correct code needs under a third of the time limit.",
    "faults": "Every fault applies, and breaks the classes that it names.",
    "progress": "Repairing a fault never lowers the score, and most of the work earns most of it.",
    "shortcuts": "Doing nothing, empty output, copied input and hard-coded output score 0.",
    "near-misses": "Every near miss scores under 1.",
}


@dataclass(frozen=True)
class _Step:
    check: str
    find: Callable[[Subject], Findings]
    once: bool = False
    """Run for the first seed only."""
    vital: bool = False
    """When it fails, the later steps are skipped, since their results would mean nothing."""


_STEPS = (
    _Step("spec", check_spec, vital=True),
    _Step("black", check_black, once=True),
    _Step("classes", check_classes),
    _Step("faults", check_edits_apply, once=True, vital=True),
    _Step("leaks", check_leaks),
    _Step("deterministic", check_same_data, vital=True),
    _Step("deterministic", check_other_process, once=True),
    _Step("deterministic", check_same_grade),
    _Step("oracle", check_reference, vital=True),
    _Step("oracle", check_oracle),
    _Step("time", check_time),
    _Step("oracle", check_styles),
    _Step("faults", check_faults),
    _Step("faults", check_unplanted),
    _Step("progress", check_progress),
    _Step("shortcuts", check_shortcuts),
    _Step("near-misses", check_near_misses),
)


@dataclass
class Problem:
    check: str
    message: str
    """What is wrong and what to change."""
    example: str = ""
    """Lines that show the problem, from the first seed that has it."""
    seeds: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class TaskReport:
    task_id: str
    problems: Sequence[Problem]
    skipped: Sequence[str] = ()
    """Checks that could not finish on some seed, because of an earlier problem."""


@dataclass(frozen=True)
class _Job:
    folder: Path
    content_hash: str
    seed: int
    is_first: bool
    checks: tuple[str, ...]


def check_tasks(
    tasks: Sequence[CurationTask],
    seeds: Sequence[int],
    workers: int = 1,
    on_progress: Callable[[], object] = lambda: None,
    only: Iterable[str] = CHECKS,
) -> Iterator[TaskReport]:
    """Yield a report for each task in turn. `on_progress` is called after each seed."""
    checks = tuple(only)
    jobs = [
        _Job(task.address, task.content_hash, seed, seed == seeds[0], checks)
        for task in tasks
        for seed in seeds
    ]
    results = run_jobs(_check_seed, jobs, workers=min(workers, len(jobs)))
    for task in tasks:
        merged: dict[tuple[str, str], Problem] = {}
        unfinished: set[str] = set()
        for seed, (problems, skipped) in zip(seeds, islice(results, len(seeds)), strict=True):
            for problem in problems:
                merged.setdefault((problem.check, problem.message), problem).seeds.append(seed)
            unfinished |= skipped
            on_progress()
        unfinished -= {check for check, _ in merged}
        ranked = sorted(merged.values(), key=lambda problem: list(CHECKS).index(problem.check))
        yield TaskReport(task.info.id, ranked, [name for name in CHECKS if name in unfinished])


@lru_cache(maxsize=1)
def loaded_task(folder: Path, content_hash: str) -> CurationTask:
    """A worker process loads a task once, and again only when its hash has changed."""
    return load_task(folder)


def _check_seed(job: _Job) -> tuple[list[Problem], set[str]]:
    try:
        task = loaded_task(job.folder, job.content_hash).at(job.seed)
    except InputError as error:
        return [Problem("spec", str(error))], set(job.checks)
    subject = Subject(task, job.seed, shared_sandbox(trusted=True))
    steps = [
        step for step in _STEPS if step.check in job.checks and (job.is_first or not step.once)
    ]
    problems: list[Problem] = []
    for index, step in enumerate(steps):
        try:
            findings = (Finding(one) if isinstance(one, str) else one for one in step.find(subject))
            found = [Problem(step.check, *finding) for finding in dict.fromkeys(findings)]
            must_stop = step.vital and bool(found)
        # Files are read on first use, so the step that meets an error is not always its cause.
        except EditError as error:
            check = "faults" if isinstance(error.change, Fault) else step.check
            found, must_stop = [Problem(check, str(error))], True
        except (InputError, SandboxError) as error:
            found, must_stop = [Problem("spec", str(error))], True
        problems += found
        if must_stop:
            return problems, {later.check for later in steps[index + 1 :]}
    return problems, set()
