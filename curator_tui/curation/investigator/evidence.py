"""Rows that a repair puts right, and questions to the data that would bring one to light.

The task's answer picks the rows. A question never names one: it is a search or an ordering that
somebody who had only read the contract might try, chosen because it happens to show such a row.
"""

import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import reduce
from itertools import chain
from operator import getitem
from random import Random
from typing import Any, Literal, NamedTuple

from curator_tui.core.python_step import parsed_rows
from curator_tui.core.python_step.script import load_table, table_name
from curator_tui.data.content import Content

Row = dict[str, Any]
Path = tuple[str | int, ...]
"""Keys and indexes that lead into a nested value."""
Tables = Mapping[str, Sequence[Row]]
"""The rows of each data file, by its path."""

_SHOWN_ROWS = 6
_CELL_CHARS = 110
_SQL_WORD = re.compile(
    "all|and|as|by|case|check|default|else|end|from|group|in|index|is|join|limit|not|null|on|or"
    "|order|references|select|set|table|then|to|transaction|union|unique|using|values|when|where",
    re.IGNORECASE,
)
ABOUT_TWINS = re.compile(r"duplicat|similar|repeat|fingerprint|earlier", re.IGNORECASE)
_PHRASE_WORDS, _MOST_RELATED = 5, 4


@dataclass(frozen=True)
class Witness:
    """A row that is wrong now, and that one repair changes."""

    file: str
    key: Any
    source: Row | None
    """Its row in the input."""
    now: Sequence[Row]
    repaired: Sequence[Row]
    is_cured: bool
    """No other fault touches it."""

    @property
    def kind(self) -> Literal["missing", "extra", "repeated", "altered"]:
        if not (self.now and self.repaired):
            return "extra" if self.now else "missing"
        return "repeated" if len(self.now) > len(self.repaired) else "altered"

    @property
    def shows_in_a_table(self) -> bool:
        """Why a row was kept or dropped may lie in the part of a value that a table cuts off."""
        values = (self.source or {}).values() if self.kind in ("missing", "extra") else ()
        return all(len(str(value)) <= _CELL_CHARS for value in values)

    @property
    def wrong_fields(self) -> list[str]:
        if self.kind != "altered":
            return []
        now, repaired = self.now[0], self.repaired[0]
        return [
            name for name in {**now, **repaired} if repr(now.get(name)) != repr(repaired.get(name))
        ]


@dataclass(frozen=True)
class Question:
    purpose: str
    """What it asks for, as in "the dropped rows with the longest `text`"."""
    query: str
    witness: Witness
    """The row that it shows."""


def read_tables(files: Mapping[str, Content]) -> Tables:
    found = {path: list(parsed_rows(path, content)) for path, content in files.items()}
    return {path: [row for row in rows if isinstance(row, dict)] for path, rows in found.items()}


def find_witnesses(
    key: str, source: Sequence[Row], now: Tables, repaired: Tables, right: Tables
) -> list[Witness]:
    """Those of the first output that has any. Where some are cured, only those."""
    sources = _by_key(source, key)
    for file in now:
        before, after, wanted = (_by_key(one.get(file, ()), key) for one in (now, repaired, right))
        found = [
            Witness(
                file,
                value,
                next(iter(sources[value]), None),
                before[value],
                after[value],
                repr(after[value]) == repr(wanted[value]),
            )
            for value in list({**sources, **before})
            if repr(before[value]) not in (repr(after[value]), repr(wanted[value]))
        ]
        if found:
            return [one for one in found if one.is_cured] or found
    return []


def first_difference(value: Any, other: Any) -> tuple[Path, Any, Any]:
    """The way to the innermost place where two values differ, and what each has there."""
    keys: Iterable[str | int] = ()
    if isinstance(value, dict) and isinstance(other, dict) and value.keys() == other.keys():
        keys = value
    elif isinstance(value, list) and isinstance(other, list) and len(value) == len(other):
        keys = range(len(value))
    for key in keys:
        if repr(value[key]) != repr(other[key]):
            path, one, two = first_difference(value[key], other[key])
            return (key, *path), one, two
    return (), value, other


