"""Step through a recording, or watch an agent play. A replay needs no task and runs no code."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import ClassVar

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.events import Click
from textual.message import Message
from textual.timer import Timer
from textual.widget import Widget

from curator_tui.agents.agent import AgentSpec
from curator_tui.agents.driver import agent_steps
from curator_tui.base.display import visible
from curator_tui.core.marks import Marks
from curator_tui.core.recording import Event, Excerpt, Recording, Step
from curator_tui.core.session import Session
from curator_tui.core.workspace import Workspace
from curator_tui.data.content import Content
from curator_tui.data.shards import find_data
from curator_tui.tui import keys
from curator_tui.tui.editor.pane import CodePane
from curator_tui.tui.episode.log import clock, file_of, has_failed, signed, verb
from curator_tui.tui.episode.panes import BESIDE_ZOOMED, DATA_KEYS, Panes
from curator_tui.tui.episode.result import ResultScreen
from curator_tui.tui.episode.status import StatusBar, session_facts
from curator_tui.tui.playground import Stage
from curator_tui.tui.screen import CommandScreen, Turns
from curator_tui.tui.themes import palette
from curator_tui.tui.threads import in_thread, started
from curator_tui.tui.widgets.key_bar import KeyBar

_CELL = 13
_SPEEDS = (0.25, 0.5, 1, 2, 4, 8, 16)
_SECONDS_A_STEP = 1.6


class Timeline(Widget, can_focus=True):
    """A strip of an episode's steps, each with its reward."""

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
        self.marks = Marks()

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
        noted = (" ✎" * (position in self.marks.notes), styles.special)
        if position in self.marks.context_only:
            name.stylize("strike")
            return name, Text.assemble(("context", styles.secondary), noted)
        return name, Text.assemble((signed(reward), colour), noted, (actor, styles.secondary))


class ReplayScreen(CommandScreen[Stage | None]):
    OFFERS: ClassVar[tuple[keys.Command, ...]] = keys.REPLAY + keys.PANES
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.bindings(*OFFERS),
        Binding("escape", "back_out", show=False),
    ]
    BUTTONS: ClassVar[tuple[str, ...]] = ("autoplay", "take_over")
    AUTO_FOCUS = ""
    ALLOW_IN_MAXIMIZED_VIEW = BESIDE_ZOOMED
    DEFAULT_CSS = "ReplayScreen.-narrow #autoplay { display: none; }"
    ABOUT = (
        "The code, the data and the log are shown as they were after each step. Taking over "
        "starts a new recording from the step that you see, and leaves this one as it is."
    )
    OTHER_KEYS = (("esc", "Close what is open, or go back to the timeline"), *DATA_KEYS)

    def __init__(self, recording: Recording) -> None:
        super().__init__()
        self.recording, self.timeline = recording, Timeline()
        buttons = list(filter(self.allows, self.BUTTONS))
        self.status = StatusBar(recording.start, buttons, self.app.keymap)
        self.panes = self._make_panes()
        self.position = 0
        """How many steps have been taken in what is shown."""
        self.speed, self.playing = 1.0, False
        self._timer: Timer | None = None
        self._taking_over = False
        self._outputs: Mapping[str, Excerpt] = {}

    def compose(self) -> ComposeResult:
        yield from (self.status, self.timeline, self.panes, KeyBar())

    def parts(self) -> Sequence[Widget]:
        return [self.panes]

    def on_mount(self) -> None:
        self.call_later(self.begin)

    async def load(self, recording: Recording) -> None:
        """Show another episode in this one's place."""
        with self.app.batch_update():
            self.minimize()
            self.set_focus(self.timeline)
            await self.panes.remove()
            self.recording, self._outputs = recording, {}
            self.status.show_task(recording.start)
            self.panes = self._make_panes()
            await self.mount(self.panes, after=self.timeline)
            self.begin()
        self.refresh_bindings()

    def begin(self, position: int = 0) -> None:
        self.move_to(position)
        self.set_focus(self.timeline)
        if any(excerpt.truncated for excerpt in self.recording.start.data.values()):
            self.panes.data.border_subtitle = "a recording holds only the first rows"

    def move_to(self, position: int) -> None:
        steps, before = self.recording.steps, self.panes.workspace
        self.position = max(0, min(position, len(steps)))
        outputs = self.recording.outputs_at(self.position)
        same_run, self._outputs = outputs == self._outputs, outputs
        code = self.recording.code_at(self.position)
        files = before.outputs if same_run else _contents(outputs)
        self.panes.show(Workspace(before.layout, code, before.data, files), self.events_so_far())
        if not same_run:
            runs = [step.run for step in steps[: self.position] if step.run]
            earlier = _contents(runs[-2].outputs) if len(runs) > 1 else {}
            self.panes.data.set_previous_output(find_data(earlier, before.layout.output))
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

    def allows(self, command: str) -> bool:
        if command == "result":
            return self.recording.end is not None
        return command != "take_over" or self.app.policy.may_take_over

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
        if self.panes.code.showing_diff or self.maximized:
            self.panes.action_back_out()
        else:
            self.set_focus(self.timeline)

    def _make_panes(self) -> Panes:
        start = self.recording.start
        workspace = Workspace(start.layout, start.code, _contents(start.data))
        return Panes(self.recording, CodePane(workspace, self.shortcuts()), self.timeline)

    def _on_time(self) -> None:
        if self.is_active:
            self.advance()
        else:  # Someone is reading the objective or the help.
            self.set_playing(self.playing)

    def _stop_at(self, position: int) -> None:
        self.set_playing(False)
        self.move_to(position)

    def events_so_far(self) -> list[Event]:
        if self.position == len(self.recording.steps):
            return list(self.recording.events)
        return self.recording.events_until(self.position)

    def _show_code(self, taken: list[Step]) -> None:
        """Show the file that the player last touched, as it was; an edit, as its diff."""
        code = self.panes.workspace.code
        for buffer in list(self.panes.code.buffers.values()):
            if buffer.path in code:
                buffer.accept(buffer.code, code[buffer.path])
            else:
                self.panes.code.discard(buffer)
        self.panes.open_latest_file(taken, focus=False)
        if taken and taken[-1].edit:
            title = f"The edit of step {len(taken)}"
            self.panes.code.show_diff(title, self.recording.code_at(len(taken) - 1), dict(code))
        elif taken and (path := file_of(taken[-1])) and path in self.panes.workspace.paths():
            self.panes.open_file(path, focus=False)


