"""Records what a person sees, as the actions that would show a model the same."""

import json
from collections.abc import Callable, Hashable, Mapping
from typing import Any

from textual.timer import Timer
from textual.widget import Widget

from curator_tui.core.catalog import grades_steps
from curator_tui.core.recording import Step
from curator_tui.core.session import Session
from curator_tui.data.shards import find_data
from curator_tui.tui.console.questions import keeping_value
from curator_tui.tui.console.tables import table_name
from curator_tui.tui.preview import DatasetPreview

Action = Mapping[str, Any]

_DWELL_SECONDS = 1.0


class Looks:
    """Each view is recorded once, and one that was only flicked past is not recorded at all."""

    def __init__(
        self, session: Session, screen: Widget, take: Callable[[Action], None], *, has_python: bool
    ) -> None:
        self._session, self._screen, self._take = session, screen, take
        self._has_python = has_python
        self.follows_data = has_python and not grades_steps(session.recording.start.task.kind)
        """If not, a data file is read whole when it is opened, and scrolling is no step."""
        self._seen: dict[Hashable, set[int]] = {}
        """Each action that was taken, and each view of the data pane with its recorded rows."""
        self._of_outputs: set[Hashable] = set()
        """The keys of `_seen` that the next run makes stale."""
        self._passing: DatasetPreview.Looked | None = None
        self._timer: Timer | None = None
        self._outputs = session.workspace.outputs
        last_run = max((step.number for step in session.recording.steps if step.run), default=0)
        for step in session.recording.steps:
            path = str(step.action.get("filepath") or "")
            is_stale = step.number < last_run and path in self._outputs
            if step.command in ("read_file", "run_python") and not is_stale:
                self._is_new(step.action, path)

    def opened(self, path: str) -> None:
        workspace = self._session.workspace
        if path in workspace.code or (not self.follows_data and path in workspace.paths()):
            self._record({"command": "read_file", "filepath": path}, path)

    def searched(self, text: str, path: str | None = None) -> None:
        """In a data file, or else in all the code."""
        if path is None:
            self._record({"command": "read_file", "contains": text}, "")
        elif not self.follows_data and path in self._session.workspace.paths():
            self._record({"command": "read_file", "filepath": path, "contains": text}, path)

    def looked(self, look: DatasetPreview.Looked) -> None:
        """A passing view counts once it has stayed a moment, or when the person next acts."""
        is_question = not look.passing and look.action["command"] == "run_python"
        if self._session.paused or not (self.follows_data or (self._has_python and is_question)):
            return
        if self._timer:
            self._timer.stop()
        self._passing = look
        if not look.passing:
            self.settle()
        elif len(self._unseen(look)) * 2 >= len(look.rows):  # Slow scrolling: a step a half page.
            self._timer = self._screen.set_timer(_DWELL_SECONDS, self.settle)

    def settle(self) -> None:
        """Record the view that is in the data pane, if it has anything new."""
        look, self._passing = self._passing, None
        if look is None or (look.view in self._seen and not self._unseen(look)):
            return
        space = self._session.workspace
        is_file = find_data({**space.data, **space.outputs}, look.name) is not None
        if action := look.action if is_file else self._look_at_table(look):
            self._record(action, look.name)
            self._rows_of(look.view, look.name).update(look.rows)

    def _look_at_table(self, look: DatasetPreview.Looked) -> Action | None:
        """A console's table is in no file, so its code is run again."""
        steps: list[Step] = self._session.recording.steps
        step = next((one for one in steps if table_name(one) == look.name), None)
        if not (step and step.table and "code" in look.action):
            return None
        if look.is_plain and look.rows.stop <= len(step.table.rows):
            return None  # That step has shown them.
        viewing = look.action["code"].replace(f"rows({look.name!r})", "table")
        return {**look.action, "code": f"{keeping_value(step.action['code'], 'table')}\n{viewing}"}

    def _unseen(self, look: DatasetPreview.Looked) -> set[int]:
        return set(look.rows) - self._seen.get(look.view, set())

    def _record(self, action: Action, path: str) -> None:
        if self._is_new(action, path):
            self._take(action)

    def _is_new(self, action: Action, path: str) -> bool:
        times = self._rows_of(json.dumps(action, sort_keys=True), path)
        is_new = not times
        times.add(0)
        return is_new

    def _rows_of(self, key: Hashable, path: str) -> set[int]:
        if (outputs := self._session.workspace.outputs) is not self._outputs:
            if outputs != self._outputs:
                self._seen = {k: v for k, v in self._seen.items() if k not in self._of_outputs}
                self._of_outputs.clear()
            self._outputs = outputs
        if path and find_data(outputs, path):
            self._of_outputs.add(key)
        return self._seen.setdefault(key, set())
