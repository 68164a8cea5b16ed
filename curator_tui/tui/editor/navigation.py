"""Finding a place in the workspace: a file by its name, a text in any file, or a definition."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalGroup
from textual.fuzzy import FuzzySearch
from textual.widgets import Input, OptionList

from curator_tui.base.display import visible
from curator_tui.tui.dialogs import Dialog
from curator_tui.tui.highlight import safe_text
from curator_tui.tui.themes import Palette, palette

_MAX_LISTED = 200
_LINE_CHARS = 200
# A pattern, since it must also work on code that is half typed or is not Python.
_DEFINITION = re.compile(
    r"[ \t]*(?:(?:export|async)[ \t]+)*(?:def|class|function)[ \t]+(\w+)"
    r"|(?:(?:export[ \t]+)?(?:const|let|var)[ \t]+)?([^\W\d]\w*)[ \t]*(?::[^=]+)?=(?!=)"
)


@dataclass(frozen=True)
class Place:
    path: str
    line: int | None = None


@dataclass(frozen=True)
class Match:
    place: Place
    text: str = ""
    """The line that is there."""
    span: tuple[int, int] = (0, 0)
    """The part of it that was sought."""


def files_named(paths: Iterable[str], typed: str) -> list[Match]:
    """The paths that hold the typed letters in order, the closest first. `name:12` is a line."""
    name, _, number = typed.replace(" ", "").casefold().partition(":")
    line = int(number[:9]) if number.isdecimal() else None
    fuzzy = FuzzySearch()
    ranks = {
        path: (name not in path.casefold().rpartition("/")[2], -score)
        for path in paths
        if (score := fuzzy.match(name, path)[0] if name else 1)
    }
    return [Match(Place(path, line)) for path in sorted(ranks, key=ranks.__getitem__)]


def lines_with(files: Mapping[str, str], typed: str) -> Iterator[Match]:
    for place, line in _lines(files) if typed else ():
        if (start := line.find(typed)) >= 0:
            yield Match(place, line, (start, start + len(typed)))


def definitions(files: Mapping[str, str]) -> Iterator[tuple[str, Match]]:
    """The name and place of each function, class and top-level variable."""
    for place, line in _lines(files):
        if found := _DEFINITION.match(line[:_LINE_CHARS]):
            group = 1 if found[1] else 2
            yield found[group], Match(place, line, found.span(group))


def definitions_of(name: str, files: Mapping[str, str], seen_from: Place) -> list[Match]:
    """Its own file's, if that has any; else the other files'; else the modules of that name."""
    found = [match for defined, match in definitions(files) if defined == name]
    own = [match for match in found if match.place.path == seen_from.path]
    endings = (f"/{name}.py", f"/{name}/__init__.py")
    return own or found or [Match(Place(path)) for path in files if f"/{path}".endswith(endings)]


def _lines(files: Mapping[str, str]) -> Iterator[tuple[Place, str]]:
    for path in sorted(files):
        for number, line in enumerate(files[path].split("\n"), 1):
            yield Place(path, number), line


class PlacePicker(Dialog[Place]):
    """Lists what `find` gives for the text typed so far."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up", "move(-1)"),
        Binding("down", "move(1)"),
        Binding("pageup", "move(-10)"),
        Binding("pagedown", "move(10)"),
    ]
    DEFAULT_CSS = """
    PlacePicker {
        & > VerticalGroup.box { width: 104; height: 20; padding: 0 1; }
        Input.-textual-compact { padding: 0 1; margin-bottom: 1; background: $panel; }
        OptionList.-textual-compact {
            height: 1fr;
            text-wrap: nowrap;
            text-overflow: ellipsis;
            & > .option-list--option { padding: 0 1; }
            & > .option-list--option-highlighted { background: $primary 25%; color: $foreground; }
        }
    }
    """

    def __init__(
        self, heading: str, hint: str, find: Callable[[str], Iterable[Match]], typed: str = ""
    ) -> None:
        super().__init__(heading, "↑↓ choose · enter opens · esc closes")
        self._find, self.typed = find, typed
        self._field = Input(
            placeholder=hint, compact=True, max_length=200, select_on_focus=len(typed) > 1
        )
        self._list = OptionList(compact=True, markup=False)
        self._list.can_focus = False
        self.matches: list[Match] = []

    def compose(self) -> ComposeResult:
        self._field.value = self.typed
        yield VerticalGroup(self._field, self._list, classes="box")

    def on_mount(self) -> None:
        self._field.cursor_position = len(self.typed)
        self.on_input_changed()

    def on_input_changed(self) -> None:
        self.typed, styles = self._field.value, palette(self.app.current_theme)
        self.matches = list(islice(self._find(self.typed), _MAX_LISTED))
        rows = [_row(match, styles) for match in self.matches]
        if len(rows) == _MAX_LISTED:
            rows.append(Text("… type more to see the rest", styles.muted))
        elif self.typed and not rows:
            rows.append(Text("Nothing matches.", styles.muted))
        self._list.set_options(rows)
        self._list.highlighted = 0 if self.matches else None

    def action_move(self, rows: int) -> None:
        if self._list.highlighted is not None:
            self._list.highlighted = max(0, self._list.highlighted + rows)

    def on_input_submitted(self) -> None:
        self.on_option_list_option_selected()

    def on_option_list_option_selected(self) -> None:
        index = self._list.highlighted
        if index is not None and index < len(self.matches):
            self.answer(self.matches[index].place)


def _row(match: Match, styles: Palette) -> Text:
    place, (start, end) = match.place, match.span
    row = Text.assemble(
        (visible(place.path), styles.primary),
        (f":{place.line}" if place.line else "", styles.muted),
    )
    # A match far along a line is brought into view.
    indent = min(start, len(match.text) - len(match.text.lstrip()))
    first = indent if start - indent < 60 else start - 30
    mark = (start - first, min(end - first, _LINE_CHARS), styles.match)
    shown = safe_text(match.text[first : first + _LINE_CHARS], (), styles, over=[mark])
    return Text.assemble(row, "  " if first == indent else "  …", shown)
