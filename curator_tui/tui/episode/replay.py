"""Step through a recording. That needs no task and runs no code; only taking over does."""

from collections.abc import Mapping
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.timer import Timer
from textual.widget import Widget

from curator_tui.core.recording import Event, Excerpt, Recording, Step
from curator_tui.core.workspace import Workspace
from curator_tui.data.content import Content
from curator_tui.tui import keys
from curator_tui.tui.episode.narration import file_of
from curator_tui.tui.episode.panes import DATA_KEYS, EpisodeScreen
from curator_tui.tui.episode.result import ResultScreen
from curator_tui.tui.episode.timeline import Timeline
from curator_tui.tui.themes import palette
from curator_tui.tui.wording import clock

_SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16)
_SECONDS_A_STEP = 1.6


class ReplayScreen(EpisodeScreen):
    OFFERS = keys.REPLAY + keys.PANES
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*keys.REPLAY)
    BUTTONS = ("autoplay", "take_over")
    DEFAULT_CSS = "ReplayScreen.-narrow #autoplay { display: none; }"
    ABOUT = (
        "The code, the data and the log are shown as they were after each step. Taking over "
        "starts a new recording from the step that you see, and leaves this one as it is."
    )
    OTHER_KEYS = (("esc", "Close what is open, or go back to the timeline"), *DATA_KEYS)

    def __init__(self, recording: Recording) -> None:
        start = recording.start
        super().__init__(recording, Workspace(start.layout, start.code, _contents(start.data)))
        self.timeline = Timeline()
        self.position = 0
        """How many steps have been taken in what is shown."""
        self.speed, self.playing = 1.0, False
        self._timer: Timer | None = None
        self._taking_over = False
        self._outputs: Mapping[str, Excerpt] = {}

    def strips(self) -> ComposeResult:
        return [self.timeline]

    def ring(self) -> list[Widget]:
        return [self.timeline, *super().ring()]

    def on_mount(self) -> None:
        self.call_later(self.begin)

    def begin(self) -> None:
        self.move_to(0)
        self.set_focus(self.timeline)
        if any(excerpt.truncated for excerpt in self.recording.start.data.values()):
            self.data.border_subtitle = "a recording holds only the first rows"

    def move_to(self, position: int) -> None:
        steps, before = self.recording.steps, self.workspace
        self.position = max(0, min(position, len(steps)))
        outputs = self.recording.outputs_at(self.position)
        same_run, self._outputs = outputs == self._outputs, outputs
        code = self.recording.code_at(self.position)
        files = before.outputs if same_run else _contents(outputs)
        self.show(Workspace(before.layout, code, before.data, files), self._events_so_far())
        self._show_code(steps[: self.position])
        self.timeline.show(steps, self.position)
        self.show_status()

    def show_status(self) -> None:
        steps, end = self.recording.steps, self.recording.end
        at_end = self.position == len(steps)
        self.status.update(
            self.pace(),
            f"step {self.position} of {len(steps)}",
            clock(steps[self.position - 1].seconds if self.position else 0),
            (f"score {end.score:.2f}" if end else "unfinished") if at_end else "",
        )

    def pace(self) -> Text:
        styles = palette(self.app.current_theme)
        if self.playing:
            return Text(f"▶ {self.speed:g}×", styles.success)
        return Text("paused" + (f" {self.speed:g}×" if self.speed != 1 else ""), styles.muted)

    def advance(self) -> None:
        """Show one more step, and see to the one after it."""
        self.move_to(self.position + 1)
        self.set_playing(self.playing and self.position < len(self.recording.steps))

    def set_playing(self, playing: bool) -> None:
        self.playing = playing
        if self._timer:
            self._timer.stop()
        if playing:
            self._timer = self.set_timer(_SECONDS_A_STEP / self.speed, self._on_time)
        self.show_status()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "result":
            return self.recording.end is not None
        return action != "take_over" or self.app.policy.may_take_over

    def on_timeline_picked(self, event: Timeline.Picked) -> None:
        self._stop_at(event.position)

    def action_step_back(self) -> None:
        self._stop_at(self.position - 1)

    def action_step_forward(self) -> None:
        self.set_playing(False)
        self.advance()

    def action_first_step(self) -> None:
        self._stop_at(0)

    def action_last_step(self) -> None:
        self._stop_at(len(self.recording.steps))

    def action_autoplay(self) -> None:
        self.set_playing(not self.playing)
        if self.playing:
            self.advance()

    def action_faster(self, notches: int = 1) -> None:
        self.speed = _SPEEDS[max(0, min(_SPEEDS.index(self.speed) + notches, len(_SPEEDS) - 1))]
        self.set_playing(self.playing)

    def action_slower(self) -> None:
        self.action_faster(-1)

    def action_result(self) -> None:
        self.set_playing(False)
        self.app.push_screen(ResultScreen(self.recording, None))

    def action_take_over(self) -> None:
        async def take_over(position: int) -> None:
            stage = await self.app.attempt(
                lambda: self.app.playground.take_over(self.recording, position)
            )
            if stage:
                await self.uncover()
                self.leave(stage)
            else:
                self._taking_over = False

        self.set_playing(False)
        if not self._taking_over:
            self._taking_over = True
            self.run_worker(take_over(self.position))

    def action_close(self) -> None:
        self.leave(None)

    def action_back_out(self) -> None:
        if self.code.showing_diff or self.maximized:
            super().action_back_out()
        else:
            self.set_focus(self.timeline)

    def _on_time(self) -> None:
        if self.is_active:
            self.advance()
        else:  # Someone is reading the objective or the help.
            self.set_playing(self.playing)

    def _stop_at(self, position: int) -> None:
        self.set_playing(False)
        self.move_to(position)

    def _events_so_far(self) -> list[Event]:
        if self.position == len(self.recording.steps):
            return list(self.recording.events)
        return self.recording.events_until(self.position)

    def _show_code(self, taken: list[Step]) -> None:
        """Show the file that the player last touched, as it was; an edit, as its diff."""
        code = self.workspace.code
        for buffer in list(self.code.buffers.values()):
            if buffer.path in code:
                buffer.accept(buffer.code, code[buffer.path])
            else:
                self.code.discard(buffer)
        self.open_latest_file(taken, focus=False)
        if taken and taken[-1].edit:
            title = f"The edit of step {len(taken)}"
            self.code.show_diff(title, self.recording.code_at(len(taken) - 1), dict(code))
        elif taken and (path := file_of(taken[-1])) and path in self.workspace.paths():
            self.open_file(path, focus=False)


def _contents(excerpts: Mapping[str, Excerpt]) -> dict[str, Content]:
    return {path: excerpt.as_content() for path, excerpt in excerpts.items()}
