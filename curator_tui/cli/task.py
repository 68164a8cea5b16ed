"""The `task` commands, with which authors make and check tasks."""

import os
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from curator_tui.base.display import counted
from curator_tui.base.errors import InputError, UnknownTaskError
from curator_tui.cli import task_export, task_import
from curator_tui.cli.catalogs import warn_of_versions
from curator_tui.cli.options import (
    DEFAULT_OUT,
    Out,
    Seeds,
    TaskPaths,
    ThemeName,
    Workers,
    or_bundled,
    parse_seeds,
)
from curator_tui.cli.output import progress_bar, say
from curator_tui.cli.task_import import Into, TaskId, say_next_steps
from curator_tui.core.catalog import Catalog
from curator_tui.curation import CurationTask
from curator_tui.curation.authoring.check_runner import CHECKS, Problem, TaskReport, check_tasks
from curator_tui.curation.authoring.scaffold import new_task
from curator_tui.curation.authoring.workbench import Workbench
from curator_tui.curation.families.task import load_address, tasks_at
from curator_tui.curation.released import release
from curator_tui.tui.launch import check_out_folder, launch, require_terminal

_SEEDS_LISTED = 5
_CORES = min(os.cpu_count() or 1, 8)


def new(task_id: TaskId, into: Into = Path()) -> None:
    """Make a small working task to start from."""
    folder = new_task(task_id, into)
    say(f"Made {folder}: task.toml, objective.md, generate.py and code/pipeline.py.")
    say_next_steps(folder)


def check(
    names: Annotated[
        list[str] | None, typer.Argument(metavar="TASK...", help="Task ids, or task folders.")
    ] = None,
    every_task: Annotated[bool, typer.Option("--all", help="Check every curation task.")] = False,
    seeds: Seeds = "0",
    mutate: Annotated[
        bool, typer.Option("--mutate", help="List small changes to the code that still score 1.")
    ] = False,
    workers: Workers = _CORES,
    tasks: TaskPaths = None,
) -> None:
    """Check that tasks are solvable, fair and hard to fool."""
    if bool(names) == every_task:
        raise InputError("name one or more tasks, or give --all")
    seed_list = parse_seeds(seeds)
    chosen, unloadable = _choose(Catalog(map(or_bundled, tasks or ())), names or ())
    if len(seed_list) == 1 and any(task.address.suffix == ".py" for task in chosen):
        seed_list = [seed_list[0], seed_list[0] + 1]  # Seeds take a stage's styles in turn.
    for error in unloadable:
        source = Path(error.source or "")
        name = source.absolute().parent.name if source.name == "task.toml" else source.name
        _print_report(TaskReport(name, [Problem("spec", str(error))]), seed_list)
    warn_of_versions(chosen)
    passed = []
    with progress_bar("Checking", len(chosen) * len(seed_list)) as advance:
        reports = check_tasks(chosen, seed_list, workers, advance)
        for task, report in zip(chosen, reports, strict=True):
            _print_report(report, seed_list)
            passed += [] if report.problems else [task]
    for task in passed if mutate else ():
        # Another seed of a family has other code, so its mutants belong to one seed.
        same_code = seed_list[:1] if task.info.family else seed_list
        _print_survivors(task.at(seed_list[0]), same_code, workers)
    if (total := len(chosen) + len(unloadable)) > 1:
        say(f"{len(passed)} of {total} tasks passed.")
    if len(passed) < total:
        raise typer.Exit(1)


def _choose(catalog: Catalog, names: Sequence[str]) -> tuple[list[CurationTask], list[InputError]]:
    """The tasks to check, and why others did not load."""
    if not names:
        return [task for task in catalog.tasks if isinstance(task, CurationTask)], catalog.problems
    chosen: list[CurationTask] = []
    unloadable = []
    for name in dict.fromkeys(names):
        try:
            if of_family := tasks_at(Path(name)):
                chosen += of_family
                continue
            task = catalog.find(name)
        except UnknownTaskError:
            raise
        except InputError as error:
            unloadable.append(error)
            continue
        if not isinstance(task, CurationTask):
            raise InputError(f"{name} is not a curation task, so this command does not apply to it")
        chosen.append(task)
    return chosen, unloadable


def _print_report(report: TaskReport, seeds: Sequence[int]) -> None:
    if not report.problems:
        where = f"{len(seeds)} seeds" if len(seeds) > 1 else f"seed {seeds[0]}"
        say(f"PASS {report.task_id}: {len(CHECKS)} checks on {where}")
        return
    say(f"FAIL {report.task_id}")
    for problem in report.problems:
        say(f"  [{problem.check}] {problem.message}{_where(problem.seeds, len(seeds))}")
        if problem.example:
            say(textwrap.indent(problem.example, " " * 6))
    if report.skipped:
        say(f"  Not checked until that is fixed: {', '.join(report.skipped)}")


