"""Play a recording again: to verify its score, to resume it, or to take over from a step."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from uuid import uuid4

from curator_tui.base.errors import InputError, UnknownTaskError
from curator_tui.core.catalog import Catalog
from curator_tui.core.episode import Episode, Transition
from curator_tui.core.formatting import same_program
from curator_tui.core.moves import Move, as_move
from curator_tui.core.recording import Budgets, End, Parent, Player, Recording, Step
from curator_tui.core.recording_files import Writer, read_recording
from curator_tui.core.schema import Grade, Outcome
from curator_tui.core.session import HUMAN, Session, edit_of, start_event
from curator_tui.core.task import Task
from curator_tui.core.trust import sandbox_for

_ENDED_BY_A_STEP = ("submitted", "out_of_steps")


def resume(path: Path, catalog: Catalog, *, allow_unconfined: bool = False) -> Session:
    """Go on with an unfinished episode, in the same file and under the same budgets.

    The session is already done if the process died between the last step and its `end`.
    """
    check_unfinished(read_recording(path))
    writer = Writer(path)
    try:
        recording = read_recording(path)  # Again, now that nobody else can be adding to it.
        check_unfinished(recording)
        task, steps = recorded_task(recording, catalog), recording.steps
        episode = _restore(recording, task, steps, recording.start.budgets, allow_unconfined)
        session = Session(episode, recording, writer := writer.continuing(recording))
        if _was_submitted(recording):
            session.end("submitted")
        elif episode.steps_left == 0:
            session.end("out_of_steps")
    except BaseException:
        writer.close()
        raise
    return session


def resume_after_error(
    failed: Recording, catalog: Catalog, *, record_to: Path, allow_unconfined: bool = False
) -> Session:
    """Go on, in a new recording, from the last step of an episode that ended in an error."""
    task, budgets = recorded_task(failed, catalog), failed.start.budgets
    episode = _restore(failed, task, failed.steps, budgets, allow_unconfined)
    start = failed.start.model_copy(update={"episode_id": str(uuid4())})
    return Session.recorded_anew(episode, Recording(start, failed.events[:-1]), record_to)


def take_over(
    parent: Recording,
    step: int,
    catalog: Catalog,
    *,
    record_to: Path | None,
    player: Player = HUMAN,
    allow_unconfined: bool = False,
) -> Session:
    """Start a new recording, with no budget, from the first `step` steps of another.

    The step that ended the parent is left out, so that there is something left to play.
    """
    step = max(0, min(step, len(parent.steps) - _was_ended_by_a_step(parent)))
    task, budgets = recorded_task(parent, catalog), Budgets(hints=parent.start.budgets.hints)
    episode = _restore(parent, task, parent.steps[:step], budgets, allow_unconfined)
    old = parent.start
    fresh = Episode.reset(
        episode.instance, episode.sandbox, old.observation.steps_left, old.commands
    )
    start = start_event(task, old.seed, fresh, old.player, budgets, old.labels)
    start = start.model_copy(update={"parent": Parent(episode_id=old.episode_id, step=step)})
    session = Session.recorded_anew(episode, Recording(start, parent.events_until(step)), record_to)
    session.hand_to(player)
    return session


def recorded_task(recording: Recording, catalog: Catalog) -> Task:
    """The very task that was played; an `InputError` if it is missing or has changed."""
    start = recording.start
    try:
        task = catalog.by_id(start.task_id, start.task.content_hash)
    except UnknownTaskError:
        cause = f"its task, {start.task_id}, is missing; add it with --tasks"
        raise InputError(cause, recording.path) from None
    if task.content_hash != start.task.content_hash:
        cause = f"its task, {start.task_id}, has changed since it was recorded"
        cause += "; if it was a task of your own, add that with --tasks"
        raise InputError(cause, recording.path)
    return task


def replay_step(episode: Episode, step: Step) -> Transition:
    return episode.step(_move_of(step), step.edit.text if step.edit else None)


def edit_difference(step: Step, result: Transition) -> str | None:
    if edit_of(result.effect) == step.edit:
        return None
    return f"step {step.number}: the recorded file is not what its edit gives"


def _move_of(step: Step) -> Move:
    return as_move(step.action) if step.invalid is None else Move(step.action, None, step.invalid)


def _restore(
    recording: Recording, task: Task, steps: Sequence[Step], budgets: Budgets, unconfined: bool
) -> Episode:
    sandbox = sandbox_for(recording, unconfined)
    instance = task.instance(recording.start.seed)
    episode = Episode.reset(instance, sandbox, budgets.steps, recording.start.commands)
    if recording.start.labels.debug and episode.workspace.code != recording.start.code:
        cause = "it began from code chosen in `task debug`, so it cannot be played on"
        raise InputError(cause, recording.path)
    if budgets.steps is not None and len(steps) > budgets.steps:
        raise InputError("it has more steps than its budget allows", recording.path)
    last_run = next((step for step in reversed(steps) if step.run), None)
    for step in steps:
        # Every run starts afresh, so only the edits and the last run leave a trace.
        if step.edit is None and step is not last_run:
            episode = episode.passing_over(_move_of(step))
            continue
        result = replay_step(episode, step)
        if difference := edit_difference(step, result):
            raise InputError(difference, recording.path)
        episode = result.episode
    return episode


def check_unfinished(recording: Recording) -> None:
    if recording.end:
        cause = "this episode has ended; open it with `replay` to take over from a step"
        raise InputError(cause, recording.path)


def _was_ended_by_a_step(recording: Recording) -> bool:
    return _was_submitted(recording) or len(recording.steps) == recording.start.budgets.steps


def _was_submitted(recording: Recording) -> bool:
    controls, steps = recording.start.controls, recording.steps
    return bool(steps) and controls.is_last(controls.read(_move_of(steps[-1])))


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
    sandbox = sandbox_for(recording, allow_unconfined)
    episode = Episode.reset(instance, sandbox, start.budgets.steps, start.commands)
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
