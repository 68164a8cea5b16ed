"""Work on a whole eval set: plan its episodes, score transcripts, or make it from recordings."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from curator_tui.base.errors import InputError, UnknownTaskError
from curator_tui.core.catalog import Catalog
from curator_tui.core.controls import call_in
from curator_tui.core.recording import Labels, Recording, Step
from curator_tui.eval_sets.entry import FORMAT, Entry, Mode, parse_entry
from curator_tui.eval_sets.expected import FUNCTION_CALL, literal
from curator_tui.eval_sets.scoring import Scorecard, expects_code, score_entry
from curator_tui.eval_sets.task import EntryTask
from curator_tui.eval_sets.transcripts import EntryFinder, Transcript, read_transcripts
from curator_tui.runner.batch import EpisodeJob
from curator_tui.sandbox import shared_sandbox


def record_from(
    recording: Recording, mode: Mode, loose: bool, played: Entry | None = None
) -> dict[str, Any]:
    """`played` is the entry that the recording is an episode of, if it is of one."""
    start = recording.start
    fields: dict[str, Any] = {
        "title": start.task.title[:200],
        "instructions": start.observation.task_objective,
        "mode": mode,
    }
    if start.tools is not None:
        fields["tools"] = start.tools
    elif played:
        fields |= {
            "task_id": played.task_id,
            "seed": start.seed if played.seed is None else played.seed,
        }
    else:
        fields |= {"task_id": start.task_id, "seed": start.seed}
    # A refused action did nothing, but an exact sequence has room for no other.
    steps = [s for s in recording.steps if s.invalid is None and (mode == "exact" or not s.refused)]
    own_tools = start.tools is not None
    actions = [action for step in steps if (action := _expected(step, loose, own_tools))]
    if not actions:
        raise InputError("holds no action to expect", recording.path)
    try:
        return {
            "format": FORMAT,
            **parse_entry({**fields, "expected_actions": actions}).as_record(),
        }
    except InputError as error:
        raise InputError(error.cause, recording.path) from None


def _expected(step: Step, loose: bool, own_tools: bool) -> dict[str, Any] | None:
    if not own_tools:
        kept = ("command", "filepath") if loose else step.action
        return {name: value for name, value in step.action.items() if name in kept}
    if not (call := call_in(step.action)):
        return None
    arguments = {name: literal(value) for name, value in (call[1] or {}).items()}
    return {"type": FUNCTION_CALL, "name": call[0], **({} if loose else {"arguments": arguments})}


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
    finder = EntryFinder(entries)
    for path in files:
        try:
            for transcript in read_transcripts(path):
                chosen = finder.entries_for(transcript)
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
    if not transcript.has_reply:
        return "not scored, as no reply of the agent's was found in it"
    return None


def _score(entry: Entry, transcript: Transcript, allow_unconfined: bool) -> Scorecard:
    runs_code = expects_code(entry) and any(one.kind == "code" for one in transcript.taken)
    sandbox = shared_sandbox(trusted=not runs_code, allow_unconfined=allow_unconfined)
    return score_entry(entry, transcript.taken, sandbox)
