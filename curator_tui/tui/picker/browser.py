"""What the two lists share: a list beside the details of its current row."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Container, VerticalScroll
from textual.events import ScreenResume
from textual.widgets import Static

from curator_tui.tui.screen import CommandScreen
from curator_tui.tui.themes import Palette, palette
from curator_tui.tui.widgets.filter_list import FilterList
from curator_tui.tui.widgets.key_bar import KeyBar

if TYPE_CHECKING:
    from curator_tui.tui.stages import Stage

Item = TypeVar("Item")


class Browser(CommandScreen[None], Generic[Item]):
    AUTO_FOCUS = "OptionList"
    DEFAULT_CSS = """
    Browser {
        & > #title { height: 1; padding: 0 1; background: $panel; text-wrap: nowrap; }
        & > #notice { display: none; padding: 0 1; background: $primary 20%; }
        & > Container { layout: horizontal; }
        FilterList { width: 1fr; height: 1.3fr; }
        #details { width: 1fr; height: 1fr; padding: 0 1; }
        &.-wide FilterList { width: 1.7fr; height: 1fr; }
        &.-narrow > Container { layout: vertical; }
    }
    """

    def __init__(self, rows: FilterList[Item], tagline: str, id: str | None = None) -> None:
        super().__init__(id=id)
        self.rows, self._tagline = rows, tagline
        self.details = Static()
        self._busy = False

    @property
    def styles_now(self) -> Palette:
        return palette(self.app.current_theme)

    def compose(self) -> ComposeResult:
        yield Static(f"[b $text-primary]curator-tui[/]  [$text-muted]{self._tagline}", id="title")
        yield Static(id="notice", markup=False)
        with Container():
            yield self.rows
            yield VerticalScroll(self.details, id="details", classes="pane")
        yield KeyBar()

    def on_screen_resume(self, event: ScreenResume) -> None:
        if not self.stack_updates:  # Its widgets are new, so they have only just been styled.
            event.refresh_styles = False

    def action_filter(self) -> None:
        self.rows.start_filtering()

    def action_export(self) -> None:
        from curator_tui.tui.export_dialog import ExportDialog

        self.app.push_screen(ExportDialog(self.app.out))

    def show_notice(self, text: str) -> None:
        notice = self.query_one("#notice", Static)
        notice.update(text)
        notice.display = bool(text)

    def title_details(self, title: Text) -> None:
        pane = self.query_one("#details")
        pane.border_title = title
        pane.scroll_home(animate=False)

    async def load(self) -> None:
        """Fill the list, or bring it up to date."""
        raise NotImplementedError

    def go(self, begin: "Callable[[], Stage]") -> None:
        """Visit the stage that `begin` makes, and come back here."""

        async def there_and_back() -> None:
            try:
                await self.app.visit(await self.app.attempt(begin))
            finally:
                self._busy = False
            await self.load()

        if not self._busy:
            self._busy = True
            self.run_worker(there_and_back())


def score_text(score: float, styles: Palette) -> Text:
    if score == 1:
        return Text("✓ solved", styles.success)
    return Text(f"{'◐' if score else '✗'} {score:.2f}", styles.warning if score else styles.error)
