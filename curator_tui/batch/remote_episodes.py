"""Play a batch on a Ray cluster, and gather its recordings here."""

import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from curator_tui.batch.episodes import Batch, EpisodeJob, EpisodeResult, play_job
from curator_tui.batch.parcel import Parcel
from curator_tui.batch.pool import run_jobs
from curator_tui.config import load_config
from curator_tui.trajectory.writer import check_writable, store


def play_on_cluster(
    batch: Batch, jobs: Iterable[EpisodeJob], address: str
) -> Iterator[EpisodeResult]:
    check_writable(batch.out)
    tasks = Parcel.of(path for path in (*batch.task_paths, *load_config().tasks) if path.exists())
    play = partial(_play_remotely, batch, tasks, Parcel.of(batch.agent.own_modules))
    for result, data in run_jobs(play, jobs, workers=1, ordered=False, ray_address=address):
        yield replace(result, trajectory=store(batch.out, data))


def _play_remotely(
    batch: Batch, tasks: Parcel, modules: Parcel, job: EpisodeJob
) -> tuple[EpisodeResult, bytes]:
    """Only a whole recording goes back, so a worker that dies midway leaves no half of one."""
    sys.path += {str(path.parent) for path in modules.unpack()}.difference(sys.path)
    with tempfile.TemporaryDirectory(prefix="curator-episode-") as folder:
        here = replace(batch, out=Path(folder), task_paths=tasks.unpack())
        result = play_job(here, replace(job, unfinished=None))
        return result, result.trajectory.read_bytes()
