"""Read recordings one at a time, and write the rows that they give.

A file appears whole or not at all, and never replaces a recording.
"""

import re
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from curator_tui.base.atomic_write import atomic_open
from curator_tui.base.errors import CuratorError, InputError
from curator_tui.core.recording import Note, Recording
from curator_tui.core.recording_files import read_episodes
from curator_tui.data import read_json_lines
from curator_tui.export import selection
from curator_tui.export.options import ExportOptions
from curator_tui.export.pairs import PairIndex
from curator_tui.export.spool import Spool
from curator_tui.export.summary import CARD_TITLE, Summary, dataset_card

_EPISODE_FILE = re.compile(r"episode-\d{6,}\.json")
_SECOND_COPY = "a second copy of an episode"


@dataclass(frozen=True)
class Destination:
    train: Path
    is_folder: bool
    dataset: Path | None = None
    """The folder for `datasets`, if that is what is written."""

    @classmethod
    def of(cls, output: Path, options: ExportOptions) -> Self:
        if options.as_dataset:
            return cls(output / "data" / "train.jsonl", is_folder=False, dataset=output)
        return cls(output, is_folder=options.row_format.archival)

    @property
    def validation(self) -> Path:
        if self.dataset:
            return self.train.with_stem("validation")
        return self._beside("validation" + ("" if self.is_folder else self.train.suffix))

    @property
    def card(self) -> Path:
        return self.dataset / "README.md" if self.dataset else self._beside("card.md")

    @property
    def is_stream(self) -> bool:
        """A pipe or a device, such as `/dev/stdout`, beside which nothing belongs."""
        path = self.train
        is_special = path.exists() and not (path.is_file() or path.is_dir())
        return is_special or path == Path("/dev/stdout")  # Even when it leads to a file.

    def check(self, has_validation: bool) -> None:
        if self.dataset and self.dataset.is_file():
            raise InputError("is a file, but --dataset writes a folder", self.dataset)
        if (
            self.dataset
            and self.card.is_file()
            and CARD_TITLE.encode() not in self.card.read_bytes()
        ):
            raise InputError(
                "is not an export's, and would be replaced; name another folder", self.card
            )
        if self.is_stream and has_validation:
            raise InputError("is not a file, so no validation file can go beside it", self.train)
        if self.is_folder and self.train.is_file():
            raise InputError("is a file, but this format writes a folder", self.train)
        if not self.is_folder and self.train.is_dir():
            raise InputError("is a folder; name a file, such as train.jsonl", self.train)
        if not self.is_folder and self.train.suffix.lower() in {".gz", ".parquet", ".csv", ".zip"}:
            raise InputError("an export is plain JSON Lines; end its name in .jsonl", self.train)
        for path in (self.train, self.validation):
            if _is_recording(path):
                raise InputError("is a recording, which an export would destroy", path)

    def write(self, path: Path, lines: Iterable[str]) -> int:
        """Returns how many rows were written."""
        return _write_documents(path, lines) if self.is_folder else write_lines(path, lines)

    def _beside(self, ending: str) -> Path:
        # A folder such as `.` has no name of its own.
        named = self.train if self.train.name not in {"", ".."} else self.train.resolve()
        return named.parent / f"{named.name if self.is_folder else named.stem}.{ending}"


def write_lines(path: Path, lines: Iterable[str]) -> int:
    path.parent.mkdir(parents=True, exist_ok=True)
    count = 0
    with atomic_open(path) as file:
        for line in lines:
            file.write(f"{line}\n".encode())
            count += 1
    return count


def _write_documents(folder: Path, documents: Iterable[str]) -> int:
    count = 0
    for count, document in enumerate(documents, 1):
        write_lines(folder / f"episode-{count:06}.json", [document])
    # What is left of a longer export would pass for part of this one.
    for path in folder.iterdir():
        if _EPISODE_FILE.fullmatch(path.name) and int(path.stem.partition("-")[2]) > count:
            path.unlink()
    return count


def _is_recording(path: Path) -> bool:
    if path.is_file():
        with suppress(InputError):
            for _, first in read_json_lines(path):
                return isinstance(first, dict) and first.get("type") == "start"
    return False


