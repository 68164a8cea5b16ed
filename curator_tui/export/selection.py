"""Which episodes, and which of their steps, are worth learning from."""

from collections.abc import Iterable
from fnmatch import fnmatchcase

from curator_tui.core.marks import read_marks
from curator_tui.core.recording import Note, Recording, Step
from curator_tui.export.options import ExportOptions


def apply_marks(recording: Recording, options: ExportOptions) -> str | None:
    """Bring a review's notes and marks into the recording. Returns why it is left out, if it is."""
    marks = read_marks(recording)
    recording.context_only = frozenset(marks.context_only)
    for step in recording.steps:
        if note := marks.notes.get(step.number):
            recording.events.insert(
                recording.events.index(step), Note(text=note, seconds=step.seconds)
            )
    if marks.verdict == "rejected":
        return "rejected in review"
    if options.accepted_only and marks.verdict != "accepted":
        return "not accepted in review (--accepted)"
    if options.tags and not set(options.tags) & set(marks.tags):
        return "not so tagged (--tag)"
    if marks.context_only and options.row_format.teaches_every_step:
        return "has a step marked as context only, which needs --format steps"
    return None


def why_unusable(recording: Recording, options: ExportOptions) -> str | None:
    """What keeps an episode out even as the worse half of a pair."""
    start, study = recording.start, recording.start.labels.study
    if start.labels.debug:
        return "an author's debug run"
    if start.labels.setting == "folder" and not options.row_format.archival:
        return "graded from a folder, so its steps are not the player's"
    if study and not study.training_consent:
        return "no consent to training"
    if options.tasks and not is_named(start.task_id, options.tasks):
        return "another task (--task)"
    is_wanted = options.include_test or is_named(start.task_id, options.hold_out)
    if start.task.split == "test" and not (is_wanted or options.row_format.archival):
        return "a test task (--include-test, or --hold-out)"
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


def reasoning_of(step: Step) -> str:
    """What a model thought before a step: set apart by its provider, or as a key of its JSON."""
    if step.reply is None:
        return ""
    arguments = step.reply.calls[0].arguments if step.reply.calls else None
    written = arguments.get("reasoning") if isinstance(arguments, dict) else None
    return step.reply.reasoning or (written if isinstance(written, str) else "")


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
        if not (step.refused or step.number in recording.context_only)
        and (not options.actors or step.actor in options.actors)
    }


def has_mistakes(recording: Recording) -> bool:
    return sum(not step.refused for step in _own_steps(recording)) < len(recording.steps)


def is_named(task_id: str, names: Iterable[str]) -> bool:
    return any(task_id == name or fnmatchcase(task_id, name) for name in names)
