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
_LESSONS = {
    "objective": "Press {objective} and read the objective: it says what the output must be.",
    "run": "Press {run} to run the pipeline as it is. Runs are free, and nothing can break.",
    "data": "The data pane now shows what the run changed. Press {next_pane} until you are there.",
    "answer": "~ marks an altered row and - a dropped one. How many rows shout? Press {console} "
    "to ask the data; the question is typed for you, so Enter runs it.",
    "code": "Every row is in capitals, so look for code that treats them all alike. Press "
    "{escape} to go back to it.",
    "edit": "Find the cause, mend it, and save with {save}. Stuck? {hint} gives a hint.",
    "rerun": "Press {run} to run your repair, and look at the changes again.",
    "submit": "If the output now meets the objective, press {submit} to have it graded on hidden "
    "data.",
}
QUESTION = "select count(*), sum(completion = upper(completion)) as shouting from processed_dataset"
_WITHOUT_CONSOLE = {
    "code": "~ marks an altered row and - a dropped one; Enter opens it. When you see what is "
    "wrong, press {previous_pane} to go back to the code."
}
_AFTER_CRASH = "The run failed, and the log says why. {go_to_error} goes to that line; then {run}."


class Guide(Widget):
    DEFAULT_CSS = "Guide { height: auto; padding: 0 1; background: $primary 20%; }"

    def __init__(self, recording: Recording, keymap: Keymap, *, can_ask: bool) -> None:
        super().__init__(classes="strip")
        self._recording, self._keymap = recording, keymap
        self._seen: set[str] = set()
        self._lessons = _LESSONS.copy()
        if not can_ask:
            self._lessons |= _WITHOUT_CONSOLE
            del self._lessons["answer"]

    @property
    def lesson(self) -> str:
        """A player who runs ahead is not called back."""
        deeds = [step for step in self._recording.steps if step.edit or step.run]
        if any(step.edit for step in deeds):
            return "rerun" if deeds[-1].edit else "submit"
        due = ("data", "answer", "code", "edit") if deeds else ("objective", "run")
        return next(name for name in due if name in self._lessons and name not in self._seen)

    def saw(self, thing: str) -> None:
        """The player looked at the objective, the data, the answer to a question or the code."""
        if thing == self.lesson:
            self._seen.add(thing)
            self.refresh(layout=True)

    def render(self) -> Text:
        styles, lesson = palette(self.app.current_theme), self.lesson
        runs = [step.observation for step in self._recording.steps if step.run]
        crashed = lesson == "submit" and runs[-1].last_command_status == "Error"
        number = list(self._lessons).index(lesson) + 1
        line = Text.assemble((f"Tutorial {number}/{len(self._lessons)}  ", Style(bold=True)))
        parts = re.split(r"\{(\w+)\}", _AFTER_CRASH if crashed else self._lessons[lesson])
        for index, part in enumerate(parts):
            if index % 2:
                line.append("esc" if part == "escape" else self._keymap.label(part), styles.special)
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
