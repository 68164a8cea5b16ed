"""The debugger's main pane: a tab for each way of looking at a run."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Button, ContentSwitcher, Static
from textual.widgets.option_list import Option

from curator_tui.base.display import counted, visible
from curator_tui.curation import CurationTask
from curator_tui.curation.authoring.check_runner import CHECKS, TaskReport
from curator_tui.data.content import Content
from curator_tui.tui.debug.cases import CaseView
from curator_tui.tui.debug.findings import Findings
from curator_tui.tui.debug.lists import Lines
from curator_tui.tui.dialogs import plain
from curator_tui.tui.keys import Keymap
from curator_tui.tui.preview import DatasetPreview
from curator_tui.tui.themes import Palette, palette
from curator_tui.tui.widgets.diff import Diff
from curator_tui.tui.widgets.pane_group import MainPane

_VIEWS = ("rows", "code", "run", "files", "checks")
_CAPTION = "How this differs from the correct code:"


class FileView(Vertical):
    """Whole files in the data pane: a run's inputs, its outputs, and what was expected."""

    DEFAULT_CSS = """
    FileView {
        Lines, Lines:focus {
            height: auto;
            max-height: 20%;
            border: none;
            background: $surface;
            background-tint: transparent;
        }
    }
    """

    def __init__(self) -> None:
        super().__init__(id="files")
        self.lines, self.preview = Lines(markup=False), DatasetPreview()
        self._files: dict[str, tuple[str, Content]] = {}
        self._shown: Findings | None = None

    def compose(self) -> ComposeResult:
        yield from (self.lines, self.preview)

    def show(self, findings: Findings) -> None:
        layout, inputs = findings.instance.layout, findings.inputs
        made = findings.inspection.run.files
        outputs = {n: c for n, c in made.items() if n not in findings.code and inputs.get(n) != c}
        groups = {"input": inputs, "actual": outputs, "expected": findings.expected}
        muted, options, self._files = palette(self.app.current_theme).muted, [], {}
        for role, files in groups.items():
            for name in sorted(files, key=lambda name: name not in (layout.input, layout.output)):
                is_main = name == {"input": layout.input, "actual": layout.output}.get(role)
                self._files[f"{role}/{name}"] = (name if is_main else f"{role}/{name}", files[name])
                line = Text.assemble((f" {role:<9}", muted), visible(name))
                options.append(Option(line, id=f"{role}/{name}"))
        if findings is not self._shown:
            self._shown, self.preview.key = findings, layout.key
            self.preview.other_outputs = layout.other_outputs
            self.preview.show_input(layout.input, inputs[layout.input])
            self.preview.show_output(layout.output, outputs.get(layout.output))
        self.lines.put(options, self.lines.current)

    def on_option_list_option_highlighted(self, event: Lines.OptionMessage) -> None:
        event.stop()
        if file := self._files.get(self.lines.current or ""):
            self.preview.show_file(*file)

    def on_option_list_option_selected(self, event: Lines.OptionSelected) -> None:
        self.on_option_list_option_highlighted(event)
        self.preview.focus()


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


@dataclass(frozen=True)
class Checked:
    task: CurationTask
    seeds: Sequence[int]
    report: TaskReport | None = None
    """None while the checks are running."""


def within(task: CurationTask, message: str) -> str:
    """With the task's files named from its folder, which leaves room for the cause."""
    return message.replace(f"{task.folder}{os.sep}", "")


def run_page(findings: Findings, styles: Palette) -> RenderableType:
    inspection, run, hidden = findings.inspection, findings.inspection.run, findings.choice.hidden
    passed = sum(result.passed for result in inspection.classes)
    on_visible = f"{passed} of {len(inspection.classes)} case classes pass on the visible data."
    ending = run.explanation or f"It exited with code {run.exit_code}."
    limit = findings.task.spec.limits.seconds
    sections = {
        f"Score {inspection.grade.score:.2f}, if a player of this seed submitted this code": (
            inspection.grade.summary if hidden else on_visible
        ),
        "Run": f"{ending} It took {run.seconds:.2f} of its {limit:g} seconds.",
        "grade.py raised": within(findings.task, inspection.grader_error),
        "Standard error": run.stderr.rstrip(),
        "Standard output": run.stdout.rstrip(),
    }
    parts = [
        part
        for heading, body in sections.items()
        if body
        for part in (Text(heading, styles.primary + Style(bold=True)), plain(body), Text())
    ]
    return Group(*parts[:-1])


def checks_page(
    checked: Checked | None, task: CurationTask, keymap: Keymap, styles: Palette
) -> RenderableType:
    report = checked.report if checked else None
    problems, skipped = (report.problems, report.skipped) if report else ((), ())
    table = Table.grid(padding=(0, 1))
    table.add_column(no_wrap=True)
    table.add_column(overflow="fold")
    for name, meaning in CHECKS.items():
        if all(problem.check != name for problem in problems):
            passed = report is not None and name not in skipped
            mark = Text.assemble(("✓ ", styles.success) if passed else ("· ", styles.muted), name)
            table.add_row(mark, Text("Not reached." if name in skipped else meaning, styles.muted))
    failures: list[RenderableType] = []
    for problem in problems:
        some = checked and len(problem.seeds) < len(checked.seeds)
        where = f" on seed{'s' * (len(problem.seeds) > 1)} {', '.join(map(str, problem.seeds))}"
        failures.append(Text(f"✗ {problem.check}{where if some else ''}", styles.error))
        text = "\n".join(filter(None, (problem.message, problem.example)))
        failures.append(Padding(plain(within(task, text)), (0, 0, 1, 2)))
    return Group(_headline(checked, task, keymap, styles), Text(), *failures, table)


def _headline(checked: Checked | None, task: CurationTask, keymap: Keymap, styles: Palette) -> Text:
    again = keymap.label("check")
    if checked is None:
        return Text(
            f"{again} runs the checks on this seed, and {keymap.label('check_ten')} on ten."
        )
    first, *rest = checked.seeds
    where = f"seeds {first}-{rest[-1]}" if rest else f"seed {first}"
    if checked.report is None:
        return Text(f"Checking {where}…", styles.warning)
    if problems := checked.report.problems:
        line = Text(f"{counted(len(problems), 'problem')} on {where}.", styles.error)
    else:
        line = Text(f"All {len(CHECKS)} checks pass on {where}.", styles.success)
    if checked.task is not task:
        line.append(f" The files have changed since; {again} checks again.", styles.warning)
    return line


def hints_page(findings: Findings, styles: Palette) -> RenderableType:
    hints = (f"{number}. {hint}" for number, hint in enumerate(findings.instance.hints, 1))
    heading = Text("\nHints", styles.primary + Style(bold=True))
    return Group(heading, Text(visible("\n".join(hints) or "None.", keep_lines=True)))
