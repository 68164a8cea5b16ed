"""The debugger. Every change of the choice or of the task's files runs the code again."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from rich.console import Group
from rich.style import Style
from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Horizontal, HorizontalGroup, Vertical
from textual.widget import Widget
from textual.widgets import Static

from curator_tui.base.display import visible
from curator_tui.base.errors import CuratorError
from curator_tui.core.recording import Labels
from curator_tui.core.session import Session
from curator_tui.core.task import Code
from curator_tui.curation import CurationTask
from curator_tui.curation.authoring.workbench import Variant, Workbench
from curator_tui.sandbox import shared_sandbox
from curator_tui.tui import keys
from curator_tui.tui.app import CuratorApp
from curator_tui.tui.debug.findings import Choice, Findings, examine
from curator_tui.tui.debug.lists import ClassList, Switches
from curator_tui.tui.debug.views import Checked, Views, checks_page, hints_page, within
from curator_tui.tui.dialogs import Prompt, Reader, plain, whole_number
from curator_tui.tui.episode.play import PlayScreen
from curator_tui.tui.episode.status import command_buttons
from curator_tui.tui.keys import Keymap
from curator_tui.tui.playground import Play
from curator_tui.tui.policy import Policy
from curator_tui.tui.screen import CommandScreen
from curator_tui.tui.themes import palette
from curator_tui.tui.threads import in_thread
from curator_tui.tui.widgets.key_bar import KeyBar
from curator_tui.tui.widgets.pane_group import PaneGroup
from curator_tui.tui.widgets.prose import typeset

_POLL_SECONDS = 0.4
_SETTLE_SECONDS = 0.06  # So that a held key starts one run, not one for each repeat.


class Banner(HorizontalGroup):
    """The top line: what was run, its score, and buttons for the main commands."""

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


def start_episode(variant: Variant, seed: int, out: Path) -> Play:
    sandbox, labels = shared_sandbox(trusted=True), Labels(debug=True)
    return Play(Session.start(variant, seed, sandbox=sandbox, record_to=out, labels=labels))


class DebugPlayScreen(PlayScreen):
    """An author's own try at a task. It is marked, so that nothing counts it."""

    OFFERS = keys.DEBUG_PLAY + PlayScreen.OFFERS
    BINDINGS: ClassVar[list[BindingType]] = keys.bindings(*keys.DEBUG_PLAY)
    DEFAULT_CSS = "DebugPlayScreen #marked { padding: 0 1; background: $warning 20%; }"

    def compose(self) -> ComposeResult:
        back = self.app.keymap.label("debugger")
        words = f"A debug episode, which never counts. {back} takes your code to the debugger."
        yield Static(plain(words), id="marked", classes="strip")
        yield from super().compose()

    def action_debugger(self) -> None:
        self.act("saving", partial(self._save_and_leave, self.editor.unsaved()))

    async def _save_and_leave(self, texts: dict[str, str]) -> None:
        if await self.editor.save(texts):
            self.action_leave()


