"""Replay a recording, and check that it earns what it says."""

import math
from dataclasses import dataclass
from typing import Literal

from curator_tui.catalog import Catalog
from curator_tui.engine.episode import Episode, Transition
from curator_tui.engine.formatting import same_program
from curator_tui.errors import InputError
from curator_tui.play.replay import edit_difference, recorded_task, replay_step
from curator_tui.play.trust import sandbox_for
from curator_tui.schema import Grade, Outcome
from curator_tui.trajectory.events import End, Step
from curator_tui.trajectory.recording import Recording

_ENDED_BY_A_STEP = ("submitted", "out_of_steps")


@dataclass(frozen=True)
class Verification:
    status: Literal["verified", "differs", "unverifiable", "unfinished"]
    detail: str


def verify(recording: Recording, catalog: Catalog, allow_unconfined: bool = False) -> Verification:
    start = recording.start
    try:
        instance = recorded_task(recording, catalog).instance(start.seed)
    except InputError as error:
        return Verification("unverifiable", error.cause)
    episode = Episode.reset(instance, sandbox_for(recording, allow_unconfined), start.budgets.steps)
    if not _starts_alike(recording, episode):
        return Verification("differs", "the starting code is not the task's")
    ending: tuple[Outcome, Grade] | None = None
    doubt: Verification | None = None
    for step in recording.steps:
        if ending:
            return Verification("differs", f"step {step.number} comes after the episode's end")
        result = replay_step(episode, step)
        episode, ending = result.episode, result.ending
        if found := _compare_step(step, result, recording.end):
            if found.status == "differs":
                return found
            doubt = doubt or found
    if recording.end is None:
        return doubt or Verification("unfinished", "its steps replay, but it has no end")
    verdict = _compare_end(recording.end, ending, episode)
    return verdict if verdict.status == "differs" else doubt or verdict


def _starts_alike(recording: Recording, episode: Episode) -> bool:
    recorded, actual = recording.start.code, episode.workspace.code
    return recorded.keys() == actual.keys() and all(
        same_program(actual[path], text) for path, text in recorded.items()
    )


def _compare_step(step: Step, result: Transition, end: End | None) -> Verification | None:
    if difference := edit_difference(step, result):
        return Verification("differs", difference)
    run = result.effect.run
    if step.run and run and (step.run.ending == "timed_out") != (run.ending == "timed_out"):
        return Verification("unverifiable", f"step {step.number} timed out in only one of the runs")
    reward = result.reward.value
    if result.ending and end and end.timed_out != result.ending[1].timed_out:
        reward = result.effect.reward + end.score  # The score is judged with the end.
    if not math.isclose(reward, step.reward.value, abs_tol=1e-9):
        detail = f"step {step.number} earns {reward:g}, but {step.reward.value:g} is recorded"
        return Verification("differs", detail)
    return None


def _compare_end(end: End, ending: tuple[Outcome, Grade] | None, episode: Episode) -> Verification:
    if ending and ending[0] != end.outcome:
        return Verification("differs", f"it ends as {ending[0]}, but {end.outcome} is recorded")
    if not ending and end.outcome in _ENDED_BY_A_STEP:
        return Verification("differs", f"{end.outcome} is recorded, but no step ends the episode")
    if ending:
        grade = ending[1]
    else:
        grade = episode.grade() if end.outcome == "out_of_time" else Grade(score=0, summary="")
    if math.isclose(grade.score, end.score, abs_tol=1e-9):
        return Verification("verified", f"score {grade.score:.2f}")
    # A time-out can only explain the lower score of the two.
    if grade.timed_out != end.timed_out and grade.timed_out == (grade.score < end.score):
        return Verification("unverifiable", "grading timed out in only one of the runs")
    return Verification("differs", f"it scores {grade.score:g}, but {end.score:g} is recorded")
