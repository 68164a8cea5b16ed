"""A report in the terminal."""

import shutil
import sys
import textwrap
from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import itemgetter

from rich.cells import cell_len

from curator_tui.cli.output import print_table, say
from curator_tui.display import visible
from curator_tui.report.summary import Report
from curator_tui.report.tables import Table, tables

DETAIL_ROWS = 15

_Rows = Sequence[Sequence[str]]


def show_report(report: Report) -> None:
    if report.label or not report.players:
        _paragraph(report.label or "No episode counts.")
        say("")
    for table in tables(report):
        _paragraph(f"{table.title}. {table.about}" if table.about else table.title)
        shown = table.rows[:DETAIL_ROWS] if table.is_detail else table.rows
        # A pipe gets each row whole on one line, for grep.
        if sys.stdout.isatty() and table.headers[-2].startswith(">"):
            say("\n".join(_fitted(*_stacked(table, shown))))
        else:
            print_table(table.headers, shown)
        if more := len(table.rows) - len(shown):
            say(f"…and {more:,} more; `-o report.md` has them all.")
        say("")
    for caution in report.cautions:
        _paragraph(f"Caution: {caution}")


def _stacked(table: Table, rows: _Rows) -> tuple[Sequence[str], _Rows]:
    """Two columns of names become one, with the second indented under the first."""
    first, second, *others = table.headers
    if second.startswith(">"):
        return table.headers, rows
    stacked = []
    for name, own in groupby(rows, itemgetter(0)):
        stacked.append([name, *[""] * len(others)])
        stacked += ([f"  {under}", *figures] for _, under, *figures in own)
    return [f"{first} and {second.lower()}", *others], stacked


def _fitted(headers: Sequence[str], rows: _Rows) -> Iterator[str]:
    """A name and its figures. A name that is too long gets a line to itself, and is never cut."""
    cells = [[header.removeprefix(">") for header in headers], *rows]
    longest, *widths = (max(map(cell_len, map(visible, one))) for one in zip(*cells, strict=True))
    figures_width = sum(widths) + 2 * len(widths)
    room = max(0, min(longest, shutil.get_terminal_size().columns - figures_width))
    for index, (raw_name, *figures) in enumerate(cells):
        name = visible(raw_name)
        if cell_len(name) > room and any(figures):
            yield name
            name = ""
        aligned = "".join(one.rjust(width + 2) for one, width in zip(figures, widths, strict=True))
        yield (name + " " * (room - cell_len(name)) + aligned).rstrip()
        if index == 0:
            yield "─" * (room + figures_width)


def _paragraph(text: str) -> None:
    width = min(100, shutil.get_terminal_size().columns)
    say(textwrap.fill(visible(text), width) if sys.stdout.isatty() else visible(text))
