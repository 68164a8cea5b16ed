"""Rows wait on disk, not in memory, until the split is known."""

import hashlib
import json
import re
import sqlite3
from collections.abc import Iterator

from curator_tui.base.errors import CuratorError
from curator_tui.core.chat import Message
from curator_tui.core.recording import Start
from curator_tui.export.options import ExportOptions, ExportRow, SplitBy
from curator_tui.export.summary import CHARS_PER_TOKEN, TRL_MAX_LENGTH, Lengths, Summary

# The turn markers of Llama 2 to 4, ChatML (Qwen, SmolLM), Gemma, Mistral, Phi and gpt-oss.
_CONTROL_TOKEN = re.compile(
    r"<\|(?:begin_of_text|end_of_text|(?:start|end)_header_id|eo[tm](?:_id)?|python_tag"
    r"|header_(?:start|end)|im_(?:start|end|sep)|endoftext|system|user|assistant"
    r"|start|end|message|channel|return|call)\|>|<(?:start|end)_of_turn>|\[/?INST\]"
)
_TABLES = """
CREATE TABLE rows (unit TEXT, length INTEGER, line TEXT);
CREATE TABLE seen (digest BLOB PRIMARY KEY) WITHOUT ROWID;
CREATE TABLE instances (digest BLOB PRIMARY KEY, unit TEXT) WITHOUT ROWID;
CREATE TABLE held_out (unit TEXT PRIMARY KEY) WITHOUT ROWID;
"""


class Spool:
    def __init__(self, database: sqlite3.Connection, options: ExportOptions, summary: Summary):
        self._database, self._options, self._summary = database, options, summary
        database.executescript(_TABLES)

    def is_new(self, *identity: object) -> bool:
        """True the first time that it is asked about these values."""
        added = self._database.execute(
            "INSERT OR IGNORE INTO seen VALUES (?)", [_digest(ascii(identity))]
        )
        return added.rowcount == 1

    def unit_of(self, start: Start) -> str:
        """Names what is split as a whole: a task, or a seed."""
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

    def add(self, row: ExportRow, unit: str) -> str | None:
        """Keep a row, or say why not."""
        options, texts = self._options, list(map(_text_of, row.messages))
        text = "\0".join(texts)
        token = _CONTROL_TOKEN.search(text)
        if token and not options.allow_control_tokens:
            return "holds a control token (--no-control-tokens)"
        may_repeat = options.keep_duplicates or options.shape.archival
        if not (may_repeat or self.is_new("row", _digest(text))):
            return "the same messages as another (--keep-duplicates)"
        if token:
            self._summary.control_tokens[token[0]] += 1
        tools = json.dumps(row.fields["tools"]) if "tools" in row.fields else ""
        # Pure ASCII, so that no reader takes U+2028 for the end of a line.
        line, length = json.dumps(row.fields), sum(map(len, texts)) + len(tools)
        self._database.execute("INSERT INTO rows VALUES (?, ?, ?)", (unit, length, line))
        self._summary.rows += 1
        return None

    def hold_out(self) -> None:
        """Choose the validation units. They go by hash, so the order of inputs does not matter."""
        (units,) = self._database.execute("SELECT count(DISTINCT unit) FROM rows").fetchone()
        if units < 2:
            name = self._options.split_by
            raise CuratorError(
                f"All rows come from one {name}, so no split by {name} is free of leaks. Nothing"
                " was written. Record more, change --split-by, or leave out --validation."
            )
        count = min(units - 1, max(1, round(units * self._options.validation)))
        self._database.execute(
            "INSERT INTO held_out SELECT DISTINCT unit FROM rows ORDER BY unit LIMIT ?", [count]
        )

    def lines(self, held_out: bool) -> Iterator[str]:
        query = "SELECT line FROM rows WHERE (unit IN held_out) = ? ORDER BY rowid"
        return (line for (line,) in self._database.execute(query, [held_out]))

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
    return str(message["content"]) + (json.dumps(calls, ensure_ascii=False) if calls else "")


def _digest(text: str) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass")).digest()[:16]
