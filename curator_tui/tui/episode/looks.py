"""Records what a person sees, as the actions that would show a model the same."""

import json
from collections.abc import Callable, Mapping
from typing import Any

from textual.timer import Timer
from textual.widget import Widget

from curator_tui.core.session import Session

Action = Mapping[str, Any]

_DWELL_SECONDS = 1.0


class Looks:
    """Each view is recorded once, and one that was only flicked past is not recorded at all."""

    def __init__(self, session: Session, clock: Widget, take: Callable[[Action], None]) -> None:
        self._session, self._clock, self._take = session, clock, take
        self._seen: set[str] = set()
        self._of_outputs: set[str] = set()
        """The views that the next run makes stale."""
        self._passing: tuple[Action, str] | None = None
        self._timer: Timer | None = None
        self._outputs = session.workspace.outputs
        last_run = max((step.number for step in session.recording.steps if step.run), default=0)
        for step in session.recording.steps:
            is_stale = step.number < last_run and step.action.get("filepath") in self._outputs
            if step.command in ("read_file", "run_python") and not is_stale:
                self._note(step.action, step.action.get("filepath") or "")

    def saw(self, action: Action, path: str, *, passing: bool = False) -> None:
        """A `passing` view counts once it has stayed a moment, or when the person next acts."""
        if path in self._session.workspace.code:
            self.settle()  # The data pane's view is still on the screen beside it.
        if self._timer:
            self._timer.stop()
        self._passing = action, path
        if passing:
            self._timer = self._clock.set_timer(_DWELL_SECONDS, self.settle)
        else:
            self.settle()

    def settle(self) -> None:
        passing, self._passing = self._passing, None
        if passing and self._note(*passing):
            self._take(passing[0])

    def _note(self, action: Action, path: str) -> bool:
        """Whether this view is new."""
        if (outputs := self._session.workspace.outputs) is not self._outputs:
            if outputs != self._outputs:
                self._seen -= self._of_outputs
            self._outputs = outputs
        key = json.dumps(action, sort_keys=True)
        if key in self._seen:
            return False
        self._seen.add(key)
        if path in outputs:
            self._of_outputs.add(key)
        return True
