"""The apps. They know every screen, and screens know only `BaseApp`, so imports run one way."""

import gc
from importlib import import_module
from typing import TYPE_CHECKING

from textual.screen import Screen

from curator_tui.tui.picker.tasks import TaskPicker
from curator_tui.tui.screen import BaseApp
from curator_tui.tui.threads import started

if TYPE_CHECKING:
    from curator_tui.tui.playground import Stage

_SLOW_MODULES = ("curator_tui.tui.episode.play", "curator_tui.tui.episode.replay", "black")


class CuratorApp(BaseApp):
    """An app that can show any stage. Subclasses say in `tour` which ones."""

    def screen_for(self, stage: "Stage") -> "Screen[Stage | None]":
        from curator_tui.tui.episode.play import PlayScreen
        from curator_tui.tui.episode.replay import ReplayScreen, WatchScreen
        from curator_tui.tui.playground import Play, Review, Watch
        from curator_tui.tui.review import ReviewScreen

        if isinstance(stage, Play):
            return PlayScreen(stage.session)
        if isinstance(stage, Watch):
            return WatchScreen(stage.session, stage.agent)
        if isinstance(stage, Review):
            return ReviewScreen(stage.queue)
        return ReplayScreen(stage.recording)

    def warm_up(self) -> None:
        started(list, map(import_module, _SLOW_MODULES))


class EpisodeApp(CuratorApp):
    """Shows `stage`, which is set before it runs, and ends when the player leaves."""

    stage: "Stage | None" = None

    async def tour(self) -> None:
        await self.visit(self.stage)
        self.exit()


class PickerApp(CuratorApp):
    """Opens on the list of tasks."""

    def get_default_screen(self) -> TaskPicker:
        self.picker = TaskPicker(id="_default")
        return self.picker

    async def tour(self) -> None:
        await self.picker.load()
        gc.enable()  # It is off while `open_picker` starts up.
        self.warm_up()
