"""What a workshop stores about each visitor, which reports and withdrawal read too.

visitors/007/visitor.json   a name, and a digest of the cookie that stands for it
visitors/007/recordings/    their episodes (in a study: study/)
visitors/007/state/         their unsaved text and their theme
ids/007.json                the id that their link carried, if they came by one
"""

import json
import os
import shutil
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from curator_tui.base.atomic_write import atomic_write
from curator_tui.base.errors import CuratorError
from curator_tui.base.file_lock import lock
from curator_tui.core.schema import Strict
from curator_tui.data import read_json, validated
from curator_tui.study.folders import writing_to

KEYS_FILE = "workshop.json"
VISITOR_FILE = "visitor.json"
IDS = "ids"

_APP_EXIT_SECONDS = 30


class Visitor(Strict):
    format: Literal[1]
    seat: int
    name: str
    token_digest: str
    removed: bool = False

    @property
    def id(self) -> str:
        return self.token_digest[:12]


class _LinkId(Strict):
    format: Literal[1]
    id: str


@dataclass(frozen=True)
class Seat:
    """One visitor's files."""

    folder: Path

    @classmethod
    def numbered(cls, workshop: Path, number: int) -> Self:
        return cls(workshop / "visitors" / f"{number:03}")

    @classmethod
    def all_in(cls, workshop: Path) -> list[Self]:
        seats = [cls(file.parent) for file in workshop.glob(f"visitors/*/{VISITOR_FILE}")]
        return sorted(seats, key=lambda seat: (len(seat.folder.name), seat.folder.name))

    @classmethod
    def around(cls, progress: Path) -> Self | None:
        """The seat that holds this participant's folder, even if a withdrawal was cut short."""
        seat = cls(progress.resolve().parent)
        above = seat.folder.parent
        in_workshop = above.name == "visitors" and above.with_name(KEYS_FILE).is_file()
        return seat if seat.study == progress.resolve() and (seat.is_taken or in_workshop) else None

    @property
    def visitor_file(self) -> Path:
        return self.folder / VISITOR_FILE

    @property
    def id_file(self) -> Path:
        return self.folder.resolve().parent.parent / IDS / f"{self.folder.resolve().name}.json"

    @property
    def recordings(self) -> Path:
        return self.folder / "recordings"

    @property
    def study(self) -> Path:
        """It exists from the moment of consent."""
        return self.folder / "study"

    @property
    def is_taken(self) -> bool:
        return self.visitor_file.is_file()

    def read_visitor(self) -> Visitor:
        return validated(Visitor, read_json(self.visitor_file), self.visitor_file)

    def write_visitor(self, visitor: Visitor) -> None:
        write_record(self.visitor_file, visitor)

    def read_link_id(self) -> str | None:
        file = self.id_file
        return validated(_LinkId, read_json(file), file).id if file.exists() else None

    def write_link_id(self, link_id: str) -> None:
        write_record(self.id_file, _LinkId(format=1, id=link_id))

    def occupy(self) -> None:
        """For the visitor's app, which then holds the folder until its process ends."""
        self.folder.mkdir(parents=True, exist_ok=True)
        lock(os.open(self.folder, os.O_RDONLY), wait=True)

    def erase(self) -> None:
        """A running workshop ends the app of a seat that is no longer taken; this waits for it."""
        try:
            self.id_file.unlink(missing_ok=True)
            self.visitor_file.unlink(missing_ok=True)
            if self.folder.exists():
                self._wait_for_app()
                shutil.rmtree(self.folder)
        except OSError as error:
            raise CuratorError(f"{error.filename}: cannot be deleted: {error.strerror}") from None

    def _wait_for_app(self) -> None:
        if os.name == "nt":  # A folder cannot be opened there, and no workshop runs there.
            return
        deadline, descriptor = time.monotonic() + _APP_EXIT_SECONDS, os.open(self.folder, 0)
        try:
            while not lock(descriptor):
                if time.monotonic() > deadline:
                    raise CuratorError(f"{self.folder}: is in use; stop the workshop and try again")
                time.sleep(0.1)
        finally:
            os.close(descriptor)


def write_record(path: Path, record: Strict) -> None:
    """Only the host's account may read it."""
    with writing_to(path.parent):
        path.parent.mkdir(parents=True, exist_ok=True)
        text = json.dumps(record.model_dump(), indent=2) + "\n"
        atomic_write(path, text.encode("ascii"), mode=0o600)