def value_at(value: Any, path: Path) -> Any:
    try:
        return reduce(getitem, path, value)
    except (LookupError, TypeError):
        return None


def _by_key(rows: Iterable[Row], key: str) -> defaultdict[Any, list[Row]]:
    grouped = defaultdict(list)
    for row in rows:
        if isinstance(row.get(key), str | int):
            grouped[row[key]].append(row)
    return grouped


@dataclass(frozen=True)
class Scene:
    """What there is to ask about, and what the chat gives to ask with."""

    key: str
    input: str
    tables: Tables
    rule: str
    """Words and code that bear on the fault, from which fields and things to look for are taken."""
    is_known: Callable[[str], bool]
    rng: Random


def choose_question(witnesses: Sequence[Witness], scene: Scene) -> Question | None:
    first = scene.rng.choice(witnesses)
    alike = {one.key: one for one in witnesses if one.kind == first.kind}
    if table_name(scene.input) == table_name(first.file) or not scene.tables[scene.input]:
        return None
    with closing(sqlite3.connect(":memory:")) as database:
        for path in (scene.input, first.file):
            load_table(database, table_name(path), list(scene.tables[path]) or [{scene.key: None}])
        for purpose, query in _questions(first, scene):
            try:
                keys = [row[0] for row in database.execute(query)]
            except sqlite3.Error:  # A field that differs from another only in its letter case.
                continue
            if shown := [alike[key] for key in keys if key in alike]:
                return Question(purpose, query, min(shown, key=lambda one: len(str(one.source))))
    return None


def _questions(witness: Witness, scene: Scene) -> Iterator[tuple[str, str]]:
    """From the most pointed to the most general. The last ones go through every row."""
    key, source, output = map(
        name_in_sql, (scene.key, table_name(scene.input), table_name(witness.file))
    )
    limit = f"limit {_SHOWN_ROWS}"
    if witness.kind == "repeated":
        query = f"select {key}, count(*) from {output} group by 1 having count(*) > 1 {limit}"
        yield f"any `{scene.key}` that is in `{witness.file}` more than once", query
    if witness.kind == "missing":
        noun, table, row = "dropped rows", source, witness.source or {}
        tests = [f"{key} not in (select {key} from {output})"]
        if sum(bool(rows) for rows in scene.tables.values()) > 2:
            noun = f"rows missing from `{witness.file}`"
    else:
        noun, table, row, tests = f"rows of `{witness.file}`", output, witness.now[0], []

    def select(field: str, *more: str, order: str = "", page: str = limit) -> str:
        shown = _column(field, row[field], witness, scene)
        where = " and ".join([*tests, *more])
        clauses = (f"select {key}, {shown} from {table}", where and f"where {where}", order, page)
        return " ".join(filter(None, clauses))

    fields = [
        f for f in fields_by_interest(row, scene.rule) if f != scene.key and scene.is_known(f)
    ]
    fields = [field for field in fields if field in witness.wrong_fields] or fields
    for field in fields[:2]:
        for purpose, test, order in _ways_to_look(field, row[field], witness, table, scene):
            yield purpose.format(noun), select(field, *filter(None, [test]), order=order)
    for offset in range(0, max(map(len, scene.tables.values())), _SHOWN_ROWS) if fields else ():
        yield f"some of the {noun}", select(fields[0], page=f"{limit} offset {offset}")


def _column(field: str, value: object, witness: Witness, scene: Scene) -> str:
    """The part of a field in which the fault shows: an inner value, or one end of a long text."""
    name = column = name_in_sql(field)
    start = 1
    if field in witness.wrong_fields:
        path, inner, right = first_difference(value, witness.repaired[0].get(field))
        keys = [key for key in path if isinstance(key, str)]
        if all(key.isidentifier() and scene.is_known(key) for key in keys):
            steps = "".join(f".{key}" if key in keys else f"[{key}]" for key in path)
            column, value = f"{name} ->> '${steps}'" if path else name, inner
            if str(inner)[:_CELL_CHARS] == str(right)[:_CELL_CHARS]:
                start = -_CELL_CHARS
    if len(str(value)) > _CELL_CHARS:
        column = f"substr({column}, {start}, {_CELL_CHARS})"
    return column if column == name else f"{column} as {name}"


