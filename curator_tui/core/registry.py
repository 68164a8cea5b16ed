"""Task kinds, agents and export formats, found by name through entry points.

The built-in ones are declared in pyproject.toml, as another package would declare its own.
"""

import logging
from functools import cache
from importlib.metadata import EntryPoints, entry_points
from typing import Any, Literal

from curator_tui.base.errors import CuratorError

Group = Literal["task_kinds", "agents", "export_formats"]


def names(group: Group) -> list[str]:
    """Nothing is imported to list them."""
    return sorted(_entry_points(group).names)


@cache
def load(group: Group, name: str) -> Any:
    entry_point = _entry_points(group)[name]
    try:
        return entry_point.load()
    except Exception as error:
        raise CuratorError(f"{name} ({entry_point.value}) cannot be loaded: {error!r}") from error


@cache
def load_all(group: Group) -> dict[str, Any]:
    """By name, in order of `rank`. One that is broken is named, and hides none of the others."""
    loaded = {}
    for name in names(group):
        try:
            loaded[name] = load(group, name)
        except CuratorError as error:
            logging.getLogger(__name__).warning("Warning: %s", error)
    return dict(sorted(loaded.items(), key=lambda item: item[1].rank))


@cache
def _entry_points(group: Group) -> EntryPoints:
    if found := entry_points(group=f"curator_tui.{group}"):
        return found
    raise CuratorError("curator-tui's entry points are missing. Install the package again.")
