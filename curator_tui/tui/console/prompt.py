"""The line at which a person types a question, with its history and completion."""

import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path, PurePosixPath
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup
from textual.message import Message
from textual.widgets import Static

from curator_tui.base.errors import InputError
from curator_tui.data import read_rows
from curator_tui.data.content import Content
from curator_tui.tui.console.questions import is_sql, is_unfinished
from curator_tui.tui.editor.area import CodeArea

_SAMPLED_ROWS = 200
_LAST_WORD = re.compile(r"""(?<=["'])[\w./-]*$|\w*$""")


@dataclass
class Asked(Message):
    """Enter was pressed at the prompt. The text is empty if nothing was typed."""

    text: str


class _Field(CodeArea):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+j,shift+enter,alt+enter", "new_line", "New line", show=False),
        Binding("pageup,shift+tab", "app.focus_previous", show=False),
    ]
    DEFAULT_CSS = """
    _Field, _Field:focus { height: auto; max-height: 8; width: 1fr; }
    _Field .text-area--suggestion, _Field .text-area--placeholder { color: $text-muted; }
    """

    def __init__(self, history: Iterable[str], yields: Iterable[str]) -> None:
        others = [key for key in yields if key != "ctrl+j"]
        super().__init__("console.py", "", read_only=False, yields=others)
        self.show_line_numbers = self.highlight_cursor_line = False
        self.words: Sequence[str] = ()
        self.tables: Sequence[str] = ()
        self._past = list(history)
        self._recalled: int | None = None
        self._draft = ""
        self._cycle: tuple[str, list[str]] = ("", [])
        """The text as Tab last left it, and the completions to go round from there."""

    def action_new_line(self) -> None:
        super().take_key("enter")

    def action_cursor_up(self, select: bool = False) -> None:
        if select or not self.navigator.is_first_wrapped_line(self.cursor_location):
            super().action_cursor_up(select)
        else:
            self._recall(-1)

    def action_cursor_down(self, select: bool = False) -> None:
        if select or not self.navigator.is_last_wrapped_line(self.cursor_location):
            super().action_cursor_down(select)
        else:
            self._recall(1)

    def take_key(self, key: str) -> bool:
        if key == "enter" and not (self.cursor_at_end_of_text and is_unfinished(self.code)):
            text = self.code.strip("\n").rstrip()
            if text and self._past[-1:] != [text]:
                self._past.append(text)
            self._recalled = None
            self.load_text("")
            self.post_message(Asked(text))
            return True
        if key == "tab" and self._before_cursor().strip():
            self._complete()
            return True
        return super().take_key(key)

    def on_text_area_selection_changed(self) -> None:
        word, found = self._completions()
        is_offered = len(word) > 1 and found and self.cursor_at_end_of_line
        self.suggestion = found[0][len(word) :] if is_offered and word not in found else ""

    def _before_cursor(self) -> str:
        row, column = self.cursor_location
        return self.document[row][:column]

    def _completions(self) -> tuple[str, list[str]]:
        before = self._before_cursor()[-200:]
        word = found[0] if (found := _LAST_WORD.search(before)) else ""
        lead = before.removesuffix(word)
        if re.search(r"\b(from|join)\s+$", lead, re.IGNORECASE) and re.search(
            "(?i)select", self.text
        ):
            known = self.tables
        elif re.search(r"""\b(rows|open)\(["']$""", lead):
            known = [name for name in self.words if PurePosixPath(name).suffix]
        else:
            known = [*self.words, *self.tables]
        return word, [name for name in known if name.startswith(word)]

    def _complete(self) -> None:
        left_as, cycle = self._cycle
        if left_as == self.text and cycle:
            word, cycle = cycle[0], [*cycle[1:], cycle[0]]
        else:
            word, cycle = self._completions()
        if cycle:
            row, column = self.cursor_location
            self.replace(cycle[0], (row, column - len(word)), (row, column))
            self.move_cursor((row, column - len(word) + len(cycle[0])))
            self._cycle = self.text, cycle

    def _recall(self, step: int) -> None:
        if self._recalled is None:
            self._recalled, self._draft = len(self._past), self.code
        self._recalled = max(0, min(self._recalled + step, len(self._past)))
        self.put([*self._past, self._draft][self._recalled])
        self.move_cursor(self.document.end)
        if self._recalled == len(self._past):
            self._recalled = None


class ConsolePrompt(HorizontalGroup):
    DEFAULT_CSS = """
    ConsolePrompt {
        border-top: solid $border-blurred;
        & > Static { width: auto; padding: 0 1; color: $text-muted; }
        &:focus-within > Static { color: $text-primary; text-style: bold; }
    }
    .-short ConsolePrompt { border-top: none; }
    """
    SCOPED_CSS = False

    def __init__(self, history: Iterable[str], key: str, command_keys: Iterable[str]) -> None:
        super().__init__()
        self.field, self._label, self._key = _Field(history, command_keys), Static(" py›"), key
        self.on_descendant_blur()

    def compose(self) -> ComposeResult:
        yield from (self._label, self.field)

    def on_descendant_focus(self) -> None:
        self.field.placeholder = "Python, or select … from …"

    def on_descendant_blur(self) -> None:
        self.field.placeholder = f"{self._key} asks the data"

    def on_text_area_changed(self, event: events.Event) -> None:
        event.stop()
        self._label.update("sql›" if is_sql(self.field.text) else " py›")

    def learn_names(self, code: Iterable[str], data: Mapping[str, Content]) -> None:
        """Offer these files, their tables and their fields. It reads them, so it may block."""
        fields = [field for path, content in data.items() for field in _fields(path, content)]
        folders = [folder for path in data if (folder := PurePosixPath(path).parent.name)]
        stems = [PurePosixPath(path).name.partition(".")[0] for path in data]
        self.field.tables = list(dict.fromkeys([*stems, *folders]))
        self.field.words = list(dict.fromkeys([*fields, *data, *code]))


def _fields(path: str, content: Content) -> list[str]:
    found: dict[str, object] = {}
    with suppress(InputError):
        for row in islice(read_rows(Path(path), content), _SAMPLED_ROWS):
            found |= row if isinstance(row, dict) else {}
    return [name for name in found if name.isprintable() and 0 < len(name) <= 60]
