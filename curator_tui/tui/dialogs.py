"""Small screens that ask or show one thing. Escape closes each, and chooses nothing."""

from collections.abc import Callable, Sequence
from typing import ClassVar, TypeVar, cast

from rich.console import RenderableType
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import HorizontalGroup, VerticalGroup, VerticalScroll
from textual.events import Key
from textual.screen import ModalScreen
from textual.widgets import Button, Input, Static

from curator_tui.base.display import visible
from curator_tui.base.errors import CuratorError, InputError
from curator_tui.tui.threads import in_thread
from curator_tui.tui.widgets.page import Page

Answer = TypeVar("Answer")


def plain(text: str) -> Text:
    return Text(visible(text, keep_lines=True))


class Dialog(ModalScreen[Answer | None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape", "close", "Close")]
    DEFAULT_CSS = """
    Dialog {
        align: center middle;
        background: $background 55%;
        & > .box { width: 66; padding: 1 2; }
    }
    """

    def __init__(self, heading: str, footing: str = "esc cancels") -> None:
        super().__init__()
        self._heading, self._footing = heading, footing

    def on_mount(self) -> None:
        box = self.query_one(".box")
        box.border_title, box.border_subtitle = plain(self._heading), plain(self._footing)

    def answer(self, value: Answer | None) -> None:
        if self.is_active:  # A second key may arrive before the first has closed it.
            self.dismiss(value)

    def action_close(self) -> None:
        self.answer(None)


class Choose(Dialog[str]):
    """Gives the label that was chosen. Enter takes the first; so does y, and n takes none."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("left,up", "app.focus_previous"),
        Binding("right,down", "app.focus_next"),
        Binding("y", "first"),
        Binding("n", "close"),
    ]
    DEFAULT_CSS = """
    Choose HorizontalGroup { margin-top: 1; align-horizontal: right; }
    Choose Button { margin-left: 2; padding: 0 1; }
    """

    def __init__(self, heading: str, question: str, *choices: str) -> None:
        super().__init__(heading, "enter chooses · esc cancels")
        self._question, self._choices = question, choices

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="box"):
            yield Static(plain(self._question))
            with HorizontalGroup():
                for choice in self._choices:
                    yield Button(plain(choice), name=choice, compact=True)
                yield Button("Cancel", compact=True)

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.answer(event.button.name)

    def action_first(self) -> None:
        self.answer(self._choices[0])


class Prompt(Dialog[Answer]):
    """Asks for a line. `read` makes the answer of it in a thread, or raises to ask again."""

    DEFAULT_CSS = """
    Prompt Input.-textual-compact { margin-top: 1; padding: 0 1; background: $panel; }
    Prompt #problem { display: none; margin-top: 1; color: $text-error; }
    """

    def __init__(
        self,
        heading: str,
        question: str,
        read: Callable[[str], Answer],
        value: str = "",
        *,
        may_be_empty: bool = False,
    ) -> None:
        super().__init__(heading, "enter accepts · esc cancels")
        self._question, self._read, self._value = question, read, value
        self._may_be_empty = may_be_empty

    def compose(self) -> ComposeResult:
        with VerticalGroup(classes="box"):
            yield Static(plain(self._question))
            yield Input(self._value, compact=True)
            yield Static(id="problem")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        text = event.value.strip()
        if not text:
            self.answer(self._read(text) if self._may_be_empty else None)
        elif self._read is str:  # With no thread between, the next key finds the dialog closed.
            self.answer(cast("Answer", text))
        else:
            self.run_worker(self._accept(text), exclusive=True)

    async def _accept(self, text: str) -> None:
        try:
            self.answer(await in_thread(self._read, text))
        except CuratorError as error:
            cause = str(error)
            if isinstance(error, InputError) and str(error.source).startswith("--"):
                cause = error.cause  # It names a flag of the command line, which is not in use.
            problem = self.query_one("#problem", Static)
            problem.update(plain(cause))
            problem.display = True


class Reader(Dialog[None]):
    """Shows something long. The key that opened it closes it too."""

    DEFAULT_CSS = """
    Reader > VerticalScroll.box { width: 104; height: auto; }
    Reader.-short > VerticalScroll.box { padding: 0 1; }
    """

    def __init__(self, heading: str, body: RenderableType, closers: Sequence[str] = ()) -> None:
        super().__init__(heading, "↑↓ scroll · esc closes")
        self._body, self._closers = body, {"enter", "q", *closers}

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="box"):
            yield Page(self._body)

    def on_key(self, event: Key) -> None:
        if event.key in self._closers:
            event.stop()
            self.answer(None)


class HelpDialog(Reader):
    """A screen's help, which the help key also closes."""


def whole_number(text: str) -> int:
    digits = text.replace(",", "")
    if not (digits.isdecimal() and len(digits) <= 18):
        raise InputError("Type a whole number, such as 12.")
    return int(digits)
