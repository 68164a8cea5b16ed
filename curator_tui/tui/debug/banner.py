"""The top line: what was run, its score, and buttons for the main commands."""

from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import HorizontalGroup
from textual.widgets import Static

from curator_tui.base.display import visible
from curator_tui.curation import CurationTask
from curator_tui.tui.debug.findings import Choice, Findings
from curator_tui.tui.episode.status import command_buttons
from curator_tui.tui.keys import Keymap
from curator_tui.tui.themes import palette


class Banner(HorizontalGroup):
    DEFAULT_CSS = """
    Banner {
        dock: top;
        background: $panel;
        Static { height: 1; padding: 0 1; text-wrap: nowrap; text-overflow: ellipsis; }
        #name { width: 1fr; }
        #facts { width: auto; }
        Button { margin-left: 1; }
    }
    """

    def __init__(self, keymap: Keymap) -> None:
        super().__init__()
        self._keymap, self._name_line, self._facts = keymap, Static(id="name"), Static(id="facts")

    def compose(self) -> ComposeResult:
        yield from (self._name_line, self._facts)
        yield from command_buttons(("choose_seed", "check", "try_out"), self._keymap)

    def show(
        self, task: CurationTask, choice: Choice, findings: Findings | None, doing: str
    ) -> None:
        styles = palette(self.app.current_theme)
        name = Text(visible(task.info.id), styles.primary + Style(bold=True))
        if self.screen.has_class("-wide"):
            name.append(f"  {visible(task.info.title)}", styles.text + Style(bold=False))
        self._name_line.update(name)
        facts = Text(f"seed {choice.seed}")
        if doing or findings:
            facts.append(" · ", styles.muted)
        if doing:
            facts.append(f"{doing}…", styles.warning)
        elif findings:
            score = findings.inspection.grade.score
            style = styles.success if score == 1 else styles.warning if score else styles.error
            facts.append(f"score {score:.2f}", style)
        self._facts.update(facts)