def _ways_to_look(
    field: str, value: object, witness: Witness, table: str, scene: Scene
) -> Iterator[tuple[str, str, str]]:
    """Words with a place for the noun, a test and an ordering."""
    column, name = name_in_sql(field), f"`{field}`".replace("{", "{{").replace("}", "}}")
    for text in _things_to_look_for(str(value), scene):
        yield (
            f"the {{}} whose {name} holds `{text}`",
            f"instr(lower({column}), '{text.lower()}')",
            "",
        )
    if witness.kind == "extra" and ABOUT_TWINS.search(scene.rule):
        start = f"lower(substr({column}, 1, 40))"
        twins = f"{start} in (select {start} from {table} group by 1 having count(*) > 1)"
        yield f"the {{}} whose {name} begins like another", twins, f"order by {start}"
    if isinstance(value, int | float):
        measure, ends = column, [("lowest", ""), ("highest", " desc")]
    else:
        measure, ends = f"length({column})", [("shortest", ""), ("longest", " desc")]
        yield "the first few {}", "", ""
    for end, way in scene.rng.sample(ends, 2):
        yield f"the {{}} with the {end} {name}", "", f"order by {measure}{way}"


def fields_by_interest(row: Row, rule: str) -> list[str]:
    """Those that the rule and its code name most come first, and then the longest."""

    def interest(field: str) -> tuple[int, int]:
        return len(re.findall(rf"""[`"']{re.escape(field)}[`"']""", rule)), len(str(row[field]))

    return sorted(row, key=interest, reverse=True)


def _things_to_look_for(value: str, scene: Scene) -> list[str]:
    spans = dict.fromkeys(re.findall(r"`([^`'\\\n\"{}]{1,30})`", scene.rule))
    fields = {field for rows in scene.tables.values() for row in rows[:1] for field in row}
    return [
        text
        for text in spans
        if text not in fields
        and text.isascii()
        and text.lower() in value.lower()
        and scene.is_known(text)
    ]


class Related(NamedTuple):
    path: str
    text: str
    """What it shares with the row."""


def find_related(
    witness: Witness, source: str, files: Mapping[str, Sequence[str]]
) -> Related | None:
    """Among these files' lines, one that shares a rare value or most of its words with the row."""
    values = [value for value in (witness.source or {}).values() if isinstance(value, str)]
    whole = str(witness.source)
    own = _phrases(whole)
    for path, lines in files.items():
        others = [line for line in lines if path != source or str(witness.key) not in line]
        rare = (
            v for v in values if 8 <= len(v) <= _CELL_CHARS and (v == witness.key or len(v) > 20)
        )
        listed = (
            line.strip() for line in others if len(line.strip()) >= 8 and line.strip() in whole
        )
        alike = (
            phrase
            for theirs in map(_phrases, others)
            if len(own.keys() & theirs.keys()) > 0.6 * min(len(own), len(theirs)) > 0
            for phrase in own
            if phrase in theirs
        )
        for text in chain(rare, listed, alike):
            if 0 < sum(text in line for line in others) <= _MOST_RELATED:
                return Related(path, text)
    return None


def _phrases(text: str) -> dict[str, None]:
    runs = (run.split() for run in re.findall(r"[A-Za-z0-9]+(?: [A-Za-z0-9]+)+", text))
    spans = (
        words[n : n + _PHRASE_WORDS]
        for words in runs
        for n in range(len(words) - _PHRASE_WORDS + 1)
    )
    return dict.fromkeys(map(" ".join, spans))


def name_in_sql(name: str) -> str:
    is_plain = name.isidentifier() and not _SQL_WORD.fullmatch(name)
    return name if is_plain else '"' + name.replace('"', '""') + '"'
