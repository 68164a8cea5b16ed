"""Watch an agent play: a replay whose next step is played when it is asked for."""

from rich.text import Text

from curator_tui.agents.agent import AgentSpec
from curator_tui.agents.driver import agent_steps
from curator_tui.base.display import visible
from curator_tui.core.session import Session
from curator_tui.tui.episode.live import Turns, session_facts
from curator_tui.tui.episode.replay import ReplayScreen
from curator_tui.tui.episode.result import ResultScreen
from curator_tui.tui.stages import Stage
from curator_tui.tui.themes import palette
from curator_tui.tui.threads import in_thread, started


class WatchScreen(ReplayScreen):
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

    def begin(self) -> None:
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
