"""Curation tasks: a folder with correct code, the faults to plant in it, and a data generator."""

from pathlib import Path

from curator_tui.core.task import Task, TaskKind
from curator_tui.curation.families.task import is_family, load_address, load_family
from curator_tui.curation.packing import SUFFIX, SUFFIXES, is_packed, unpacked
from curator_tui.curation.task import CurationTask
from curator_tui.curation.task import load_task as _load_folder

__all__ = ["KIND", "CurationTask", "load_task"]


def load_task(folder: Path) -> CurationTask:
    """Read a task's folder, or the `address` of a family's task, and run none of its code."""
    return load_address(folder) or _load_folder(folder)


def _recognises(path: Path) -> bool:
    if is_family(path):
        return True
    return path.name == "task.toml" or (path / "task.toml").is_file() or is_packed(path)


def _load(path: Path) -> list[Task]:
    if is_packed(path):
        with unpacked(path) as folder:
            return _load(folder)
    folder = path if path.is_dir() else path.parent
    return [*load_family(folder)] if is_family(folder) else [load_task(folder)]


KIND = TaskKind("a task folder", _recognises, _load, suffixes=(SUFFIX,), rank=10, packed=SUFFIXES)
