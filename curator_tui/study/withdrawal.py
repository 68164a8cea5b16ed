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
from curator_tui.study.progress import RECORDINGS, STATE_FILE, lock_progress


@dataclass
class ParticipantFiles:
    """One participant's files."""

    id: str
    pseudonym: str
    files: list[Path] = field(default_factory=list)
    whole_folders: list[Path] = field(default_factory=list)
    """Folders in which everything is theirs."""

    @property
    def folders(self) -> list[Path]:
        """The folders that hold their progress."""
        return [file.parent for file in self.files if file.name == STATE_FILE]

    def add(self, files: Iterable[Path]) -> None:
        known = {file.resolve() for file in self.files}
        self.files += [file for file in files if file.is_file() and file.resolve() not in known]

    def add_whole(self, folder: Path) -> None:
        self.whole_folders.append(folder)
        self.add(file for file in sorted(folder.rglob("*")) if file.name != LOCK_FILE)


def find_participants(
    paths: Sequence[Path], on_unreadable: Callable[[Path], object]
) -> list[ParticipantFiles]:
    """Every participant below the paths. Only first lines are read, so damage hides few."""
    states = [state for path in paths if path.is_dir() for state in path.rglob(STATE_FILE)]
    found: dict[str, ParticipantFiles] = {}
    for file in {file.resolve(): file for file in [*find_recordings(paths), *states]}.values():
        try:
            owner = _owner(_first_record(file))
        except InputError:
            on_unreadable(file)
            continue
        if owner:
            found.setdefault(owner[0], ParticipantFiles(*owner)).files.append(file)
    for person in found.values():
        person.add(_damaged_files(person.folders))
        person.add([marks_path(file) for file in person.files])
    return list(found.values())


def choose(everyone: Sequence[ParticipantFiles], who: str | None) -> ParticipantFiles:
    """The participant of that pseudonym or id. With neither, the only one that there is."""
    if not everyone:
        raise InputError("no participant's files were found")
    named = [one for one in everyone if who is None or who in (one.id, one.pseudonym)]
    named = named or [one for one in everyone if one.pseudonym.casefold() == str(who).casefold()]
    if len(named) == 1:
        return named[0]
    listed = ", ".join(f"{one.pseudonym} (id {one.id})" for one in (named or everyone)[:20])
    if named:
        raise InputError(f"that could be any of these, so name one by its id: {listed}")
    raise InputError(f"no participant is called {who!r}. Those found: {listed}")


def erase(person: ParticipantFiles) -> None:
    for folder in person.folders:
        if (folder / LOCK_FILE).exists():
            lock_progress(folder).close()  # A study that is open would write the files again.
    locks = [folder / LOCK_FILE for folder in person.folders]
    for file in [*person.files, *locks]:
        try:
            file.unlink(missing_ok=True)
        except OSError as error:
            raise CuratorError(f"{file}: cannot be deleted: {error.strerror}") from None
    emptied = [path for folder in person.folders for path in (folder / RECORDINGS, folder)]
    for folder in person.whole_folders:
        emptied += [*sorted(folder.rglob("*"), reverse=True), folder]
    for folder in emptied:
        with suppress(OSError):  # It holds other files too.
            folder.rmdir()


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
