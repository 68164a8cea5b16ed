"""The main pane: a tab for each way of looking at a run."""

from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalScroll
from textual.widget import Widget
from textual.widgets import Button, ContentSwitcher, Static

from curator_tui.tui.debug.cases import CaseView
from curator_tui.tui.debug.files import FileView
from curator_tui.tui.debug.findings import Findings
from curator_tui.tui.debug.pages import run_page
from curator_tui.tui.paned_screen import MainPane
from curator_tui.tui.themes import palette
from curator_tui.tui.widgets.diff import Diff

_VIEWS = ("rows", "code", "run", "files", "checks")
_CAPTION = "How this differs from the correct code:"


class Views(MainPane):
    DEFAULT_CSS = """
    Views {
        #tabs { background: $panel; }
        #tabs Button { margin-right: 1; }
        #tabs Button.-main:nocolor { text-style: bold reverse !important; }
        ContentSwitcher { height: 1fr; }
        ContentSwitcher > VerticalScroll { padding: 0 1; }
        #caption { margin-bottom: 1; color: $text-muted; }
    }
    """

    def __init__(self) -> None:
        super().__init__(id="views", classes="pane")
        self.cases, self.files, self.diff = CaseView(), FileView(), Diff()
        self.diff.when_empty = "This is the correct code."
        self.checks, self._run = Static(), Static()
        self._switcher = ContentSwitcher(
            self.cases,
            VerticalScroll(Static(_CAPTION, id="caption"), self.diff, id="code"),
            VerticalScroll(self._run, id="run"),
            self.files,
            VerticalScroll(self.checks, id="checks"),
            initial=_VIEWS[0],
        )
        self._findings: Findings | None = None

    @property
    def current(self) -> str:
        return self._switcher.current or _VIEWS[0]

    def compose(self) -> ComposeResult:
        with HorizontalGroup(id="tabs"):
            for name in _VIEWS:
                tab = Button(name.title(), name=name, id=f"tab-{name}", compact=True)
                tab.can_focus, tab.active_effect_duration = False, 0
                yield tab.set_class(name == _VIEWS[0], "-main")
        yield self._switcher

    def show(self, findings: Findings) -> None:
        self._findings = findings
        self._fill()

    def turn_to(self, name: str) -> None:
        had_focus, self._switcher.current = self.has_focus_within, name
        for tab in self.query(Button):
            tab.set_class(tab.name == name, "-main")
        self._fill()
        if had_focus:
            self.take_focus()

    def step(self, direction: int) -> None:
        self.turn_to(_VIEWS[(_VIEWS.index(self.current) + direction) % len(_VIEWS)])

    def take_focus(self) -> None:
        lists: dict[str, Widget] = {"rows": self.cases.lines, "files": self.files.lines}
        self.screen.set_focus(lists.get(self.current, self._switcher.visible_content))

    def on_button_pressed(self, event: Button.Pressed) -> None:
        self.turn_to(event.button.name or _VIEWS[0])
        self.take_focus()

    def _fill(self) -> None:
        """Only what is in sight, since the preview would read large files for nothing."""
        if not (findings := self._findings):
            return
        if self.current == "code":
            self.diff.compare(findings.task.definition.correct_code, findings.code)
            self.query_one("#caption").display = bool(self.diff.diffs)
        elif self.current == "run":
            self._run.update(run_page(findings, palette(self.app.current_theme)))
        elif self.current == "files":
            self.files.show(findings)
