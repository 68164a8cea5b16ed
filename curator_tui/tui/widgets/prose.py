"""An objective, set for reading.

Only headings, lists, tables, `code`, **bold** and blocks of code are marked up. A full Markdown
renderer would swallow text that tasks are about, such as `<think>`, `&amp;` and backslashes.
"""

import re
from collections.abc import Iterator
from textwrap import dedent

from rich import box
from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text
from textual.theme import Theme

from curator_tui.base.display import visible
from curator_tui.tui.highlight import highlight_code
from curator_tui.tui.themes import Palette, palette
from curator_tui.tui.widgets.page import Hanging, Page

_INLINE = re.compile(r"(`+)(.+?)(?<!`)\1(?!`)|(?<![\w*])\*\*(?=\w)(.+?)\*\*(?![\w*])")
_ITEM = re.compile(r" {0,6}(?:[-*]|\d{1,2}\.) ")
_HEADING = re.compile(r"#{1,4} ")
_TABLE_RULE = re.compile(r"\|(?: *:?-+:? *(?:\||$))+\s*")
_CELL = re.compile(r"((?:`[^`]*`|\\\||[^|])*)\|")
_BOLD = Style(bold=True)


class Prose(Page):
    def __init__(self, text: str = "") -> None:
        super().__init__()
        self.text = text

    def draw(self) -> RenderableType:
        return typeset(self.text, self.app.current_theme)


def typeset(text: str, theme: Theme) -> Group:
    lines = visible(text.replace("\r\n", "\n").strip("\n"), keep_lines=True).split("\n")
    return Group(*(_set(kind, block, theme) for kind, block in _blocks(lines)))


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
    """The kind and text of each block. A fenced one keeps its first line, for the language."""
    kind, held, is_fenced = "", "", False
    for line in lines:
        is_fence = line.lstrip().startswith("```")
        new = "fence" if is_fence else _kind_of(line, kind)
        if is_fenced:
            held += "" if is_fence else f"\n{line}"
        elif new == "prose" and kind in ("prose", "item"):
            held += f" {line.strip()}"
        elif new == kind and kind in ("table", "code"):
            held += f"\n{line}"
        else:
            if kind:
                yield kind, held
            kind, held = new, line
        is_fenced ^= is_fence
    if kind:
        yield kind, held


def _kind_of(line: str, previous: str) -> str:
    if not line.strip():
        return "blank"
    if _HEADING.match(line):
        return "heading"
    if _ITEM.match(line):
        return "item"
    is_indented = line.startswith(("    ", "\t")) and previous != "item"
    return "code" if is_indented else "table" if line.startswith("|") else "prose"


def _set(kind: str, block: str, theme: Theme) -> RenderableType:
    styles, (first, _, rest) = palette(theme), block.partition("\n")
    if kind == "heading":
        return Text(block.lstrip("# "), styles.primary + _BOLD)
    if kind == "table" and _TABLE_RULE.fullmatch(rest.partition("\n")[0]):
        return _table(block, styles)
    if kind in ("code", "fence", "table"):
        language, code = (first.strip(" \t`"), rest) if kind == "fence" else ("", block)
        text = highlight_code(dedent(code), language, theme)
        text.overflow = "fold"
        return Padding(text, (0, 1), style=styles.cursor_line)
    if kind == "item" and (marker := _ITEM.match(block)):
        label = Text(re.sub("[-*]", "•", marker[0]), styles.muted)
        return Hanging(label, inline(block[marker.end() :], styles))
    return inline(block, styles)


def _table(block: str, styles: Palette) -> Table:
    def cells(line: str) -> list[Text]:
        found = _CELL.findall(line.rstrip()[1:].removesuffix("|") + "|")
        return [inline(cell.strip().replace("\\|", "|"), styles) for cell in found]

    heading, rule, *rows = map(cells, block.split("\n"))
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    table.border_style = styles.muted
    for name, dashes in zip(heading, rule, strict=False):
        is_right = dashes.plain.endswith(":") and not dashes.plain.startswith(":")
        table.add_column(name, overflow="fold", justify="right" if is_right else "left")
    for row in rows:
        table.add_row(*row)
    return table