class DebugScreen(CommandScreen[None]):
    OFFERS = keys.DEBUG
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.bindings(*OFFERS),
        Binding("escape", "back_out", show=False),
    ]
    ABOUT = (
        "Switch faults and near misses, and see which case classes fail and on which rows. "
        "The score is what a player of this seed would get for that code. Edit the task's "
        "files in your own editor: each save is loaded and run."
    )
    OTHER_KEYS = (
        ("space enter", "Switch a fault or a near miss. On a class or a row, enter goes into it"),
        ("tab shift+tab", "Go to the next or the previous list"),
        ("✗ 3/12", "3 of this class's 12 rows are wrong"),
        ("!", "This class's verdict contradicts the `breaks` of the faults that are on"),
        ("1 2 3 / s", "In a file: the input, the output, the changes, search, or a summary"),
    )
    AUTO_FOCUS = "Switches"
    ALLOW_IN_MAXIMIZED_VIEW = "Banner, KeyBar, #problem"
    DEFAULT_CSS = """
    DebugScreen {
        #problem { display: none; max-height: 6; padding: 0 1; background: $error 20%; }
        #side { width: 30%; min-width: 29; max-width: 52; }
        Switches { height: auto; max-height: 50%; }
        ClassList { height: 1fr; }
        Views { width: 1fr; }
        &.-screen-suspended { text-style: none; }
    }
    """

    def __init__(self, bench: Workbench, seed: int) -> None:
        super().__init__()
        self.bench, self.choice = bench, Choice(seed)
        self.findings: Findings | None = None
        """The last run that could be made. It stays while there is a problem."""
        self.checked: Checked | None = None
        self.running_code = False
        self.banner, self.switches = Banner(self.app.keymap), Switches()
        self.case_classes, self.views = ClassList(), Views()
        side = Vertical(self.switches, self.case_classes, id="side")
        self.panes = PaneGroup(Horizontal(side, self.views))
        self._problem = Static(id="problem")
        self._file_problem = self._run_problem = ""
        self._played: Code | None = None
        self._playing = False

    def compose(self) -> ComposeResult:
        yield from (self.banner, self._problem)
        yield from (self.panes, KeyBar())

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self._show_findings())
        self.set_interval(_POLL_SECONDS, partial(self.spawn, self._reload, "reload"))
        self.call_later(self.choose, self.choice)

    def on_resize(self) -> None:
        self.call_after_refresh(self._show_state)

    def parts(self) -> Sequence[Widget]:
        return [self.panes]

    def choose(self, choice: Choice) -> None:
        self.choice, self.running_code = choice.fitted(self.bench.task), True
        self._show_state()
        self.spawn(self._run_code, "run", exclusive=True)

    def on_switches_flipped(self, event: Switches.Flipped) -> None:
        self.choose(event.applied(self.choice, self.bench.task, self._played))

    def on_option_list_option_highlighted(self, event: ClassList.OptionHighlighted) -> None:
        if event.option_list is self.case_classes:
            self._show_class()

    def on_option_list_option_selected(self) -> None:
        self.views.turn_to("rows")
        if self.views.cases.lines.display:
            self.panes.focus_pane(self.views)

    def action_next_view(self) -> None:
        self.views.step(1)

    def action_previous_view(self) -> None:
        self.views.step(-1)

    def action_other_data(self) -> None:
        self.choose(replace(self.choice, hidden=not self.choice.hidden))

    def action_seed_faults(self) -> None:
        self.choose(self.choice.with_faults(None))

    def action_no_faults(self) -> None:
        self.choose(self.choice.with_faults(()))

    def action_choose_seed(self) -> None:
        question = "The seed makes the data, and picks the faults that a player gets."
        prompt = Prompt("Seed", question, whole_number, str(self.choice.seed))
        self.app.push_screen(prompt, self._go_to_seed)

    def action_next_seed(self) -> None:
        self._go_to_seed(self.choice.seed + 1)

    def action_previous_seed(self) -> None:
        self._go_to_seed(max(self.choice.seed - 1, 0))

    def action_check(self, seeds: int = 1) -> None:
        self.views.turn_to("checks")
        if not self.checked or self.checked.report:
            first = self.choice.seed
            self.checked = Checked(self.bench.task, range(first, first + seeds))
            self._show_state()
            self.spawn(partial(self._check, self.checked), "check")

    def action_check_ten(self) -> None:
        self.action_check(10)

    def action_try_out(self) -> None:
        if not self._playing:
            self._playing = True
            self.spawn(self._play, "play")

    def action_objective(self) -> None:
        if findings := self.findings:
            theme, closers = self.app.current_theme, self.app.keymap.keys("objective")
            objective = typeset(findings.instance.objective, theme)
            body = Group(objective, hints_page(findings, palette(theme)))
            self.app.push_screen(Reader(findings.task.info.title, body, closers))

    def action_back_out(self) -> None:
        if self.maximized:
            self.minimize()
        elif self.panes.focused_pane() in (self.views, None):
            self.set_focus(self.case_classes if self.views.current == "rows" else self.switches)

    def _go_to_seed(self, seed: int | None) -> None:
        if seed is not None:
            self.choose(replace(self.choice, seed=seed))

    async def _run_code(self) -> None:
        await asyncio.sleep(_SETTLE_SECONDS)
        try:
            await in_thread(self.bench.turn_to, self.choice.seed)
            self.choice = self.choice.fitted(self.bench.task)
            self.findings = await in_thread(examine, self.bench.task, self.choice)
            self._run_problem = ""
        except CuratorError as error:
            self._run_problem = str(error)
        self._show_findings()
        self.running_code = False
        self._show_state()

    async def _reload(self) -> None:
        """Polls overlap, so that an edit can replace a generator that never returns."""
        try:
            if await in_thread(self.bench.reload_if_changed):
                self._file_problem = ""
                self.app.notify("Reloaded the task.", timeout=2)
                self.choose(self.choice)
        except CuratorError as error:
            self._file_problem = str(error)
            self._show_state()

    async def _check(self, checked: Checked) -> None:
        try:
            self.checked = replace(checked, report=await in_thread(self.bench.check, checked.seeds))
        except CuratorError as error:
            self.checked = None
            self.app.report(error)
        self._show_state()

    async def _play(self) -> None:
        variant = self.choice.variant(self.bench.task)
        begin = partial(start_episode, variant, self.choice.seed, self.app.out)
        if isinstance(stage := await self.app.attempt(begin), Play):
            await self.uncover()
            await self.app.push_screen_wait(DebugPlayScreen(stage.session))
            if (code := stage.session.workspace.code) != stage.session.recording.start.code:
                self._played = code
                self.choose(replace(self.choice, played=code, near_miss=None))
        self._playing = False

    def _show_state(self) -> None:
        if not self.app.is_running:  # Work may end while the widgets are being taken down.
            return
        task, styles = self.bench.task, palette(self.app.current_theme)
        score_holds = None if self._run_problem else self.findings
        self.banner.show(task, self.choice, score_holds, "running" * self.running_code)
        self.switches.show(task, self.choice, has_played=self._played is not None)
        self.views.checks.update(checks_page(self.checked, task, self.app.keymap, styles))
        problem = within(task, self._file_problem or self._run_problem)
        kept = "Below is the last good state." if self.findings else "Save a fix, and it is loaded."
        self._problem.display = bool(problem)
        self._problem.update(plain(f"✗ {problem}").append(f"\n{kept}", styles.muted))

    def _show_findings(self) -> None:
        if (findings := self.findings) and self.app.is_running:
            choice = findings.choice
            part = "Hidden" if choice.hidden else "Visible"
            title = f"{part} data of seed {choice.seed} · {visible(choice.label)}"
            self.views.border_title = Text(title)
            self.case_classes.show(findings)
            self._show_class()
            self.views.show(findings)
        self._show_state()

    def _show_class(self) -> None:
        if self.findings and (index := self.case_classes.highlighted) is not None:
            self.views.cases.show(self.findings, self.findings.inspection.classes[index])


class DebugApp(CuratorApp):
    def __init__(self, bench: Workbench, seed: int, *, out: Path, theme: str | None = None) -> None:
        # Playing again or handing over would start an episode of the catalog's own task.
        super().__init__(out=out, theme=theme, policy=Policy(branching=False))
        self._bench, self._seed = bench, seed

    async def tour(self) -> None:
        await self.push_screen(DebugScreen(self._bench, self._seed))
