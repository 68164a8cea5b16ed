"""Drive the real app as a person does, and wait for what they would wait for.

Each coroutine of `Person` returns with the app at rest, so a test may assert straight after it.
"""

from contextlib import asynccontextmanager, contextmanager

from textual import events
from textual.binding import BindingsMap
from textual.keys import key_to_character
from textual.notifications import Notify

from curator_tui.agents.driver import agent_steps
from curator_tui.core.recording_files import read_recording
from curator_tui.tui.app import EpisodeApp
from curator_tui.tui.episode.play import PlayScreen
from tests.tui.resting import drawn, rest

WIDE, SMALL = (120, 36), (80, 24)


def _name_of(character):
    """Textual's name for the key that types it."""
    if character in ", ":
        return "comma" if character == "," else "space"
    return next(iter(BindingsMap([(character, "")]).key_to_bindings))


class Person:
    def __init__(self, app, pilot, told=()):
        self.app, self._pilot, self._told = app, pilot, told
        self._waits_for_threads = True

    @property
    def screen(self):
        return self.app.screen

    @property
    def buffer(self):
        """The open file, whichever dialog happens to be over it just now."""
        *_, screen = (screen for screen in self.app.screen_stack if hasattr(screen, "panes"))
        return screen.panes.code.current

    @property
    def recording(self):
        """The latest episode, as it is on disk."""
        return read_recording(self.app.sessions[-1].recording.path)

    @property
    def commands(self):
        """Without Python, which stands for whatever the data pane happens to show."""
        return [step.command for step in self.recording.steps if step.command != "run_python"]

    def view(self):
        return drawn(self.app)

    def messages(self):
        """Every notice so far, even one whose time on the screen is over."""
        return "\n".join(self._told)

    @contextmanager
    def holding_up_a_thread(self):
        """Meanwhile the app counts as at rest though its threads are not."""
        self._waits_for_threads = False
        try:
            yield
        finally:
            self._waits_for_threads = True

    async def until(self, condition):
        await rest(self.app, condition, threads=self._waits_for_threads)

    async def sees(self, text):
        await self.until(lambda: text in self.view())

    async def reaches(self, kind):
        await self.until(lambda: type(self.screen) is kind and self.screen.focused is not None)

    async def settle(self):
        await self.until(lambda: True)

    async def click(self, *target, **options):
        await self.settle()
        await self._pilot.click(*target, **options)
        await self.settle()

    async def drag(self, target, start, end):
        await self._pilot.mouse_down(target, offset=start)
        await self._pilot.hover(target, offset=end)
        await self._pilot.mouse_up(target, offset=end)
        await self.settle()

    async def resize(self, size):
        await self._pilot.resize_terminal(*size)
        await self.until(lambda: self.screen.size == size)

    def send(self, *keys):
        """All at once, as keys arrive over a slow line."""
        for key in keys:
            character = key if len(key) == 1 else key_to_character(key)
            name = _name_of(key) if len(key) == 1 else key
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


@asynccontextmanager
async def running(app, size=WIDE):
    told = []

    def overhear(message):
        if isinstance(message, Notify):
            told.append(message.notification.message)

    try:
        async with app.run_test(size=size, message_hook=overhear) as pilot:
            person = Person(app, pilot, told)
            await person.settle()
            yield person
    finally:
        for session in app.sessions:
            session.close()


def episode_app(out, task="tutorial", commands="full", **options):
    app = EpisodeApp(out=out, **options)
    app.playground.commands = commands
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
