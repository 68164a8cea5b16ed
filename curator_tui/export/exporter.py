"""Read recordings one at a time, and write the rows that they give."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from curator_tui.errors import CuratorError, InputError
from curator_tui.export import selection
from curator_tui.export.atif import atif_row
from curator_tui.export.card import dataset_card
from curator_tui.export.files import Destination, write_lines
from curator_tui.export.options import ExportOptions, Format
from curator_tui.export.pairs import Pairing
from curator_tui.export.rows import sft_rows
from curator_tui.export.spool import Spool
from curator_tui.export.summary import Summary
from curator_tui.trajectory.reader import read_episodes
from curator_tui.trajectory.recording import Recording

_SECOND_COPY = "a second copy of an episode"


def export(
    files: Iterable[Path],
    output: Path,
    options: ExportOptions,
    on_warning: Callable[[str], object],
) -> Summary:
    """Raises a `CuratorError` that says why, and writes nothing, when no row is left."""
    destination = Destination(output, is_folder=options.format is Format.ATIF)
    summary = Summary(options)
    try:
        destination.check(has_validation=bool(options.validation))
        # With no name, SQLite keeps a small cache in memory and the rest in a temporary file.
        with closing(sqlite3.connect("")) as database:
            spool = Spool(database, options, summary)
            recordings = _read(files, destination, summary, on_warning)
            if options.format is Format.DPO:
                _spool_pairs(recordings, Pairing(database, options), spool, summary)
            else:
                _spool_episodes(recordings, spool, summary)
            _write(spool, destination, summary)
    except (OSError, sqlite3.OperationalError) as error:
        cause = getattr(error, "strerror", None) or error
        raise CuratorError(f"{output}: cannot be written: {cause}") from None
    if not options.validation and destination.validation.exists():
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
            if recording.warning:
                on_warning(recording.warning)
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
    options, is_atif = summary.options, summary.options.format is Format.ATIF
    if not spool.is_new("episode", selection.identity(recording)):
        return _SECOND_COPY
    rows = [atif_row(recording, options)] if is_atif else sft_rows(recording, options)
    unit = spool.unit_of(recording.start)
    reasons = [spool.add(row, unit) for row in rows]
    if all(reasons):
        return reasons[-1] if reasons else "no good step"
    summary.rows_left_out.update(filter(None, reasons))
    return None


def _spool_pairs(
    recordings: Iterable[Recording], pairing: Pairing, spool: Spool, summary: Summary
) -> None:
    for recording in recordings:
        if reason := selection.why_unusable(recording, summary.options):
            summary.episodes_left_out[reason] += 1
        elif not pairing.add(recording):
            summary.episodes_left_out[_SECOND_COPY] += 1
    for pair in pairing.pairs():
        if reason := spool.add(pair.row, spool.unit_of(pair.better.start)):
            summary.rows_left_out[reason] += 1
        for recording in (pair.better, pair.worse):
            if spool.is_new("episode", selection.identity(recording)):
                _count_as_kept(recording, summary)
    summary.episodes_left_out.update(pairing.reasons_unpaired())


def _count_as_kept(recording: Recording, summary: Summary) -> None:
    start, steps = recording.start, recording.steps
    summary.tasks[start.task_id] += 1
    summary.actors[steps[-1].actor] += 1
    summary.over_budget += len(steps) > start.task.step_budget
    summary.with_mistakes += selection.has_mistakes(recording)


def _write(spool: Spool, destination: Destination, summary: Summary) -> None:
    if not summary.rows:
        reasons = list(summary.left_out()) or ["No recording was found."]
        raise CuratorError("\n".join(["Nothing to export, so no file was written.", *reasons]))
    if summary.options.validation:
        spool.hold_out()
    summary.lengths = spool.lengths()
    summary.files[destination.train] = destination.write(destination.train, spool.lines(False))
    if summary.options.validation:
        held_out = destination.write(destination.validation, spool.lines(True))
        summary.files[destination.validation] = held_out
    if not destination.is_stream:
        summary.card = destination.card
        write_lines(destination.card, dataset_card(summary).splitlines())
