"""Finds every file that holds a participant's data, and deletes them."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from curator_tui.base.errors import CuratorError, InputError
from curator_tui.core.marks import marks_path
from curator_tui.core.recording_files import find_recordings
from curator_tui.data import read_json, read_json_lines
from curator_tui.study.folders import LOCK_FILE
from curator_tui.study.participant import without_unseen
from curator_tui.study.progress import RECORDINGS, STATE_FILE, lock_progress
from curator_tui.study.seats import VISITOR_FILE, Seat


@dataclass
class ParticipantFiles:
    """One participant's files."""

    id: str
    pseudonym: str
    files: list[Path] = field(default_factory=list)
    seats: list[Seat] = field(default_factory=list)
    """Their seats in workshops, in which everything is theirs."""
    link_ids: list[str] = field(default_factory=list)

    @property
    def folders(self) -> list[Path]:
        """The folders that hold their progress."""
        return [file.parent for file in self.files if file.name == STATE_FILE]

    def add(self, files: Iterable[Path]) -> None:
        known = {file.resolve() for file in self.files}
        self.files += [file for file in files if file.is_file() and file.resolve() not in known]

    def add_seat(self, seat: Seat) -> None:
        self.seats.append(seat)
        self.add(file for file in sorted(seat.folder.rglob("*")) if file.name != LOCK_FILE)
        self.add([seat.id_file])
        with suppress(InputError):  # A damaged file is deleted like any other.
            self.link_ids += filter(None, [seat.read_link_id()])


def find_participants(
    paths: Sequence[Path], on_unreadable: Callable[[Path], object]
) -> list[ParticipantFiles]:
    """Every participant below the paths. Only first lines are read, so damage hides few."""
    folders = [path for path in paths if path.is_dir()]
    states = [
        file for name in (STATE_FILE, VISITOR_FILE) for top in folders for file in top.rglob(name)
    ]
    found: dict[str, ParticipantFiles] = {}
    for file in {file.resolve(): file for file in [*states, *find_recordings(paths)]}.values():
        try:
            owner = _visitor(file) if file.name == VISITOR_FILE else _owner(_first_record(file))
        except InputError:
            on_unreadable(file)
            continue
        if owner:
            found.setdefault(owner[0], ParticipantFiles(*owner)).files.append(file)
    for person in found.values():
        person.add(_damaged_files(person.folders))
        own = [Seat(file.parent) for file in person.files if file.name == VISITOR_FILE]
        for seat in [*own, *filter(None, map(Seat.around, person.folders))]:
            person.add_seat(seat)
        person.add([marks_path(file) for file in person.files])
    return list(found.values())


def choose(everyone: Sequence[ParticipantFiles], who: str | None) -> ParticipantFiles:
    """The participant of that pseudonym, id or link's id. With none, the only one that there is."""
    if not everyone:
        raise InputError("no participant's files were found")
    named = [one for one in everyone if who in (None, one.id, one.pseudonym, *one.link_ids)]
    named = named or [one for one in everyone if _plain(one.pseudonym) == _plain(str(who))]
    if len(named) == 1:
        return named[0]
    listed = ", ".join(f"{one.pseudonym} (id {one.id})" for one in (named or everyone)[:20])
    if named:
        raise InputError(f"that could be any of these, so name one by its id: {listed}")
    raise InputError(f"no participant is called {who!r}. Those found: {listed}")


def erase(person: ParticipantFiles) -> None:
    for seat in person.seats:
        seat.erase()
    for folder in person.folders:
        if (folder / LOCK_FILE).exists():
            lock_progress(folder).close()  # A study that is open would write the files again.
    locks = [folder / LOCK_FILE for folder in person.folders]
    # Last found first: marks and drafts name no owner, so a second try could not find them alone.
    for file in [*reversed(person.files), *locks]:
        try:
            file.unlink(missing_ok=True)
        except OSError as error:
            raise CuratorError(f"{file}: cannot be deleted: {error.strerror}") from None
    for folder in (path for own in person.folders for path in (own / RECORDINGS, own)):
        with suppress(OSError):  # It holds other files too.
            folder.rmdir()


def _plain(name: str) -> str:
    return without_unseen(name).casefold()


def _visitor(file: Path) -> tuple[str, str] | None:
    """A visitor who gave no consent. One who did is found by their `participant.json`."""
    seat = Seat(file.parent)
    if (seat.study / STATE_FILE).exists():
        return None
    visitor = seat.read_visitor()
    return visitor.id, visitor.name


def _first_record(file: Path) -> Any:
    if file.name == STATE_FILE:
        return read_json(file)
    return next((record for _, record in read_json_lines(file)), None)


def _owner(record: Any) -> tuple[str, str] | None:
    match record:
        case {"type": "participant", "id": str(id_), "pseudonym": str(name)}:
            return id_, name
        case {"labels": {"study": {"participant": str(id_)}}, "player": {"name": str(name)}}:
            return id_, name
        case {"labels": {"visitor": str(id_)}, "player": {"name": str(name)}}:
            return id_, name
    return None


def _damaged_files(folders: Iterable[Path]) -> Iterator[Path]:
    """Files in their folders that a kill or a full disk left too damaged to name an owner."""
    for folder in folders:
        yield from folder.glob(".*.part")
        yield from (folder / RECORDINGS).glob(".*.part")
        for file in (folder / RECORDINGS).glob("*.jsonl*"):
            try:
                _first_record(file)
            except InputError:
                yield file
