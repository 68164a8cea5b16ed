"""`run`"""

from itertools import chain
from typing import Annotated

import typer

from curator_tui.agents.specs import SPEC_FORMS, load_agent
from curator_tui.batch.episodes import Batch, plan_jobs, play_batch, split_off_played
from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import (
    DEFAULT_OUT,
    AllowUnconfined,
    AsJson,
    Out,
    Seeds,
    TaskPaths,
    Workers,
    parse_seeds,
)
from curator_tui.cli.output import tell, warn
from curator_tui.cli.scoreboard import LogFormat, show_results
from curator_tui.errors import InputError


def command(
    agent: Annotated[str, typer.Option("--agent", metavar="SPEC", help=f"{SPEC_FORMS}.")],
    names: Annotated[
        list[str] | None, typer.Argument(metavar="TASK...", help="Task ids, or task folders.")
    ] = None,
    every_task: Annotated[bool, typer.Option("--all", help="Play every task.")] = False,
    seeds: Seeds = "0",
    attempts: Annotated[int, typer.Option(min=1, help="Tries of each task and seed.")] = 1,
    workers: Workers = 1,
    out: Out = DEFAULT_OUT,
    tasks: TaskPaths = None,
    resume: Annotated[bool, typer.Option("--resume", help="Play only what --out lacks.")] = False,
    as_json: AsJson = False,
    log_format: Annotated[
        LogFormat, typer.Option(help="openenv prints [START], [STEP] and [END] lines.")
    ] = LogFormat.TABLE,
    allow_unconfined: AllowUnconfined = False,
) -> None:
    """Let an agent play each task at each seed, and record every episode."""
    if bool(names) == every_task:
        raise InputError("name one or more tasks, or give --all")
    if as_json and log_format is not LogFormat.TABLE:
        raise InputError("--json and --log-format cannot be used together")
    seed_list = parse_seeds(seeds)
    catalog = open_catalog(tasks, names or ())
    chosen = [catalog.find(name) for name in dict.fromkeys(names)] if names else catalog.tasks
    batch = Batch(load_agent(agent), out, catalog.paths, allow_unconfined)
    jobs, total = plan_jobs(chosen, seed_list, attempts), len(chosen) * len(seed_list) * attempts
    if resume:
        played, missing = split_off_played(batch, jobs, lambda error: warn(str(error)))
        tell(f"{len(played)} of {total} episodes are already in {out}.")
        results = chain(played, play_batch(batch, missing, min(workers, len(missing))))
    else:
        results = chain(play_batch(batch, jobs, min(workers, total)))
    show_results(results, total, as_json, log_format)
