"""Rows wait on disk, not in memory, until the split is known."""

import hashlib
import json
import re
import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence

from curator_tui.base.errors import CuratorError
from curator_tui.core.chat import Message
from curator_tui.core.recording import Recording, Start
from curator_tui.export.options import ExportOptions, ExportRow, SplitBy
from curator_tui.export.selection import is_named
from curator_tui.export.summary import CHARS_PER_TOKEN, TRL_MAX_LENGTH, Lengths, Summary

# The turn markers of Llama 2 to 4, ChatML (Qwen, SmolLM), Gemma, Mistral, Phi and gpt-oss.
_CONTROL_TOKEN = re.compile(
    r"<\|(?:begin_of_text|end_of_text|(?:start|end)_header_id|eo[tm](?:_id)?|python_tag"
    r"|header_(?:start|end)|im_(?:start|end|sep)|endoftext|system|user|assistant"
    r"|start|end|message|channel|return|call)\|>|<(?:start|end)_of_turn>|\[/?INST\]"
)
_NAMED = "named"
"""The unit of the tasks that `--hold-out` names."""
_DUPLICATE = "the same messages as another (--keep-duplicates)"
_TABLES = """
CREATE TABLE rows (unit TEXT, length INTEGER, has_faults INTEGER, line TEXT);
CREATE TABLE edits (unit TEXT, digest BLOB);
CREATE TABLE seen (digest BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE instances (digest BLOB PRIMARY KEY, unit TEXT) WITHOUT ROWID;
CREATE TABLE held_out (unit TEXT PRIMARY KEY) WITHOUT ROWID;
"""


