"""The catalog that a command works with."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from curator_tui.catalog import Catalog, is_task_folder
from curator_tui.cli.options import or_bundled
from curator_tui.cli.output import warn


def open_catalog(paths: Iterable[Path] | None, named: Sequence[str] = ()) -> Catalog:
    """The catalog with `--tasks`, and any task folder among the `named` tasks.

    Tasks that do not load are warned of. A file that was itself given with `--tasks` must load.
    """
    folders = [Path(name) for name in named if is_task_folder(Path(name))]
    catalog = Catalog([*folders, *map(or_bundled, paths or ())])
    for problem in catalog.problems:
        if isinstance(problem.source, Path) and problem.source in catalog.paths:
            raise problem
    for name in named:
        catalog.find(name)
    for problem in catalog.problems:
        warn(str(problem))
    return catalog
