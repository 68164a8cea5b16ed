"""`report`, and how a report looks in the terminal."""

import os
import re
import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Annotated

import typer
from rich.cells import cell_len

from curator_tui.base.atomic_write import atomic_write
from curator_tui.base.display import visible
from curator_tui.base.errors import InputError
from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import AllowUnconfined, AsJson, TaskPaths
from curator_tui.cli.output import print_json, print_table, progress_bar, say, tell, warn
from curator_tui.report.episodes import Found, Replaying, read_files
from curator_tui.report.formats import brief_rows, writer_for
from curator_tui.report.harbor import find_results
from curator_tui.report.selection import Reason
from curator_tui.report.summary import Report, build_report
from curator_tui.report.tables import Table, left_out, tables
from curator_tui.runner.pool import run_jobs
from curator_tui.study.definition import load_study

DETAIL_ROWS = 15

_Rows = Sequence[Sequence[str]]
_FILES_WORTH_A_WORKER = 10_000
_MOST_WORKERS = 8
_SUSPECT = (Reason.DAMAGED, Reason.CONFLICT, Reason.DIFFERS)


def show_report(report: Report) -> None:
    if report.label or not report.players:
        _paragraph(report.label or "No episode counts.")
        say("")
    for table in tables(report):
        _paragraph(f"{table.title}. {table.about}" if table.about else table.title)
        shown = table.rows[:DETAIL_ROWS] if table.is_detail else table.rows
        # A pipe gets each row whole on one line, for grep.
        if sys.stdout.isatty() and table.headers[-2].startswith(">"):
            say("\n".join(_fitted(*_stacked(table, shown))))
        else:
            print_table(table.headers, shown)
        if more := len(table.rows) - len(shown):
            say(f"…and {more:,} more; `-o report.md` has them all.")
        say("")
    if report.habits:
        _paragraph("--episodes NAME lists the recordings behind a fault, a class or a habit.")
    for caution in report.cautions:
        _paragraph(f"Caution: {caution}")


def _stacked(table: Table, rows: _Rows) -> tuple[Sequence[str], _Rows]:
    """Two columns of names become one, with the second indented under the first."""
    first, second, *others = table.headers
    if second.startswith(">"):
        return table.headers, rows
    stacked = []
    for name, own in groupby(rows, itemgetter(0)):
        stacked.append([name, *[""] * len(others)])
        stacked += ([f"  {under}", *figures] for _, under, *figures in own)
    return [f"{first} and {second.lower()}", *others], stacked


def _fitted(headers: Sequence[str], rows: _Rows) -> Iterator[str]:
    """A name and its figures. A name that is too long gets a line to itself, and is never cut."""
    cells = [[header.removeprefix(">") for header in headers], *rows]
    longest, *widths = (max(map(cell_len, map(visible, one))) for one in zip(*cells, strict=True))
    figures_width = sum(widths) + 2 * len(widths)
    room = max(0, min(longest, shutil.get_terminal_size().columns - figures_width))
    for index, (raw_name, *figures) in enumerate(cells):
        name = visible(raw_name)
        if cell_len(name) > room and any(figures):
            yield name
            name = ""
        aligned = "".join(one.rjust(width + 2) for one, width in zip(figures, widths, strict=True))
        yield (name + " " * (room - cell_len(name)) + aligned).rstrip()
        if index == 0:
            yield "─" * (room + figures_width)


def _paragraph(text: str) -> None:
    width = min(100, shutil.get_terminal_size().columns)
    say(textwrap.fill(visible(text), width) if sys.stdout.isatty() else visible(text))


def command(
    paths: Annotated[
        list[Path],
        typer.Argument(
            metavar="PATH...", help="Recordings, participants' files, folders or Harbor jobs."
        ),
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
    pass_at: Annotated[
        str | None, typer.Option(metavar="K,K", help="Give pass@k over attempts, as in 1,3.")
    ] = None,
    price: Annotated[
        list[str] | None,
        typer.Option(
            metavar="[MODEL=]IN,OUT", help="A million prompt and completion tokens. Repeatable."
        ),
    ] = None,
    episodes: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Print the files behind a fault, a class or a habit."),
    ] = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="Processes that read.  [default: by the amount]")
    ] = None,
    tasks: TaskPaths = None,
    allow_unconfined: AllowUnconfined = False,
) -> None:
    """Give first-attempt solve rates with intervals, and compare people with models."""
    write = writer_for(output) if output else None
    sizes, prices = _parse_sizes(pass_at), dict(map(_parse_price, price or ()))
    chosen = load_study(study) if study else None
    replaying = Replaying(open_catalog(tasks).paths, allow_unconfined) if verify else None
    files = find_results(paths)
    if output and os.path.realpath(output) in map(os.path.realpath, paths):
        raise InputError("is one of the inputs; write the report somewhere else", output)
    found = _read(files, replaying, workers)
    if not found.episodes:
        file, cause = found.damaged[0] if found.damaged else (paths[0], "holds no recordings")
        raise InputError(cause, file)
    report = build_report(found, chosen, exclude or (), sizes, prices)
    if episodes:
        _print_files(report, episodes)
        return
    if output and write:
        _save(output, write(report))
    if as_json:
        print_json(list(brief_rows(report, sizes)), indent=2)
    if as_json or output:
        _tell_what_matters(report)
    else:
        show_report(report)
    if output:
        tell(f"Wrote {output}.")


def _parse_sizes(text: str | None) -> list[int]:
    if text is not None and not re.fullmatch(r"( *[1-9]\d{0,5} *(,|$))+", text):
        raise InputError("must be whole numbers from 1, such as 1,3", "--pass-at")
    return sorted(set(map(int, re.findall(r"\d+", text or ""))))


def _parse_price(text: str) -> tuple[str, tuple[float, float]]:
    number = r" *\$?(\d{1,9}\.?\d*|\.\d+) *"
    if not (found := re.fullmatch(rf"(?:(.+)=)?{number},{number}", text)):
        raise InputError(f"{text!r:.100} is not a pair of prices such as gpt-5=1.25,10", "--price")
    return found[1] or "", (float(found[2]), float(found[3]))


def _print_files(report: Report, name: str) -> None:
    tallies = (*report.by_fault, *report.by_class, *report.habits)
    wanted = name.casefold()
    named = [
        t for t in tallies if wanted in (t.name.casefold(), f"{t.task_id}: {t.name}".casefold())
    ]
    if not named:
        raise InputError(f"the report has no fault, class or habit {name!r:.100}", "--episodes")
    for file in dict.fromkeys(file for tally in named for file in tally.files):
        say(file)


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
        atomic_write(output, text.encode("utf-8-sig" if is_for_excel else "utf-8"))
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
