"""A screen of panes: the focus goes round them, and any one can fill the screen."""

from textual.containers import Vertical
from textual.widget import Widget

from curator_tui.tui.screen import CommandScreen, Result


class MainPane(Vertical):
    """Shows one of several views, and hands the focus on to it."""

    ALLOW_MAXIMIZE = True

    def take_focus(self) -> None:
        raise NotImplementedError


class PanedScreen(CommandScreen[Result]):
    DEFAULT_CSS = """
    PanedScreen {
        &.-maximized-view { hatch: none; }
        .-maximized { width: 100% !important; height: 1fr !important; max-height: 100% !important; }
    }
    """

    def ring(self) -> list[Widget]:
        """The panes, in the order in which the focus goes round them."""
        raise NotImplementedError

    def focused_pane(self) -> Widget | None:
        around = self.focused.ancestors_with_self if self.focused else []
        return next((pane for pane in self.ring() if pane in around), None)

    def focus_pane(self, pane: Widget) -> None:
        if self.maximized:
            self.maximize(pane, container=False)
        if isinstance(pane, MainPane):
            pane.take_focus()
        else:
            self.set_focus(pane)

    def action_next_pane(self, direction: int = 1) -> None:
        ring, pane = self.ring(), self.focused_pane()
        self.focus_pane(ring[(ring.index(pane) + direction) % len(ring) if pane else 0])

    def action_previous_pane(self) -> None:
        self.action_next_pane(-1)

    def action_maximise(self) -> None:
        if self.maximized:
            self.minimize()
        else:
            self.maximize(self.focused_pane() or self.query_one(MainPane), container=False)
