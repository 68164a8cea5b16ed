"""What `run_python` starts in the sandbox, where only the standard library can be relied on."""

import ast
import json
import os
import re
import sys
from contextlib import suppress
from typing import Any, cast

_SHOWN_ROWS, _SHOWN_CELL_CHARS, _SHOWN_VALUE_CHARS = 40, 200, 8_000
_KEPT_COLUMNS, _KEPT_CELL_CHARS, _KEPT_BYTES = 30, 300, 8 << 20
_SUFFIXES = r"(?i)(\.\w+)?(\.(gz|zst|zstd))?$"  # Not compiled here, where every step would pay.
_FILE_NAME = "<code>"

_folder = os.getcwd()
_sources: dict[str, str] = {}
"""For each data file, the JSON Lines file that holds its rows."""
_shards: dict[str, list[str]] = {}
"""For each folder, the data files that make it one data set, in order."""


class Table(list[dict[str, Any]]):
    """The rows that a query gave. It prints as a table."""

    columns: list[str]

    def __repr__(self) -> str:
        lines = [self.columns, *([_cell(v) for v in row.values()] for row in self[:_SHOWN_ROWS])]
        shown = f"; the first {_SHOWN_ROWS} are shown" if len(self) > _SHOWN_ROWS else ""
        count = f"({len(self)} row{'s' * (len(self) != 1)}{shown})"
        return "\n".join([*(" | ".join(line) for line in lines), count])


def rows(path: str | os.PathLike[str]) -> list[dict[str, Any]]:
    """A data file's rows, or those of the shards in a folder."""
    name = os.path.relpath(path)
    if shards := _shards.get(name):
        return [row for shard in shards for row in rows(shard)]
    if name not in _sources and not (name.endswith(".jsonl") and os.path.isfile(name)):
        raise FileNotFoundError(f"{name} is not a data file. These are: {', '.join(_sources)}")
    found, others = [], []
    with open(_sources.get(name, name), encoding="utf-8-sig", errors="replace", newline="\n") as f:
        for number, line in enumerate(f, 1):
            try:
                row = json.loads(line)
            except (ValueError, RecursionError):
                row = None
            if isinstance(row, dict):
                found.append(row)
            elif line.strip():
                others.append(number)
    if others:
        print(f"[{name}: left out {len(others)} that are no JSON object, from line {others[0]}.]")
    return found


def sql(query: str) -> Table:
    """Ask SQLite. Each data file, and each folder of them, is a table named by its stem."""
    import sqlite3

    tables: dict[str, str] = {}
    for path in [*_sources, *filter(None, map(os.path.dirname, _sources))]:
        tables.setdefault(table_name(path), path)
        tables.setdefault(path.lower(), path)
    database = sqlite3.connect(":memory:")
    for name, path in tables.items():
        if re.search(rf"(?<![\w/]){re.escape(name)}(?![\w/])", query, re.IGNORECASE):
            load_table(database, name, rows(path))
    try:
        cursor = database.execute(query)
    except sqlite3.Error as error:
        names = ", ".join(name for name in tables if "." not in name)
        raise ValueError(f"{error}. The tables are: {names}") from None
    table = Table()
    table.columns = _distinct([column[0] for column in cursor.description or ()])
    table.extend(dict(zip(table.columns, row, strict=True)) for row in cursor)
    return table


def table_name(path: str) -> str:
    return re.sub(_SUFFIXES, "", os.path.basename(path.rstrip("/")), count=1).lower()


def load_table(database: Any, name: str, found: list[dict[str, Any]]) -> None:
    fields = _fields(found) or ["value"]
    columns = ", ".join(map(_quoted, _distinct(fields)))
    database.execute(f"create table {_quoted(name)} ({columns})")
    database.executemany(
        f"insert into {_quoted(name)} values ({', '.join('?' * len(fields))})",
        ([_stored(row.get(field)) for field in fields] for row in found),
    )


def _fields(found: list[dict[Any, Any]]) -> list[Any]:
    return list(dict.fromkeys(field for row in found for field in row))


