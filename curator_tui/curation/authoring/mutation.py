"""Mutation testing: a small change to the correct code that still scores 1 is a gap in the data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

from curator_tui.curation import CurationTask
from curator_tui.curation.authoring.check_runner import loaded_task
from curator_tui.curation.grading import Judgement
from curator_tui.curation.mistakes import Mutant, mutants_of
from curator_tui.curation.task import CurationInstance
from curator_tui.runner.pool import run_jobs
from curator_tui.sandbox import Conversation, Job, RunResult, Sandbox, shared_sandbox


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
    seconds = _time_limit(reference)
    survives = partial(_survives, task.address, task.content_hash, tuple(seeds), seconds)
    return run_jobs(survives, mutants, workers=min(workers, len(mutants)))


def _survives(
    folder: Path, content_hash: str, seeds: Sequence[int], seconds: float, mutant: Mutant
) -> bool:
    task = loaded_task(folder, content_hash).at(seeds[0])
    code = {**task.definition.correct_code, mutant.file: mutant.text}
    sandbox = _Hurried(shared_sandbox(trusted=True), seconds)
    return not any(_instance(task, seed).judge(code, sandbox).failed for seed in seeds)


def hurried(sandbox: Sandbox, reference: Judgement) -> Sandbox:
    return _Hurried(sandbox, _time_limit(reference))


def _time_limit(reference: Judgement) -> float:
    return 1 + 5 * max(result.seconds for result in reference.trial.runner.results)


@dataclass(frozen=True)
class _Hurried:
    """A sandbox with a shorter time limit, since many mutants loop for ever."""

    sandbox: Sandbox
    seconds: float

    @property
    def confined(self) -> bool:
        return self.sandbox.confined

    def run(self, job: Job) -> RunResult:
        seconds = min(job.limits.seconds, self.seconds)
        limits = replace(job.limits, seconds=seconds)
        return self.sandbox.run(replace(job, limits=limits))

    def converse(self, job: Job) -> Conversation:
        return self.sandbox.converse(job)

    def close(self) -> None:
        pass


@lru_cache(maxsize=20)
def _instance(task: CurationTask, seed: int) -> CurationInstance:
    return task.instance(seed)
