"""Which episodes, and which of their steps, are worth learning from."""

from fnmatch import fnmatchcase

from curator_tui.core.recording import Recording, Step
from curator_tui.export.options import ExportOptions


def identity(recording: Recording) -> str:
    """The same for copies of one episode. A server's clients choose their ids, and reuse them."""
    start = recording.start
    return ascii((start.episode_id, start.started_at, start.task_id, start.seed))


def why_unusable(recording: Recording, options: ExportOptions) -> str | None:
    """What keeps an episode out even as the worse half of a pair."""
    start, study = recording.start, recording.start.labels.study
    if start.labels.debug:
        return "an author's debug run"
    if study and not study.training_consent:
        return "no consent to training"
    if options.tasks and not any(_is_named(start.task_id, name) for name in options.tasks):
        return "another task (--task)"
    return None if recording.steps else "no steps"


def why_unscored(recording: Recording) -> str | None:
    if recording.end is None:
        return "unfinished"
    return "ended in an error" if recording.end.outcome == "error" else None


def why_unwanted(recording: Recording, options: ExportOptions) -> str | None:
    """What keeps an episode from being an example to follow, apart from its score."""
    if options.actors and not any(step.actor in options.actors for step in _own_steps(recording)):
        return "another actor (--actor)"
    if recording.hints and not options.allow_hints:
        return "took a hint (--no-hints)"
    if not options.allow_mistakes and has_mistakes(recording):
        return "holds a mistake (--no-mistakes)"
    return None


def why_too_low(recording: Recording, options: ExportOptions) -> str | None:
    lowest = options.lowest_score
    if score_of(recording) >= lowest:
        return None
    return "not solved (--min-score)" if lowest == 1 else f"scored below {lowest:g} (--min-score)"


def why_left_out(recording: Recording, options: ExportOptions) -> str | None:
    return (
        why_unusable(recording, options)
        or why_unscored(recording)
        or why_unwanted(recording, options)
        or why_too_low(recording, options)
    )


def score_of(recording: Recording) -> float:
    return float(recording.end.score) if recording.end else 0.0


def _own_steps(recording: Recording) -> list[Step]:
    """All steps but an agent's that a person later took over from."""
    steps = recording.steps
    last_human = max((step.number for step in steps if step.actor == "human"), default=0)
    return [step for step in steps if step.actor == "human" or step.number > last_human]


def target_numbers(recording: Recording, options: ExportOptions) -> set[int]:
    """The numbers of the steps that a model should learn to take."""
    return {
        step.number
        for step in _own_steps(recording)
        if not step.refused and (not options.actors or step.actor in options.actors)
    }


def has_mistakes(recording: Recording) -> bool:
    return sum(not step.refused for step in _own_steps(recording)) < len(recording.steps)


def _is_named(task_id: str, name: str) -> bool:
    return task_id == name or fnmatchcase(task_id, name)
