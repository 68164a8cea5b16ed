"""An author's own try at a task. It is marked, so that nothing counts it."""

from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.widgets import Static

from curator_tui.core.recording import Labels
from curator_tui.core.session import Session
from curator_tui.curation.authoring.workbench import Variant
from curator_tui.sandbox import shared_sandbox
from curator_tui.tui import keys
from curator_tui.tui.dialogs import plain
from curator_tui.tui.episode.play import PlayScreen
from curator_tui.tui.stages import Play


def start_episode(variant: Variant, seed: int, out: Path) -> Play:
    sandbox, labels = shared_sandbox(trusted=True), Labels(debug=True)
    return Play(Session.start(variant, seed, sandbox=sandbox, record_to=out, labels=labels))


class DebugPlayScreen(PlayScreen):
    OFFERS = keys.DEBUG_PLAY + PlayScreen.OFFERS
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*keys.DEBUG_PLAY)
    DEFAULT_CSS = "DebugPlayScreen #marked { padding: 0 1; background: $warning 20%; }"

    def strips(self) -> ComposeResult:
        back = self.app.keymap.label("debugger")
        words = f"A debug episode, which never counts. {back} takes your code to the debugger."
        return [Static(plain(words), id="marked", classes="strip")]

    def action_debugger(self) -> None:
        self.act("saving", partial(self._save_and_leave, self.code.unsaved()))

    async def _save_and_leave(self, texts: dict[str, str]) -> None:
        if await self.save(texts):
            self.action_leave()
