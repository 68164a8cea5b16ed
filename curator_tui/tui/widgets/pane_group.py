"""A group of panes: the focus goes round them, and any one can fill the screen."""

from textual.containers import Vertical
from textual.widget import Widget


class MainPane(Vertical):
    """Shows one of several views, and hands the focus on to it."""

    ALLOW_MAXIMIZE = True

    def take_focus(self) -> None:
        raise NotImplementedError


class PaneGroup(Vertical):
    SCOPED_CSS = False
    DEFAULT_CSS = """
    Screen.-maximized-view { hatch: none; }
    PaneGroup .-maximized {
        width: 100% !important;
        height: 1fr !important;
        max-height: 100% !important;
    }
    """

    def ring(self) -> list[Widget]:
        """The panes, in the order in which the focus goes round them."""
        return list(self.query(".pane"))

    def focused_pane(self) -> Widget | None:
        around = self.screen.focused.ancestors_with_self if self.screen.focused else []
        return next((pane for pane in self.ring() if pane in around), None)

    def focus_pane(self, pane: Widget) -> None:
        if self.screen.maximized:
            self.screen.maximize(pane, container=False)
        if isinstance(pane, MainPane):
            pane.take_focus()
        else:
            self.screen.set_focus(pane)

    def action_next_pane(self, direction: int = 1) -> None:
        ring, pane = self.ring(), self.focused_pane()
        self.focus_pane(ring[(ring.index(pane) + direction) % len(ring) if pane else 0])

    def action_previous_pane(self) -> None:
        self.action_next_pane(-1)

    def action_maximise(self) -> None:
        if self.screen.maximized:
            self.screen.minimize()
        else:
            self.screen.maximize(self.focused_pane() or self.query_one(MainPane), container=False)
