"""The status bar: the task, how the episode stands, and buttons for the main commands."""

from collections.abc import Sequence

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widget import Widget
from textual.widgets import Button

from curator_tui.base.display import counted, visible
from curator_tui.core.recording import Start
from curator_tui.core.session import Session
from curator_tui.tui.episode.log import clock
from curator_tui.tui.keys import COMMANDS, Keymap, key_label
from curator_tui.tui.themes import Palette, palette

_LITTLE_TIME = 60


class _Summary(Widget):
    DEFAULT_CSS = "_Summary { width: 1fr; height: 1; padding: 0 1; }"

    def __init__(self, start: Start) -> None:
        super().__init__()
        self.start = start
        self.facts = Text()

    def render(self) -> Text:
        start, styles = self.start, palette(self.app.current_theme)
        room = max(self.size.width - self.facts.cell_len - 2, 0)
        name = Text(visible(start.task_id), styles.primary + Style(bold=True))
        about = f" · {start.task.difficulty} · seed {start.seed}"
        fuller = Text.assemble(
            name,
            f"  {visible(start.task.title)}",
            ("" if start.labels.setting == "open" else about, styles.muted),
        )
        title = fuller if fuller.cell_len <= room else name
        title.truncate(room, overflow="ellipsis", pad=True)
        return Text.assemble(title, "  ", self.facts, no_wrap=True)


class StatusBar(HorizontalGroup):
    DEFAULT_CSS = "StatusBar { dock: top; background: $panel; Button { margin-left: 1; } }"

    def __init__(self, start: Start, buttons: Sequence[str], keymap: Keymap) -> None:
        super().__init__()
        self._summary, self._buttons, self._keymap = _Summary(start), buttons, keymap

    @property
    def text(self) -> str:
        return self._summary.facts.plain

    def compose(self) -> ComposeResult:
        yield self._summary
        yield from command_buttons(self._buttons, self._keymap)

    def show_task(self, start: Start) -> None:
        self._summary.start = start
        self._summary.refresh()

    def update(self, *facts: Text | str) -> None:
        separator = Text(" · ", palette(self.app.current_theme).muted)
        joined = separator.join(Text.assemble(fact) for fact in facts if fact)
        if joined != self._summary.facts:
            self._summary.facts = joined
            self._summary.refresh()


def command_buttons(names: Sequence[str], keymap: Keymap) -> ComposeResult:
    """The last is the main one."""
    for name in names:
        keys = [key_label(key, short=True) for key in keymap.keys(name)[:1]]
        label = Text(" ".join([*keys, COMMANDS[name].label]))
        button = Button(label, id=name, action=f"screen.command({name!r})", compact=True)
        button.can_focus, button.active_effect_duration = False, 0
        yield button.set_class(name == names[-1], "-main")


def session_facts(session: Session, styles: Palette) -> list[Text | str]:
    """Steps, the clock and confinement, for the status bar."""
    start, steps = session.recording.start, len(session.recording.steps)
    budget, left = start.budgets.steps, session.seconds_left
    if left is None:
        time = Text(clock(session.seconds))
    else:
        time = Text(f"{clock(left + 0.999)} left", styles.error if left < _LITTLE_TIME else "")
    is_confined = start.confinement == "confined"
    return [
        f"{steps}/{budget} steps" if budget else counted(steps, "step"),
        time,
        Text(start.confinement, styles.muted if is_confined else styles.warning),
    ]
