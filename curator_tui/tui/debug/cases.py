"""The rows of one case class, and for each its input, expected output and actual output."""

from collections.abc import Iterator
from itertools import islice
from typing import Any

from rich.console import Group, RenderableType
from rich.style import Style
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Vertical, VerticalScroll
from textual.widgets import Static
from textual.widgets.option_list import Option

from curator_tui.base.display import visible
from curator_tui.curation.authoring.workbench import ClassResult, is_misplaced
from curator_tui.curation.comparison import Difference
from curator_tui.curation.outputs import Unreadable
from curator_tui.data.values import ABSENT, differences, one_line, pretty_lines
from curator_tui.tui.debug.findings import MOST_ROWS, Findings, Row
from curator_tui.tui.debug.lists import Lines
from curator_tui.tui.highlight import highlight_json, highlight_plain
from curator_tui.tui.preview.marked import Look, merged, replaced
from curator_tui.tui.themes import Palette, palette

_MOST_CHARS = 3000
_MOST_CHANGES = 8
_SIDE_BY_SIDE = 96


class CaseView(Vertical):
    DEFAULT_CSS = """
    CaseView {
        #about { padding: 0 1; max-height: 4; }
        Lines, Lines:focus {
            height: auto;
            max-height: 30%;
            border: none;
            background: $surface;
            background-tint: transparent;
        }
        #detail { height: 1fr; padding: 0 1; border-top: solid $border-blurred; }
        #detail { border-title-color: $text-muted; }
        #detail:focus { border-top: heavy $border; }
    }
    """

    def __init__(self) -> None:
        super().__init__(id="rows")
        self.lines, self._about, self._body = Lines(markup=False), Static(id="about"), Static()
        self._detail = VerticalScroll(self._body, id="detail")
        self._rows: list[Row] = []
        self._is_right = self._has_answers = True
        """Whether rows with nothing against them are known to be right, and have expected rows."""
        self._main_output = ""

    def compose(self) -> ComposeResult:
        yield from (self._about, self.lines, self._detail)

    def show(self, findings: Findings, result: ClassResult) -> None:
        styles = palette(self.app.current_theme)
        self._rows = list(findings.rows[result.name])
        self._is_right = result.passed or bool(result.differences)
        self._has_answers = bool(findings.expected)
        self._is_right &= findings.inspection.run.succeeded and self._has_answers
        self._main_output = findings.instance.layout.output
        about = Text.assemble((visible(result.name), "bold"), "  ", visible(result.description))
        if remark := _remark(findings, result):
            about.append(f"\n{remark}", styles.warning)
        self._about.update(about)
        marks = [self._mark(row, styles) for row in self._rows]
        width = max((mark.cell_len for mark in marks), default=0)
        lines = (
            Text.assemble(" ", mark, " " * (width - mark.cell_len + 2), _gist(row))
            for mark, row in zip(marks, self._rows, strict=True)
        )
        self.lines.put([Option(line, id=str(n)) for n, line in enumerate(lines)], None)
        self._detail.display = self.lines.display = bool(self._rows)
        self._show_row()

    def on_option_list_option_highlighted(self, event: Lines.OptionHighlighted) -> None:
        event.stop()
        self._show_row()

    def on_option_list_option_selected(self, event: Lines.OptionSelected) -> None:
        event.stop()
        self._detail.focus()

    def on_resize(self) -> None:
        self._show_row()

    def _mark(self, row: Row, styles: Palette) -> Text:
        if isinstance(row, Difference):
            return Text(f"✗ {'wrong file' if is_misplaced(row) else row.problem}", styles.error)
        if not self._is_right:
            return Text("·", styles.muted)
        return Text("✓ dropped" if row.expected is None else "✓ right", styles.success)

    def _show_row(self) -> None:
        if not self._rows:
            return
        index = self.lines.highlighted or 0
        row, count = self._rows[index], len(self._rows)
        listed = f"the first {count}" if count == MOST_ROWS else count
        file = f" · {visible(row.file)}" if row.file else ""
        self._detail.border_title = Text(f" row {index + 1} of {listed}{file} ")
        self._body.update(Group(*self._changes(row), self._sides(row)))
        self._detail.scroll_home(animate=False)

    def _changes(self, row: Row) -> Iterator[RenderableType]:
        if not (isinstance(row, Difference) and row.problem == "changed" and row.case):
            return
        styles = palette(self.app.current_theme)
        yield Text("Difference, as «expected→actual»", styles.primary + Style(bold=True))
        found = differences(row.case.expected, row.actual)
        for path, *pair in islice(found, _MOST_CHANGES):
            texts = all(isinstance(side, str) for side in pair) and pair[0] != pair[1]
            old, new = pair if texts else ("(absent)" if v is ABSENT else _json(v) for v in pair)
            line = (merged if type(pair[0]) is type(pair[1]) else replaced)(old, new, styles, 60)
            drawn = line.clip(max(self.size.width, 40) * 3, Look(styles, self.size.width))
            yield Text.assemble((f"{visible(path)}: " if path else "", styles.key), drawn)
        yield Text("and more" if next(found, None) else "", styles.muted)

    def _sides(self, row: Row) -> RenderableType:
        styles = palette(self.app.current_theme)
        case, sides = row.case if isinstance(row, Difference) else row, {}
        if case and case.row is not None:
            sides["Input"] = self._drawn(case.row)
        is_wrong = isinstance(row, Difference)
        wanted = "Expected and actual" if self._is_right and not is_wrong else "Expected"
        got = "Actual"
        if isinstance(row, Difference) and case and is_misplaced(row):
            wanted, got = f"Expected in {case.file or self._main_output}", f"Actual in {row.file}"
        if not self._has_answers:
            sides[wanted] = Text("Whatever grade.py accepts.", styles.muted)
        elif case and case.row is not None and case.expected is case.row:
            sides[wanted] = Text("The input, unchanged.", styles.muted)
        else:
            sides[wanted] = self._drawn(case and case.expected)
        if isinstance(row, Difference):
            sides[got] = self._drawn(row.actual)
        headed = [
            Group(Text(visible(name), styles.primary + Style(bold=True)), text)
            for name, text in sides.items()
        ]
        if self.size.width < _SIDE_BY_SIDE:
            return Group(*headed)
        table = Table.grid(expand=True, padding=(0, 2))
        for _ in headed:
            table.add_column(ratio=1, overflow="fold")
        table.add_row(*headed)
        return table

    def _drawn(self, value: Any) -> Text:
        theme = self.app.current_theme
        if value is None:
            return Text("No row.", palette(theme).muted)
        if isinstance(value, str | bytes | Unreadable):
            text, highlight = visible(_spelled(value)[: _MOST_CHARS + 1]), highlight_plain
        else:
            is_narrow = self.size.width < _SIDE_BY_SIDE  # Then the sides share the height.
            lines = [one_line(value)] if is_narrow else pretty_lines(value)
            text = "\n".join(visible(line[: _MOST_CHARS + 1]) for line in lines[:_MOST_CHARS])
            highlight = highlight_json
        drawn = highlight(text[:_MOST_CHARS], theme)
        more = "\n… the Files view has the rest" * (len(text) > _MOST_CHARS)
        return drawn.append(more, palette(theme).muted)


def _gist(row: Row) -> str:
    case, actual = (row.case, row.actual) if isinstance(row, Difference) else (row, None)
    values = (case and case.row, case and case.expected, actual)
    return visible(_spelled(next((value for value in values if value is not None), ""))[:240])


def _json(value: Any) -> str:
    return one_line(value.text if isinstance(value, Unreadable) else value)


def _spelled(value: Any) -> str:
    if isinstance(value, Unreadable):
        return value.text
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value if isinstance(value, str) else one_line(value)


def _remark(findings: Findings, result: ClassResult) -> str:
    if not findings.inspection.run.succeeded:
        return "The run failed, so every class does. The Run view says why."
    if findings.inspection.grader_error:
        return "grade.py raised, so every class fails. The Run view says why."
    by_grader = findings.task.definition.grader and not (result.passed or result.differences)
    verdict = "grade.py fails it, with no row to point at." if by_grader else ""
    return " ".join(filter(None, (findings.surprise(result), verdict)))
