"""The little that a report keeps of each recording."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple, Self

from curator_tui.catalog import Catalog
from curator_tui.errors import InputError
from curator_tui.play.verify import Verification, verify
from curator_tui.schema import Actor, Outcome, TaskKind
from curator_tui.study.participant import Participant, as_participant
from curator_tui.trajectory.events import Budgets, Note, Pause, StudyTag
from curator_tui.trajectory.reader import read_episodes
from curator_tui.trajectory.recording import Recording


class Who(NamedTuple):
    """Two episodes are one player's only if all of this agrees."""

    name: str
    actor: Actor
    settings: str
    participant: str


class Version(NamedTuple):
    task_id: str
    content_hash: str


@dataclass(frozen=True, slots=True)
class Episode:
    file: str
    id: str
    started: datetime
    who: Who
    task: Version
    kind: TaskKind
    seed: int
    attempt: int
    budgets: Budgets
    study: StudyTag | None
    app_version: str
    is_debug: bool
    is_branch: bool
    was_handed_over: bool
    by_model: bool
    was_worked_on: bool
    """It has an edit, a run or a hint."""
    outcome: Outcome | None
    score: float
    summary: str
    steps: int
    seconds: float
    hints: int
    pauses: int
    notes: tuple[str, ...]
    check: Verification | None

    @property
    def is_person(self) -> bool:
        return self.who.actor == "human"

    @property
    def solved(self) -> bool:
        return self.score == 1

    @classmethod
    def of(cls, recording: Recording, check: Verification | None = None) -> Self:
        start, end, steps = recording.start, recording.end, recording.steps
        player, study, hints = start.player, start.labels.study, len(recording.hints)
        if end and not 0 <= end.score <= 1:
            raise InputError(f"score: {end.score:g} is not from 0 to 1", recording.path)
        settings = json.dumps(player.settings, sort_keys=True)
        return cls(
            file=str(recording.path),
            id=start.episode_id,
            started=_moment(recording),
            who=Who(player.name, player.actor, settings, (study and study.participant) or ""),
            task=Version(start.task_id, start.task.content_hash),
            kind=start.task.kind,
            seed=start.seed,
            attempt=start.labels.attempt,
            budgets=start.budgets,
            study=study,
            app_version=start.app_version,
            is_debug=start.labels.debug,
            is_branch=start.parent is not None,
            was_handed_over=any(other != player for other in recording.players[1:]),
            by_model=player.actor == "model" or any(step.actor == "model" for step in steps),
            was_worked_on=bool(hints) or any(step.edit or step.run for step in steps),
            outcome=end.outcome if end else None,
            score=end.score if end else 0.0,
            summary=end.summary if end and end.outcome == "error" else "",
            steps=len(steps),
            seconds=recording.seconds,
            hints=hints,
            pauses=sum(isinstance(event, Pause) and event.paused for event in recording.events),
            notes=tuple(event.text for event in recording.events if isinstance(event, Note)),
            check=check,
        )


@dataclass(frozen=True)
class Replaying:
    """How `--verify` finds and runs tasks."""

    task_paths: tuple[Path, ...] = ()
    allow_unconfined: bool = False


@dataclass
class Found:
    """What some files hold."""

    episodes: list[Episode] = field(default_factory=list)
    participants: list[Participant] = field(default_factory=list)
    damaged: list[tuple[str, str]] = field(default_factory=list)
    """Each file, and what is wrong with it."""

    def add(self, other: Self) -> None:
        self.episodes += other.episodes
        self.participants += other.participants
        self.damaged += other.damaged


def read_files(files: Iterable[Path], replaying: Replaying | None = None) -> Found:
    found = Found()
    for file in files:
        _read_into(found, file, replaying)
    return found


def _read_into(found: Found, file: Path, replaying: Replaying | None) -> None:
    def damaged(error: InputError) -> None:
        line = f"line {error.line}: " if error.line else ""
        found.damaged.append((str(file), line + error.cause))

    def introduced(fields: dict[str, Any]) -> None:
        found.participants.append(as_participant(fields, file))

    for recording in read_episodes(file, damaged, introduced):
        check = None
        if replaying and recording.end:
            check = verify(recording, _catalog(replaying.task_paths), replaying.allow_unconfined)
        try:
            found.episodes.append(Episode.of(recording, check))
        except InputError as error:
            damaged(error)


def _moment(recording: Recording) -> datetime:
    try:
        moment = datetime.fromisoformat(recording.start.started_at)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise InputError("started_at: is not an ISO 8601 time", recording.path) from None


@lru_cache(maxsize=1)
def _catalog(paths: tuple[Path, ...]) -> Catalog:
    return Catalog(paths)
