"""The catalog that a command works with."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from curator_tui.base.errors import InputError
from curator_tui.cli.options import or_bundled
from curator_tui.cli.output import warn
from curator_tui.core.catalog import Catalog, is_task_folder
from curator_tui.core.task import Task
from curator_tui.curation import CurationTask
from curator_tui.curation.versions import version_warning


def open_catalog(paths: Iterable[Path] | None, named: Sequence[str] = ()) -> Catalog:
    """The catalog with `--tasks`, and any task folder among the `named`, for workers to find.

    Tasks that do not load are warned of. A file that was itself given with `--tasks` must load.
    """
    folders = [Path(name) for name in named if is_task_folder(Path(name))]
    catalog = Catalog([*folders, *map(or_bundled, paths or ())])
    for problem in catalog.problems:
        if isinstance(problem.source, Path) and problem.source in catalog.paths:
            raise problem
    _refuse_namesakes(catalog, named)
    for problem in catalog.problems:
        warn(str(problem))
    warn_of_versions([*map(catalog.find, named)] or catalog.tasks)
    return catalog


def warn_of_versions(tasks: Iterable[Task]) -> None:
    for task in tasks:
        versions = task.spec.versions if type(task) is CurationTask else {}  # Not a family's.
        if warning := version_warning(task.info.id, versions):
            warn(warning)


def _refuse_namesakes(catalog: Catalog, named: Sequence[str]) -> None:
    """Results and reports tell tasks apart by id alone."""
    names: dict[str, str] = {}
    for name in named:
        task_id = catalog.find(name).info.id
        if (first := names.setdefault(task_id, name)) != name:
            advice = "name only one of them, or rename the folder"
            raise InputError(f"{first} and {name} both have the id {task_id}; {advice}")
