"""`study`"""

import os
import shlex
import sys
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import AsJson, Commands, TaskPaths, ThemeName, parse_seeds
from curator_tui.cli.output import print_json, print_table, say, tell, warn
from curator_tui.core.actions import NEWEST
from curator_tui.core.recording_files import encode, read_recordings, store
from curator_tui.report.intervals import precision
from curator_tui.study.definition import MAX_SEEDS, load_study, order_count, pinned_tasks
from curator_tui.study.seats import KEYS_FILE, Seat
from curator_tui.study.template import DEFAULT_PRACTICE, DEFAULT_TASKS, study_text, write_study
from curator_tui.study.withdrawal import ParticipantFiles, choose, erase, find_participants

command = typer.Typer()


@command.command()
def init(
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="[TASK]...", help=f"[default: {' '.join(DEFAULT_TASKS)}]"),
    ] = None,
    seeds: Annotated[
        str | None,
        typer.Option(help="Such as 0-4.  [default: 0; with a family, one for each participant]"),
    ] = None,
    participants: Annotated[
        int, typer.Option(min=1, max=1_000_000, help="How many people you expect.")
    ] = 20,
    minutes: Annotated[int, typer.Option(min=1, max=10_000, help="Time for each task.")] = 20,
    name: Annotated[str, typer.Option(help="The study's title.")] = "Pipeline repair baseline",
    output: Annotated[Path, typer.Option("-o", "--output", metavar="FILE")] = Path("study.toml"),
    commands: Commands = NEWEST.name,
    tasks: TaskPaths = None,
) -> None:
    """Write a commented study file, and say what precision it can give."""
    catalog = open_catalog(tasks, names or ())
    chosen = list(
        {task.info.id: task for task in map(catalog.find, names or DEFAULT_TASKS)}.values()
    )
    instances = min(participants, MAX_SEEDS) if any(task.info.family for task in chosen) else 1
    seed_list = range(instances) if seeds is None else parse_seeds(seeds)
    is_scored = any(task.info.id == DEFAULT_PRACTICE for task in chosen)
    practice = None if is_scored else catalog.by_id(DEFAULT_PRACTICE)
    outlook = precision(participants, len(chosen), len(seed_list))
    write_study(output, study_text(name, chosen, seed_list, practice, minutes, outlook, commands))
    say(f"Wrote {output}. Edit its consent text before anyone joins.\n")
    say(textwrap.fill(outlook, 79))
    if (orders := order_count(len(chosen))) > 1:
        say(f"\nThe orders of the tasks balance exactly at each multiple of {orders} people.")
        say("A workshop numbers its seats itself. For `study join`, hand out --seat 1, 2, 3…")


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


@command.command()
def participants(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="The --out of `workshop --study`.")],
    finished: Annotated[
        bool, typer.Option("--finished", help="Print only the ids of those who have finished.")
    ] = False,
    as_json: AsJson = False,
) -> None:
    """List who has joined a study in a browser, and who has finished."""
    from curator_tui.workshop.board import VisitorResults

    seats = Seat.all_in(folder)
    if not (seats or (folder / KEYS_FILE).is_file()):
        raise InputError("is not the folder of a workshop", folder)
    everyone = [VisitorResults.of(seat, seat.read_visitor()) for seat in seats]
    chosen = [one for one in everyone if one.has_finished or not finished]
    if as_json:
        print_json([one.as_row() for one in chosen], indent=2)
    elif finished:
        for one in chosen:
            say(one.link_id or one.visitor.name)
    else:
        headers = [">Seat", "Id", "Pseudonym", ">Tasks done", ">Solved", "Status"]
        rows = [["" if cell is None else cell for cell in one.as_row().values()] for one in chosen]
        print_table(headers, rows)
    tell(f"{sum(one.has_finished for one in everyone)} of {len(everyone)} have finished.")


@command.command()
def withdraw(
    who: Annotated[
        str,
        typer.Argument(
            metavar="WHO",
            help="A pseudonym, an id, or the id in their link; or one participant's file or "
            "folder; or, for your own progress, the study file.",
        ),
    ],
    paths: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[PATH]...", help="Where to look.  [default: this folder]"),
    ] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Do not ask.")] = False,
) -> None:
    """Delete a participant's recordings and answers, after confirmation."""
    own = Path(who)
    if not paths and os.path.exists(own):  # noqa: PTH110 (`Path` raises for a name that is too long)
        is_study = own.suffix.lower() == ".toml"
        paths, name = [_progress_folder(own) if is_study else own], None
    else:
        name = who
    unreadable: list[Path] = []
    person = choose(find_participants(paths or [Path()], unreadable.append), name)
    _add_unsaved_text(person)
    for file in unreadable:
        if file not in person.files:
            warn(f"{file} cannot be read, so it may be theirs, and is left alone")
    tell(f"The files of {person.pseudonym} (id {person.id}):")
    tell("\n".join(f"  {file}" for file in person.files))
    if not (yes or _confirmed("Delete them for good? [y/N] ")):
        raise CuratorError("Nothing was deleted. Answer y, or pass --yes.")
    erase(person)
    say(f"Deleted the files of {person.pseudonym}.")
    say("Reports and exports that were made earlier still hold their results; make them again.")


@command.command()
def unpack(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A participant's file.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to put them.")] = Path("unpacked"),
) -> None:
    """Take the recordings out of a participant's file, to open them with `replay`."""
    damaged: list[InputError] = []
    for recording in read_recordings([file], damaged.append):
        path = store(out, encode([recording.start, *recording.events]))
        say(f"{path}  {recording.start.task_id}")
    if damaged:
        raise damaged[0]


def _confirmed(question: str) -> bool:
    print(question, end="", file=sys.stderr, flush=True)
    return bool(sys.stdin) and sys.stdin.readline().strip().lower() in ("y", "yes")


def _add_unsaved_text(person: ParticipantFiles) -> None:
    from curator_tui.tui.editor.drafts import Drafts

    recordings = read_recordings(person.files, lambda _: None)
    person.add({Drafts(recording.start).path for recording in recordings})


def _progress_folder(study_file: Path) -> Path:
    return study_file.with_name(f"{study_file.stem}-progress")
