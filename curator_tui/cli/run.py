"""`run`, and a batch's results as a table, JSON Lines or OpenEnv's log lines."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import typer

from curator_tui.agents.model_settings import ModelOptions
from curator_tui.agents.specs import SPEC_FORMS, load_agent
from curator_tui.base.errors import CuratorError, InputError
from curator_tui.cli.catalogs import open_catalog
from curator_tui.cli.options import (
    DEFAULT_OUT,
    AllowUnconfined,
    AsJson,
    CommandSetName,
    Out,
    RayAddress,
    TaskPaths,
    Workers,
    parse_seeds,
    with_model_options,
)
from curator_tui.cli.output import print_json, print_table, progress_bar, say, tell, warn
from curator_tui.core.actions import NEWEST
from curator_tui.core.catalog import Catalog
from curator_tui.core.episode import score_suffix
from curator_tui.core.recording import Recording
from curator_tui.core.recording_files import read_recording
from curator_tui.core.task import Task
from curator_tui.runner.batch import (
    Batch,
    EpisodeResult,
    batch_lock,
    commands_played_in,
    plan_jobs,
    play_batch,
    split_off_played,
)
from curator_tui.runner.ray_batch import play_on_cluster
from curator_tui.study.definition import study_jobs

_JSON_FIELDS = ("task_id", "seed", "outcome", "score", "steps", "attempt")
_HOW_TO_GO_ON = "What was played is recorded; add --resume to play the rest."


class LogFormat(StrEnum):
    TABLE = "table"
    OPENENV = "openenv"


@dataclass
class _Tally:
    episodes: int = 0
    solved: int = 0
    errors: int = 0
    score: float = 0
    steps: int = 0

    def add(self, result: EpisodeResult) -> None:
        self.episodes += 1
        if result.outcome == "error":
            self.errors += 1
        else:
            self.solved += result.score == 1
            self.score += result.score
            self.steps += result.steps

    def cells(self) -> list[object]:
        graded = self.episodes - self.errors
        means = (
            [f"{self.score / graded:.3f}", f"{self.steps / graded:.1f}"] if graded else ["-"] * 2
        )
        return [self.episodes, self.solved, *means, self.errors]


def show_results(
    results: Iterable[EpisodeResult],
    total: int,
    as_json: bool,
    log_format: LogFormat,
    status: Callable[[], str],
) -> None:
    """Print results as they come. Raises if an episode ended in an error."""
    by_task: defaultdict[str, _Tally] = defaultdict(_Tally)
    overall = _Tally()
    try:
        with progress_bar("Playing", total, status) as advance:
            for result in results:
                by_task[result.task_id].add(result)
                overall.add(result)
                _print_episode(result, as_json, log_format)
                advance()
    except KeyboardInterrupt:
        tell(f"Stopped after {overall.episodes} of {total} episodes. {_HOW_TO_GO_ON}")
        raise
    finally:
        if spent := status():
            tell(f"Spent {spent}.")
        if by_task and not as_json and log_format is LogFormat.TABLE:
            rows = [
                [name, *tally.cells()] for name, tally in [*by_task.items(), ("overall", overall)]
            ]
            print_table(["Task", ">Episodes", ">Solved", ">Score", ">Steps", ">Errors"], rows)
    if overall.errors:
        raise CuratorError(
            f"{overall.errors} of {total} episodes ended in an error. {_HOW_TO_GO_ON}"
        )


def _print_episode(result: EpisodeResult, as_json: bool, log_format: LogFormat) -> None:
    if result.outcome == "error":
        warn(f"{result.task_id}, seed {result.seed}: {result.summary}")
    if as_json:
        fields = {name: getattr(result, name) for name in _JSON_FIELDS}
        print_json({**fields, "trajectory": str(result.trajectory)})
    elif log_format is LogFormat.OPENENV:
        say("\n".join(_openenv_lines(read_recording(result.trajectory), result)))


def _openenv_lines(recording: Recording, result: EpisodeResult) -> Iterator[str]:
    player = recording.start.player
    model = player.settings.get("model", player.name)
    yield f"[START] task={result.task_id} env=curator-tui model={model}"
    for step in recording.steps:
        action = json.dumps(step.action, separators=(",", ":"))
        done = json.dumps(step.number == result.steps and result.outcome != "error")
        failed = step.observation.last_command_status == "Error"
        error = step.reward.reason.removesuffix(score_suffix(result.score)) if failed else "null"
        reward = f"{step.reward.value:.2f}"
        yield f"[STEP] step={step.number} action={action} reward={reward} done={done} error={error}"
    rewards = ",".join(f"{step.reward.value:.2f}" for step in recording.steps)
    success = json.dumps(result.score == 1)
    yield f"[END] success={success} steps={result.steps} score={result.score:.3f} rewards={rewards}"


def _playable(catalog: Catalog, split: str | None) -> list[Task]:
    tasks = []
    for task in catalog.tasks:
        if split in (None, task.info.split):
            if missing := task.info.missing_packages:
                warn(f"passing over {task.info.id}, which needs {', '.join(missing)}")
            else:
                tasks.append(task)
    return tasks


@with_model_options
def command(
    agent: Annotated[str, typer.Option("--agent", metavar="SPEC", help=f"{SPEC_FORMS}.")],
    names: Annotated[
        list[str] | None, typer.Argument(metavar="TASK...", help="Task ids, or task folders.")
    ] = None,
    every_task: Annotated[bool, typer.Option("--all", help="Play every task.")] = False,
    split: Annotated[
        Literal["train", "test"] | None, typer.Option(help="Play the families' tasks of this side.")
    ] = None,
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
    commands: Annotated[
        CommandSetName | None,
        typer.Option(help="basic gives only the first five. [default: full, or as --resume finds]"),
    ] = None,
    *,
    model_options: ModelOptions,
) -> None:
    """Let an agent play each task at each seed, and record every episode."""
    if study and (names or every_task or split or commands or seeds is not None):
        raise InputError(
            "--study names its own tasks and seeds; give no TASK, --all, --seeds or --commands"
        )
    if not study and bool(names) == bool(every_task or split):
        raise InputError("name one or more tasks, or give --all, --split or --study")
    if as_json and log_format is not LogFormat.TABLE:
        raise InputError("--json and --log-format cannot be used together")
    if ray and model_options.token_budget:
        raise InputError("is counted in one process, so it cannot go with --ray", "--token-budget")
    seed_list = parse_seeds("0" if seeds is None else seeds)
    catalog = open_catalog(tasks, names or ())
    if study:
        planned = study_jobs(study, catalog, attempts)
        jobs, total = iter(planned), len(planned)
    else:
        chosen = list(map(catalog.find, dict.fromkeys(names or ()))) or _playable(catalog, split)
        commands = commands or (resume and commands_played_in(out)) or NEWEST.name
        jobs = plan_jobs(chosen, seed_list, attempts, commands)
        total = len(chosen) * len(seed_list) * attempts
    player = load_agent(agent, replace(model_options, on_notice=warn))
    batch = Batch(player, out, catalog.paths, allow_unconfined)
    played: list[EpisodeResult] = []
    with batch_lock(out, alone=resume, on_waiting=tell):
        if resume:
            played, missing = split_off_played(batch, jobs, lambda error: warn(str(error)))
            tell(f"{len(played)} of {total} episodes are already in {out}.")
            jobs = iter(missing)
        if ray:
            results = play_on_cluster(batch, jobs, ray)
        else:
            results = play_batch(batch, jobs, min(workers, total - len(played)))
        status = (lambda: "") if ray else batch.agent.status
        show_results(chain(played, results), total, as_json, log_format, status)
