"""`study`"""

import shlex
import sys
from pathlib import Path
from typing import Annotated

import typer

from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import TaskPaths, ThemeName
from curator_tui.cli.output import say
from curator_tui.study.definition import load_study, pinned_tasks

command = typer.Typer()


@command.command()
def join(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The study file.")],
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Your progress.  [default: FILE-progress, beside FILE]"),
    ] = None,
    seat: Annotated[
        int | None, typer.Option(min=1, help="The number that you were given, if any.")
    ] = None,
    theme: ThemeName = None,
    tasks: TaskPaths = None,
) -> None:
    """Take part in a study, or go on from where you stopped."""
    from curator_tui.tui.launch import check_out_folder, launch, require_terminal
    from curator_tui.tui.study.app import StudyApp

    study, catalog = load_study(file), open_catalog(tasks)
    pinned_tasks(study, catalog, file)
    folder = out or _progress_folder(file)
    check_out_folder(folder)
    require_terminal()
    app = StudyApp(study, folder, seat=seat, task_paths=catalog.paths, theme=theme)
    try:
        launch(app)
    finally:
        packed = app.leave()
    if packed is None:
        say("You have not joined, and nothing was recorded.")
    elif app.progress.finished:
        say(f"Thank you. Send this file to whoever invited you:\n  {packed}")
    else:
        say(f"Your progress is kept. To go on:\n  curator-tui {shlex.join(sys.argv[1:])}")
        say(f"If you will not be back, please send what you have:\n  {packed}")


def _progress_folder(study_file: Path) -> Path:
    return study_file.with_name(f"{study_file.stem}-progress")
