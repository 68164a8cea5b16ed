"""The apps that a workshop shows in a browser, whose connection may drop at any moment."""

import asyncio
import select
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from textual.events import AppBlur
from textual.screen import Screen

from curator_tui.base.atomic_write import atomic_write
from curator_tui.base.errors import CuratorError
from curator_tui.base.paths import state_folder
from curator_tui.core.catalog import Catalog
from curator_tui.core.recording import Pause, Recording, Tick
from curator_tui.core.recording_files import read_recording
from curator_tui.core.replay import recorded_task
from curator_tui.core.task import Code
from curator_tui.sandbox import shared_sandbox
from curator_tui.study.progress import Item
from curator_tui.tui.app import CuratorApp, EpisodeApp, PickerApp
from curator_tui.tui.episode.play import PlayScreen
from curator_tui.tui.episode.result import ResultScreen
from curator_tui.tui.history import read_history
from curator_tui.tui.keys import COMMANDS, Keymap
from curator_tui.tui.playground import Play, Stage
from curator_tui.tui.study.app import StudyApp
from curator_tui.tui.threads import in_thread
from curator_tui.tui.web_driver import BrowserDriver

_LAST_KEYS_SECONDS = 0.15
# A browser keeps these for a new window and a new tab.
_STAND_INS = {"ctrl+n": "shift+f2", "ctrl+t": "ctrl+d"}


def browser_keymap() -> Keymap:
    """Without the keys with alt, which on a Mac types a character."""
    changes = {}
    for command in COMMANDS.values():
        keys = [_STAND_INS.get(key, key) for key in command.keys.split(",") if "alt+" not in key]
        if ",".join(keys) != command.keys:
            changes[command.id] = ",".join(keys)
    return Keymap(changes)


class BrowserApp(CuratorApp):
    """Ends when its input does, and leaves a bookmark in the episode that was open."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.keymap = browser_keymap()

    @property
    def bookmark(self) -> Path:
        return state_folder() / "open-episode"

    def on_ready(self) -> None:
        if isinstance(self._driver, BrowserDriver):
            self._driver.write_meta({"type": "drawn"})
            self.run_worker(self._leave_with_the_browser())

    def on_app_blur(self, event: AppBlur) -> None:
        """The web driver starts blurred, and a screen that opened then would take no keys."""
        event.prevent_default()

    def screen_for(self, stage: Stage) -> Screen[Stage | None]:
        if isinstance(stage, Play) and isinstance(self._driver, BrowserDriver):
            stage.session.start_clock(self._driver.connected_time)
        if isinstance(stage, Play) and (path := stage.session.recording.path):
            with suppress(OSError):  # The episode can still be resumed from the list.
                self.bookmark.parent.mkdir(parents=True, exist_ok=True)
                atomic_write(self.bookmark, path.name.encode())
        return super().screen_for(stage)

    async def visit(self, stage: Stage | None) -> None:
        await super().visit(stage)
        self.drop_bookmark()

    async def attempt(self, begin: Callable[[], Stage]) -> Stage | None:
        def confined() -> Stage:
            shared_sandbox(trusted=False)  # Raises, where a person's own code would be let through.
            return begin()

        return await super().attempt(confined)

    def is_bookmarked(self, recording: Path | None) -> bool:
        with suppress(OSError):
            return recording is not None and self.bookmark.read_bytes() == recording.name.encode()
        return False

    def drop_bookmark(self) -> None:
        with suppress(OSError):
            self.bookmark.unlink()

    async def _leave_with_the_browser(self) -> None:
        """What was typed and asked for before the connection went is carried out first."""
        await in_thread(_wait_for_end_of_input)
        quiet_rounds = 0
        while quiet_rounds < 2:
            await asyncio.sleep(_LAST_KEYS_SECONDS)
            self.keep_work()
            quiet_rounds = 0 if self._is_busy() else quiet_rounds + 1
        await self.action_quit()

    def _is_busy(self) -> bool:
        editing = (screen for screen in self.screen_stack if isinstance(screen, PlayScreen))
        queues = (self, self.screen, self.focused or self)
        return any(screen.turns.waiting for screen in editing) or any(
            queue.message_queue_size for queue in queues
        )


class VisitorApp(BrowserApp, PickerApp):
    async def tour(self) -> None:
        for entry in await in_thread(read_history, self.out):
            if self.is_bookmarked(entry.path) and entry.outcome:
                await self.visit(await self._show_result(entry.path))
            elif self.is_bookmarked(entry.path):
                await self.visit(await self.attempt(partial(self.playground.resume, entry.path)))
        await super().tour()

    def screen_for(self, stage: Stage) -> Screen[Stage | None]:
        screen = super().screen_for(stage)
        if isinstance(screen, PlayScreen) and _was_left_paused(screen.recording):
            return _PausedScreen(screen.session)
        return screen

    async def _show_result(self, path: Path) -> Stage | None:
        try:
            recording = await in_thread(read_recording, path)
        except CuratorError as error:
            self.report(error)
            return None

        def reference() -> Code:
            instance = recorded_task(recording, self.catalog).instance(recording.start.seed)
            return (instance.code, *instance.solution().stages)[-1]

        return await self.push_screen_wait(ResultScreen(recording, reference))


class _PausedScreen(PlayScreen):
    def on_mount(self) -> None:
        self.call_after_refresh(self.action_pause)


class ParticipantApp(BrowserApp, StudyApp):
    def __init__(self, *arguments: Any, thanks: bool = True, **options: Any) -> None:
        """Without `thanks` it ends after the last question, for a web page to take over."""
        super().__init__(*arguments, **options)
        self._thanks = thanks

    async def _thank(self, items: list[Item], file: Path) -> None:
        if self._thanks:
            await super()._thank(items, file)

    async def _offer(self, item: Item, items: list[Item]) -> bool:
        if (recording := item.recording) and self.is_bookmarked(recording.path):
            self.drop_bookmark()
            if not _was_left_paused(recording):  # Or the clock would run while they are away.
                return True
        return await super()._offer(item, items)


class ProjectorApp(BrowserApp, EpisodeApp):
    """Shows the room a replay."""


def rehearse(catalog: Catalog) -> None:
    """Draw the list of tasks once, unseen. Apps that are forked later find every cache filled."""

    class Rehearsal(VisitorApp):
        async def tour(self) -> None:
            await self.picker.load()
            self.call_after_refresh(self.exit)

    with tempfile.TemporaryDirectory() as nothing:
        app = Rehearsal(out=Path(nothing))
        app.catalog = catalog
        app.run(headless=True, size=(140, 40))
    for thread in set(threading.enumerate()) - {threading.current_thread()}:
        thread.join()  # A fork must not copy a lock that one of them holds.


def _was_left_paused(recording: Recording) -> bool:
    last = next((e for e in reversed(recording.events) if not isinstance(e, Tick)), None)
    return isinstance(last, Pause) and last.paused


def _wait_for_end_of_input() -> None:
    if sys.platform == "linux":  # A workshop runs nowhere else.
        events = select.poll()
        events.register(sys.__stdin__ or 0, select.POLLRDHUP)
        events.poll()
