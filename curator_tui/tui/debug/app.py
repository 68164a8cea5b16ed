"""The app of `task debug`."""

from pathlib import Path

from curator_tui.curation.authoring.workbench import Workbench
from curator_tui.tui.app import CuratorApp
from curator_tui.tui.debug.screen import DebugScreen
from curator_tui.tui.policy import Policy


class DebugApp(CuratorApp):
    def __init__(self, bench: Workbench, seed: int, *, out: Path, theme: str | None = None) -> None:
        # Playing again or handing over would start an episode of the catalog's own task.
        super().__init__(out=out, theme=theme, policy=Policy(branching=False))
        self._bench, self._seed = bench, seed

    async def tour(self) -> None:
        await self.push_screen(DebugScreen(self._bench, self._seed))
