"""What every screen stands on: the app's shared services, and commands that have ids."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from functools import cached_property, partial
from inspect import isawaitable
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from rich.console import Group
from rich.table import Table
from rich.text import Text
from textual.app import App, SystemCommand
from textual.binding import BindingType
from textual.events import Event, Key, ScreenResume
from textual.message import Message
from textual.notifications import SeverityLevel
from textual.screen import ModalScreen, Screen
from textual.widget import Widget

from curator_tui.base.display import visible, without_host_details
from curator_tui.base.errors import CuratorError, EpisodeOverError
from curator_tui.tui import keys
from curator_tui.tui.key_order import KeyOrder
from curator_tui.tui.keys import Command
from curator_tui.tui.policy import Policy
from curator_tui.tui.themes import apply_theme, palette, register_themes
from curator_tui.tui.threads import in_thread

if TYPE_CHECKING:
    from curator_tui.agents.agent import AgentSpec
    from curator_tui.core.catalog import Catalog
    from curator_tui.core.session import Session
    from curator_tui.tui.playground import Playground, Stage

Result = TypeVar("Result")


class BaseApp(App[None]):
    """A theme, keys and a policy. Making one raises `InputError` for bad settings."""

    TITLE = "curator-tui"
    BINDINGS: ClassVar[list[BindingType]] = keys.APP_BINDINGS
    ESCAPE_TO_MINIMIZE = False
    HORIZONTAL_BREAKPOINTS = [(0, "-narrow"), (120, "-wide")]  # noqa: RUF012
    VERTICAL_BREAKPOINTS = [(0, "-short"), (34, "-tall")]  # noqa: RUF012
    CSS = """
    * { scrollbar-size-vertical: 1; scrollbar-size-horizontal: 1; }
    .pane {
        background: $surface;
        border: round $border-blurred;
        border-title-color: $text-muted;
        border-subtitle-color: $text-muted;
        &:focus-within, &:focus {
            border: heavy $border;
            border-title-color: $text-primary;
            border-title-style: bold;
            background-tint: transparent;
        }
    }
    .box {
        max-width: 100%;
        max-height: 100%;
        background: $surface;
        border: round $border;
        border-title-style: bold;
        border-title-color: $text-primary;
        border-subtitle-color: $text-muted;
    }
    Button {
        min-width: 0;
        color: $foreground;
        background: $primary 22%;
        text-style: none;
        &:hover { background: $primary 45%; }
        &:focus, &.-main { background: $primary; color: $background; text-style: bold; }
        &:focus { text-style: bold underline; }
    }
    ToastRack { margin-bottom: 1; }
    Toast { padding: 0 1; max-width: 70%; }
    """

    def __init__(
        self,
        *,
        task_paths: Iterable[Path] = (),
        out: Path = Path("trajectories"),
        theme: str | None = None,
        policy: Policy | None = None,
        allow_unconfined: bool = False,
    ) -> None:
        super().__init__()
        self.task_paths, self.out, self.allow_unconfined = tuple(task_paths), out, allow_unconfined
        self.policy = policy or Policy()
        self.keymap = keys.Keymap.load()
        self.sessions: list[Session] = []
        """Each that a screen has shown, in order."""
        self._key_order = KeyOrder(self)
        apply_theme(self, theme)

    @cached_property
    def catalog(self) -> "Catalog":
        from curator_tui.core.catalog import Catalog

        return Catalog(self.task_paths)

    @cached_property
    def playground(self) -> "Playground":
        from curator_tui.tui.playground import Playground

        return Playground(self.catalog, self.out, self.policy, self.allow_unconfined)

    def refresh_css(self, animate: bool = True) -> None:
        if self.screen_stack:
            super().refresh_css(animate)
        else:  # For the starting theme, Textual would parse all the CSS once more than it needs.
            self.stylesheet.set_variables(self.get_css_variables())

    def on_mount(self) -> None:
        self.set_keymap(self.keymap.changes())

    async def on_event(self, event: Event) -> None:
        if isinstance(event, Key) and not event.is_forwarded:
            await self._key_order.deliver(event, super().on_event)
        else:
            await super().on_event(event)

    def post_message(self, message: Message) -> bool:
        is_key = isinstance(message, Key)
        return (is_key and self._key_order.catches(message)) or super().post_message(message)

    def on_ready(self) -> None:
        self.run_worker(self._after_first_frame())

    async def _after_first_frame(self) -> None:
        for problem in register_themes(self):
            self.tell(self.words_for(problem), "warning")
        await self.tour()

    async def tour(self) -> None:
        """Runs in a worker once the first frame is up, so it may wait for screens."""

    async def visit(self, stage: "Stage | None") -> None:
        """Show a stage and those that it leads to, until the player leaves the last."""
        while stage is not None:
            stage = await self.push_screen_wait(self.screen_for(stage))

    def screen_for(self, stage: "Stage") -> "Screen[Stage | None]":
        raise NotImplementedError

    async def attempt(self, begin: "Callable[[], Stage]") -> "Stage | None":
        """Make a stage in a thread. If that fails, say why."""
        try:
            return await in_thread(begin)
        except CuratorError as error:
            self.report(error)
            return None

    def warm_up(self) -> None:
        """Load what the first episode and its first save would wait for."""

    def ask_for_agent(self, then: "Callable[[AgentSpec], None]") -> None:
        from curator_tui.agents.specs import SPEC_FORMS
        from curator_tui.tui.dialogs import Prompt

        question, offered = f"Which agent? {SPEC_FORMS}.", self.playground.agent_spec or "oracle"
        prompt = Prompt("Agent", question, self.playground.load_agent, offered)
        self.push_screen(prompt, lambda agent: then(agent) if agent else None)

    def keep_work(self) -> None:
        """Put unsaved text and the clock on disk. Called on every way out."""
        for screen in self.screen_stack:
            if isinstance(screen, CommandScreen):
                screen.keep_work()

    def tell(self, message: str, severity: SeverityLevel = "information") -> None:
        seconds = 12 if severity == "error" else 4
        text = visible(message, keep_lines=True)
        self.notify(text, severity=severity, markup=False, timeout=seconds)

    def report(self, error: CuratorError) -> None:
        self.tell(self.words_for(error), "error")

    def words_for(self, error: CuratorError) -> str:
        return str(error) if self.policy.host_access else without_host_details(str(error))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        if isinstance(screen, CommandScreen):
            for command in screen.available():
                bound = self.keymap.keys(command.id)
                text = f"{command.help} ({keys.key_label(bound[0])})" if bound else command.help
                yield SystemCommand(command.label, text, partial(screen.action_command, command.id))
        yield SystemCommand("Theme", "Change the colours", self.action_change_theme)
        if self.policy.host_access:
            shoot = partial(self.set_timer, 0.1, self.deliver_screenshot)
            yield SystemCommand("Screenshot", "Save this screen as an SVG file", shoot)
        yield SystemCommand("Help", keys.COMMANDS["help"].help, self.action_help)
        yield SystemCommand("Quit", keys.COMMANDS["quit"].help, self.action_quit)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "screenshot":
            return self.policy.host_access
        return action != "command_palette" or not isinstance(self.screen, ModalScreen)

    def action_help(self) -> None:
        from curator_tui.tui.dialogs import HelpDialog

        if isinstance(self.screen, HelpDialog):
            self.screen.dismiss()
        elif isinstance(self.screen, CommandScreen):
            self.push_screen(HelpDialog("Help", self.screen.help_page()))

    def action_help_quit(self) -> None:
        self.tell(f"{self.keymap.label('quit')} quits, and loses nothing.")

    async def action_quit(self) -> None:
        self.keep_work()
        self.exit()


class CommandScreen(Screen[Result]):
    """A full screen. A command is the method `action_<id>` of the screen or of one of its parts."""

    OFFERS: ClassVar[tuple[Command, ...]] = ()
    """The commands for the palette and the help. `allows` withholds some."""
    ABOUT: ClassVar[str] = ""
    """The paragraph that opens the help."""
    OTHER_KEYS: ClassVar[tuple[tuple[str, str], ...]] = ()
    """Keys that cannot be remapped, and what each does."""

    if TYPE_CHECKING:

        @property
        def app(self) -> BaseApp: ...  # type: ignore[override]

    def on_compose(self) -> None:
        """Textual sets the classes for the terminal's size only after drawing once without."""
        app = self.app
        axes = (app.HORIZONTAL_BREAKPOINTS, app.VERTICAL_BREAKPOINTS)
        for length, breakpoints in zip(app.size, axes, strict=True):
            _, name = max(point for point in breakpoints if point[0] <= length)
            self.add_class(name)

    def on_screen_resume(self, event: ScreenResume) -> None:
        if not self.stack_updates:  # Its widgets are new, so they have only just been styled.
            event.refresh_styles = False

    def parts(self) -> Sequence[Widget]:
        """The widgets whose commands work wherever the focus is."""
        return ()

    def allows(self, command: str) -> bool:
        return True

    def available(self) -> list[Command]:
        return [command for command in self.OFFERS if self.allows(command.id)]

    def shortcuts(self) -> list[str]:
        """The keys of its commands that a text field must let by."""
        bound = (key for command in self.OFFERS for key in self.app.keymap.keys(command.id))
        chords = (key for key in bound if "+" in key or (key[0] == "f" and len(key) > 1))
        return [key for key in chords if key != "ctrl+c"]  # With no selection, it gets by anyway.

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return self.allows(str(parameters[0]) if action == "command" else action)

    async def action_command(self, name: str) -> None:
        methods = (getattr(node, f"action_{name}", None) for node in (self, *self.parts()))
        if isawaitable(result := next(filter(None, methods))()):
            await result

    def help_page(self) -> Group:
        """What this screen is for, and its keys as they are now bound."""
        styles = palette(self.app.current_theme)
        table = Table.grid(padding=(0, 2))
        table.add_column(style=styles.special, no_wrap=True)
        table.add_column()
        table.add_column(style=styles.muted, no_wrap=True)
        for command in (*self.available(), *keys.EVERYWHERE):
            labels = dict.fromkeys(map(keys.key_label, self.app.keymap.keys(command.id)))
            table.add_row(Text(" ".join(labels) or "palette"), Text(command.help), command.id)
        table.add_row()
        for key, meaning in self.OTHER_KEYS:
            table.add_row(Text(key), Text(meaning))
        remap = 'To remap a key, put its id under [keys] in config.toml, as in run = "ctrl+d".'
        footing = [Text(), Text(remap, styles.muted)] if self.app.policy.host_access else []
        return Group(Text(self.ABOUT), "", table, *footing)

    def spawn(
        self, work: Callable[[], Coroutine[None, None, None]], group: str, exclusive: bool = False
    ) -> None:
        """Given a function, a worker that is cancelled early leaves no coroutine unawaited."""
        self.run_worker(cast("Callable[[], Any]", work), group=group, exclusive=exclusive)

    async def uncover(self) -> None:
        """Close whatever dialogs lie over this screen."""
        while self in self.app.screen_stack[:-1]:
            await self.app.pop_screen()

    def leave(self, result: Result) -> None:
        if self.is_active:  # A second key may arrive before the first has closed it.
            self.dismiss(result)

    def keep_work(self) -> None:
        """Write down whatever would be lost if the process ended now."""


class Turns:
    """Runs a screen's work one piece at a time, in the order in which it was asked for."""

    def __init__(self, screen: CommandScreen[Any], changed: Callable[[], None]) -> None:
        self._screen, self._changed = screen, changed
        self._lock = asyncio.Lock()
        self.waiting: list[str] = []
        """What is being done, then what is still to do."""

    @property
    def doing(self) -> str:
        return next(filter(None, self.waiting), "")

    def add(self, label: str, work: Callable[[], Awaitable[object]]) -> None:
        async def in_turn() -> None:
            async with self._lock:
                try:
                    await work()
                except EpisodeOverError:
                    pass  # It was asked for before the end, and came up after it.
                except CuratorError as error:
                    self._screen.app.report(error)
                self.waiting.remove(label)
                self._changed()

        self.waiting.append(label)
        self._screen.spawn(in_turn, "turns")
