"""`tasks`"""

from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import AsJson, TaskPaths
from curator_tui.cli.output import print_json, print_table

_FIELDS = ("id", "kind", "difficulty", "title")


def command(tasks: TaskPaths = None, as_json: AsJson = False) -> None:
    """List the tasks. One that does not load is named, and hides none of the others."""
    fields = (*_FIELDS, "family", "split", "packages") if as_json else _FIELDS
    rows = [
        {name: getattr(task.info, name) for name in fields} for task in open_catalog(tasks).tasks
    ]
    if as_json:
        print_json(rows)
    else:
        print_table([name.capitalize() for name in _FIELDS], (list(row.values()) for row in rows))
