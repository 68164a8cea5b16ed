"""How one version of the code differs from another, file by file."""

from collections.abc import Iterator, Mapping

from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text
from textual.theme import Theme
from textual.widget import Widget

from curator_tui.base.display import visible
from curator_tui.core.edits import unified_diff
from curator_tui.tui.highlight import highlight_diff
from curator_tui.tui.themes import palette
from curator_tui.tui.widgets.selectable import Selectable


class Diff(Selectable, Widget):
    DEFAULT_CSS = "Diff { height: auto; }"

    def __init__(self) -> None:
        super().__init__()
        self.diffs: dict[str, str] = {}
        self.when_empty = "Nothing is changed."

    def compare(self, before: Mapping[str, str], after: Mapping[str, str]) -> None:
        self.diffs = {
            path: unified_diff(path, before.get(path, ""), after.get(path, ""))
            for path in sorted({*before, *after})
            if before.get(path) != after.get(path)
        }
        self.refresh(layout=True)

    def render(self) -> RenderableType:
        theme = self.app.current_theme
        if not self.diffs:
            return Text(self.when_empty, palette(theme).muted)
        parts = [part for path, diff in self.diffs.items() for part in _drawn(path, diff, theme)]
        return Group(*parts[1:])


def _drawn(path: str, diff: str, theme: Theme) -> Iterator[RenderableType]:
    styles = palette(theme)
    yield Text()
    yield Text(visible(path) + ("" if diff else " (new and empty)"), styles.primary)
    table = Table.grid(expand=True)
    table.add_column(justify="right", style=styles.muted, no_wrap=True)
    table.add_column(width=3, justify="center", no_wrap=True)
    table.add_column(overflow="fold", ratio=1)
    number = 0
    for line in list(highlight_diff(diff, theme, path).split("\n"))[2:]:
        sign = line.plain[:1]
        if sign == "@":
            if number:
                table.add_row("⋮")
            number = int(line.plain.split("+")[1].split()[0].split(",")[0])
            continue
        wash = {"+": styles.added_line, "-": styles.removed_line}.get(sign)
        table.add_row("" if sign == "-" else str(number), line[:1], line[1:], style=wash)
        number += sign != "-"
    yield table
