"""Covers the panes while the clock is stopped."""

from textual.app import ComposeResult
from textual.events import Key
from textual.screen import ModalScreen
from textual.widgets import Static

from curator_tui.tui.keys import Keymap


class PauseScreen(ModalScreen[None]):
    DEFAULT_CSS = """
    PauseScreen {
        align: center middle;
        background: $background 100%;
        Static { text-align: center; color: $text-muted; }
        #word { color: $text-primary; text-style: bold; margin-bottom: 1; }
    }
    """

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self._resumers = {"enter", "space", "escape", *keymap.keys("pause")}

    def compose(self) -> ComposeResult:
        yield Static("Paused", id="word")
        yield Static("The clock has stopped. Press Enter to go on.")

    def on_key(self, event: Key) -> None:
        if event.key in self._resumers:
            event.stop()
            self.on_click()

    def on_click(self) -> None:
        if self.is_active:
            self.dismiss()
