"""Read recordings into the results that a report needs, and name their players and tasks."""

import hashlib
import json
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from posixpath import normpath
from sys import intern
from typing import Any, NamedTuple, Self, TypeVar

from curator_tui.base.errors import InputError
from curator_tui.core.actions import BASIC
from curator_tui.core.catalog import shared_catalog
from curator_tui.core.recording import Budgets, Note, Pause, Recording, StudyTag
from curator_tui.core.recording_files import read_episodes
from curator_tui.core.replay import Verification, verify
from curator_tui.core.schema import Actor, Outcome
from curator_tui.report import harbor
from curator_tui.study.participant import Participant, as_participant
from curator_tui.study.seats import Seat

_Thing = TypeVar("_Thing", bound=Hashable)


class PlayerKey(NamedTuple):
    """Identifies a player: two episodes have the same player only if every field agrees."""

    name: str
    actor: Actor
    settings: str
    participant: str
    """The id of a study's participant or of a workshop's visitor. Others have none."""
    commands: str = BASIC.name


class TaskVersion(NamedTuple):
    task_id: str
    content_hash: str


@dataclass(frozen=True, slots=True)
class EpisodeResult:
    """What a report keeps of one recording."""

    file: str
    id: str
    started: datetime
    who: PlayerKey
    task: TaskVersion
    kind: str
    seed: int
    attempt: int
    budgets: Budgets
    study: StudyTag | None
    app_version: str
    is_debug: bool
    setting: str | None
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
    has_doubtful_time_out: bool
    difficulty: str = ""
    family: str | None = None
    faults: tuple[str, ...] = ()
    verdicts: tuple[tuple[str, bool], ...] = ()
    """Each case class, and whether it passed."""
    tokens: tuple[int, int] | None = None
    """Of prompts and of completions, where the provider counted them."""
    habits: dict[str, bool] | None = None
    """None where there were no commands to take steps with."""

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
        name = player.name + " (folder)" * (start.labels.setting == "folder")
        return cls(
            file=str(recording.path),
            id=start.episode_id,
            started=_moment(recording),
            who=PlayerKey(name, player.actor, settings, _person_id(recording), start.commands),
            task=TaskVersion(start.task_id, start.task.content_hash),
            kind=start.task.kind,
            seed=start.seed,
            attempt=start.labels.attempt,
            budgets=start.budgets,
            study=study,
            app_version=start.app_version,
            is_debug=start.labels.debug,
            setting=start.labels.setting,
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
            has_doubtful_time_out=recording.has_doubtful_time_out,
            difficulty=start.task.difficulty,
            family=start.task.family,
            faults=(end and end.faults) or (),
            verdicts=tuple((intern(v.name), v.passed) for v in end.verdicts) if end else (),
            tokens=recording.tokens,
            habits=_habits(recording) if start.tools is None and not start.labels.setting else None,
        )


def _habits(recording: Recording) -> dict[str, bool]:
    steps = recording.steps
    data = {
        *recording.start.data,
        *(path for step in steps if step.run for path in step.run.outputs),
    }
    read = (s.action.get("filepath") for s in steps if s.command == "read_file" and not s.refused)
    asked = any(step.command == "run_python" for step in steps)
    work = [step for step in steps if step.edit or step.run]
    edits = (step for step in steps if step.action.get("command") == "search_and_replace")
    return {
        "looked at the data": asked or any(path and normpath(path) in data for path in read),
        "ran before submitting": bool(work and work[-1].run),
        "had an edit refused": any(step.refused for step in edits),
    }


@dataclass(frozen=True)
class Replaying:
    """How `--verify` finds and runs tasks."""

    task_paths: tuple[Path, ...] = ()
    allow_unconfined: bool = False


@dataclass
class Found:
    """The episodes, participants and damaged files found while reading."""

    episodes: list[EpisodeResult] = field(default_factory=list)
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

    is_trial = file.name == harbor.RESULT
    recordings = (
        harbor.read_trial(file, damaged) if is_trial else read_episodes(file, damaged, introduced)
    )
    for recording in recordings:
        check = None
        if replaying and recording.end:
            check = verify(
                recording, shared_catalog(replaying.task_paths), replaying.allow_unconfined
            )
        try:
            found.episodes.append(EpisodeResult.of(recording, check))
        except InputError as error:
            damaged(error)


