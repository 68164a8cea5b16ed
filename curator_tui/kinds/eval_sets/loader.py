"""Read an eval set. Nothing in the file is ever run."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import Any

from curator_tui.errors import InputError
from curator_tui.kinds.eval_sets.entry import FORMAT, Entry, parse_entry, plain_name
from curator_tui.kinds.eval_sets.expected import ExpectedAction
from curator_tui.kinds.eval_sets.field_map import FieldMap
from curator_tui.kinds.eval_sets.templates import Filler
from curator_tui.readers import Holding, read_json, read_records, read_table, refuse_newer_format

_MAX_ENTRIES = 100_000

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TEXT_SUFFIXES = (".csv", ".tsv", ".xml")
_TELLING_KEYS = {"instructions", "expected_actions", "expected_action", "template", "entries"}
_OTHER_FILES_KEYS = {"command", "entry_point", "test_list"}
_SHARED_KEYS = ("format", "mode", "tools", "task_id", "seed")


class AgentEvalSetLoader:
    """Reads and checks a set. A wrong file raises a `ValueError` that names the task and field.

    Args:
        filepath: A JSON, JSON Lines, CSV, TSV or XML file.
        field_map: Where the file keeps a field, such as `{"instructions": "input.prompt"}`.

    Attributes:
        tasks: The entries, each with its `instructions` and the other fields of the format.
        tasks_expected_actions: Each entry's list of expected actions.
        ignored_keys: The file's keys or columns that meant nothing.
    """

    def __init__(
        self, filepath: str | PathLike[str], field_map: Mapping[str, str] | None = None
    ) -> None:
        self.filepath, self._path = filepath, Path(filepath)
        self._fields = FieldMap(field_map or {}, _suffix(self._path) in _TEXT_SUFFIXES)
        self._filler = Filler()
        self._ids: Counter[str] = Counter()
        self.tasks: list[Entry] = []
        for line, record in self._records():
            with self._blaming(line):
                for flat in self._flatten(record):
                    self._add(flat)
        if not self.tasks and not (_suffix(self._path) == ".json" and read_json(self._path) == []):
            raise InputError("holds no entries", self._path)
        self.tasks_expected_actions: list[list[ExpectedAction]] = [
            entry.expected_actions for entry in self.tasks
        ]
        self.ignored_keys = list(self._fields.ignored)

    def _records(self) -> Iterable[tuple[int, Any]]:
        suffix = _suffix(self._path)
        if suffix in _JSON_SUFFIXES:
            return read_records(self._path, Holding(self._path))
        if suffix == ".xml":
            from curator_tui.kinds.eval_sets.xml_layout import read_xml_records  # Slow to import.

            return read_xml_records(self._path, self._fields.paths)
        if suffix in _TEXT_SUFFIXES:
            column = self._fields.paths.get("expected_actions", "expected_actions")
            return read_table(self._path, column.partition(".")[0])
        cause = "unsupported extension; use .json, .jsonl, .csv, .tsv or .xml"
        raise InputError(cause, self._path)

    def _flatten(self, record: Any) -> Iterator[Any]:
        """The flat entries of an entry, a template or an object that holds a list of those."""
        if not isinstance(record, dict) or "template" in record:
            yield from self._expand(record)
        elif "entries" in record or "entries" in self._fields.paths:
            items = self._fields.follow("entries", record)
            if not isinstance(items, list):
                raise InputError("entries: must be a list")
            shared = {key: record[key] for key in _SHARED_KEYS if key in record}
            for item in items:
                yield from self._expand(shared | item if isinstance(item, dict) else item)
        else:
            yield record

    def _expand(self, record: Any) -> Iterator[Any]:
        if not isinstance(record, dict) or "template" not in record:
            yield record
            return
        key = "formatters" if "formatters" in record else "entries"
        if not isinstance(record["template"], dict):
            raise InputError("template: must be an object")
        if not isinstance(record.get(key), list):
            raise InputError(f"{key}: a template needs a list of {key}")
        shared = {name: record[name] for name in _SHARED_KEYS if name in record}
        for index, values in enumerate(record[key]):
            if not isinstance(values, dict):
                raise InputError(f"{key}[{index}]: must be an object")
            yield shared | self._filler.fill(record["template"], values)

    def _add(self, record: Any) -> None:
        if len(self.tasks) == _MAX_ENTRIES:
            raise InputError(f"a set holds at most {_MAX_ENTRIES:,} entries")
        if not isinstance(record, dict):
            raise InputError("must be an object with instructions and expected_actions")
        refuse_newer_format({"format": _format_of(record)}, FORMAT)
        fields = self._fields.entry_fields(record)
        missing = [name for name in ("instructions", "expected_actions") if name not in fields]
        if missing and self._fields.ignored and "input_function" not in fields:
            keys = ", ".join(self._fields.ignored)
            raise InputError(f"{missing[0]}: is missing; a field map can name one of {keys:.200}")
        entry = parse_entry(fields)
        name = entry.id or entry.default_id
        self._ids[name] += 1
        if self._ids[name] > 1 and entry.id:
            raise InputError(f"id: {name!r} is used twice")
        name += f"_{self._ids[name]}" if self._ids[name] > 1 else ""
        self.tasks.append(entry.model_copy(update={"id": name}))

    @contextmanager
    def _blaming(self, line: int) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            cause = f"task {len(self.tasks) + 1}: {error.cause}"
            raise InputError(cause, self._path, line) from None


def is_eval_set(path: Path) -> bool:
    """Tells a set from other JSON files by its first record."""
    if _suffix(path) in _TEXT_SUFFIXES:
        return True
    if _suffix(path) not in _JSON_SUFFIXES:
        return False
    _, first = next(read_records(path), (0, None))
    keys = set(map(plain_name, first)) if isinstance(first, dict) else set()
    return bool(keys & _TELLING_KEYS) and not keys & _OTHER_FILES_KEYS


def _format_of(record: Mapping[str, Any]) -> Any:
    """In a table or XML it is text, and a table may write it as 2.0 or under `Format`."""
    given = next((value for key, value in record.items() if plain_name(key) == "format"), None)
    number = re.fullmatch(r"\s*(\d++)(?:\.0+)?\s*", str(given))
    return int(number[1][:18]) if number else given  # `int` refuses thousands of digits.


def _suffix(path: Path) -> str:
    return Path(path.name.lower().removesuffix(".gz")).suffix
