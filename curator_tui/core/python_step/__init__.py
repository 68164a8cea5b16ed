"""`run_python`: a player's question, asked in a throwaway copy of the visible workspace."""

import json
import marshal
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, lru_cache
from importlib.resources import files
from importlib.util import MAGIC_NUMBER
from pathlib import PurePosixPath
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.core.schema import Table
from curator_tui.core.workspace import Workspace
from curator_tui.data import parse_json, validated
from curator_tui.data.content import Content, no_tick
from curator_tui.data.row_index import RowIndex
from curator_tui.data.shards import data_names
from curator_tui.sandbox.job import Job, RunResult

# Hidden names, which stay out of a player's `glob("*")`. script.py spells them too.
_SCRIPT, _QUESTION, _TABLE = ".run_python.pyc", ".question.json", ".table.json"
WHOLE_TABLE = ".table.jsonl"
_MAX_TABLE_BYTES = 1 << 20
_ASKS_FOR_ROWS = re.compile(r"\b(rows|sql)\b")
_PLAIN = (".jsonl", ".ndjson")


def python_job(code: str, workspace: Workspace, like: Job) -> Job:
    """A job that runs `code` with the limits and packages of the task's own job, `like`."""
    data = {**workspace.data, **workspace.outputs}
    given = {path: Content.of(text) for path, text in workspace.code.items()} | data
    sources, folders = {}, {}
    if _ASKS_FOR_ROWS.search(code):
        for number, (path, content) in enumerate(data.items()):
            if PurePosixPath(path).suffix.lower() in _PLAIN:
                sources[path] = path
            elif converted := _as_json_lines(path, content):
                sources[path] = f".rows{number}"
                given[sources[path]] = converted
        for folder in {str(above) for path in sources for above in PurePosixPath(path).parents}:
            folders[folder] = [name for name in data_names(data, f"{folder}/") if name in sources]
    question = {"code": code, "sources": sources, "folders": folders}
    given[_QUESTION] = Content.of(json.dumps(question))
    given[_SCRIPT] = _script()
    collect = (_TABLE, WHOLE_TABLE)
    return replace(
        like, files=given, script=_SCRIPT, arguments=(), collect=collect, profile="python"
    )


def closing_table(run: RunResult) -> Table | None:
    """The player's code may have written anything there, so what is no table is passed over."""
    content = run.files.get(_TABLE)
    if content is None or content.size > _MAX_TABLE_BYTES:
        return None
    try:
        return validated(Table, parse_json(content.read().decode(errors="replace")))
    except InputError:
        return None


def parsed_rows(path: str, content: Content) -> Iterator[Any]:
    """The values of a data file's rows, without those that cannot be read."""
    index = RowIndex(path, content)
    index.build()
    for _, records in index.blocks(no_tick):
        yield from (row.value for row in map(index.form.read, records) if row.parsed)


@lru_cache(maxsize=8)
def _as_json_lines(path: str, content: Content) -> Content | None:
    """The sandbox reads only JSON Lines, so that other formats keep their one reader, here."""
    text = "".join(json.dumps(row) + "\n" for row in parsed_rows(path, content))
    return Content.of(text) if text else None


@cache
def _script() -> Content:
    """Compiled here once, and not in every step."""
    source = files(__name__).joinpath("script.py").read_text("utf-8")
    code = compile(source, "<run_python>", "exec", dont_inherit=True)
    return Content(MAGIC_NUMBER + bytes(12) + marshal.dumps(code))
