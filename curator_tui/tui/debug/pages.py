"""The views that are only read: how the run went, the checks, and what players are told."""

import os
from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.style import Style
from rich.table import Table
from rich.text import Text

from curator_tui.base.display import counted, visible
from curator_tui.curation import CurationTask
from curator_tui.curation.authoring.check_runner import CHECKS, TaskReport
from curator_tui.tui.debug.findings import Findings
from curator_tui.tui.dialogs import plain
from curator_tui.tui.keys import Keymap
from curator_tui.tui.themes import Palette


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
    summary = inspection.grade.summary
    ending = run.explanation or f"It exited with code {run.exit_code}."
    limit = findings.task.spec.limits.seconds
    sections = {
        f"Score {inspection.grade.score:.2f}, if a player of this seed submitted this code": (
            summary if hidden else summary.replace("hidden data", "visible data")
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
