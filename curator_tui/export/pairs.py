"""Preference pairs: what a better and a worse attempt did at the step where they first differ."""

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from curator_tui.base.errors import InputError
from curator_tui.core.recording import Recording, Start
from curator_tui.core.recording_files import read_episodes
from curator_tui.export import selection
from curator_tui.export.options import ExportOptions

_TABLES = """
-- `name` is how a take-over refers to its `parent`.
CREATE TABLE episodes (
    id TEXT PRIMARY KEY, path BLOB, name TEXT, parent TEXT,
    ended INTEGER, failed INTEGER, left_out TEXT, paired INTEGER
);
CREATE INDEX names ON episodes (name);
-- A trie of the solved attempts: `history` hashes an instance and the actions so far.
CREATE TABLE solved (
    history BLOB, next BLOB, id TEXT, is_target INTEGER, PRIMARY KEY (history, next)
) WITHOUT ROWID;
"""
_ADD_SOLVED = """
INSERT INTO solved VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE
SET id = excluded.id, is_target = 1 WHERE excluded.is_target > is_target
"""
_NO_RIVAL = "no better or worse attempt to pair with"
_NO_PARENT = "a take-over whose original is not among the inputs"


@dataclass(frozen=True)
class Pair:
    better: Recording
    worse: Recording
    shared_steps: int


class PairIndex:
    """Indexes episodes on disk as they pass, and then reads them again two at a time.

    Each take-over and each failed attempt gives at most one pair, so the work is linear.
    """

    def __init__(self, database: sqlite3.Connection, options: ExportOptions) -> None:
        self._database, self._options = database, options
        database.executescript(_TABLES)

    def add(self, recording: Recording) -> bool:
        """False for a second copy of an episode, which replaces the first if that had no end."""
        start, identity = recording.start, recording.identity
        found = self._database.execute("SELECT ended FROM episodes WHERE id = ?", [identity])
        if (earlier := found.fetchone()) and (earlier[0] or not recording.end):
            return False
        unscored = selection.why_unscored(recording)
        failed = not unscored and bool(selection.why_too_low(recording, self._options))
        unwanted = unscored or (not failed and selection.why_unwanted(recording, self._options))
        name = ascii(start.episode_id) + _instance(start)
        parent = start.parent and ascii(start.parent.episode_id) + _instance(start)
        path = os.fsencode(recording.path or "")
        self._database.execute(
            "INSERT OR REPLACE INTO episodes VALUES (?, ?, ?, ?, ?, ?, ?, 0)",
            (identity, path, name, parent, bool(recording.end), failed, unwanted or None),
        )
        if not (failed or unwanted):
            targets = selection.target_numbers(recording, self._options)
            edges = enumerate(_edges(recording), 1)
            rows = ((*edge, identity, number in targets) for number, edge in edges)
            self._database.executemany(_ADD_SOLVED, rows)
        return not earlier

    def pairs(self) -> Iterator[Pair]:
        take_overs = self._database.execute(
            "SELECT fork.id, original.id FROM episodes fork"
            " JOIN episodes original ON fork.parent = original.name ORDER BY fork.rowid"
        )
        yield from self._marked(self._of_take_over(*map(self._read, ids)) for ids in take_overs)
        failures = self._database.execute(
            "SELECT id FROM episodes WHERE failed AND NOT paired ORDER BY rowid"
        )
        yield from self._marked(self._of_failure(self._read(one)) for (one,) in failures)

    def reasons_unpaired(self) -> Iterator[str]:
        unpaired = self._database.execute(
            "SELECT left_out, parent NOT NULL AND parent NOT IN (SELECT name FROM episodes)"
            " FROM episodes WHERE NOT paired"
        )
        for reason, is_orphan in unpaired:
            yield reason or (_NO_PARENT if is_orphan else _NO_RIVAL)

    def _marked(self, pairs: Iterable[Pair | None]) -> Iterator[Pair]:
        for pair in filter(None, pairs):
            ids = [side.identity for side in (pair.better, pair.worse)]
            self._database.execute("UPDATE episodes SET paired = 1 WHERE id IN (?, ?)", ids)
            yield pair

    def _of_take_over(self, fork: Recording, original: Recording) -> Pair | None:
        if selection.why_unscored(original):
            # Nobody knows how it would have gone, so only a solve counts as better.
            is_solved = not selection.why_too_low(fork, self._options)
            return self._pair(fork, original) if is_solved else None
        worse, better = sorted((fork, original), key=selection.score_of)
        score = selection.score_of(better)
        if score == selection.score_of(worse) or score < (self._options.min_score or 0):
            return None
        return None if selection.why_unscored(fork) else self._pair(better, worse)

    def _of_failure(self, failure: Recording) -> Pair | None:
        """Pair it at its first action that no solved attempt took from the same history."""
        for history, following in _edges(failure):
            taken = "SELECT 1 FROM solved WHERE history = ? AND next = ?"
            if not self._database.execute(taken, (history, following)).fetchone():
                rival = "SELECT id FROM solved WHERE history = ? AND is_target LIMIT 1"
                found = self._database.execute(rival, (history,)).fetchone()
                return self._pair(self._read(found[0]), failure) if found else None
        return None

    def _pair(self, better: Recording, worse: Recording) -> Pair | None:
        if selection.why_unscored(better) or selection.why_unwanted(better, self._options):
            return None
        edges = enumerate(zip(_edges(better), _edges(worse), strict=False))
        index = next((index for index, (ours, theirs) in edges if ours != theirs), None)
        if index is None or index + 1 not in selection.target_numbers(better, self._options):
            return None
        return Pair(better, worse, index)

    def _read(self, identity: str) -> Recording:
        found = self._database.execute("SELECT path FROM episodes WHERE id = ?", [identity])
        path = Path(os.fsdecode(found.fetchone()[0]))
        for recording in read_episodes(path, lambda _: None):  # A participant's file has several.
            if recording.identity == identity:
                selection.apply_marks(recording, self._options)
                return recording
        raise InputError("changed while it was being exported", path)


def _edges(recording: Recording) -> Iterator[tuple[bytes, bytes]]:
    """For each step, a hash of the history before it and of the history after it."""
    history = hashlib.sha256(_instance(recording.start).encode())
    for step in recording.steps:
        before = history.digest()
        history.update(json.dumps(step.action, sort_keys=True).encode())
        yield before, history.digest()


def _instance(start: Start) -> str:
    return ascii((start.task_id, start.task.content_hash, start.seed))
