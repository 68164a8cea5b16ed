"""How one version of the code differs from another, file by file."""

from collections.abc import Iterator, Mapping

from rich.console import Group, RenderableType
from rich.text import Text
from textual.theme import Theme

from curator_tui.base.display import visible
from curator_tui.core.edits import unified_diff
from curator_tui.tui.highlight import highlight_diff
from curator_tui.tui.themes import palette
from curator_tui.tui.widgets.page import Hanging, Page


class Diff(Page):
    def __init__(self) -> None:
        super().__init__()
        self.diffs: dict[str, str] = {}
        self.when_empty = "Nothing is changed."
        self._coloured: tuple[Theme | None, Group] = None, Group()

    def compare(self, before: Mapping[str, str], after: Mapping[str, str]) -> None:
        self.diffs = {
            path: unified_diff(path, before.get(path, ""), after.get(path, ""))
            for path in sorted({*before, *after})
            if before.get(path) != after.get(path)
        }
        self._coloured = None, Group()
        self.update()

    def draw(self) -> RenderableType:
        theme = self.app.current_theme
        if not self.diffs:
            return Text(self.when_empty, palette(theme).muted)
        if self._coloured[0] is not theme:
            parts = [part for item in self.diffs.items() for part in _drawn(*item, theme)]
            self._coloured = theme, Group(*parts[1:])
        return self._coloured[1]


def _drawn(path: str, diff: str, theme: Theme) -> Iterator[RenderableType]:
    styles = palette(theme)
    yield Text()
    yield Text(visible(path) + ("" if diff else " (new and empty)"), styles.primary)
    rows, number = list[tuple[str, Text]](), 0
    for line in list(highlight_diff(diff, theme, path).split("\n"))[2:]:
        sign = line.plain[:1]
        if sign == "@":
            if number:
                rows.append(("⋮", Text(" ")))
            number = int(line.plain.split("+")[1].split()[0].split(",")[0])
            continue
        rows.append(("" if sign == "-" else str(number), line))
        number += sign != "-"
    width = max((len(label) for label, _ in rows), default=0)
    for label, line in rows:
        mark, code = line.divide([1]) if line else (Text(" "), line)
        gutter = Text.assemble((label.rjust(width), styles.muted), " ", mark, " ")
        yield Hanging(
            gutter, code, {"+": styles.added_line, "-": styles.removed_line}.get(mark.plain)
        )