def _distinct(names: list[str]) -> list[str]:
    """SQLite takes `Text` and `text` for one name, so a repeat gets a number."""
    seen: dict[str, str] = {}
    for number, name in enumerate(names, 1):
        name = f"{name}_{number}" if name.lower() in seen else name
        seen[name.lower()] = name
    return list(seen.values())


def _quoted(name: str) -> str:
    return '"' + str(_stored(name)).replace('"', '""') + '"'


def _stored(value: object) -> object:
    """Lists and objects become JSON text, which SQLite's `->>` and `json_each` read."""
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if isinstance(value, str) and not value.isascii():
        return value.encode(errors="backslashreplace").decode()
    return str(value) if isinstance(value, int) and value.bit_length() > 63 else value


def _cell(value: object) -> str:
    """Text is quoted wherever it could be taken for something else."""
    if value is None:
        return "NULL"
    text = str(value)
    if isinstance(value, str):
        is_plain = text.isprintable() and text == text.strip() and text not in ("", "NULL")
        if not is_plain or re.fullmatch(r"[-+.\deE]*\d", text) or " | " in text:
            text = repr(text)
    return _cut(text, _SHOWN_CELL_CHARS)


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else f"{text[:limit]}… [{len(text) - limit:,} more]"


def _show(value: object, is_closing: bool) -> None:
    if value is None:
        return
    text = _cut(repr(value), _SHOWN_VALUE_CHARS)
    print(text)
    is_rows = isinstance(value, list) and value and all(isinstance(row, dict) for row in value)
    if is_closing and is_rows:
        _keep_for_the_screen(cast("list[dict[Any, Any]]", value), len(text))


def _keep_for_the_screen(found: list[dict[Any, Any]], chars: int) -> None:
    fields = _fields(found[:_SHOWN_ROWS])[:_KEPT_COLUMNS]
    kept = [[_kept(row.get(field)) for field in fields] for row in found[:_SHOWN_ROWS]]
    table = {"columns": list(map(str, fields)), "rows": kept, "total": len(found), "chars": chars}
    with open(f"{_folder}/.table.json", "w") as file:
        json.dump(table, file)
    with open(f"{_folder}/.table.jsonl", "w") as file, suppress(TypeError, ValueError):
        for row in found:
            if file.tell() > _KEPT_BYTES:
                break
            file.write(json.dumps(row, default=str) + "\n")


def _kept(value: object) -> object:
    with suppress(TypeError, ValueError, RecursionError):
        if len(json.dumps(value, allow_nan=False)) <= _KEPT_CELL_CHARS:
            return value
    return _cut(str(value), _KEPT_CELL_CHARS)


def _compile(code: str) -> Any:
    """The closing expression is shown, and so is each query that stands as a statement."""
    tree = ast.parse(code, _FILE_NAME)
    for node in ast.walk(tree):
        if isinstance(node, ast.Expr):
            called = node.value.func if isinstance(node.value, ast.Call) else None
            is_closing = ast.Constant(node is tree.body[-1])
            if is_closing.value or getattr(called, "id", None) == "sql":
                shown = ast.Call(ast.Name("__show__", ast.Load()), [node.value, is_closing], [])
                node.value = ast.copy_location(shown, node.value)
    return compile(ast.fix_missing_locations(tree), _FILE_NAME, "exec", dont_inherit=True)


def _print_traceback(error: BaseException, code: str) -> None:
    """As Python would, but with none of this script's own frames."""
    import linecache
    import traceback

    linecache.cache[_FILE_NAME] = (len(code), None, code.splitlines(True), _FILE_NAME)
    report = traceback.TracebackException.from_exception(error)
    ours = (_print_traceback.__code__.co_filename, ast.__file__)
    report.stack[:] = [frame for frame in report.stack if frame.filename not in ours]
    sys.stderr.writelines(report.format())


def _main() -> None:
    with open(".question.json") as file:
        question = json.load(file)
    _sources.update(question["sources"])
    _shards.update(question["folders"])
    names = {"__name__": "__main__", "__show__": _show, "rows": rows, "sql": sql}
    try:
        exec(_compile(question["code"]), names)
    except Exception as error:
        _print_traceback(error, question["code"])
        sys.exit(1)


if __name__ == "__main__":
    _main()
