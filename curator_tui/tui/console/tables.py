"""The table that a question gave: drawn in the log, or as a file for the data pane."""

import json
from collections.abc import Iterator

from rich.console import Console, ConsoleOptions
from rich.style import Style
from rich.text import Text

from curator_tui.base.display import counted
from curator_tui.core.recording import Step
from curator_tui.core.schema import Table
from curator_tui.data.content import Content
from curator_tui.tui.highlight import safe_text
from curator_tui.tui.themes import Palette

_SHOWN_ROWS = 12
_CELL_CHARS = 200
_NARROWEST = 10
_GAP = 2


def table_name(step: Step) -> str:
    """What the data pane calls a step's table."""
    return f"step {step.number}.jsonl"


def as_content(table: Table) -> Content:
    rows = (dict(zip(table.columns, row, strict=True)) for row in table.rows)
    return Content.of("".join(json.dumps(row) + "\n" for row in rows))


class DrawnTable:
    """The first rows, one line each, in as many columns as fit."""

    def __init__(self, table: Table, styles: Palette) -> None:
        self._table, self._styles = table, styles

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> Iterator[Text]:
        table, styles = self._table, self._styles
        rows = table.rows[:_SHOWN_ROWS]
        heading = [safe_text(name[:_CELL_CHARS], (), styles) for name in table.columns]
        lines = [heading, *([self._cell(value) for value in row] for row in rows)]
        wanted = [max(cell.cell_len for cell in column) for column in zip(*lines, strict=True)]
        widths = _fitted(wanted, options.max_width)
        for index, width in enumerate(widths):
            is_number = all(isinstance(row[index], int | float | None) for row in rows)
            for line in lines:
                line[index].truncate(width, overflow="ellipsis")
                line[index].align("right" if is_number else "left", width)
            heading[index].stylize(styles.key + Style(bold=True))
        lines.insert(1, [Text("─" * width, styles.muted) for width in widths])
        yield from (Text(" " * _GAP, no_wrap=True).join(line[: len(widths)]) for line in lines)
        facts = [f"{len(rows)} of " * (len(rows) < table.total) + counted(table.total, "row")]
        if hidden := len(wanted) - len(widths):
            facts.append(counted(hidden, "more column"))
        footing = Text(" · ".join([*facts, "enter opens it"]), styles.muted)
        footing.truncate(options.max_width, overflow="ellipsis")
        yield footing

    def _cell(self, value: object) -> Text:
        """Text is quoted where it could be taken for something else, or has space at an end."""
        styles = self._styles
        is_bare = isinstance(value, str) and value == value.strip() and not _is_literal(value)
        text = str(value) if is_bare else json.dumps(value, ensure_ascii=False)
        style = styles.number if isinstance(value, int | float) else styles.text
        mark = (0, len(text[:_CELL_CHARS]), styles.muted if value is None else style)
        return safe_text(text[:_CELL_CHARS], [mark], styles)


def _is_literal(text: str) -> bool:
    return text in ("", "null", "true", "false") or text.lstrip("-").replace(".", "", 1).isdigit()


def _fitted(wanted: list[int], room: int) -> list[int]:
    """Leaves out the last columns while even narrow ones do not fit, then trims the widest."""

    def total(widths: list[int], most: int) -> int:
        return sum(min(width, most) + _GAP for width in widths) - _GAP

    while len(wanted) > 1 and total(wanted, _NARROWEST) > room:
        wanted = wanted[:-1]
    most = next((most for most in range(room, 1, -1) if total(wanted, most) <= room), 1)
    return [min(width, most) for width in wanted]