def _person_id(recording: Recording) -> str:
    labels = recording.start.labels
    if labels.study or labels.visitor:
        return (labels.study.participant if labels.study else labels.visitor) or ""
    # Format 1 does not name the visitor, but a workshop's folder does.
    folder = recording.path.absolute().parent if recording.path else Path()
    seat = Seat(folder.parent)
    if folder == seat.recordings:
        with suppress(InputError):
            return seat.read_visitor().id
    return ""


def _moment(recording: Recording) -> datetime:
    try:
        moment = datetime.fromisoformat(recording.start.started_at)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        raise InputError("started_at: is not an ISO 8601 time", recording.path) from None


class Names:
    """Display names of players, groups and tasks. Namesakes get a suffix that tells them apart."""

    def __init__(self, counted: Sequence[EpisodeResult]) -> None:
        self.players = _distinct((one.who for one in counted), lambda who: who.name, _marks)
        self.tasks = _distinct((one.task for one in counted), lambda task: task.task_id, _hashes)
        studies = dict.fromkeys(_study_of(one) for one in counted if one.is_person)
        has_both = len({commands for *_, commands in studies}) > 1
        titles = _distinct(studies, lambda s: s[0] + f", commands={s[2]}" * has_both, _hashes)
        self._groups = {
            study: "people" if len(titles) == 1 and title != "folder" else f"people ({title})"
            for study, title in titles.items()
        }
        taken = {name for who, name in self.players.items() if who.actor != "human"}
        self._groups = {k: f"{v} (all)" if v in taken else v for k, v in self._groups.items()}
        self._models = {one.who for one in counted if one.by_model}

    def player(self, episode: EpisodeResult) -> str:
        return self.players.get(episode.who, episode.who.name)

    def task(self, episode: EpisodeResult) -> str:
        return self.tasks.get(episode.task, episode.task.task_id)

    def group(self, episode: EpisodeResult) -> str:
        """Each agent is its own group. The people of one study form one group."""
        return self._groups[_study_of(episode)] if episode.is_person else self.player(episode)

    def kind(self, episode: EpisodeResult) -> str:
        if episode.is_person:
            return "human"
        return "model" if episode.who in self._models else "script"


def _study_of(episode: EpisodeResult) -> tuple[str, str, str]:
    study, commands = episode.study, episode.who.commands
    if study:
        return study.name, study.content_hash, commands
    return "folder" if episode.setting == "folder" else "free play", "", commands


def _distinct(
    things: Iterable[_Thing],
    plain: Callable[[_Thing], str],
    suffixes: Callable[[list[_Thing]], list[str]],
) -> dict[_Thing, str]:
    namesakes = defaultdict(list)
    for thing in dict.fromkeys(things):
        namesakes[plain(thing)].append(thing)
    names: dict[_Thing, str] = {}
    for name, alike in namesakes.items():
        marks = suffixes(alike) if len(alike) > 1 else [""]
        names |= {thing: name + mark for thing, mark in zip(alike, marks, strict=True)}
    uses = Counter(names.values())  # Somebody may have chosen a name that ends like a suffix.
    return {
        thing: name if uses[name] == 1 else f"{name} #{_digest(thing)}"
        for thing, name in names.items()
    }


def _hashes(alike: Sequence[tuple[str, ...]]) -> list[str]:
    return [f"@{content_hash[:8]}" for _, content_hash, *_ in alike]


def _marks(alike: list[PlayerKey]) -> list[str]:
    """What sets each of these players apart from the others."""
    settings = [json.loads(who.settings) | {"commands": who.commands} for who in alike]
    keys = sorted({key for each in settings for key in each})
    varied = [key for key in keys if len({repr(each.get(key)) for each in settings}) > 1]
    actors_vary = len({who.actor for who in alike}) > 1
    marks = []
    for who, own in zip(alike, settings, strict=True):
        parts = [who.actor] * actors_vary + [f"id {who.participant}"] * bool(who.participant)
        parts += (f"{key}={own[key]!s:.12}" for key in varied if key in own)
        marks.append(f" ({', '.join(parts)})" if parts else "")
    return marks


def _digest(thing: object) -> str:
    return hashlib.sha256(ascii(thing).encode()).hexdigest()[:6]
