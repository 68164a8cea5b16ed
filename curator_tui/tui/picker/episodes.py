"""The browser of past episodes."""

from functools import partial
from typing import ClassVar

from rich.console import Group
from rich.text import Text
from textual.binding import Binding, BindingType

from curator_tui.base.display import counted, visible
from curator_tui.base.errors import CuratorError
from curator_tui.core.recording import Recording
from curator_tui.core.recording_files import read_recording
from curator_tui.tui import keys
from curator_tui.tui.episode.log import clock, step_heading
from curator_tui.tui.history import Entry, read_history
from curator_tui.tui.picker.browser import Browser, FilterList, columns, score_text
from curator_tui.tui.playground import Replay
from curator_tui.tui.themes import Palette
from curator_tui.tui.threads import in_thread

_STEPS_SHOWN = 200


class EpisodeBrowser(Browser[Entry]):
    OFFERS = keys.EPISODES
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "replay", "Replay", priority=True),
        *keys.bindings(*OFFERS),
        Binding("escape,q", "dismiss", "Tasks"),
    ]
    ABOUT = (
        "Every episode in the folder of recordings, newest first. A replay runs no code, and you "
        "can take over at any of its steps. ⑂ marks an episode that branched from another."
    )
    OTHER_KEYS = (("↑ ↓", "Choose an episode"), ("enter", "Replay it"), ("esc", "Back to tasks"))

    def __init__(self) -> None:
        rows = FilterList[Entry]("Episodes", self._row, lambda entry: entry.words, self._heading)
        super().__init__(rows, "Past episodes")

    def on_mount(self) -> None:
        self.run_worker(self.load())

    async def load(self) -> None:
        place = f" in {visible(str(self.app.out))}" if self.app.policy.host_access else ""
        self.rows.fill(await in_thread(read_history, self.app.out), f"No episodes{place} yet.")

    def _widths(self, width: int) -> list[int]:
        spare = width - 38
        return [12, spare - spare * 2 // 5, 4, spare * 2 // 5, 14]

    def _heading(self, width: int) -> str:
        return columns(self._widths(width), "Started", "Task", "Seed", "Player", "Result").plain

    def _row(self, entry: Entry, width: int) -> Text:
        styles = self.styles_now
        return columns(
            self._widths(width),
            Text(f"{entry.started_at:%d %b %H:%M}", styles.muted),
            Text(visible(entry.task_id), styles.primary),
            str(entry.seed),
            ("⑂ " if entry.is_branch else "") + visible(entry.player),
            result_text(entry, styles),
        )

    def on_filter_list_moved(self) -> None:
        self.refresh_bindings()
        self.spawn(self._describe, "details", exclusive=True)

    async def _describe(self) -> None:
        entry = self.rows.current
        self.title_details(Text(visible(entry.path.name) if entry else "Steps"))
        try:
            recording = await in_thread(read_recording, entry.path) if entry else None
            self.details.update(self._outline(recording) if recording else "")
        except CuratorError as error:
            self.details.update(Text(visible(self.app.words_for(error)), self.styles_now.error))

    def _outline(self, recording: Recording) -> Group:
        styles, steps, end = self.styles_now, recording.steps, recording.end
        players = " → ".join(player.name for player in recording.players)
        facts = f"{players} · {counted(len(steps), 'step')} · {clock(recording.seconds)}"
        lines = [Text(visible(recording.start.task.title), "bold")]
        lines.append(Text(visible(facts), styles.muted))
        if parent := recording.start.parent:
            lines.append(Text(f"Branched from another after step {parent.step}.", styles.muted))
        lines += [Text(visible(end.summary) if end else "Unfinished."), Text()]
        return Group(*lines, *(step_heading(step, styles) for step in steps[:_STEPS_SHOWN]))

    def allows(self, command: str) -> bool:
        entry = self.rows.current
        if command == "export":
            return self.app.policy.host_access
        if command == "resume":
            return entry is not None and entry.outcome is None
        return command != "replay" or not self.rows.is_filtering

    def on_filter_list_chosen(self) -> None:
        self.action_replay()

    def action_replay(self) -> None:
        if entry := self.rows.current:
            self.go(lambda: Replay(read_recording(entry.path)))

    def action_resume(self) -> None:
        if entry := self.rows.current:
            self.go(partial(self.app.playground.resume, entry.path))


def result_text(entry: Entry, styles: Palette) -> Text:
    if entry.result in ("solved", "failed"):
        return score_text(entry.score, styles)
    return Text(entry.result if entry.outcome else f"… {entry.result}")
