"""JSON documents and JSON Lines."""

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

from curator_tui.base.errors import InputError, Source
from curator_tui.data.content import Content
from curator_tui.data.size_limits import MAX_MARKS, SizeTally, count_marks
from curator_tui.data.text import join_lines, read_lines, read_text

MAX_DEPTH = 100
TOO_DEEP = f"is nested deeper than the limit of {MAX_DEPTH} levels"

_BLANK = re.compile(r"[\s\ufeff]*")
_STRING = re.compile(r'"(?:[^"\\]++|\\.?)*+"?')
_DECODER = json.JSONDecoder()


def parse_json(text: str, source: Source | None = None, line: int = 1) -> Any:
    """Parse JSON that starts at `line` of `source`."""
    _check_marks(text, source, line)
    with _explained(source, line):
        # Files joined with `cat` hold a byte-order mark at the start of each part.
        value = json.loads(text.lstrip("\ufeff").rstrip())
    if text.count("[") + text.count("{") > MAX_DEPTH:
        check_depth(value, source, line)
    return value


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), path)


def read_json_lines(path: Path) -> Iterator[tuple[int, Any]]:
    """Stream each value with its line number, passing over blank lines."""
    return _line_values(read_lines(path), path)


def _line_values(
    lines: Iterable[tuple[int, str]], path: Path, tally: SizeTally | None = None
) -> Iterator[tuple[int, Any]]:
    for number, line in lines:
        if not _BLANK.fullmatch(line):
            value = parse_json(line, path, number)
            if tally:
                tally.add(line, value)
            yield number, value


def read_records(
    path: Path, tally: SizeTally | None = None, content: Content | None = None
) -> Iterator[tuple[int, Any]]:
    """Each record, with its line, from JSON Lines, a JSON list or pretty-printed objects.

    JSON Lines is streamed. The other two are read whole, up to the limit for a document.
    A caller that keeps every record passes a `tally`.
    """
    rest = read_lines(path, content)  # Opened once, since it may be a pipe.
    number, line = next((pair for pair in rest if not _BLANK.fullmatch(pair[1])), (1, ""))
    lines, first = chain([(number, line)], rest), line.strip("\ufeff \t\n")
    if first.startswith("{") and first.endswith("}"):
        return _line_values(lines, path, tally)
    return _document_records("\n" * (number - 1) + join_lines(lines, path), path)


def check_depth(value: object, source: Source | None, line: int | None = None) -> None:
    level = [value]
    for _ in range(MAX_DEPTH + 1):
        containers = [item for item in level if isinstance(item, dict | list)]
        if not containers:
            return
        level = [
            child
            for container in containers
            for child in (container.values() if isinstance(container, dict) else container)
        ]
    raise InputError(TOO_DEEP, source, line)


def _check_marks(text: str, source: Source | None, line: int | None = None) -> None:
    if len(text) > MAX_MARKS and count_marks(text) > MAX_MARKS:
        cause = f"is over the limit of {MAX_MARKS:,} brackets, commas and colons in one piece"
        raise InputError(f"{cause}; use JSON Lines, with a row a line", source, line)


def _document_records(text: str, path: Path) -> Iterator[tuple[int, Any]]:
    _check_marks(text, path)
    position = _skip_blank(text, 0)
    in_list = text.startswith("[", position)
    if in_list:
        parse_json(text, path)  # Checked whole, so the walk below only has to find line numbers.
        position, text = _skip_blank(text, position + 1), text.rstrip()[:-1]
    line, counted = 1, 0
    while position < len(text):
        line, counted = line + text.count("\n", counted, position), position
        with _explained(path, 1):
            record, end = _DECODER.raw_decode(text, position)
        check_depth(record, path, line)
        yield line, record
        position = _skip_blank(text, end)
        if in_list and position < len(text):
            position = _skip_blank(text, position + 1)


def _skip_blank(text: str, position: int) -> int:
    blank = _BLANK.match(text, position)
    return blank.end() if blank else position


def _is_too_deep_at_end(beginning: str) -> bool:
    marks = _STRING.sub("", beginning)
    return sum(map(marks.count, "[{")) - sum(map(marks.count, "]}")) > MAX_DEPTH


@contextmanager
def _explained(source: Source | None, first_line: int) -> Iterator[None]:
    try:
        yield
    except json.JSONDecodeError as error:
        # Newer Pythons parse thousands of levels, and so get as far as some later slip.
        if _is_too_deep_at_end(error.doc[: error.pos]):
            raise InputError(TOO_DEEP, source, first_line) from None
        cause = f"not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        raise InputError(cause, source, first_line + error.lineno - 1) from None
    except RecursionError:
        raise InputError(TOO_DEEP, source, first_line) from None
    except ValueError:
        raise InputError("holds a number with too many digits", source, first_line) from None
