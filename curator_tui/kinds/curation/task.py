"""A curation task, as the engine sees it."""

import os
from collections.abc import Collection
from functools import cached_property
from pathlib import Path

from curator_tui.engine.task import TaskInfo
from curator_tui.errors import InputError
from curator_tui.kinds.curation.definition import Definition
from curator_tui.kinds.curation.faults import choose_faults
from curator_tui.kinds.curation.folder import hash_folder
from curator_tui.kinds.curation.instance import CurationInstance


class CurationTask:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.definition = Definition(folder)
        spec = self.spec = self.definition.spec
        self.info = TaskInfo(
            folder.name, "curation", spec.title, spec.difficulty, spec.version, spec.limits.steps
        )

    @cached_property
    def content_hash(self) -> str:
        return hash_folder(self.folder)

    def instance(self, seed: int, faults: Collection[str] | None = None) -> CurationInstance:
        """With `faults`, plant those instead of the ones that the seed picks."""
        if faults is None:
            return CurationInstance(self.definition, seed, choose_faults(self.spec, seed))
        names = [fault.name for fault in self.spec.faults]
        if unknown := [name for name in faults if name not in names]:
            raise InputError(f"has no fault {unknown[0]!r}", self.definition.spec_path)
        return CurationInstance(self.definition, seed, [name for name in names if name in faults])


def load_task(folder: Path) -> CurationTask:
    """Read `task.toml` and nothing else. The task's id is the folder's name."""
    return CurationTask(Path(os.path.abspath(folder)))  # noqa: PTH100 - a link keeps its own name.
