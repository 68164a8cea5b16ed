"""`read_file`: a page of a file of any size."""

from collections.abc import Iterator, Mapping
from itertools import islice

from curator_tui.core.rewards import SLIP, RefusalError, invalid_action
from curator_tui.data.content import Content
from curator_tui.data.formats import readable

PAGE_CHARS = 16_000
_HEAD_LINE_CHARS = 2_000
_MATCHES_IN_DATA = 3
_MATCH_CHARS = 240


def read_page(content: Content, start_line: int | None, contains: str | None) -> str:
    first = 1 if start_line is None else start_line
    if first < 1:
        raise invalid_action("start_line counts from 1.")
    if first > 1 and first > (total := content.count_lines()):
        advice = f"start_line {first} is past the end: the file has {total} lines."
        raise RefusalError(SLIP, "past the end of the file", advice)
    lines = islice(enumerate(_lines(content), 1), first - 1, None)
    if not contains:
        return _fill_page(lines)
    matches = ((number, f"{number}: {line}") for number, line in lines if contains in line)
    return _fill_page(matches) or "No line holds that text."


def search(code: Mapping[str, str], data: Mapping[str, Content], text: str) -> str:
    """Lines as `path:line: text`. Code comes first, and a data file gives only its first few."""
    files = {path: Content.of(code[path]) for path in sorted(code)} | dict(sorted(data.items()))
    page, room = [], PAGE_CHARS
    for path, content in files.items():
        lines = enumerate(_lines(readable(content)), 1)
        found = ((number, line) for number, line in lines if text in line and "\0" not in line)
        for number, line in islice(found, None if path in code else _MATCHES_IN_DATA):
            page.append(f"{path}:{number}: {_around(line.rstrip(), text)}")
            if (room := room - len(page[-1])) < 0:
                return "\n".join([*page[:-1], "[There are more. Search for a longer text.]"])
        if next(found, None):
            page.append(f"[{path} has more. Give it as the filepath to see them.]")
    return "\n".join(page) or "No line holds that text."


def _around(line: str, text: str) -> str:
    start = max(0, min(line.find(text) - _MATCH_CHARS // 3, len(line) - _MATCH_CHARS))
    stop = start + _MATCH_CHARS
    return "…" * (start > 0) + line[start:stop] + "…" * (stop < len(line))


def head(content: Content) -> str:
    """The first two lines."""
    lines = (line.rstrip("\r\n") for line in islice(_lines(content), 2))
    return "\n".join(_cut(line, _HEAD_LINE_CHARS) for line in lines)


def _lines(content: Content) -> Iterator[str]:
    # Split as bytes: only a line feed ends a line, whatever else Unicode calls a separator.
    with content.open() as stream:
        for line in stream:
            yield line.decode(errors="replace")


def _fill_page(lines: Iterator[tuple[int, str]]) -> str:
    page: list[str] = []
    room = PAGE_CHARS
    for number, line in lines:
        if page and len(line) > room:
            page.append(f"[The file goes on. To continue, read it with start_line={number}.]")
            break
        text = line.removesuffix("\n")
        page.append(line if len(text) <= room else _cut(text, room) + "\n")
        room -= len(line)
    return "".join(page)


def _cut(line: str, limit: int) -> str:
    if len(line) <= limit:
        return line
    return f"{line[:limit]} [line cut: {len(line) - limit:,} more characters]"