def export(
    files: Iterable[Path],
    output: Path,
    options: ExportOptions,
    on_warning: Callable[[str], object],
) -> Summary:
    """Raises a `CuratorError` that says why, and writes nothing, when no row is left."""
    destination = Destination.of(output, options)
    summary = Summary(options)
    try:
        destination.check(options.has_validation)
        # With no name, SQLite keeps a small cache in memory and the rest in a temporary file.
        with closing(sqlite3.connect("")) as database:
            spool = Spool(database, options, summary)
            recordings = _read(files, destination, summary, on_warning)
            if options.row_format.pair_row:
                _spool_pairs(recordings, PairIndex(database, options), spool, summary)
            else:
                _spool_episodes(recordings, spool, summary)
            _write(spool, destination, summary)
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", None) or error
        raise CuratorError(f"{output}: cannot be written: {cause}") from None
    if not options.has_validation and destination.validation.exists():
        on_warning(f"{destination.validation} is from an earlier export, and may overlap this one")
    return summary


def _read(
    files: Iterable[Path],
    destination: Destination,
    summary: Summary,
    on_warning: Callable[[str], object],
) -> Iterator[Recording]:
    earlier_output = {destination.train.resolve(), destination.validation.resolve()}

    def skip(error: InputError) -> None:
        on_warning(f"skipped {error}")
        summary.recordings += 1
        summary.episodes_left_out["damaged"] += 1

    for path in files:
        if path.resolve() in earlier_output:
            continue
        for recording in read_episodes(path, skip):
            summary.recordings += 1
            summary.doubtful_time_outs += recording.has_doubtful_time_out
            if recording.warning:
                on_warning(recording.warning)
            try:
                reason = selection.apply_marks(recording, summary.options)
            except InputError as error:
                on_warning(f"skipped {path}, whose marks cannot be read: {error}")
                reason = "damaged"
            if reason:
                summary.episodes_left_out[reason] += 1
            else:
                yield recording


def _spool_episodes(recordings: Iterable[Recording], spool: Spool, summary: Summary) -> None:
    for recording in recordings:
        reason = selection.why_left_out(recording, summary.options)
        if reason := reason or _spool_episode(recording, spool, summary):
            summary.episodes_left_out[reason] += 1
        else:
            _count_as_kept(recording, summary)


def _spool_episode(recording: Recording, spool: Spool, summary: Summary) -> str | None:
    """Returns why it gave no row, if it gave none."""
    options = summary.options
    assert options.row_format.rows
    if not spool.is_new("episode", recording.identity):
        return _SECOND_COPY
    reasons = spool.add(list(options.row_format.rows(recording, options)), recording)
    if all(reasons):
        return reasons[-1] if reasons else "no good step"
    summary.rows_left_out.update(filter(None, reasons))
    return None


def _spool_pairs(
    recordings: Iterable[Recording], pairing: PairIndex, spool: Spool, summary: Summary
) -> None:
    for recording in recordings:
        if reason := selection.why_unusable(recording, summary.options):
            summary.episodes_left_out[reason] += 1
        elif not pairing.add(recording):
            summary.episodes_left_out[_SECOND_COPY] += 1
    pair_row = summary.options.row_format.pair_row
    assert pair_row
    for pair in pairing.pairs():
        row = pair_row(pair.better, pair.worse, pair.shared_steps, summary.options)
        if reason := spool.add([row], pair.better)[0]:
            summary.rows_left_out[reason] += 1
        for recording in (pair.better, pair.worse):
            if spool.is_new("episode", recording.identity):
                _count_as_kept(recording, summary)
    summary.episodes_left_out.update(pairing.reasons_unpaired())


def _count_as_kept(recording: Recording, summary: Summary) -> None:
    start, steps = recording.start, recording.steps
    summary.tasks[start.task_id] += 1
    summary.actors[steps[-1].actor] += 1
    summary.over_budget += len(steps) > start.task.step_budget
    summary.with_reasoning += any(map(selection.reasoning_of, steps))
    summary.with_notes += any(isinstance(event, Note) for event in recording.events)
    summary.with_mistakes += selection.has_mistakes(recording)


def _write(spool: Spool, destination: Destination, summary: Summary) -> None:
    if not summary.rows:
        reasons = list(summary.left_out()) or ["No recording was found."]
        lines = ["Nothing to export, so no file was written.", *reasons, *summary.warnings()]
        raise CuratorError("\n".join(lines))
    if summary.options.has_validation:
        spool.hold_out()
        summary.overlap = spool.overlap()
    summary.lengths = spool.lengths()
    summary.files[destination.train] = destination.write(destination.train, spool.lines(False))
    if summary.options.has_validation:
        held_out = destination.write(destination.validation, spool.lines(True))
        summary.files[destination.validation] = held_out
    elif destination.dataset:
        destination.validation.unlink(missing_ok=True)
    if not destination.is_stream:
        summary.card = destination.card
        write_lines(destination.card, dataset_card(summary).splitlines())
