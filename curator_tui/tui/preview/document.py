"""One row at full length, as lines wrapped to a width."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import islice
from typing import NamedTuple

from rich.text import Text

from curator_tui.data.content import Tick
from curator_tui.data.records import MAX_ROW_BYTES, Row
from curator_tui.data.values import pretty_lines
from curator_tui.tui.preview.marked import Look, Marked, merged
from curator_tui.tui.themes import Palette

_FIELD_NAME = re.compile(r' *(?:"(?:[^"\\]|\\.)*+": )?')
_COLUMN = re.compile(r"at column (\d+)$")
_MOST_BREAKS = 5000
_MOST_STOPS = 1000


class Line(NamedTuple):
    text: Marked
    sign: str = ""
    """`-`, `~`, `+` or a space, in a document that compares."""


class _Piece(NamedTuple):
    line: int
    start: int
    end: int
    indent: int


@dataclass
class Document:
    look: Look
    lines: list[Line] = field(default_factory=list)
    stops: list[int] = field(default_factory=list)
    """The wrapped lines that hold a match or else a change."""
    _pieces: list[_Piece] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self._pieces)

    def wrap(self, tick: Tick) -> "Document":
        for number, line in enumerate(self.lines):
            for piece in _wrapped(number, line.text, self.look.width - 2 * len(line.sign)):
                self._pieces.append(piece)
                if not len(self._pieces) % 128:
                    tick()
        places = list(islice(self._matches(), _MOST_STOPS)) or self._changes()
        found = {bisect_right(self._pieces, place, key=lambda p: p[:2]) - 1 for place in places}
        self.stops = sorted(found)
        return self

    def draw(self, index: int) -> Text:
        piece, styles = self._pieces[index], self.look.styles
        marked, sign = self.lines[piece.line]
        text = Text()
        if sign:
            colors = {"-": styles.error, "+": styles.success}
            text.append(f"{sign} ", colors.get(sign, styles.warning))
        text.append(" " * piece.indent).append_text(marked.draw(piece.start, piece.end, self.look))
        if sign in ("-", "+"):
            text.pad_right(self.look.width - text.cell_len)
            text.stylize_before(styles.added_line if sign == "+" else styles.removed_line)
        return text

    def _matches(self) -> Iterator[tuple[int, int]]:
        if pattern := self.look.pattern:
            for number, line in enumerate(self.lines):
                yield from ((number, found.start()) for found in pattern.finditer(line.text.source))

    def _changes(self) -> list[tuple[int, int]]:
        return [(n, start) for n, line in enumerate(self.lines) for start, _ in line.text.stops]


def row_lines(row: Row, language: str, look: Look, sign: str = "") -> list[Line]:
    if row.parsed and not look.raw:
        return [Line(Marked(line, language="json"), sign) for line in pretty_lines(row.value)]
    text, blank = Marked(row.text, language=language), " " * len(sign)
    if row.problem:
        if column := _COLUMN.search(row.problem):
            at = min(int(column[1]), len(row.text)) - 1
            text.marks.append((at, at + 1, look.styles.match))
            if at > 3 * look.width:
                text.stops.append((at, at + 1))
        return [Line(Marked().add(f"✗ {row.problem}", look.styles.error), blank), Line(text, sign)]
    if len(row.text) * 4 >= MAX_ROW_BYTES <= len(row.text.encode(errors="surrogateescape")):
        notice = Marked().add("Over 2 MB: only its start is shown.", look.styles.warning)
        return [Line(notice, blank), Line(text, sign)]
    return [Line(text, sign)]


def compared_lines(old: Row, new: Row, language: str, look: Look) -> list[Line]:
    if look.raw or old.parsed != new.parsed:
        return row_lines(old, language, look, "-") + row_lines(new, language, look, "+")
    if not old.parsed:
        return [Line(merged(old.text, new.text, look.styles), "~")]
    # The order of fields is no change, so the new row is laid out in the old one's.
    in_order = {name: None for name in old.fields if name in new.fields} | new.fields
    olds, news = pretty_lines(old.value), pretty_lines(in_order or new.value)
    bare_olds, bare_news = ([line.rstrip(",") for line in side] for side in (olds, news))
    matcher = SequenceMatcher(None, bare_olds, bare_news)
    lines: list[Line] = []
    for tag, i, i_end, j, j_end in matcher.get_opcodes():
        if tag == "equal":
            lines += [Line(Marked(line, language="json"), " ") for line in news[j:j_end]]
        else:
            lines += _replaced(olds[i:i_end], news[j:j_end], look.styles)
    return lines


def _replaced(olds: list[str], news: list[str], styles: Palette) -> list[Line]:
    """Lines for the same field are merged into one; the rest are removed or added whole."""
    lines: list[Line] = []
    labels = [_label(line) for line in news]
    reached = 0
    for old in olds:
        label = _label(old)
        near = labels[reached : reached + 20]
        if label not in near or old[len(label) :].rstrip(",") in ("{", "[", "}", "]"):
            lines.append(Line(Marked(old, language="json"), "-"))
            continue
        partner = reached + near.index(label)
        lines += _added(news[reached:partner])
        before, after = (line[len(label) :].removesuffix(",") for line in (old, news[partner]))
        line = Marked().add(label, styles.key).extend(merged(before, after, styles))
        lines.append(Line(line.add("," * news[partner].endswith(","), styles.operator), "~"))
        reached = partner + 1
    lines += _added(news[reached:])
    if not any(line.text.stops for line in lines):
        next((line for line in lines if line.sign == "+"), lines[0]).text.stops.append((0, 0))
    return lines


def _added(news: list[str]) -> list[Line]:
    return [Line(Marked(line, language="json"), "+") for line in news]


def _label(line: str) -> str:
    found = _FIELD_NAME.match(line)
    return found[0] if found else ""


def _wrapped(number: int, text: Marked, width: int) -> Iterator[_Piece]:
    """Break after each line feed, and otherwise between words where that wastes little."""
    source = text.source
    hanging = min(len(source[:40]) - len(source[:40].lstrip(" ")) + 2, width // 3)
    breaks_at_feeds = source.count("\n") <= _MOST_BREAKS
    start = indent = 0
    while True:
        end = max(text.fit(start, width - indent), start + 1)
        feed = source.find("\n", start, end) if breaks_at_feeds else -1
        if feed >= 0 and len(source) - feed > len('\n",'):
            end = feed + 1
        elif end < len(source):
            end = source.rfind(" ", start + (end - start) // 4, end) + 1 or end
        yield _Piece(number, start, end, indent)
        if end >= len(source):
            return
        start, indent = end, hanging
