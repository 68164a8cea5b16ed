"""The line on which the preview asks what to find, or where to go."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widget import Widget
from textual.widgets import Input, Label


class PreviewPrompt(Horizontal):
    DEFAULT_CSS = """
    PreviewPrompt {
        display: none;
        height: 1;
        background: $panel;
        Label { padding: 0 1; color: $text-accent; text-style: bold; }
        Input, Input:focus { width: 1fr; background: $panel; background-tint: transparent; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self._label = Label(markup=False)
        self._input = Input(compact=True, max_length=200)
        self._input.can_focus = False
        self._answer: Callable[[str], None] = lambda _: None

    def compose(self) -> ComposeResult:
        yield self._label
        yield self._input

    @property
    def is_asking(self) -> bool:
        return self.display and self.screen.focused is self._input

    def ask(
        self, label: str, hint: str, answer: Callable[[str], None], allowed: str | None = None
    ) -> None:
        """`allowed` is a pattern for all that may be typed. An empty answer is no answer."""
        self._label.update(label)
        self._input.value, self._input.placeholder, self._input.restrict = "", hint, allowed
        self._answer = answer
        self.display = self._input.can_focus = True
        self.screen.set_focus(self._input)

    def close(self) -> None:
        if self.is_asking and isinstance(self.parent, Widget):
            self.screen.set_focus(self.parent)
        self.display = self._input.can_focus = False

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        self.close()
        if event.value:
            self._answer(event.value)

    def on_input_changed(self, event: Input.Changed) -> None:
        event.stop()

    def on_input_blurred(self, event: Input.Blurred) -> None:
        event.stop()
        if not self.is_asking:
            self.close()
