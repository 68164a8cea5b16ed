"""Play a batch on a Ray cluster, and gather its recordings here.

The user's own tasks and agents are packed for workers that cannot see their files.
"""

import atexit
import shutil
import sys
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Self
from uuid import uuid4

from curator_tui.base.errors import InputError
from curator_tui.core.config import load_config
from curator_tui.core.recording_files import check_writable, store
from curator_tui.runner.batch import Batch, EpisodeJob, EpisodeResult, play_job
from curator_tui.runner.pool import run_jobs

_MAX_BUNDLE_BYTES = 1 << 30

_unpacked: dict[str, Path] = {}


@dataclass(frozen=True)
class FileBundle:
    roots: tuple[str, ...]
    """Where each packed path is, inside the bundle."""
    files: dict[str, bytes]
    identity: str = field(default_factory=lambda: uuid4().hex)

    @classmethod
    def of(cls, paths: Iterable[Path]) -> Self:
        roots, files, size = [], {}, 0
        for number, path in enumerate(paths):
            path = path.resolve()
            path = path.parent if path.name == "task.toml" else path
            roots.append(f"{number}/{path.name}")  # The name stays: it is a task's id.
            for file in _files_at(path):
                size += file.stat().st_size
                if size > _MAX_BUNDLE_BYTES:
                    raise InputError("tasks of over 1 GB in all cannot be sent to a cluster", path)
                files[f"{number}/{file.relative_to(path.parent).as_posix()}"] = file.read_bytes()
        return cls(tuple(roots), files)

    def unpack(self) -> tuple[Path, ...]:
        """The packed paths on this machine. They are written once for each process."""
        if self.identity not in _unpacked:
            folder = Path(tempfile.mkdtemp(prefix="curator-bundle-"))
            atexit.register(shutil.rmtree, folder, ignore_errors=True)
            for name, data in self.files.items():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(data)
            _unpacked[self.identity] = folder
        return tuple(_unpacked[self.identity] / root for root in self.roots)


def _files_at(path: Path) -> Iterator[Path]:
    if path.is_file():
        yield path
    elif path.is_dir():
        for child in path.iterdir():
            if not child.name.startswith(".") and child.name != "__pycache__":
                yield from _files_at(child)


def play_on_cluster(
    batch: Batch, jobs: Iterable[EpisodeJob], address: str
) -> Iterator[EpisodeResult]:
    check_writable(batch.out)
    tasks = FileBundle.of(
        path for path in (*batch.task_paths, *load_config().tasks) if path.exists()
    )
    play = partial(_play_remotely, batch, tasks, FileBundle.of(batch.agent.own_modules))
    for result, data in run_jobs(play, jobs, workers=1, ordered=False, ray_address=address):
        yield replace(result, trajectory=store(batch.out, data))


def _play_remotely(
    batch: Batch, tasks: FileBundle, modules: FileBundle, job: EpisodeJob
) -> tuple[EpisodeResult, bytes]:
    """Only a whole recording goes back, so a worker that dies midway leaves no half of one."""
    sys.path += {str(path.parent) for path in modules.unpack()}.difference(sys.path)
    with tempfile.TemporaryDirectory(prefix="curator-episode-") as folder:
        here = replace(batch, out=Path(folder), task_paths=tasks.unpack())
        result = play_job(here, replace(job, unfinished=None))
        return result, result.trajectory.read_bytes()
