"""Drive the real app as a person does, and wait for what they would wait for."""

import asyncio
import time
from contextlib import asynccontextmanager

from textual import events
from textual.keys import _character_to_key, key_to_character

from curator_tui.play.driver import agent_steps
from curator_tui.trajectory.reader import read_recording
from curator_tui.tui.app import EpisodeApp
from curator_tui.tui.episode.play import PlayScreen

WIDE, SMALL = (160, 48), (80, 24)


class Person:
    def __init__(self, app, pilot):
        self.app, self.pilot = app, pilot

    @property
    def screen(self):
        return self.app.screen

    @property
    def buffer(self):
        """The open file, whichever dialog happens to be over it just now."""
        *_, screen = (screen for screen in self.app.screen_stack if hasattr(screen, "code"))
        return screen.code.current

    @property
    def recording(self):
        """The latest episode, as it is on disk."""
        return read_recording(self.app.sessions[-1].recording.path)

    @property
    def commands(self):
        return [step.command for step in self.recording.steps]

    def view(self):
        return "\n".join(strip.text for strip in self.screen._compositor.render_strips())

    def messages(self):
        return "\n".join(note.message for note in self.app._notifications)

    async def until(self, condition):
        deadline = time.monotonic() + 60
        while not condition():
            assert self.app._exception is None, self.app._exception
            assert time.monotonic() < deadline, f"{self.messages()}\n{self.view()}"
            await asyncio.sleep(0.01)

    async def sees(self, text):
        await self.until(lambda: text in self.view())

    async def reaches(self, kind):
        await self.until(lambda: type(self.screen) is kind and self.screen.focused is not None)
        await self.settle()

    async def settle(self):
        await self.pilot.pause(0)
        await self.until(lambda: not self.app.screen_stack or not self._waiting())
        await self.pilot.pause(0)

    def send(self, *keys):
        """All at once, as keys arrive over a slow line."""
        for key in keys:
            character = key if len(key) == 1 else key_to_character(key)
            name = _character_to_key(key) if len(key) == 1 else key
            self.app.post_message(events.Key(name, character))

    async def press(self, *keys):
        for key in keys:
            self.send(key)
            await self.settle()

    async def type(self, text):
        self.send(*("enter" if character == "\n" else character for character in text))
        await self.settle()

    async def command(self, label):
        """Choose it as the palette would."""
        (found,) = (c for c in self.app.get_system_commands(self.screen) if c.title == label)
        self.screen.call_later(found.callback)
        await self.settle()

    async def repair_tutorial(self):
        await self.press("ctrl+f")
        await self.type(".upper()")
        await self.press("escape", "backspace")

    def _waiting(self):
        return any(screen.turns.waiting for screen in self.app.screen_stack if _acts(screen))


def _acts(screen):
    return isinstance(screen, PlayScreen)


@asynccontextmanager
async def running(app, size=WIDE):
    try:
        async with app.run_test(size=size) as pilot:
            yield Person(app, pilot)
    finally:
        for session in app.sessions:
            session.close()


def episode_app(out, task="tutorial", **options):
    app = EpisodeApp(out=out, **options)
    app.stage = app.playground.play(app.catalog.find(task) if isinstance(task, str) else task, 0)
    return app


@asynccontextmanager
async def playing(out, task="tutorial", size=WIDE, **options):
    async with running(episode_app(out, task, **options), size) as person:
        await person.reaches(PlayScreen)
        yield person


def record_agent(out, spec="oracle", task="tutorial"):
    app = EpisodeApp(out=out)
    stage = app.playground.watch(app.catalog.find(task), 0, app.playground.load_agent(spec))
    list(agent_steps(stage.session, stage.agent))
    return read_recording(stage.session.recording.path)
