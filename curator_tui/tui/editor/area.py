"""A text area for code: it indents, comments, and draws any character harmlessly."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual import events
from textual.binding import Binding, BindingType
from textual.theme import Theme
from textual.widgets import TextArea
from textual.widgets.text_area import EditResult, Location, Selection, TextAreaTheme

from curator_tui.base.display import visible
from curator_tui.data.text_diff import Change, changed_spans
from curator_tui.tui.highlight import syntax_marks
from curator_tui.tui.themes import palette

# TextArea would turn each of these into a line feed, so it is given private characters instead.
_SEPARATORS = "\r\x0b\x0c\x1c\x1d\x1e\x85\u2028\u2029"
_STAND_INS = "".join(chr(0x10FFF0 + number) for number in range(len(_SEPARATORS)))
_HIDE, _RESTORE = str.maketrans(_SEPARATORS, _STAND_INS), str.maketrans(_STAND_INS, _SEPARATORS)
_UNUSUAL = re.compile(r"[^\t\n -~]")
_INDENT = "    "

_OPENS_BLOCK = re.compile(r"[:(\[{]\s*(?:#[^'\"]*)?$")
_ENDS_BLOCK = re.compile(r"\s*(?:return|raise|pass|break|continue)\b")
_SLASH_COMMENTS = (".js", ".mjs", ".ts", ".c", ".h", ".cc", ".cpp", ".hpp", ".cxx")
# Each style of the palette, and the tree-sitter captures that take it.
_CAPTURES = {
    "keyword": "keyword keyword.function keyword.return keyword.operator conditional repeat "
    "exception include",
    "string": "string string.documentation",
    "number": "number float boolean none constant constant.builtin json.null",
    "comment": "comment preproc",
    "function": "function function.call function.builtin method method.call attribute "
    "attribute.builtin",
    "type": "type type.builtin type.class type.definition class constructor variable.builtin",
    "key": "json.label",
    "operator": "operator punctuation.bracket punctuation.delimiter punctuation.special",
    "special": "string.escape",
}


class CodeArea(TextArea):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("shift+tab", "dedent", show=False),
        Binding("ctrl+a", "select_all", show=False),
        Binding("alt+left", "cursor_word_left", show=False),
        Binding("alt+right", "cursor_word_right", show=False),
        Binding("alt+shift+left", "cursor_word_left(True)", show=False),
        Binding("alt+shift+right", "cursor_word_right(True)", show=False),
        Binding("ctrl+delete,alt+d", "delete_word_right", show=False),
        Binding("ctrl+home", "cursor_edge(-1)", show=False),
        Binding("ctrl+end", "cursor_edge(1)", show=False),
        Binding("ctrl+shift+home", "cursor_edge(-1, True)", show=False),
        Binding("ctrl+shift+end", "cursor_edge(1, True)", show=False),
        Binding("shift+pageup", "select_page(-1)", show=False),
        Binding("shift+pagedown", "select_page(1)", show=False),
        Binding("ctrl+shift+z", "redo", show=False),
    ]
    DEFAULT_CSS = "CodeArea, CodeArea:focus { border: none; padding: 0; height: 1fr; }"

    def __init__(self, path: str, code: str, *, read_only: bool, yields: Iterable[str]) -> None:
        """`yields` are keys that the screen's commands have, and that it therefore lets by."""
        self.path = path
        self.sought: re.Pattern[str] | None = None
        self._coloured: tuple[object, list[Text]] = (None, [])
        super().__init__(
            code.translate(_HIDE),
            language="python" if path.endswith(".py") and not read_only else None,
            read_only=read_only,
            show_line_numbers=True,
            max_checkpoints=1000,
        )
        self.cursor_blink = False
        for key in yields:
            self._bindings.key_to_bindings.pop(key, None)

    def on_mount(self) -> None:
        follow_app_theme(self)

    @property
    def code(self) -> str:
        return self.text.translate(_RESTORE)

    def put(self, code: str) -> None:
        """Make this the text, as one edit that can be undone. The cursor keeps its place."""
        old, new = self.text, code.translate(_HIDE)
        if old == new:
            return
        cursor = self.offset_of(self.cursor_location)
        changes = changed_spans(old, new)
        start, old_end, new_end = changes[0].old_start, changes[-1].old_end, changes[-1].new_end
        self.history.checkpoint()
        self.replace(new[start:new_end], self.location_of(start), self.location_of(old_end))
        self.history.checkpoint()
        self.move_cursor(self.location_of(same_place(cursor, changes)))

    def offset_of(self, location: Location) -> int:
        return len(self.get_text_range((0, 0), location))

    def location_of(self, offset: int) -> Location:
        before = self.text[:offset]
        return before.count("\n"), len(before.rpartition("\n")[2])

    def go_to_line(self, number: int) -> None:
        row = max(0, min(number, self.document.line_count) - 1)
        self.move_cursor((row, len(indent_of(self.document[row]))))
        self.call_after_refresh(self.scroll_cursor_visible, center=True)

    def word_at(self, location: Location) -> Selection:
        """The word that this place is in or just after. It is empty where there is none."""
        row, column = location
        spans = (found.span() for found in re.finditer(r"\w+", self.document[row]))
        start, end = next(((a, b) for a, b in spans if a <= column <= b), (column, column))
        return Selection((row, start), (row, end))

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2:
            self.selection = self.word_at(self.get_target_document_location(event))
        elif event.chain == 3:
            self.action_select_line()

    def action_cursor_edge(self, direction: int, select: bool = False) -> None:
        self.move_cursor(self.document.end if direction > 0 else (0, 0), select=select)

    def action_select_page(self, direction: int) -> None:
        self.move_cursor_relative(rows=direction * self.content_size.height, select=True)

    def mark(self, pattern: re.Pattern[str] | None) -> None:
        self.sought = pattern
        self.notify_style_update()  # Forgets the lines that it has drawn.
        self.refresh()

    def toggle_comment(self) -> None:
        mark = comment_mark(self.path)
        self._change_lines(lambda chosen: toggled_comments(chosen, mark))

    def action_dedent(self) -> None:
        self._change_lines(lambda chosen: list(map(dedented, chosen)))

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not (self.read_only and action in ("dedent", "undo", "redo"))

    def action_delete_left(self) -> None:
        row, column = self.cursor_location
        before = self.document[row][:column]
        if self.selection.is_empty and before and not before.strip(" "):
            self._delete_via_keyboard((row, (column - 1) // 4 * 4), (row, column))
        else:
            super().action_delete_left()

    def get_cursor_line_end_location(self) -> Location:
        """End and ctrl+k mean the line of code, wherever the pane happens to wrap it."""
        row = self.cursor_location[0]
        return row, len(self.document[row])

    def get_cursor_line_start_location(self, smart_home: bool = False) -> Location:
        row, column = self.cursor_location
        indent = len(indent_of(self.document[row]))
        return row, indent if smart_home and column != indent else 0

    def get_line(self, line_index: int) -> Text:
        source, styles = self.document[line_index], palette(self.app.current_theme)
        line = Text(_pictured(source), end="", no_wrap=True)
        if not self.language:
            line.spans = list(self._lexed()[line_index].spans)
        for found in _UNUSUAL.finditer(source):
            if line.plain[found.start()] != found[0]:
                line.stylize(styles.special, *found.span())
        for found in self.sought.finditer(source) if self.sought else ():
            line.stylize(styles.selection + Style(underline=True), *found.span())
        return line

    async def _on_key(self, event: events.Key) -> None:
        if self.take_key(event.key):
            event.prevent_default()
            event.stop()

    def _replace_via_keyboard(
        self, insert: str, start: Location, end: Location
    ) -> EditResult | None:
        # A terminal pastes line ends as carriage returns.
        text = re.sub(r"\r\n?", "\n", insert).translate(_HIDE)
        return super()._replace_via_keyboard(text, start, end)

    def take_key(self, key: str) -> bool:
        """Enter and Tab indent. False for a key that is left to `TextArea`."""
        if self.read_only or key not in ("enter", "tab"):
            return False
        start, end = sorted(self.selection)
        if key == "enter":
            indent = indent_after(self.document[start[0]][: start[1]])
            spaces = len(indent_of(self.document[end[0]][end[1] :])) if start[1] else 0
            self._replace_via_keyboard(f"\n{indent}", start, (end[0], end[1] + spaces))
        elif start[0] != end[0]:
            self._change_lines(lambda chosen: list(map(indented, chosen)))
        else:
            self._replace_via_keyboard(" " * (4 - start[1] % 4), start, end)
        return True

    def _change_lines(self, change: Callable[[list[str]], list[str]]) -> None:
        selection = self.selection
        (first, _), (last, last_column) = sorted(selection)
        last -= last > first and last_column == 0
        old = [self.document[row] for row in range(first, last + 1)]
        new = change(old)
        if self.read_only or new == old:
            return
        self.replace("\n".join(new), (first, 0), (last, len(old[-1])))

        def moved(row: int, column: int) -> Location:
            if column and first <= row <= last:
                column += len(new[row - first]) - len(old[row - first])
            return row, max(column, 0)

        self.selection = Selection(moved(*selection.start), moved(*selection.end))

    def _lexed(self) -> list[Text]:
        """Every line, coloured by Pygments: tree-sitter is installed for Python alone."""
        text, styles = self.text, palette(self.app.current_theme)
        if self._coloured[0] != (text, styles):
            whole = Text(_pictured(text))
            for start, end, style in syntax_marks(text, self.path, styles):
                whole.stylize(style, start, end)
            self._coloured = (text, styles), list(whole.split("\n", allow_blank=True))
        return self._coloured[1]


def _pictured(text: str) -> str:
    """Like `visible`, but one character for one, so that the cursor's column stays true."""

    def picture(found: re.Match[str]) -> str:
        shown = visible(found[0].translate(_RESTORE))
        return shown if len(shown) == 1 else "▯"

    return _UNUSUAL.sub(picture, text)


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def indent_after(line: str) -> str:
    """The indentation of the line that Enter begins after this text."""
    indent = indent_of(line)
    if _OPENS_BLOCK.search(line) and not line.lstrip().startswith(("#", "//")):
        return indent + ("\t" if "\t" in indent else _INDENT)
    is_whole = sum(map(line.count, "([{")) == sum(map(line.count, ")]}"))
    return dedented(indent) if is_whole and _ENDS_BLOCK.match(line) else indent


def indented(line: str) -> str:
    return _INDENT + line if line.strip() else line


def dedented(line: str) -> str:
    return re.sub(r"^(?:\t| {1,4})", "", line)


def comment_mark(path: str) -> str:
    return "//" if path.lower().endswith(_SLASH_COMMENTS) else "#"


def toggled_comments(lines: Sequence[str], mark: str) -> list[str]:
    """Uncomment the lines if all are comments; otherwise comment them out at one depth."""
    written = [line for line in lines if line.strip()]
    if all(line.lstrip().startswith(mark) for line in written):
        return [re.sub(rf"^(\s*){mark} ?", r"\1", line) for line in lines]
    depth = min(len(indent_of(line)) for line in written)
    return [f"{line[:depth]}{mark} {line[depth:]}" if line.strip() else line for line in lines]


def same_place(offset: int, changes: Sequence[Change]) -> int:
    """Where an offset lies once these changes are made."""
    for change in reversed(changes):
        if offset > change.old_start:
            if offset >= change.old_end:
                return offset - change.old_end + change.new_end
            return min(offset - change.old_start + change.new_start, change.new_end)
    return offset


def _editor_theme(theme: Theme) -> TextAreaTheme:
    styles = palette(theme)
    return TextAreaTheme(
        name=f"curator-{theme.name}",
        base_style=styles.text + styles.surface,
        gutter_style=styles.muted + styles.surface,
        cursor_style=Style(color=styles.surface.bgcolor, bgcolor=styles.primary.color),
        cursor_line_style=styles.cursor_line,
        cursor_line_gutter_style=styles.primary + styles.cursor_line + Style(bold=True),
        bracket_matching_style=Style(bold=True, underline=True),
        selection_style=styles.text + styles.selection,
        syntax_styles={
            capture: getattr(styles, role)
            for role, captures in _CAPTURES.items()
            for capture in captures.split()
        },
    )


def follow_app_theme(area: TextArea) -> None:
    """Colour a mounted editor like the app, now and whenever the theme changes."""

    def adopt(theme: Theme) -> None:
        colors = _editor_theme(theme)
        area.register_theme(colors)
        area.theme = colors.name

    adopt(area.app.current_theme)
    area.app.theme_changed_signal.subscribe(area, adopt)
