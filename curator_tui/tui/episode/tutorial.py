"""The line that leads a new player through a tutorial task, one thing at a time."""

import re
from contextlib import suppress

from rich.style import Style
from rich.text import Text
from textual.widget import Widget

from curator_tui.base.paths import state_folder
from curator_tui.core.recording import Recording
from curator_tui.tui.keys import Keymap
from curator_tui.tui.themes import palette

# A command's id in braces becomes its key.
_LESSONS = (
    "Press {objective} and read the objective: it says exactly what the output must be.",
    "Press {run} to run the pipeline as it is. Runs are free, and nothing can break.",
    "The data pane now shows what the run changed. Press {next_pane} until you are there.",
    "~ marks an altered row and - a dropped one; Enter opens it. When you see what is wrong, "
    "press {previous_pane} to go back to the code.",
    "Find the cause in the code, mend it, and save with {save}. Stuck? {hint} gives a hint.",
    "Press {run} to run your repair, and look at the changes again.",
    "If the output now meets the objective, press {submit} to have it graded on hidden data.",
)
_AFTER_CRASH = "The run failed, and the log says why. {go_to_error} goes to that line; then {run}."


class Guide(Widget):
    DEFAULT_CSS = "Guide { height: auto; padding: 0 1; background: $primary 20%; }"

    def __init__(self, recording: Recording, keymap: Keymap) -> None:
        super().__init__(classes="strip")
        self._recording, self._keymap = recording, keymap
        self._seen: set[str] = set()

    @property
    def lesson(self) -> int:
        """From 0. A player who runs ahead is not called back."""
        deeds = [step for step in self._recording.steps if step.edit or step.run]
        if any(step.edit for step in deeds):
            return 5 if deeds[-1].edit else 6
        if deeds:
            return 2 + len({"data", "code"} & self._seen)
        return 1 if "objective" in self._seen else 0

    def saw(self, thing: str) -> None:
        """The player looked at the objective, the data or the code."""
        if self.lesson == {"objective": 0, "data": 2, "code": 3}.get(thing):
            self._seen.add(thing)
            self.refresh(layout=True)

    def render(self) -> Text:
        styles, lesson = palette(self.app.current_theme), self.lesson
        runs = [step.observation for step in self._recording.steps if step.run]
        crashed = lesson == len(_LESSONS) - 1 and runs[-1].last_command_status == "Error"
        line = Text.assemble((f"Tutorial {lesson + 1}/{len(_LESSONS)}  ", Style(bold=True)))
        parts = re.split(r"\{(\w+)\}", _AFTER_CRASH if crashed else _LESSONS[lesson])
        for index, part in enumerate(parts):
            if index % 2:
                line.append(self._keymap.label(part), styles.special)
            else:
                line.append(part)
        return line


def has_played() -> bool:
    with suppress(OSError):
        return (state_folder() / "played").exists()
    return False


def remember_played() -> None:
    with suppress(OSError):
        state_folder().mkdir(parents=True, exist_ok=True)
        (state_folder() / "played").touch()
