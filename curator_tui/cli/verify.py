"""`verify`"""

from collections import Counter
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from curator_tui.base.errors import InputError
from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import AllowUnconfined, AsJson, TaskPaths, Workers
from curator_tui.cli.output import complain, print_json, progress_bar, say, tell, warn
from curator_tui.core.catalog import shared_catalog
from curator_tui.core.recording_files import find_recordings, read_episodes
from curator_tui.core.replay import Verification, verify
from curator_tui.runner.pool import run_jobs


def command(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...", help="Recordings, or folders.")],
    tasks: TaskPaths = None,
    strict: Annotated[
        bool, typer.Option("--strict", help="Fail on an unverifiable or unfinished one too.")
    ] = False,
    as_json: AsJson = False,
    workers: Workers = 1,
    allow_unconfined: AllowUnconfined = False,
) -> None:
    """Replay recordings. Exit 1 if a score or reward differs, and 2 if a file cannot be read."""
    catalog, files = open_catalog(tasks), find_recordings(paths)
    if not files:
        raise InputError("holds no recordings", paths[0])
    counts: Counter[str] = Counter()
    work = partial(_verify_file, catalog.paths, allow_unconfined)
    checked = run_jobs(work, files, workers=min(workers, len(files)))
    with progress_bar("Verifying", len(files)) as advance:
        for path, (results, errors, warnings) in zip(files, checked, strict=True):
            advance()
            for error in errors:
                complain(error)
                counts["unreadable"] += 1
            for warning in warnings:
                warn(warning)
            for result in results:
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


def _verify_file(
    task_paths: tuple[Path, ...], allow_unconfined: bool, path: Path
) -> tuple[list[Verification], list[str], list[str]]:
    """The result of each episode in it, then its errors and its warnings."""
    results, warnings = [], []
    errors: list[str] = []
    for recording in read_episodes(path, lambda error: errors.append(str(error))):
        results.append(verify(recording, shared_catalog(task_paths), allow_unconfined))
        if recording.warning:
            warnings.append(recording.warning)
    return results, errors, warnings
