"""The `task` commands that hand a task to others: `pack`, `export` and `grade`."""

import os
import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from curator_tui.base.display import counted
from curator_tui.base.errors import InputError
from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import (
    DEFAULT_OUT,
    AllowUnconfined,
    AsJson,
    Out,
    Seeds,
    TaskPaths,
    parse_seeds,
)
from curator_tui.cli.output import print_json, progress_bar, say, tell, warn
from curator_tui.core.recording import Player
from curator_tui.curation import CurationTask, packing
from curator_tui.curation.exporting.folders import (
    folder_name,
    grade_folder,
    seed_in_name,
    workspace_files,
)
from curator_tui.curation.exporting.harbor import harbor_files
from curator_tui.curation.folder import write_folder
from curator_tui.sandbox import shared_sandbox

TaskName = Annotated[str, typer.Argument(metavar="TASK", help="A task id, or a task folder.")]


def pack(
    name: TaskName,
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="The file.  [default: ID.task]"),
    ] = None,
    tasks: TaskPaths = None,
) -> None:
    """Pack a task into one file, which a colleague passes to --tasks."""
    task = open_catalog(tasks, [name]).find(name)
    if not isinstance(task, CurationTask):
        raise InputError(f"{name} is not a task folder; send the file that defines it")
    target = output or Path(task.info.id + packing.SUFFIX)
    if target.suffix.lower() not in packing.SUFFIXES:
        raise InputError(f"must end in {packing.SUFFIX}, or --tasks will not know it", target)
    packing.pack(task.folder, target)
    say(f"Wrote {target}, a zip archive with the task's data, hidden rows and answers.")
    say(f"Use it: curator-tui --tasks {shlex.quote(str(target))}")
    tell(packing.TRUST_NOTICE)


def export(
    names: Annotated[list[str], typer.Argument(metavar="TASK...", help="Task ids, or folders.")],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="Where to put the folders.")
    ],
    form: Annotated[
        Literal["folder", "harbor"],
        typer.Option("--format", help="The visible workspace alone, or a whole Harbor task."),
    ] = "folder",
    seeds: Seeds = "0",
    tasks: TaskPaths = None,
) -> None:
    """Write a folder for each task and seed, for any editor, any agent or Harbor."""
    catalog, seed_list = open_catalog(tasks, names), parse_seeds(seeds)
    chosen = [catalog.find(name) for name in dict.fromkeys(names)]
    planned = {output / folder_name(t, seed): (t, seed) for t in chosen for seed in seed_list}
    if taken := next(filter(os.path.lexists, planned), None):
        raise InputError("already exists, and may hold work; remove it or choose another -o", taken)
    files_of = harbor_files if form == "harbor" else workspace_files
    with progress_bar("Exporting", len(planned)) as advance:
        for folder, (task, seed) in planned.items():
            write_folder(folder, files_of(task, seed))
            advance()
    first = next(iter(planned))
    say(f"Wrote {first}." if len(planned) == 1 else f"Wrote {counted(len(planned), 'folder')}.")
    if form == "folder":
        options = [word for path in tasks or () for word in ("--tasks", str(path))]
        say(f"Grade it: curator-tui task grade {shlex.join([names[0], str(first), *options])}")
        return
    say(f"Run it: harbor run --path {shlex.quote(str(output))} --agent oracle")
    for task in chosen:
        if isinstance(task, CurationTask) and task.at(seed_list[0]).spec.run.processes:
            warn(f"{task.info.id} starts processes, so its verifier must be allowed bubblewrap.")


def grade(
    name: TaskName,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="From `task export`.")],
    seed: Annotated[
        int | None, typer.Option(min=0, help="[default: the one in the folder's name, or 0]")
    ] = None,
    player: Annotated[
        str, typer.Option("--player", metavar="NAME", help="Who did the work, for reports.")
    ] = "unnamed",
    human: Annotated[
        bool, typer.Option("--human", help="A person did the work, and not an agent.")
    ] = False,
    out: Out = DEFAULT_OUT,
    as_json: AsJson = False,
    tasks: TaskPaths = None,
    allow_unconfined: AllowUnconfined = False,
) -> None:
    """Grade the code in a folder on the task's hidden data, and record the result."""
    task = open_catalog(tasks, [name]).find(name)
    if seed is None:
        seed = seed_in_name(task, folder) or 0
    recording = grade_folder(
        task,
        seed,
        folder,
        player=Player(name=player, actor="human" if human else "model"),
        sandbox=shared_sandbox(trusted=human, allow_unconfined=allow_unconfined),
        record_to=out,
        warn=warn,
    )
    assert recording.end
    if as_json:
        print_json({"task_id": task.info.id, "seed": seed, "score": recording.end.score})
    else:
        say(
            f"{task.info.id}, seed {seed}: score {recording.end.score:.2f}. {recording.end.summary}"
        )
        for verdict in recording.end.verdicts:
            say(f"{'PASS' if verdict.passed else 'FAIL'} {verdict.name}")
    tell(f"Recorded in {recording.path}")
