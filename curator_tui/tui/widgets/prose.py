"""An objective, set for reading.

Only headings, lists, `code`, **bold** and fenced blocks are marked up. A full Markdown renderer
would swallow text that tasks are about, such as `<think>`, `&amp;` and backslashes.
"""

import re
from collections.abc import Iterator

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text
from textual.theme import Theme
from textual.widget import Widget

from curator_tui.base.display import visible
from curator_tui.tui.themes import Palette, palette

_INLINE = re.compile(r"(`+)(.+?)(?<!`)\1(?!`)|(?<![\w*])\*\*(?=\w)(.+?)\*\*(?![\w*])")
_ITEM = re.compile(r" {0,6}(?:[-*]|\d{1,2}\.) ")
_HEADING = re.compile(r"#{1,4} ")
_BOLD = Style(bold=True)


class Prose(Widget):
    DEFAULT_CSS = "Prose { height: auto; }"

    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.text = text

    def update(self, text: str) -> None:
        self.text = text
        self.refresh(layout=True)

    def render(self) -> RenderableType:
        return typeset(self.text, self.app.current_theme)


def typeset(text: str, theme: Theme) -> Group:
    styles = palette(theme)
    lines = visible(text.replace("\r\n", "\n").strip("\n"), keep_lines=True).split("\n")
    return Group(*(_set(kind, block, styles) for kind, block in _blocks(lines)))


def opening(text: str) -> str:
    """The first paragraph, on one line."""
    return next((block for kind, block in _blocks(text.split("\n")) if kind == "prose"), "")


def inline(text: str, styles: Palette) -> Text:
    result, position = Text(), 0
    for found in _INLINE.finditer(text):
        result.append(text[position : found.start()])
        if code := found[2]:
            # Without its backticks, a space at either end could not be seen.
            result.append(code if code == code.strip() else found[0], styles.secondary + _BOLD)
        else:
            result.append(found[3], _BOLD)
        position = found.end()
    return result.append(text[position:])


def _blocks(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each heading, verbatim line, list item and paragraph; wrapped lines are joined."""
    kind, held, fenced = "", "", False
    for line in lines:
        is_fence = line.lstrip().startswith("```")
        new = "fence" if is_fence else "code" if fenced else _kind_of(line, kind)
        fenced ^= is_fence
        if new == "prose" and kind in ("prose", "item"):
            held += f" {line.strip()}"
            continue
        if kind not in ("", "fence"):
            yield kind, held
        kind, held = new, line
    if kind not in ("", "fence"):
        yield kind, held


def _kind_of(line: str, previous: str) -> str:
    if not line.strip():
        return "blank"
    if _HEADING.match(line):
        return "heading"
    if _ITEM.match(line):
        return "item"
    is_indented = line.startswith(("    ", "\t")) and previous != "item"
    return "code" if is_indented or line.startswith("|") else "prose"


def _set(kind: str, block: str, styles: Palette) -> RenderableType:
    if kind == "heading":
        return Text(block.lstrip("# "), styles.primary + _BOLD)
    if kind == "code":
        return Padding(Text(block, styles.secondary, overflow="fold"), (0, 0, 0, 2))
    if kind == "item" and (marker := _ITEM.match(block)):
        item = Table.grid()
        item.add_column(no_wrap=True, style=styles.muted)
        item.add_column(overflow="fold")
        item.add_row(Text(re.sub("[-*]", "•", marker[0])), inline(block[marker.end() :], styles))
        return item
    return inline(block, styles)
