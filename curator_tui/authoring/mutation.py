"""Find the mutants of a task's code that its hidden data does not catch."""

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from pathlib import Path

from curator_tui.authoring.mutants import Mutant, mutants_of
from curator_tui.batch.pool import run_jobs
from curator_tui.kinds.curation import CurationTask, load_task
from curator_tui.kinds.curation.instance import CurationInstance
from curator_tui.sandbox import shared_sandbox


def list_mutants(task: CurationTask) -> list[Mutant]:
    return [
        mutant
        for name, text in task.definition.correct_code.items()
        if name.endswith(".py") and name not in task.spec.files.locked
        for mutant in mutants_of(name, text)
    ]


def try_mutants(
    task: CurationTask, mutants: Sequence[Mutant], seeds: Sequence[int], workers: int = 1
) -> Iterator[bool]:
    """For each mutant in turn, whether it scores 1 on every seed."""
    reference = task.instance(seeds[0]).judge(
        task.definition.correct_code, shared_sandbox(trusted=True)
    )
    seconds = 1 + 5 * max(result.seconds for result in reference.trial.runner.results)
    survives = partial(_survives, task.folder, task.content_hash, tuple(seeds), seconds)
    return run_jobs(survives, mutants, workers=min(workers, len(mutants)))


def _survives(
    folder: Path, content_hash: str, seeds: Sequence[int], seconds: float, mutant: Mutant
) -> bool:
    task = _hurried_task(folder, content_hash, seconds)
    code = {**task.definition.correct_code, mutant.file: mutant.text}
    sandbox = shared_sandbox(trusted=True)
    return not any(_instance(task, seed).judge(code, sandbox).failed for seed in seeds)


@lru_cache(maxsize=1)
def _hurried_task(folder: Path, content_hash: str, seconds: float) -> CurationTask:
    """A private copy with a shorter time limit, since many mutants loop for ever."""
    task = load_task(folder)
    limits = task.spec.limits.model_copy(update={"seconds": min(task.spec.limits.seconds, seconds)})
    task.definition.spec = task.spec.model_copy(update={"limits": limits})
    return task


@lru_cache(maxsize=20)
def _instance(task: CurationTask, seed: int) -> CurationInstance:
    return task.instance(seed)
