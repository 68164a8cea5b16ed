"""What the app's full screens share."""

from collections.abc import Callable, Coroutine
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, cast

from textual.screen import Screen

from curator_tui.tui.keys import Command

if TYPE_CHECKING:
    from curator_tui.tui.app import CuratorApp

Result = TypeVar("Result")


class CommandScreen(Screen[Result]):
    OFFERS: ClassVar[tuple[Command, ...]] = ()
    """The commands for the palette and the help. `check_action` withholds some."""
    ABOUT: ClassVar[str] = ""
    """The paragraph that opens the help."""
    OTHER_KEYS: ClassVar[tuple[tuple[str, str], ...]] = ()
    """Keys that cannot be remapped, and what each does."""

    if TYPE_CHECKING:

        @property
        def app(self) -> "CuratorApp": ...  # type: ignore[override]

    def on_compose(self) -> None:
        """Textual sets the classes for the terminal's size only after drawing once without."""
        app = self.app
        axes = (app.HORIZONTAL_BREAKPOINTS, app.VERTICAL_BREAKPOINTS)
        for length, breakpoints in zip(app.size, axes, strict=True):
            _, name = max(point for point in breakpoints if point[0] <= length)
            self.add_class(name)

    def available(self) -> list[Command]:
        return [command for command in self.OFFERS if self.check_action(command.id, ())]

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
