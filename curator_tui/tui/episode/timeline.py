"""A strip of an episode's steps, each with its reward."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.style import Style
from rich.text import Text
from textual.events import Click
from textual.message import Message
from textual.widget import Widget

from curator_tui.core.recording import Step
from curator_tui.tui.episode.narration import has_failed, verb
from curator_tui.tui.themes import palette
from curator_tui.tui.wording import signed

_CELL = 13


class Timeline(Widget, can_focus=True):
    ALLOW_SELECT = False
    DEFAULT_CSS = "Timeline { height: 4; }"

    @dataclass
    class Picked(Message):
        position: int

    def __init__(self) -> None:
        super().__init__(classes="pane strip")
        self.border_title = "Timeline"
        self._steps: Sequence[Step] = ()
        self._position = self._first = 0

    def show(self, steps: Sequence[Step], position: int) -> None:
        self._steps, self._position = steps, position
        total = sum(step.reward.value for step in steps[:position])
        self.border_subtitle = f"reward so far {signed(total)}"
        self.refresh()

    def render(self) -> Text:
        styles, count = palette(self.app.current_theme), len(self._steps) + 1
        fitting = max(1, (self.size.width - 2) // _CELL)
        self._first = max(0, min(self._position - fitting // 2, count - fitting))
        rows = [Text("‹" if self._first else " "), Text(" ")]
        for position in range(self._first, min(self._first + fitting, count)):
            is_here = position == self._position
            for row, cell in zip(rows, self._cell(position), strict=True):
                cell = Text("▌" if is_here else " ", styles.primary) + cell
                cell.truncate(_CELL, pad=True)
                if is_here:
                    cell.stylize(styles.selection + Style(bold=True))
                row.append(cell)
        rows[0].append("›" if self._first + fitting < count else "")
        return Text("\n", no_wrap=True).join(rows)

    def on_click(self, event: Click) -> None:
        if offset := event.get_content_offset(self):
            self.post_message(self.Picked(self._first + max(offset.x - 1, 0) // _CELL))

    def _cell(self, position: int) -> tuple[Text, Text]:
        styles = palette(self.app.current_theme)
        if position == 0:
            return Text("start", styles.text), Text()
        step = self._steps[position - 1]
        reward, failed = step.reward.value, has_failed(step)
        ink = styles.muted if position > self._position else styles.text
        name = Text(f"{step.number} {verb(step)}{' ✗' * failed}", styles.error if failed else ink)
        colour = styles.success if reward > 0 else styles.error if reward < 0 else styles.muted
        is_new_actor = position == 1 or self._steps[position - 2].actor != step.actor
        actor = f" {step.actor}" if is_new_actor else ""
        return name, Text.assemble((signed(reward), colour), (actor, styles.secondary))
