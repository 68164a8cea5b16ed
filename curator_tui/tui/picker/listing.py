"""The picker's rows: their order, their groups, and a copy to show while the catalog loads."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from curator_tui.base.atomic_write import atomic_write
from curator_tui.base.paths import state_folder

if TYPE_CHECKING:
    from curator_tui.core.catalog import Catalog
    from curator_tui.core.task import TaskInfo

_FIRST_TASKS = {"tutorial", "task_1_bias", "task_2_format", "task_3_pii"}


class TaskRow(NamedTuple):
    id: str
    title: str
    difficulty: str
    group: str
    keywords: str
    """What else a filter finds it by."""


def task_rows(catalog: "Catalog") -> list[TaskRow]:
    """The user's own tasks come first, then those to start with, the families and the rest."""
    from curator_tui.core.catalog import Catalog

    infos = [task.info for task in catalog.tasks]
    bundled = {task.info.id for task in (Catalog() if catalog.paths else catalog).tasks}

    def rank(info: "TaskInfo") -> tuple[object, ...]:
        by_family = (not info.family, info.family or "", info.split == "test")
        return info.id in bundled, info.id not in _FIRST_TASKS, *by_family

    def row(info: "TaskInfo") -> TaskRow:
        name = (info.family or info.kind).replace("_", " ").capitalize()
        if info.family:
            group, keywords = f"{name} family: another pipeline for every seed", f"{name} family"
        elif info.id not in bundled:
            group, keywords = "Your tasks", ""
        else:
            group, keywords = "Start here" if info.id in _FIRST_TASKS else f"{name} tasks", ""
        title = "Held out: " * (info.split == "test") + info.title
        keywords += f" {info.kind} {info.split or ''}"
        return TaskRow(info.id, title, info.difficulty, group, keywords)

    return list(map(row, sorted(infos, key=rank)))


def remembered_rows(task_paths: Sequence[Path]) -> list[TaskRow]:
    """The rows of the last run with these paths. The catalog's own always replace them."""
    with suppress(OSError, ValueError, TypeError, RecursionError):
        paths, rows = json.loads(_cache().read_bytes())
        if paths == list(map(str, task_paths)):
            return [TaskRow(*map(str, row)) for row in rows]
    return []


def remember_rows(task_paths: Sequence[Path], rows: list[TaskRow]) -> None:
    if rows != remembered_rows(task_paths):
        with suppress(OSError):
            state_folder().mkdir(parents=True, exist_ok=True)
            atomic_write(_cache(), json.dumps([list(map(str, task_paths)), rows]).encode())


def _cache() -> Path:
    return state_folder() / "task-rows.json"
