"""Results go to stdout; progress, warnings and errors to stderr. Data is never markup."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    ProgressColumn,
    TimeRemainingColumn,
)
from rich.table import Table
from rich.text import Text

from curator_tui.base.display import visible

_UNLIMITED_WIDTH = 10_000


def say(message: str) -> None:
    """Print a result."""
    print(visible(message, keep_lines=True), flush=True)


def tell(message: str) -> None:
    """Print something that is not a result."""
    print(visible(message, keep_lines=True), file=sys.stderr, flush=True)


def warn(message: str) -> None:
    tell(f"warning: {message}")


def complain(message: str) -> None:
    tell(f"error: {message}")


def print_json(value: object, indent: int | None = None) -> None:
    print(json.dumps(value, indent=indent), flush=True)


def print_table(headers: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table. A header that starts with `>` has its column aligned to the right."""
    cells = [[visible(str(cell)) for cell in row] for row in rows]
    console = Console(width=None if sys.stdout.isatty() else _UNLIMITED_WIDTH, highlight=False)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, header in enumerate(headers):
        # Only prose is wrapped: an id or a number broken in two could not be copied.
        longest_word = max((cell_len(w) for row in cells for w in row[index].split()), default=0)
        table.add_column(
            Text(header.removeprefix(">")),
            justify="right" if header.startswith(">") else "left",
            overflow="fold",
            min_width=min(longest_word, console.width // 2),
        )
    for row in cells:
        table.add_row(*map(Text, row))
    console.print(table, crop=False)


class _StatusColumn(ProgressColumn):
    def __init__(self, status: Callable[[], str]) -> None:
        super().__init__()
        self._status = status

    def render(self, task: object) -> Text:
        return Text(self._status())


@contextmanager
def progress_bar(
    title: str, total: int | None, status: Callable[[], str] = str
) -> Iterator[Callable[[], None]]:
    """Yield a function that counts one more as done. The bar is drawn only on a terminal."""
    if not sys.stderr.isatty():  # In older releases of rich, a disabled bar prints a blank line.
        yield lambda: None
        return
    columns = (
        title,
        BarColumn(),
        MofNCompleteColumn(),
        TimeRemainingColumn(),
        _StatusColumn(status),
    )
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
    ) as progress:
        bar = progress.add_task(title, total=total)
        yield lambda: progress.advance(bar)
