"""`report`"""

import os
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from curator_tui.batch.pool import run_jobs
from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import AllowUnconfined, AsJson, TaskPaths
from curator_tui.cli.output import print_json, progress_bar, tell, warn
from curator_tui.cli.report_tables import DETAIL_ROWS, show_report
from curator_tui.errors import InputError
from curator_tui.report.episodes import Found, Replaying, read_files
from curator_tui.report.formats import brief_rows, writer_for
from curator_tui.report.selection import Reason
from curator_tui.report.summary import Report, build_report
from curator_tui.report.tables import left_out
from curator_tui.study.definition import load_study
from curator_tui.trajectory.reader import find_recordings
from curator_tui.whole_files import write_whole

_FILES_WORTH_A_WORKER = 10_000
_MOST_WORKERS = 8
_SUSPECT = (Reason.DAMAGED, Reason.CONFLICT, Reason.DIFFERS)


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="PATH...", help="Recordings, participants' files, or folders."),
    ],
    output: Annotated[
        Path | None,
        typer.Option("-o", "--output", metavar="FILE", help="Write .html, .md, .csv or .json."),
    ] = None,
    as_json: AsJson = False,
    verify: Annotated[
        bool, typer.Option("--verify", help="Replay each episode, and leave out any that differs.")
    ] = False,
    study: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Count only this study's episodes.")
    ] = None,
    exclude: Annotated[
        list[str] | None,
        typer.Option(metavar="PLAYER", help="Leave out a name or an id, and say so. Repeatable."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes that read.  [default: by the amount]")
    ] = None,
    tasks: TaskPaths = None,
    allow_unconfined: AllowUnconfined = False,
) -> None:
    """Give first-attempt solve rates with intervals, and compare people with models."""
    write = writer_for(output) if output else None
    chosen = load_study(study) if study else None
    replaying = Replaying(open_catalog(tasks).paths, allow_unconfined) if verify else None
    files = find_recordings(paths)
    if output and os.path.realpath(output) in map(os.path.realpath, paths):
        raise InputError("is one of the inputs; write the report somewhere else", output)
    found = _read(files, replaying, workers)
    if not found.episodes:
        file, cause = found.damaged[0] if found.damaged else (paths[0], "holds no recordings")
        raise InputError(cause, file)
    report = build_report(found, chosen, exclude or ())
    if output and write:
        _save(output, write(report))
    if as_json:
        print_json(brief_rows(report), indent=2)
    if as_json or output:
        _tell_what_matters(report)
    else:
        show_report(report)
    if output:
        tell(f"Wrote {output}.")


def _read(files: list[Path], replaying: Replaying | None, workers: int | None) -> Found:
    worth = len(files) // (10 if replaying else _FILES_WORTH_A_WORKER)
    workers = workers or min(worth, os.cpu_count() or 1, _MOST_WORKERS)
    size = 1 if replaying else 100
    lots = [files[first : first + size] for first in range(0, len(files), size)]
    found = Found()
    with progress_bar("Replaying" if replaying else "Reading", len(lots)) as advance:
        for part in run_jobs(partial(read_files, replaying=replaying), lots, workers=workers):
            found.add(part)
            advance()
    return found


def _save(output: Path, text: str) -> None:
    try:
        output.parent.mkdir(parents=True, exist_ok=True)
        # Without the mark, Excel misreads what is not ASCII.
        is_for_excel = output.suffix.lower() == ".csv" and not text.isascii()
        write_whole(output, text.encode("utf-8-sig" if is_for_excel else "utf-8"))
    except OSError as error:
        raise InputError(f"cannot be written: {error.strerror}", output) from None


def _tell_what_matters(report: Report) -> None:
    suspect = [one for one in report.exclusions if one.reason in _SUSPECT]
    for one in suspect[:DETAIL_ROWS]:
        warn(f"{one.file}: {one.reason}: {one.detail}")
    for caution in report.cautions:
        warn(caution)
    if report.exclusions:
        tell(f"Left out: {left_out(report)}.")
