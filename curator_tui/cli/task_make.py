"""`task new` and `task import`"""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from curator_tui.authoring.importing import Request, import_task
from curator_tui.authoring.scaffold import new_task
from curator_tui.cli.output import say, warn
from curator_tui.schema import Difficulty

TaskId = Annotated[str, typer.Argument(metavar="ID", help="The task's id, and its folder's name.")]
Into = Annotated[Path, typer.Option("--into", metavar="DIR", help="Where to put the folder.")]


def _option(flag: str, metavar: str, meaning: str) -> Any:
    return typer.Option(flag, metavar=metavar, help=meaning)


def new(task_id: TaskId, into: Into = Path()) -> None:
    """Make a small working task to start from."""
    folder = new_task(task_id, into)
    say(f"Made {folder}: task.toml, objective.md, generate.py and code/pipeline.py.")
    _say_next_steps(folder)


def import_(
    task_id: TaskId,
    broken: Annotated[Path, _option("--broken", "DIR", "The pipeline with the bug.")],
    fixed: Annotated[Path, _option("--fixed", "DIR", "The same pipeline, repaired.")],
    data: Annotated[Path, _option("--data", "FILE", "Its input: JSON Lines, JSON, CSV or TSV.")],
    objective: Annotated[str, _option("--objective", "TEXT", "What the output must be.")],
    into: Into = Path(),
    title: Annotated[str | None, _option("--title", "TEXT", "What the picker shows.")] = None,
    difficulty: Annotated[Difficulty, typer.Option(help="Your estimate.")] = "medium",
    entry: Annotated[str | None, _option("--entry", "NAME", "The script to run.")] = None,
    reads: Annotated[str | None, _option("--input", "NAME", "The file that it reads.")] = None,
    writes: Annotated[str | None, _option("--output", "NAME", "The file that it writes.")] = None,
    key: Annotated[str | None, _option("--key", "FIELD", "The field that names a row.")] = None,
) -> None:
    """Make a task from a broken pipeline, its fix and your data."""
    names = {"entry": entry, "input": reads, "output": writes, "key": key}
    request = Request(task_id, broken, fixed, data, objective, into, title, difficulty, **names)
    imported = import_task(request)
    for warning in imported.warnings:
        warn(warning)
    sizes = f"{imported.visible_rows:,} visible and {imported.hidden_rows:,} hidden rows"
    matched = f"their {imported.key!r}" if imported.key else "sequence"
    say(f"Made {imported.folder}: {sizes}, matched by {matched}. The fault shows in both.")
    _say_next_steps(imported.folder)


def _say_next_steps(folder: Path) -> None:
    say(f"Check it: curator-tui task check {shlex.quote(str(folder))}")
    say(f"Play it:  curator-tui play {shlex.quote(str(folder))}")
