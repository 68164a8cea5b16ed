"""A batch's results: a table, JSON Lines, or the earlier environment's log lines."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum

from curator_tui.batch.episodes import EpisodeResult
from curator_tui.cli.output import print_json, print_table, progress_bar, say, tell, warn
from curator_tui.errors import CuratorError
from curator_tui.trajectory.reader import read_recording
from curator_tui.trajectory.recording import Recording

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
    results: Iterable[EpisodeResult], total: int, as_json: bool, log_format: LogFormat
) -> None:
    """Print results as they come. Raises if an episode ended in an error."""
    by_task: defaultdict[str, _Tally] = defaultdict(_Tally)
    overall = _Tally()
    try:
        with progress_bar("Playing", total) as advance:
            for result in results:
                by_task[result.task_id].add(result)
                overall.add(result)
                _print_episode(result, as_json, log_format)
                advance()
    except KeyboardInterrupt:
        tell(f"Stopped after {overall.episodes} of {total} episodes. {_HOW_TO_GO_ON}")
        raise
    finally:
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
        error = step.reward.reason.partition(";")[0] if failed else "null"
        reward = f"{step.reward.value:.2f}"
        yield f"[STEP] step={step.number} action={action} reward={reward} done={done} error={error}"
    rewards = ",".join(f"{step.reward.value:.2f}" for step in recording.steps)
    success = json.dumps(result.score == 1)
    yield f"[END] success={success} steps={result.steps} score={result.score:.3f} rewards={rewards}"
