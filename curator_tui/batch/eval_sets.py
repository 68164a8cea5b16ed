"""A whole eval set: let an agent play it, or score what was played before."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from curator_tui.batch.episodes import EpisodeJob
from curator_tui.catalog import Catalog
from curator_tui.errors import InputError, UnknownTaskError
from curator_tui.kinds.eval_sets.deriving import record_from
from curator_tui.kinds.eval_sets.entry import Entry, Mode
from curator_tui.kinds.eval_sets.pairing import Pairing
from curator_tui.kinds.eval_sets.scoring import Scorecard, expects_code, score_entry
from curator_tui.kinds.eval_sets.task import EntryTask
from curator_tui.kinds.eval_sets.transcripts import Transcript, read_transcripts
from curator_tui.sandbox import shared_sandbox
from curator_tui.trajectory.events import Labels
from curator_tui.trajectory.recording import Recording


@dataclass(frozen=True)
class Evaluation:
    """One transcript against one entry."""

    source: str
    card: Scorecard


@contextmanager
def catalog_with(
    entries: Sequence[Entry], source: Path, task_paths: Iterable[Path]
) -> Iterator[Catalog]:
    """A catalog in which workers find the entries, whatever field map they were read through."""
    with TemporaryDirectory(prefix="curator-") as folder:
        path = Path(folder) / "entries.jsonl"
        path.write_text("".join(json.dumps(entry.as_record()) + "\n" for entry in entries))
        catalog = Catalog([path, *task_paths])
        others = [problem for problem in catalog.problems if problem.source != path]
        for problem in others:
            if problem.source in catalog.paths:
                raise problem
        for problem in catalog.problems:
            if problem.source == path:
                failed = f"\nThis did not load: {others[0]}" if others else ""
                raise InputError(problem.cause + failed, source)
        yield catalog


def plan_entries(
    entries: Sequence[Entry], catalog: Catalog, seeds: Sequence[int], attempts: int
) -> list[EpisodeJob]:
    """Only an entry with a workspace and no seed of its own differs from seed to seed."""
    return [
        EpisodeJob(entry.id, catalog.by_id(entry.id).content_hash, seed, Labels(attempt=attempt))
        for entry in entries
        for seed in (seeds if entry.task_id and entry.seed is None else [entry.seed or 0])
        for attempt in range(1, attempts + 1)
    ]


def score_files(
    entries: Sequence[Entry],
    files: Iterable[Path],
    on_passed_over: Callable[[str], object],
    on_damaged: Callable[[InputError], object],
    allow_unconfined: bool = False,
) -> Iterator[Evaluation]:
    """Score recordings and chat logs. A damaged file does not hide the others."""
    pairing = Pairing(entries)
    for path in files:
        try:
            for transcript in read_transcripts(path):
                chosen = pairing.entries_for(transcript)
                if reason := _why_passed_over(transcript, chosen):
                    on_passed_over(f"{transcript.source}: {reason}")
                    continue
                for entry in chosen:
                    card = _score(entry, transcript, allow_unconfined)
                    yield Evaluation(transcript.source, card)
        except InputError as error:
            on_damaged(error)


def records_from(
    recordings: Iterable[Recording], catalog: Catalog, mode: Mode, loose: bool
) -> Iterator[dict[str, Any]]:
    for recording in recordings:
        yield record_from(recording, mode, loose, _entry_played(recording, catalog))


def _entry_played(recording: Recording, catalog: Catalog) -> Entry | None:
    start = recording.start
    if start.task.kind != "eval_set" or start.tools is not None:
        return None
    try:
        task = catalog.by_id(start.task_id, start.task.content_hash)
    except UnknownTaskError:
        cause = f"its entry, {start.task_id}, is missing; add its set with --tasks"
        raise InputError(cause, recording.path) from None
    return task.entry if isinstance(task, EntryTask) else None


def _why_passed_over(transcript: Transcript, entries: Sequence[Entry]) -> str | None:
    end = transcript.recording.end if transcript.recording else None
    if end and end.outcome == "error":
        return f"not scored, as it ended in an error: {end.summary}"
    if not entries:
        return "not scored, as no entry has its id, its task and seed, or its instructions"
    return None


def _score(entry: Entry, transcript: Transcript, allow_unconfined: bool) -> Scorecard:
    runs_code = expects_code(entry) and any(one.kind == "code" for one in transcript.taken)
    sandbox = shared_sandbox(trusted=not runs_code, allow_unconfined=allow_unconfined)
    return score_entry(entry, transcript.taken, sandbox)
