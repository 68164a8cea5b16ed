"""`task import` and `task add`, which make a task of a real bug and strengthen it."""

import shlex
from pathlib import Path
from typing import Annotated, Any

import typer

from curator_tui.base.display import counted
from curator_tui.base.errors import InputError
from curator_tui.cli.output import say, warn
from curator_tui.core.schema import Difficulty
from curator_tui.curation import load_task
from curator_tui.curation.importing.adding import add_to_task
from curator_tui.curation.importing.importer import import_task
from curator_tui.curation.importing.sources import Request, from_commit, from_path
from curator_tui.curation.importing.watching import Usage
from curator_tui.curation.packing import is_packed

MUTANTS = 30


def _option(flag: str, metavar: str, meaning: str, **limits: Any) -> Any:
    return typer.Option(flag, metavar=metavar, help=meaning, **limits)


TaskId = Annotated[str, typer.Argument(metavar="ID", help="The task's id, and its folder's name.")]
Into = Annotated[Path, _option("--into", "DIR", "Where to put the folder.")]
DataPaths = Annotated[
    list[Path],
    _option("--data", "PATH", "Its input: a file, or a folder of shards. Repeat for side data."),
]
RunCommand = Annotated[
    str | None, _option("--run", "COMMAND", "How to run it; {input} and {output} name the files.")
]
Entry = Annotated[str | None, _option("--entry", "NAME", "The script to run.")]
InputName = Annotated[
    str | None, _option("--input", "NAME", "The name by which it reads the data.")
]
Outputs = Annotated[
    list[str] | None, _option("--output", "PATTERN", "A file or folder that it writes. Repeatable.")
]
Include = Annotated[
    list[str] | None, _option("--include", "PATTERN", "Copy these too, though no run opens them.")
]
Mutants = Annotated[int, _option("--mutants", "N", "The most mutants to try on the task.", min=0)]


def import_(
    task_id: TaskId,
    data: DataPaths,
    objective: Annotated[str, _option("--objective", "TEXT", "What the output must be.")],
    broken: Annotated[Path | None, _option("--broken", "DIR", "The pipeline with the bug.")] = None,
    fixed: Annotated[Path | None, _option("--fixed", "DIR", "The same, repaired.")] = None,
    repo: Annotated[Path | None, _option("--repo", "DIR", "Or a git repository.")] = None,
    commit: Annotated[str | None, _option("--commit", "REV", "Its fix, or OLD..NEW.")] = None,
    run: RunCommand = None,
    entry: Entry = None,
    reads: InputName = None,
    writes: Outputs = None,
    include: Include = None,
    key: Annotated[str | None, _option("--key", "FIELD", "The field that names a row.")] = None,
    tolerance: Annotated[
        float | None, _option("--tolerance", "X", "How far floats may differ.", min=0, max=0.5)
    ] = None,
    into: Into = Path(),
    title: Annotated[str | None, _option("--title", "TEXT", "What the picker shows.")] = None,
    difficulty: Annotated[Difficulty, typer.Option(help="Your estimate.")] = "medium",
    mutants: Mutants = MUTANTS,
) -> None:
    """Make a task from a broken pipeline, its fix and your data."""
    if commit and not (broken or fixed):
        before, after = from_commit(repo or Path(), commit)
    elif broken and fixed and not (repo or commit):
        script = entry or next((word for word in (run or "").split() if word.endswith(".py")), None)
        before, after = from_path(broken, script), from_path(fixed, script)
    else:
        raise InputError("give either --broken and --fixed, or --repo and --commit")
    usage = Usage(data, run, entry, reads, writes or (), include or ())
    details = (objective, into, title, difficulty, key, tolerance)
    make_task(Request(task_id, before, after, usage, *details), mutants)


def make_task(request: Request, mutants: int = MUTANTS) -> None:
    imported = import_task(request)
    key = load_task(imported.folder).spec.layout.key
    sizes = f"{imported.visible_rows:,} visible and {imported.hidden_rows:,} hidden rows"
    matched = f"their {key!r}" if key else "sequence"
    say(f"Made {imported.folder}: {sizes}, matched by {matched}. It passes `task check`.")
    for note in imported.notes:
        say(f"  {note}")
    for warning in imported.warnings:
        warn(warning)
    _say_what_fools(imported.folder, mutants)
    say(f"Play it: curator-tui play {shlex.quote(str(imported.folder))}")


def add(
    folder: Annotated[Path, typer.Argument(metavar="TASK", help="An imported task's folder.")],
    rows: Annotated[
        list[Path] | None, _option("--rows", "FILE", "Input rows for the hidden part.")
    ] = None,
    visible_rows: Annotated[
        list[Path] | None, _option("--visible-rows", "FILE", "Input rows for the visible part.")
    ] = None,
    hidden_files: Annotated[
        list[str] | None,
        _option("--hidden-file", "[NAME=]FILE", "The hidden part's own version of a side file."),
    ] = None,
    mutants: Mutants = MUTANTS,
) -> None:
    """Add rows or side files to an imported task. Its fix gives their expected output."""
    if not (rows or visible_rows or hidden_files):
        raise InputError("give --rows, --visible-rows or --hidden-file")
    if is_packed(folder):
        raise InputError("is packed; unzip it, add to its folder, and pack that again", folder)
    parts = {"hidden": rows or [], "visible": visible_rows or []}
    for warning in add_to_task(load_task(folder), parts, hidden_files or []):
        warn(warning)
    say(f"Added to {folder}. It passes `task check`.")
    _say_what_fools(folder, mutants)


def _say_what_fools(folder: Path, mutants: int) -> None:
    from curator_tui.curation.importing.fooling import try_to_fool  # LibCST is slow to import.

    found = try_to_fool(load_task(folder), mutants)
    say("Doing nothing, empty output, copied input and hard-coded output all score 0.")
    tried = (
        f"{counted(found.lazy_answers, 'other lazy answer')} and {counted(found.mutants, 'mutant')}"
    )
    if not found.survivors:
        say(f"Tried {tried}: none scores 1.")
        return
    say(f"Tried {tried}. These still score 1:")
    for survivor in found.survivors:
        say(f"  {survivor}")
    command = f"curator-tui task add {shlex.quote(str(folder))}"
    say(f"Catch those that matter: {command} --rows FILE, or --hidden-file FILE")


def say_next_steps(folder: Path) -> None:
    say(f"Check it: curator-tui task check {shlex.quote(str(folder))}")
    say(f"Play it:  curator-tui play {shlex.quote(str(folder))}")
