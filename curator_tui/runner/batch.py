"""Let one agent play many episodes, and pick up where an interrupted batch stopped."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self

from curator_tui.agents.agent import AgentSpec
from curator_tui.agents.driver import agent_steps
from curator_tui.base.errors import InputError
from curator_tui.base.file_lock import lock
from curator_tui.core.actions import NEWEST
from curator_tui.core.catalog import shared_catalog
from curator_tui.core.recording import Budgets, Labels, Recording
from curator_tui.core.recording_files import read_recording, read_recordings
from curator_tui.core.replay import resume, resume_after_error
from curator_tui.core.schema import Outcome
from curator_tui.core.session import Session
from curator_tui.core.task import Task, released_forms
from curator_tui.runner.pool import run_jobs
from curator_tui.sandbox import shared_sandbox

_JobKey = tuple[str, str, int, Labels, str]
"""A task's id and hash, a seed, the labels and the commands."""


@dataclass(frozen=True)
class Batch:
    """What all of a batch's episodes have in common."""

    agent: AgentSpec
    out: Path
    task_paths: tuple[Path, ...] = ()
    allow_unconfined: bool = False


@dataclass(frozen=True)
class EpisodeJob:
    task_id: str
    content_hash: str
    seed: int
    labels: Labels = field(default_factory=Labels)
    budgets: Budgets | None = None
    unfinished: Path | None = None
    """A recording to go on with. It has no end, or ended in an error."""
    commands: str = NEWEST.name


@dataclass(frozen=True)
class EpisodeResult:
    task_id: str
    seed: int
    outcome: Outcome
    score: float
    steps: int
    trajectory: Path
    attempt: int
    summary: str

    @classmethod
    def of(cls, recording: Recording) -> Self:
        start, end, path = recording.start, recording.end, recording.path
        assert end and path, "a batch records every episode to its end"
        steps, attempt = len(recording.steps), start.labels.attempt
        return cls(
            start.task_id, start.seed, end.outcome, end.score, steps, path, attempt, end.summary
        )


def plan_jobs(
    tasks: Sequence[Task], seeds: Sequence[int], attempts: int = 1, commands: str = NEWEST.name
) -> Iterator[EpisodeJob]:
    for task in tasks:
        for seed in seeds:
            for attempt in range(1, attempts + 1):
                labels = Labels(attempt=attempt)
                yield EpisodeJob(task.info.id, task.content_hash, seed, labels, commands=commands)


def play_batch(
    batch: Batch, jobs: Iterable[EpisodeJob], workers: int = 1
) -> Iterator[EpisodeResult]:
    """Yield each episode's result as it ends."""
    shared_sandbox(trusted=batch.agent.trusted, allow_unconfined=batch.allow_unconfined)
    threads = batch.agent.waits_on_network
    return run_jobs(partial(play_job, batch), jobs, workers=workers, ordered=False, threads=threads)


def play_job(batch: Batch, job: EpisodeJob) -> EpisodeResult:
    catalog = shared_catalog(batch.task_paths)
    sandbox = shared_sandbox(trusted=batch.agent.trusted, allow_unconfined=batch.allow_unconfined)
    if job.unfinished and (earlier := read_recording(job.unfinished)).end:
        session = resume_after_error(
            earlier, catalog, record_to=batch.out, allow_unconfined=batch.allow_unconfined
        )
    elif job.unfinished:
        session = resume(job.unfinished, catalog, allow_unconfined=batch.allow_unconfined)
    else:
        session = Session.start(
            catalog.by_id(job.task_id, job.content_hash),
            job.seed,
            sandbox=sandbox,
            record_to=batch.out,
            player=batch.agent.player,
            budgets=job.budgets,
            labels=job.labels,
            commands=job.commands,
        )
    with closing(session):
        for _ in agent_steps(session, batch.agent):
            pass
        if not session.done:  # A study may set no step budget, but an agent cannot go on for ever.
            session.end("out_of_time")
    return EpisodeResult.of(session.recording)


def split_off_played(
    batch: Batch, jobs: Iterable[EpisodeJob], on_damaged: Callable[[InputError], object]
) -> tuple[list[EpisodeResult], list[EpisodeJob]]:
    """The results that the batch's folder already holds, and the jobs that are still to play.

    A resumed batch keeps the version of each task that it began with.
    """
    finished: dict[_JobKey, EpisodeResult] = {}
    unfinished: dict[_JobKey, Path | None] = {}
    furthest: dict[object, tuple[int, bool]] = {}
    for recording in read_recordings([batch.out] if batch.out.is_dir() else [], on_damaged):
        start, end = recording.start, recording.end
        if start.parent or recording.players != [batch.agent.player]:
            continue
        key = (start.task_id, start.task.content_hash, start.seed, start.labels, start.commands)
        if end and end.outcome != "error":
            finished.setdefault(key, EpisodeResult.of(recording))
        elif batch.agent.resumable and (
            not end or (recording.steps and batch.agent.waits_on_network)
        ):
            reached = (len(recording.steps), not end)
            if reached >= furthest.get(key, reached):
                unfinished[key], furthest[key] = recording.path, reached
    played, missing = [], []
    for job in _on_forms_begun(batch, list(jobs), [*finished, *unfinished]):
        key = (job.task_id, job.content_hash, job.seed, job.labels, job.commands)
        if key in finished:
            played.append(finished[key])
        else:
            missing.append(replace(job, unfinished=unfinished.get(key)))
    return played, missing


def commands_played_in(folder: Path) -> str | None:
    """So that a batch goes on with the commands that it began with."""
    recordings = read_recordings([folder] if folder.is_dir() else [], lambda error: None)
    return next((recording.start.commands for recording in recordings), None)


def _on_forms_begun(batch: Batch, jobs: list[EpisodeJob], keys: list[_JobKey]) -> list[EpisodeJob]:
    planned = {(job.task_id, job.seed, job.labels): job.content_hash for job in jobs}
    begun: dict[tuple[str, str], set[str]] = {}
    for task_id, content_hash, seed, labels, _ in keys:
        if newest := planned.get((task_id, seed, labels)):
            begun.setdefault((task_id, newest), set()).add(content_hash)
    forms = {}
    for (task_id, newest), hashes in begun.items():
        if newest not in hashes:
            released = released_forms(shared_catalog(batch.task_paths).by_id(task_id, newest))
            forms[newest] = min(hashes.intersection(released), default=newest)
    return [replace(j, content_hash=forms.get(j.content_hash, j.content_hash)) for j in jobs]


@contextmanager
def batch_lock(folder: Path, *, alone: bool, on_waiting: Callable[[str], object]) -> Iterator[None]:
    """Mark the folder as in use. With `alone`, first wait until no other batch is using it.

    The lock is on the folder itself, so a kill leaves nothing behind. Where there are no locks,
    nobody waits; a folder that cannot be made is reported by the first recording.
    """
    with ExitStack() as stack:
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            if not lock(descriptor, shared=not alone) and alone:
                on_waiting(f"Waiting for another run that is writing to {folder}.")
                lock(descriptor, wait=True)
        yield
