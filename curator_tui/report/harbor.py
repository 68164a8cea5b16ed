"""Read the trials of a Harbor job on tasks that `task export` wrote.

A trial's verifier leaves a recording, which names the instance. Harbor's `result.json` beside it
says who played, for how long, and whether the reward counts.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path

from pydantic import BaseModel

from curator_tui.base.errors import InputError
from curator_tui.core.recording import Player, Recording
from curator_tui.core.recording_files import find_recordings, read_recording
from curator_tui.data import read_json, validated

RESULT = "result.json"
_SCRIPTED_AGENTS = ("oracle", "nop")


class _Model(BaseModel):
    name: str
    provider: str | None = None


class _Agent(BaseModel):
    name: str
    version: str = ""
    model_info: _Model | None = None


class _Timing(BaseModel):
    started_at: datetime
    finished_at: datetime | None = None


class _Failure(BaseModel):
    exception_type: str


class _Verdict(BaseModel):
    rewards: dict[str, float] | None = None


class _Trial(BaseModel):
    """The fields of Harbor's trial result that a report needs."""

    agent_info: _Agent
    agent_execution: _Timing | None = None
    verifier_result: _Verdict | None = None
    exception_info: _Failure | None = None
    reward_valid: bool = True


def find_results(paths: Iterable[Path]) -> list[Path]:
    """Recordings and trial results. What else a trial's folder holds is an agent's, not ours."""
    paths = list(paths)
    trials = dict.fromkeys(trial for path in paths for trial in _trials_below(path))
    recordings = (file for file in find_recordings(paths) if trials.keys().isdisjoint(file.parents))
    return [*recordings, *(trial / RESULT for trial in trials)]


def _trials_below(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        if RESULT in names and "trial.log" in names:
            folders.clear()
            yield Path(parent)


def read_trial(path: Path, on_damaged: Callable[[InputError], object]) -> Iterator[Recording]:
    """The verifier's recording, as the agent's. Its steps still replay."""
    try:
        yield _recording_of(path)
    except InputError as error:
        on_damaged(error)


def _recording_of(path: Path) -> Recording:
    trial = validated(_Trial, read_json(path), path)
    failure = trial.exception_info.exception_type if trial.exception_info else "no reward"
    if not (files := sorted(path.parent.glob("verifier/*.jsonl"))):
        raise InputError(f"this Harbor trial was not graded by curator-tui ({failure})", path)
    recording = read_recording(files[-1])
    rewards = (trial.verifier_result and trial.verifier_result.rewards) or {}
    if end := recording.end:
        changes: dict[str, object] = {"seconds": _seconds(trial.agent_execution)}
        if not (rewards and trial.reward_valid):
            changes |= {"outcome": "error", "score": 0.0, "summary": f"Harbor: {failure}"}
        elif rewards.get("reward") != end.score:
            raise InputError(f"its reward is not the score in {files[-1].name}", path)
        recording.events[-1] = end.model_copy(update=changes)
    recording.start = recording.start.model_copy(update={"player": _player(trial.agent_info)})
    return recording


def _seconds(timing: _Timing | None) -> float:
    if timing is None or timing.finished_at is None:
        return 0.0
    return max(timing.finished_at.timestamp() - timing.started_at.timestamp(), 0.0)


def _player(agent: _Agent) -> Player:
    info = agent.model_info
    model = "/".join(filter(None, (info.provider, info.name))) if info else ""
    parts = ("harbor", agent.name, model)
    return Player(
        name=":".join(filter(None, parts)),
        actor="script" if agent.name in _SCRIPTED_AGENTS else "model",
        settings={"version": agent.version},
    )
