"""Options that several commands share."""

import re
from pathlib import Path
from typing import Annotated

import typer

from curator_tui.errors import InputError
from curator_tui.paths import bundled

DEFAULT_OUT = Path("trajectories")
_MAX_SEEDS = 1_000_000

TaskPaths = Annotated[
    list[Path] | None,
    typer.Option(
        "--tasks",
        metavar="PATH",
        help="Add a task folder, a folder of tasks, a code-eval file or an eval set.",
    ),
]
UnneededTaskPaths = Annotated[list[Path] | None, typer.Option("--tasks", hidden=True)]
"""Taken by commands that read all they need from recordings, so a script can pass it to each."""
Out = Annotated[Path, typer.Option("--out", metavar="DIR", help="The folder for recordings.")]
ThemeName = Annotated[str | None, typer.Option("--theme", metavar="NAME", help="The colour theme.")]
Seeds = Annotated[
    str,
    typer.Option("--seeds", metavar="SEEDS", help="A number, a range or a list: 3, 0-9, 1,4-6."),
]
Workers = Annotated[int, typer.Option("--workers", min=1, help="How many to run at once.")]
RayAddress = Annotated[
    str | None, typer.Option("--ray", metavar="ADDRESS", help="Spread the work over a Ray cluster.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON instead of a table.")]
AllowUnconfined = Annotated[
    bool,
    typer.Option(
        "--allow-unconfined", help="Run others' code even where this machine cannot confine it."
    ),
]


def or_bundled(path: Path) -> Path:
    """`tasks/NAME` is the bundled file of that name too, wherever the command is run."""
    shipped = bundled("tasks") / path.name
    return (
        shipped
        if path.parent == Path("tasks") and not path.exists() and shipped.is_file()
        else path
    )


def parse_seeds(text: str) -> list[int]:
    """The seeds of `--seeds`, in order and each once."""
    seeds: dict[int, None] = {}
    for part in text.split(","):
        found = re.fullmatch(r"\s*(\d{1,18})\s*(?:-\s*(\d{1,18})\s*)?", part)
        if not found:
            raise InputError(f"{part!r} is not a number or a range such as 0-9", "--seeds")
        first, last = int(found[1]), int(found[2] or found[1])
        if last < first:
            raise InputError(f"the range {part.strip()} runs backwards", "--seeds")
        if len(seeds) + last - first >= _MAX_SEEDS:
            raise InputError(f"more than the limit of {_MAX_SEEDS:,} seeds", "--seeds")
        seeds |= dict.fromkeys(range(first, last + 1))
    return list(seeds)
