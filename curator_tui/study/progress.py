"""One participant's progress in a study, stored in one folder so that they can stop and resume.

participant.json             consent, seat and answers
recordings/                  an episode for each task that was begun
participant-ID.jsonl.gz      all of the above in one file, to send in
"""

import gzip
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from curator_tui.base.atomic_write import atomic_write
from curator_tui.base.errors import CuratorError, InputError, RecordingError
from curator_tui.core.catalog import Catalog
from curator_tui.core.recording import Budgets, Labels, Player, Recording
from curator_tui.core.recording_files import Writer, encode, read_recordings
from curator_tui.core.replay import resume
from curator_tui.core.session import Session
from curator_tui.core.task import Task
from curator_tui.data import read_json
from curator_tui.sandbox import shared_sandbox
from curator_tui.study.definition import Study, assignment, pinned_tasks
from curator_tui.study.folders import lock_folder, writing_to
from curator_tui.study.participant import Participant, as_participant

STATE_FILE = "participant.json"
RECORDINGS = "recordings"


@dataclass(frozen=True)
class Item:
    """A task on a participant's list."""

    task: Task
    seed: int
    position: int | None
    """From 1. The practice has none."""
    status: Literal["waiting", "begun", "done", "lost"]
    recording: Recording | None

    @property
    def is_open(self) -> bool:
        return self.status in ("waiting", "begun")


class Progress:
    """A participant's folder. Nothing is written before `enrol`, which locks it until `close`."""

    def __init__(self, study: Study, folder: Path, catalog: Catalog) -> None:
        self.study, self.folder, self._catalog = study, folder, catalog
        self.tasks = pinned_tasks(study, catalog)
        self.participant = read_participant(folder)
        self._lock: Writer | None = None
        if self.participant:
            if self.participant.study.content_hash != study.content_hash:
                cause = (
                    "holds progress in another study, or in this one before it was edited. "
                    "Go on with the study file that you began with, or choose another --out"
                )
                raise InputError(cause, folder)
            self._take_lock()

    @property
    def person(self) -> Participant:
        if self.participant is None:
            raise CuratorError("Nothing can be played before consent is given.")
        return self.participant

    @property
    def file_to_send(self) -> Path:
        return self.folder / f"participant-{self.person.id}.jsonl.gz"

    def enrol(self, pseudonym: str, *, training_consent: bool, seat: int | None = None) -> None:
        self._take_lock()
        if read_participant(self.folder):
            raise CuratorError(f"{self.folder}: somebody has joined in this folder already")
        self._save(Participant.new(self.study, pseudonym, training_consent, seat))

    def answer(self, question_id: str, text: str) -> None:
        self._update(answers=self.person.answers | {question_id: text})

    def items(self) -> list[Item]:
        """The practice, then the scored tasks in this participant's order."""
        recordings, practice = self._recordings(), self.study.practice
        items = [self._item(practice.id, practice.seeds[0], None, recordings)] if practice else []
        for position, (task_id, seed) in enumerate(assignment(self.study, self.person.seat), 1):
            items.append(self._item(task_id, seed, position, recordings))
        return items

    def next_item(self) -> Item | None:
        return next((item for item in self.items() if item.is_open), None)

    @property
    def finished(self) -> bool:
        return self.next_item() is None and not self.person.unanswered("after")

    def play_next(self, *, trusted: bool = True) -> Session:
        """Begin the next task, or go on with it. Code that is not `trusted` must be confined."""
        item, sandbox = self.next_item(), shared_sandbox(trusted=trusted)
        if item is None:
            raise CuratorError("Every task of this study has been played.")
        if item.status == "begun" and item.recording and item.recording.path:
            return resume(item.recording.path, self._catalog, allow_unconfined=trusted)
        person, is_practice = self.person, item.position is None
        own = {
            "practice": is_practice,
            "training_consent": person.training_consent,
            "participant": person.id,
            "position": item.position,
        }
        session = Session.start(
            item.task,
            item.seed,
            sandbox=sandbox,
            record_to=self.folder / RECORDINGS,
            player=Player(name=person.pseudonym, actor="human"),
            budgets=self.budgets_of(item),
            labels=Labels(study=self.study.tag.model_copy(update=own)),
            commands=self.study.commands,
        )
        try:
            self._update(begun=(*person.begun, item.task.info.id))
        except CuratorError:
            session.close()
            raise
        return session

    def budgets_of(self, item: Item) -> Budgets:
        is_practice = item.position is None
        return Budgets() if is_practice else self.study.budgets_for(item.task, person=True)

    def pack(self) -> Path:
        """Write the file to send in, with all that has been played so far."""
        parts = [json.dumps(self.person.model_dump(mode="json")).encode("ascii") + b"\n"]
        parts += (encode([one.start, *one.events]) for one in self._recordings())
        with writing_to(self.folder):
            atomic_write(self.file_to_send, gzip.compress(b"".join(parts), 6, mtime=0))
        return self.file_to_send

    def close(self) -> None:
        if self._lock:
            self._lock.close()
            self._lock = None

    def _item(self, task_id: str, seed: int, position: int | None, found: list[Recording]) -> Item:
        task, tries = self.tasks[task_id], [one for one in found if one.start.task_id == task_id]
        for recording in tries:
            if not recording.end or recording.end.outcome != "error":
                return Item(task, seed, position, "done" if recording.end else "begun", recording)
        # Only an error, which is never the player's doing, earns another try.
        is_lost = self.person.begun.count(task_id) > len(tries)
        return Item(task, seed, position, "lost" if is_lost else "waiting", None)

    def _recordings(self) -> list[Recording]:
        folder = self.folder / RECORDINGS
        found = read_recordings([folder] if folder.is_dir() else [], lambda _: None)
        own = (
            recording
            for recording in found
            if (tag := recording.start.labels.study)
            and tag.participant == self.person.id
            and not recording.start.parent
        )
        return sorted(own, key=lambda recording: recording.start.started_at)

    def _update(self, **changes: Any) -> None:
        self._save(self.person.model_copy(update=changes))

    def _save(self, participant: Participant) -> None:
        text = json.dumps(participant.model_dump(mode="json"), indent=2) + "\n"
        with writing_to(self.folder):
            atomic_write(self.folder / STATE_FILE, text.encode("ascii"))
        self.participant = participant

    def _take_lock(self) -> None:
        if self._lock is None:
            self._lock = lock_progress(self.folder)


def read_participant(folder: Path) -> Participant | None:
    path = folder / STATE_FILE
    return as_participant(read_json(path), path) if path.exists() else None


def lock_progress(folder: Path) -> Writer:
    return lock_folder(folder, RecordingError(f"{folder}: this study is open in another window"))