def _contents(excerpts: Mapping[str, Excerpt]) -> dict[str, Content]:
    return {path: excerpt.as_content() for path, excerpt in excerpts.items()}


class WatchScreen(ReplayScreen):
    """A replay whose next step is played by an agent when it is asked for."""

    ABOUT = (
        "An agent is playing. Pause it, let it take one step at a time, or look back. Taking "
        "over starts a new recording from the step that you see; you can hand back from there."
    )

    def __init__(self, session: Session, agent: AgentSpec) -> None:
        super().__init__(session.recording)
        self.session, self._agent = session, agent
        self._steps = agent_steps(session, agent)
        self.turns = Turns(self, self._after_turn)
        self._asked_at, self._has_stopped = 0, False

    def begin(self, position: int = 0) -> None:
        self.app.sessions.append(self.session)
        super().begin()
        self.timeline.border_title = Text(f"{visible(self._agent.player.name)} is playing")
        self.move_to(len(self.recording.steps))
        self.set_playing(True)
        self.set_interval(0.5, self.show_status)
        self.app.warm_up()

    def advance(self) -> None:
        if self.position < len(self.recording.steps):
            self.move_to(self.position + 1)
            self.set_playing(self.playing)
        elif self.session.done:
            self.action_result()
        elif self._has_stopped:
            self.set_playing(False)
            self.app.tell("The agent has used its steps. Take over to go on.")
        elif not self.turns.waiting:
            self._asked_at = self.position
            self.turns.add("thinking", self._play_step)
            self.show_status()

    def show_status(self) -> None:
        styles = palette(self.app.current_theme)
        state = Text("thinking…", styles.warning) if self.turns.waiting else self.pace()
        self.status.update(state, *session_facts(self.session, styles))

    def action_result(self) -> None:
        self.set_playing(False)
        self.app.push_screen(ResultScreen(self.recording, self.session.reference_code), self.leave)

    def leave(self, result: Stage | None) -> None:
        started(self.session.close)  # It waits for a step that is under way; the screen need not.
        super().leave(result)

    async def _play_step(self) -> None:
        self._has_stopped = await in_thread(lambda: next(self._steps, None)) is None

    def _after_turn(self) -> None:
        is_following = self.position == self._asked_at
        self.move_to(len(self.recording.steps) if is_following else self.position)
        self.set_playing(self.playing)
        self.refresh_bindings()
