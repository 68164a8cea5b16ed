"""Read an eval set from JSON, JSON Lines, CSV, TSV or XML. Nothing in the file is ever run."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from textwrap import dedent
from typing import Any
from xml.sax import ContentHandler, SAXParseException
from xml.sax.xmlreader import AttributesImpl, Locator

from defusedxml import DefusedXmlException
from defusedxml.expatreader import DefusedExpatParser

from curator_tui.base.errors import InputError
from curator_tui.data import (
    SizeTally,
    parse_json,
    read_json,
    read_records,
    read_table,
    read_text,
    refuse_newer_format,
)
from curator_tui.data.compression import split_compression
from curator_tui.data.json_files import MAX_DEPTH, TOO_DEEP
from curator_tui.eval_sets.entry import FORMAT, Entry, FieldMap, parse_entry, plain_name
from curator_tui.eval_sets.expected import ExpectedAction
from curator_tui.eval_sets.templates import Filler

_MAX_MARKS = 2_000_000

_LISTS = ("expected_actions", "one_of", "search_results", "tools", "entries", "formatters")
_MAX_ENTRIES = 100_000

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_TEXT_SUFFIXES = (".csv", ".tsv", ".xml")
_TELLING_KEYS = {"instructions", "expected_actions", "expected_action", "template", "entries"}
_OTHER_FILES_KEYS = {"command", "entry_point", "test_list"}
_SHARED_KEYS = ("format", "mode", "tools", "task_id", "seed")


@dataclass
class _Element:
    tag: str
    attributes: dict[str, str]
    line: int
    text: list[str] = field(default_factory=list)
    children: list["_Element"] = field(default_factory=list)


class _Builder(ContentHandler):
    def __init__(self, path: Path, locator: Locator) -> None:
        super().__init__()
        self._path, self._position = path, locator
        self.open = [_Element("", {}, 0)]

    def startElement(self, name: str, attrs: AttributesImpl) -> None:
        line = self._position.getLineNumber() or 1
        if len(self.open) > MAX_DEPTH:
            raise InputError(TOO_DEEP, self._path, line)
        own = {key: value for key, value in attrs.items() if not key.startswith(("xml", "xsi:"))}
        element = _Element(name, own, line)
        self.open[-1].children.append(element)
        self.open.append(element)

    def endElement(self, name: str) -> None:
        self.open.pop()

    def characters(self, content: str) -> None:
        self.open[-1].text.append(content)


def read_xml_records(path: Path, field_paths: Mapping[str, str]) -> list[tuple[int, Any]]:
    """Each child of the root with its line. The root's attributes are defaults for all of them.

    Where the entries lie deeper, the root is the one record. `field_paths` is the field map.
    """
    parser = DefusedExpatParser(forbid_entities=True, forbid_external=True)
    builder = _Builder(path, parser)
    parser.setContentHandler(builder)
    text = read_text(path)
    if text.count("<") + text.count("=") > _MAX_MARKS:
        raise InputError(f"is over the limit of {_MAX_MARKS:,} tags and attributes", path)
    try:
        parser.feed(text.lstrip() or " ")
        parser.close()
    except DefusedXmlException:
        cause = "XML entities and external references are refused"
        raise InputError(cause, path, parser.getLineNumber()) from None
    except SAXParseException as error:
        cause = f"not valid XML: {error.getMessage()}"
        raise InputError(cause, path, error.getLineNumber()) from None
    root = builder.open[0].children[0]
    mapped = (where.rpartition(".")[2] for name, where in field_paths.items() if name in _LISTS)
    lists = {*_LISTS, *mapped}
    if "entries" in field_paths or any(child.tag == "entries" for child in root.children):
        return [(root.line, _value(root, path, lists))]
    records = [(child.line, _value(child, path, lists)) for child in root.children]
    return [(n, root.attributes | item if isinstance(item, dict) else item) for n, item in records]


def _value(element: _Element, path: Path, lists: Collection[str]) -> Any:
    """An element named in `lists` is a list even with one child or none."""
    text = "".join(element.text)
    if element.attributes.keys() == {"json"}:
        return parse_json(element.attributes["json"], path, element.line)
    if not element.children and not element.attributes:
        if element.tag in lists and not text.strip():
            return []
        # Text that starts on a line of its own is indented for the file's sake.
        return dedent(text).strip() if text.startswith("\n") else text
    if text.strip():
        cause = f"<{element.tag}> mixes text with fields; write a literal < as &lt;"
        raise InputError(cause, path, element.line)
    tags = {child.tag for child in element.children}
    if element.tag in lists or (len(tags) == 1 and len(element.children) > 1):
        return [_value(child, path, lists) for child in element.children]
    fields: dict[str, Any] = dict(element.attributes)
    for child in element.children:
        if child.tag in fields:
            raise InputError(f"<{element.tag}> has {child.tag} twice", path, child.line)
        fields[child.tag] = _value(child, path, lists)
    return fields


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
            return read_records(self._path, SizeTally(self._path))
        if suffix == ".xml":
            return read_xml_records(self._path, self._fields.paths)
        if suffix in _TEXT_SUFFIXES:
            column = self._fields.paths.get("expected_actions", "expected_actions")
            return read_table(self._path, column.partition(".")[0], skip_spaces=True)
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
    return Path(split_compression(path.name.lower())[0]).suffix
