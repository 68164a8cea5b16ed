"""The app: a theme, keys and a policy, and the way from one screen to the next."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import BindingType
from textual.events import Event, Key
from textual.message import Message
from textual.notifications import SeverityLevel
from textual.screen import ModalScreen, Screen

from curator_tui.base.display import visible
from curator_tui.base.errors import CuratorError
from curator_tui.tui import keys
from curator_tui.tui.key_order import KeyOrder
from curator_tui.tui.policy import Policy
from curator_tui.tui.screen import CommandScreen
from curator_tui.tui.themes import apply_theme, register_themes
from curator_tui.tui.threads import in_thread, started

if TYPE_CHECKING:
    from curator_tui.core.catalog import Catalog
    from curator_tui.core.session import Session
    from curator_tui.tui.playground import Playground
    from curator_tui.tui.stages import Stage


class CuratorApp(App[None]):
    """Subclasses say what happens in `tour`. Making one raises `InputError` for bad settings."""

    TITLE = "curator-tui"
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*keys.EVERYWHERE, priority=True)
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
        from curator_tui.tui.episode.screens import screen_for

        return screen_for(stage)

    async def attempt(self, begin: "Callable[[], Stage]") -> "Stage | None":
        """Make a stage in a thread. If that fails, say why."""
        try:
            return await in_thread(begin)
        except CuratorError as error:
            self.report(error)
            return None

    def warm_up(self) -> None:
        """Load what the first episode and its first save would wait for."""
        started(list, map(import_module, ("curator_tui.tui.episode.screens", "black")))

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
        from curator_tui.base.display import without_host_details

        return str(error) if self.policy.host_access else without_host_details(str(error))

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        for command in screen.available() if isinstance(screen, CommandScreen) else ():
            bound = self.keymap.keys(command.id)
            text = f"{command.help} ({keys.key_label(bound[0])})" if bound else command.help
            yield SystemCommand(command.label, text, partial(screen.run_action, command.id))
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
        from curator_tui.tui.help import HelpDialog

        if isinstance(self.screen, HelpDialog):
            self.screen.dismiss()
        elif isinstance(self.screen, CommandScreen):
            self.push_screen(HelpDialog(self.screen, self.keymap))

    def action_help_quit(self) -> None:
        self.tell(f"{self.keymap.label('quit')} quits, and loses nothing.")

    async def action_quit(self) -> None:
        self.keep_work()
        self.exit()


class EpisodeApp(CuratorApp):
    """Shows `stage`, which is set before it runs, and ends when the player leaves."""

    stage: "Stage | None" = None

    async def tour(self) -> None:
        await self.visit(self.stage)
        self.exit()
