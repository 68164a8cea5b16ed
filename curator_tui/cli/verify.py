"""`verify`"""

from collections import Counter
from pathlib import Path
from typing import Annotated

import typer

from curator_tui.base.errors import InputError
from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import AllowUnconfined, AsJson, TaskPaths
from curator_tui.cli.output import complain, print_json, progress_bar, say, tell, warn
from curator_tui.core.recording_files import find_recordings, read_episodes
from curator_tui.core.replay import verify


def command(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Recordings, or folders.")],
    tasks: TaskPaths = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on an unverifiable or unfinished one too.")
    ] = False,
    as_json: AsJson = False,
    allow_unconfined: AllowUnconfined = False,
) -> None:
    """Replay recordings. Exit 1 if a score or reward differs, and 2 if a file cannot be read."""
    catalog, files = open_catalog(tasks), find_recordings(paths)
    if not files:
        raise InputError("holds no recordings", paths[0])
    counts: Counter[str] = Counter()

    def unreadable(error: InputError) -> None:
        complain(str(error))
        counts["unreadable"] += 1

    with progress_bar("Verifying", len(files)) as advance:
        for path in files:
            advance()
            for recording in read_episodes(path, unreadable):
                if recording.warning:
                    warn(recording.warning)
                result = verify(recording, catalog, allow_unconfined)
                counts[result.status] += 1
                if as_json:
                    print_json({"trajectory": str(path), **vars(result)})
                else:
                    say(f"{result.status:<12} {path}: {result.detail}")
    tell(", ".join(f"{count} {status}" for status, count in counts.items()))
    if counts["differs"] or (strict and counts["unverifiable"] + counts["unfinished"]):
        raise typer.Exit(1)
    if counts["unreadable"]:
        raise typer.Exit(2)