def _where(seeds: Sequence[int], total: int) -> str:
    if len(seeds) in (0, total):
        return ""
    more = f" and {len(seeds) - _SEEDS_LISTED} more" if len(seeds) > _SEEDS_LISTED else ""
    return f" (seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds[:_SEEDS_LISTED]))}{more})"


def _print_survivors(task: CurationTask, seeds: Sequence[int], workers: int) -> None:
    from curator_tui.curation.authoring.mutation import list_mutants, try_mutants

    mutants, survivors = list_mutants(task), []
    with progress_bar("Mutating", len(mutants)) as advance:
        for mutant, survived in zip(
            mutants, try_mutants(task, mutants, seeds, workers), strict=True
        ):
            survivors += [mutant] if survived else []
            advance()
    advice = "; add rows that catch each one, unless it is harmless" if survivors else ""
    say(f"{task.info.id}: {len(survivors)} of {len(mutants)} mutants still score 1{advice}")
    for mutant in survivors:
        say(f"  code/{mutant.file}:{mutant.line}: {mutant.mistake}: {mutant.change}")


def multiply(
    name: Annotated[str, typer.Argument(metavar="TASK", help="A task id, or a task folder.")],
    task_id: Annotated[str, typer.Option("--name", metavar="ID", help="The new task's id.")],
    into: Into = Path(),
    seed: Annotated[int, typer.Option(min=0, help="The seed of TASK whose data to use.")] = 0,
    mutants: Annotated[int, typer.Option(min=1, help="The most mistakes to try.")] = 400,
    workers: Workers = _CORES,
    tasks: TaskPaths = None,
) -> None:
    """Make a task whose seeds plant common mistakes in another task's correct code."""
    from curator_tui.curation.multiplying import multiplier

    chosen, unloadable = _choose(Catalog(map(or_bundled, tasks or ())), [name])
    if unloadable:
        raise unloadable[0]
    if len(chosen) > 1:
        raise InputError(f"is a family; name one of its tasks, such as {chosen[-1].info.id}", name)
    made = multiplier.multiply(
        chosen[0],
        task_id,
        into,
        seed=seed,
        most_mutants=mutants,
        workers=workers,
        progress=progress_bar,
    )
    for noun, tally in (("mistake", made.mistakes), ("combination", made.sets)):
        dropped = tally.dropped.total()
        say(f"Tried {counted(tally.tried, noun)}: kept {tally.kept}, dropped {dropped}.")
        for reason, count in tally.dropped.most_common():
            say(f"{count:6}  {reason}")
    if made.untried:
        say(f"Not tried: {counted(made.untried, 'mistake')}. Raise --mutants to try them.")
    programs = made.mistakes.kept + made.sets.kept
    say(f"Made {made.folder}: {counted(programs, 'program')}, on seeds 0-{programs - 1}.")
    say_next_steps(made.folder)


def release_(
    names: Annotated[list[str], typer.Argument(metavar="TASK...", help="Task ids, or folders.")],
    tasks: TaskPaths = None,
) -> None:
    """Keep tasks as they are now, so that their recordings and studies outlive later changes."""
    chosen, unloadable = _choose(Catalog(map(or_bundled, tasks or ())), names)
    if unloadable:
        raise unloadable[0]
    for task in (task for task in chosen if task.address.suffix != ".py"):
        say(f"Kept {task.info.id}@{task.content_hash[:8]} in {release(task.folder)}")


def debug(
    name: Annotated[str, typer.Argument(metavar="TASK", help="A task id, or a task folder.")],
    seed: Annotated[int, typer.Option(min=0, help="The seed to start on.")] = 0,
    tasks: TaskPaths = None,
    out: Out = DEFAULT_OUT,
    theme: ThemeName = None,
) -> None:
    """See a task's hidden rows, faults and checks while you edit it."""
    task = load_address(Path(name)) or Catalog(tasks or ()).find(name)
    if not isinstance(task, CurationTask):
        raise InputError(f"{name} is not a curation task, so it has no faults or case classes")
    check_out_folder(out)
    from curator_tui.tui.debug.screen import DebugApp

    app = DebugApp(Workbench(task.address, seed), seed, out=out, theme=theme)
    require_terminal(instead="curator-tui task check")
    try:
        launch(app)
    finally:
        for session in app.sessions:
            say(f"Debug episode recorded in {session.recording.path}")


command = typer.Typer()
command.command()(new)
command.command("import")(task_import.import_)
command.command()(task_import.add)
command.command()(check)
command.command()(multiply)
command.command("release")(release_)
command.command()(debug)
command.command()(task_export.pack)
command.command()(task_export.export)
command.command()(task_export.grade)