class Spool:
    def __init__(self, database: sqlite3.Connection, options: ExportOptions, summary: Summary):
        self._database, self._options, self._summary = database, options, summary
        self._rows_by_fault: Counter[tuple[str, str]] = Counter()
        database.executescript(_TABLES)

    def is_new(self, *identity: object) -> bool:
        """True the first time that it is asked about these values."""
        added = self._database.execute(
            "INSERT OR IGNORE INTO seen VALUES (?)", [_digest(ascii(identity))]
        )
        return added.rowcount == 1

    def _unit_of(self, start: Start) -> str:
        """Names what is split as a whole: a task, or a seed."""
        if is_named(start.task_id, self._options.hold_out):
            return _NAMED
        if not self._options.validation:
            return ""
        if self._options.split_by is SplitBy.TASK:
            return _digest(start.task_id).hex()
        # A task with fixed data is the same at every seed, so it stays with the first one seen.
        given = ascii((start.task_id, start.observation.task_objective, start.code, start.data))
        key, unit = _digest(given), _digest(str(start.seed)).hex()
        self._database.execute("INSERT OR IGNORE INTO instances VALUES (?, ?)", (key, unit))
        found = self._database.execute("SELECT unit FROM instances WHERE digest = ?", [key])
        return str(found.fetchone()[0])

    def add(self, rows: Sequence[ExportRow], recording: Recording) -> list[str | None]:
        """Keep an episode's rows. Returns, for each, why it was left out, or None."""
        start, end, most = recording.start, recording.end, self._options.max_per_fault
        names = (end and end.faults) or ("",)
        faults = [(start.task.family or start.task_id, name) for name in names]
        if most and any(self._rows_by_fault[fault] + len(rows) > most for fault in faults):
            return ["enough rows of its fault (--max-per-fault)"] * len(rows)
        texts = ["\0".join(map(_text_of, row.messages)) for row in rows]
        may_repeat = self._options.keep_duplicates or self._options.row_format.archival
        fresh = [may_repeat or self.is_new("row", _digest(text)) for text in texts]
        # Drop whole episodes: early rows repeat, so dropping rows would leave mostly submits.
        # Recordings of format 1 still export as they always did.
        if start.format > 1:
            fresh = [any(fresh)] * len(rows)
        unit = self._unit_of(start)
        reasons = [self._add(*row, unit) for row in zip(rows, texts, fresh, strict=True)]
        if kept := reasons.count(None):
            self._rows_by_fault.update(dict.fromkeys(faults, kept))
            edits = (step.action for step in recording.steps if step.edit)
            digests = (_digest(ascii((e.get("old_text"), e.get("new_text")))) for e in edits)
            self._database.executemany(
                "INSERT INTO edits VALUES (?, ?)", ((unit, d) for d in digests)
            )
        return reasons

    def _add(self, row: ExportRow, text: str, is_fresh: bool, unit: str) -> str | None:
        token = _CONTROL_TOKEN.search(text)
        if token and not self._options.allow_control_tokens:
            return "holds a control token (--no-control-tokens)"
        if not is_fresh:
            return _DUPLICATE
        if token:
            self._summary.control_tokens[token[0]] += 1
        tools = json.dumps(row.fields["tools"]) if "tools" in row.fields else ""
        length = len(text) - len(row.messages) + 1 + len(tools)
        # Pure ASCII, so that no reader takes U+2028 for the end of a line.
        values = (unit, length, bool(row.fields.get("faults")), json.dumps(row.fields))
        self._database.execute("INSERT INTO rows VALUES (?, ?, ?, ?)", values)
        self._summary.rows += 1
        return None

    def hold_out(self) -> None:
        """Choose the validation units. They go by hash, so the order of inputs does not matter."""
        options, found = self._options, self._database.execute("SELECT DISTINCT unit FROM rows")
        units = {unit for (unit,) in found}
        others = sorted(units - {_NAMED})
        if options.hold_out and (_NAMED not in units or not others):
            side = "every" if _NAMED in units else "no"
            raise CuratorError(f"--hold-out names {side} task that gave rows. Nothing was written.")
        if options.validation and len(others) < 2:
            name = options.split_by
            raise CuratorError(
                f"All rows come from one {name}, so no split by {name} is free of leaks. Nothing"
                " was written. Record more, change --split-by, or leave out --validation."
            )
        count = min(len(others) - 1, max(1, round(len(others) * options.validation)))
        chosen = [_NAMED, *(others[:count] if options.validation else ())]
        self._database.executemany("INSERT INTO held_out VALUES (?)", zip(chosen, strict=True))

    def overlap(self) -> tuple[int, int]:
        """How many validation edits also occur in training, and how many there are."""
        training = "SELECT digest FROM edits WHERE unit NOT IN held_out"
        query = f"SELECT total(digest IN ({training})), count(*) FROM edits WHERE unit IN held_out"
        shared, edits = self._database.execute(query).fetchone()
        return int(shared), edits

    def lines(self, held_out: bool) -> Iterator[str]:
        """One row with faults goes first, so that `datasets` learns that column's type."""
        side = "FROM rows WHERE (unit IN held_out) = :side"
        typed = f"SELECT coalesce(min(rowid), 0) {side} AND has_faults"
        for test in ("=", "!="):
            query = f"SELECT line {side} AND rowid {test} ({typed}) ORDER BY rowid"
            yield from (line for (line,) in self._database.execute(query, {"side": held_out}))

    def lengths(self) -> Lengths:
        shortest, longest, too_long = self._database.execute(
            "SELECT min(length), max(length), sum(length > ?) FROM rows",
            [TRL_MAX_LENGTH * CHARS_PER_TOKEN],
        ).fetchone()
        (median,) = self._database.execute(
            "SELECT length FROM rows ORDER BY length LIMIT 1 OFFSET ?", [self._summary.rows // 2]
        ).fetchone()
        return Lengths(shortest, median, longest, too_long)


def _text_of(message: Message) -> str:
    """Without call ids, which differ between two episodes that are otherwise the same."""
    calls = [call["function"] for call in message.get("tool_calls", ())]
    text = str(message.get("reasoning_content", "")) + str(message["content"])
    return text + (json.dumps(calls, ensure_ascii=False) if calls else "")


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:16]
