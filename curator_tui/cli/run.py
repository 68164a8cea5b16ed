"""`run`"""

from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from curator_tui.agents.model.settings import ModelOptions
from curator_tui.agents.specs import SPEC_FORMS, load_agent
from curator_tui.batch.episodes import Batch, EpisodeResult, plan_jobs, play_batch, split_off_played
from curator_tui.batch.remote_episodes import play_on_cluster
from curator_tui.batch.turns import turn_in
from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.model_options import with_model_options
from curator_tui.cli.options import (
    DEFAULT_OUT,
    AllowUnconfined,
    AsJson,
    Out,
    RayAddress,
    TaskPaths,
    Workers,
    parse_seeds,
)
from curator_tui.cli.output import tell, warn
from curator_tui.cli.scoreboard import LogFormat, show_results
from curator_tui.errors import InputError
from curator_tui.study.jobs import study_jobs


@with_model_options
def command(
    agent: Annotated[str, typer.Option("--agent", metavar="SPEC", help=f"{SPEC_FORMS}.")],
    names: Annotated[
        list[str] | None, typer.Argument(metavar="TASK...", help="Task ids, or task folders.")
    ] = None,
    every_task: Annotated[bool, typer.Option("--all", help="Play every task.")] = False,
    seeds: Annotated[
        str | None,
        typer.Option(
            "--seeds", metavar="SEEDS", help="A number, a range or a list: 3, 0-9.  [default: 0]"
        ),
    ] = None,
    study: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Play a study's tasks and seeds, under its budgets."),
    ] = None,
    attempts: Annotated[int, typer.Option(min=1, help="Tries of each task and seed.")] = 1,
    workers: Workers = 1,
    ray: RayAddress = None,
    out: Out = DEFAULT_OUT,
    tasks: TaskPaths = None,
    resume: Annotated[bool, typer.Option("--resume", help="Play only what --out lacks.")] = False,
    as_json: AsJson = False,
    log_format: Annotated[
        LogFormat, typer.Option(help="openenv prints [START], [STEP] and [END] lines.")
    ] = LogFormat.TABLE,
    allow_unconfined: AllowUnconfined = False,
    *,
    model_options: ModelOptions,
) -> None:
    """Let an agent play each task at each seed, and record every episode."""
    if study and (names or every_task or seeds is not None):
        raise InputError("--study names its own tasks and seeds; give no TASK, --all or --seeds")
    if not study and bool(names) == every_task:
        raise InputError("name one or more tasks, or give --all or --study")
    if as_json and log_format is not LogFormat.TABLE:
        raise InputError("--json and --log-format cannot be used together")
    seed_list = parse_seeds("0" if seeds is None else seeds)
    catalog = open_catalog(tasks, names or ())
    if study:
        planned = study_jobs(study, catalog, attempts)
        jobs, total = iter(planned), len(planned)
    else:
        chosen = [catalog.find(name) for name in dict.fromkeys(names)] if names else catalog.tasks
        jobs = plan_jobs(chosen, seed_list, attempts)
        total = len(chosen) * len(seed_list) * attempts
    batch = Batch(load_agent(agent, model_options), out, catalog.paths, allow_unconfined)
    played: list[EpisodeResult] = []
    with turn_in(out, alone=resume, on_waiting=tell):
        if resume:
            played, missing = split_off_played(batch, jobs, lambda error: warn(str(error)))
            tell(f"{len(played)} of {total} episodes are already in {out}.")
            jobs = iter(missing)
        if ray:
            results = play_on_cluster(batch, jobs, ray)
        else:
            results = play_batch(batch, jobs, min(workers, total - len(played)))
        show_results(chain(played, results), total, as_json, log_format)
