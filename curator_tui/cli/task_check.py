"""`task check`"""

import os
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from curator_tui.authoring.checking import CHECKS, Problem, TaskReport, check_tasks
from curator_tui.authoring.mutation import list_mutants, try_mutants
from curator_tui.catalog import Catalog
from curator_tui.cli.options import Seeds, TaskPaths, Workers, or_bundled, parse_seeds
from curator_tui.cli.output import progress_bar, say
from curator_tui.errors import InputError, UnknownTaskError
from curator_tui.kinds.curation import CurationTask

_SEEDS_LISTED = 5
_CORES = min(os.cpu_count() or 1, 8)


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
    for error in unloadable:
        source = Path(error.source or "")
        name = source.absolute().parent.name if source.name == "task.toml" else source.name
        _print_report(TaskReport(name, [Problem("spec", str(error))]), seed_list)
    passed = []
    with progress_bar("Checking", len(chosen) * len(seed_list)) as advance:
        reports = check_tasks(chosen, seed_list, workers, advance)
        for task, report in zip(chosen, reports, strict=True):
            _print_report(report, seed_list)
            passed += [] if report.problems else [task]
    for task in passed if mutate else ():
        _print_survivors(task, seed_list, workers)
    if (total := len(chosen) + len(unloadable)) > 1:
        say(f"{len(passed)} of {total} tasks passed.")
    if len(passed) < total:
        raise typer.Exit(1)


def _choose(catalog: Catalog, names: Sequence[str]) -> tuple[list[CurationTask], list[InputError]]:
    """The tasks to check, and why others did not load."""
    if not names:
        return [task for task in catalog.tasks if isinstance(task, CurationTask)], catalog.problems
    chosen, unloadable = [], []
    for name in dict.fromkeys(names):
        try:
            task = catalog.find(name)
        except UnknownTaskError:
            raise
        except InputError as error:
            unloadable.append(error)
            continue
        if not isinstance(task, CurationTask):
            raise InputError(f"{name} is not a curation task, so these checks do not apply to it")
        chosen.append(task)
    return chosen, unloadable


def _print_report(report: TaskReport, seeds: Sequence[int]) -> None:
    if not report.problems:
        where = f"{len(seeds)} seeds" if len(seeds) > 1 else f"seed {seeds[0]}"
        say(f"PASS {report.task_id}: {len(CHECKS)} checks on {where}")
        return
    say(f"FAIL {report.task_id}")
    for problem in report.problems:
        headline, _, example = problem.message.partition("\n")
        say(f"  [{problem.check}] {headline}{_where(problem.seeds, len(seeds))}")
        if example:
            say(textwrap.indent(example, " " * 6))
    if report.skipped:
        say(f"  Not checked until that is fixed: {', '.join(report.skipped)}")


def _where(seeds: Sequence[int], total: int) -> str:
    if len(seeds) in (0, total):
        return ""
    more = f" and {len(seeds) - _SEEDS_LISTED} more" if len(seeds) > _SEEDS_LISTED else ""
    return f" (seed{'s' * (len(seeds) > 1)} {', '.join(map(str, seeds[:_SEEDS_LISTED]))}{more})"


def _print_survivors(task: CurationTask, seeds: Sequence[int], workers: int) -> None:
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
        say(f"  code/{mutant.file}:{mutant.line}: {mutant.change}")
