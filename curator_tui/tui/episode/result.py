"""How an episode was graded, and the player's changes beside the reference fix."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Container, HorizontalGroup, VerticalScroll
from textual.widget import Widget
from textual.widgets import Digits, Static

from curator_tui.base.display import counted, visible
from curator_tui.base.errors import CuratorError
from curator_tui.core.recording import Recording
from curator_tui.core.schema import Verdict
from curator_tui.core.task import Code
from curator_tui.tui import keys
from curator_tui.tui.episode.log import OUTCOMES, clock
from curator_tui.tui.playground import Replay, Stage
from curator_tui.tui.screen import CommandScreen
from curator_tui.tui.themes import palette
from curator_tui.tui.threads import in_thread
from curator_tui.tui.widgets.diff import Diff
from curator_tui.tui.widgets.key_bar import KeyBar


class _Verdicts(Widget):
    DEFAULT_CSS = "_Verdicts { height: auto; }"

    def __init__(self, verdicts: tuple[Verdict, ...]) -> None:
        super().__init__()
        self._verdicts = sorted(verdicts, key=lambda verdict: verdict.passed)

    def render(self) -> Table:
        styles = palette(self.app.current_theme)
        table = Table.grid(padding=(0, 2))
        table.add_column(no_wrap=True)
        table.add_column(overflow="fold", max_width=max(24, self.size.width // 3))
        table.add_column(overflow="fold", style=styles.muted)
        for verdict in self._verdicts:
            if verdict.passed:
                mark = Text("✓ repaired" if verdict.broken_at_start else "✓ passed", styles.success)
            else:
                mark = Text("✗ failed", styles.error)
            detail = visible(verdict.detail, keep_lines=True)
            table.add_row(mark, Text(visible(verdict.name)), Text(detail))
        return table


class ResultScreen(CommandScreen[Stage | None]):
    OFFERS = keys.RESULT
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter,escape,q", "done", "Done"),
        *keys.bindings(*OFFERS),
    ]
    ABOUT = (
        "A score of 1 means that the output was wholly right on hidden data. Below that, it "
        "counts the cases that were repaired, less any that were broken on the way."
    )
    OTHER_KEYS = (("↑ ↓", "Scroll"), ("enter", "Close this screen"))
    DEFAULT_CSS = """
    ResultScreen {
        #banner { padding: 0 2; background: $panel; }
        &.-tall #banner { padding: 1 2; }
        Digits { width: auto; margin-right: 3; color: $text-error; }
        #headline { width: 1fr; }
        &.-partial Digits { color: $text-warning; }
        &.-solved Digits { color: $text-success; }
        .pane { height: auto; padding: 0 1; }
        #diffs { height: auto; layout: horizontal; background: $surface; }
        #diffs .pane { width: 1fr; }
        VerticalScroll { background: $surface; }
        &.-narrow #diffs { layout: vertical; }
    }
    """

    def __init__(self, recording: Recording, reference: Callable[[], Code] | None) -> None:
        """Without a way to get the `reference`, it is a page of a replay and leads nowhere."""
        super().__init__()
        if recording.end is None:
            raise ValueError("The episode has not ended.")
        self.recording, self._end, self._reference = recording, recording.end, reference
        self.own, self.fix = Diff(), Diff()
        is_unlocked = self.app.policy.solutions_unlocked()
        self.fix.when_empty = "Loading…" if is_unlocked else "The reference fix is locked for now."
        self.own.compare(recording.start.code, recording.code_at())
        self.set_class(self._end.score == 1, "-solved")
        self.set_class(0 < self._end.score < 1, "-partial")

    def compose(self) -> ComposeResult:
        verdicts, player = self._end.verdicts, self.recording.players[-1]
        with HorizontalGroup(id="banner"):
            yield Digits(f"{self._end.score:.2f}")
            yield Static(self._headline(), id="headline")
        with VerticalScroll():
            if verdicts:
                passed = sum(verdict.passed for verdict in verdicts)
                yield _pane(f"{passed} of {len(verdicts)} passed", _Verdicts(verdicts))
            with Container(id="diffs"):
                whose = "Your changes" if player.actor == "human" else f"Changes by {player.name}"
                yield _pane(whose, self.own)
                if self._reference:
                    yield _pane("The reference fix", self.fix)
        yield KeyBar()

    def on_mount(self) -> None:
        self._unlocking = self.set_interval(1, self._show_fix)
        self.call_later(self._show_fix)

    def allows(self, command: str) -> bool:
        leads_on = self.app.policy.branching and self._reference is not None
        return leads_on or command not in ("play_again", "replay")

    def action_done(self) -> None:
        self.leave(None)

    def action_replay(self) -> None:
        self.leave(Replay(self.recording))

    async def action_play_again(self) -> None:
        if self.is_active and (
            stage := await self.app.attempt(partial(self.app.playground.play_again, self.recording))
        ):
            self.leave(stage)

    def _headline(self) -> Text:
        end, recording = self._end, self.recording
        word = "Solved" if end.score == 1 else "Partly solved" if end.score else "Not solved"
        word = "Not graded" if end.outcome == "error" else word
        facts = [recording.start.task_id, OUTCOMES[end.outcome]]
        facts += [counted(len(recording.steps), "step"), clock(end.seconds)]
        facts += [counted(len(recording.hints), "hint")] if recording.hints else []
        return Text.assemble(
            (f"{word}: score {end.score:.2f}\n", "bold"),
            (visible(" · ".join(facts)) + "\n", palette(self.app.current_theme).muted),
            visible(end.summary),
        )

    async def _show_fix(self) -> None:
        if self._reference and self.app.policy.solutions_unlocked():
            self._unlocking.pause()
            try:
                self.fix.compare(self.recording.start.code, await in_thread(self._reference))
                self.fix.when_empty = "This task has none."
            except CuratorError as error:
                self.fix.when_empty = visible(self.app.words_for(error))
                self.fix.update()


def _pane(title: str, body: Widget) -> Container:
    pane = Container(body, classes="pane")
    pane.border_title = Text(visible(title))
    return pane
