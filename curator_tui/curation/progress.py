"""What each planted fault does to the output, found by running it."""

from collections.abc import Callable, Collection, Sequence

from curator_tui.core.task import BrokenRow, Code, Repair
from curator_tui.curation.grading import Runner
from curator_tui.curation.outputs import Unreadable
from curator_tui.curation.parts import Part
from curator_tui.curation.spec import ORDER
from curator_tui.sandbox.job import Sandbox

CodeWith = Callable[[Collection[str]], Code]
"""The correct code with these faults planted."""


def broken_rows(part: Part, code: Code, sandbox: Sandbox) -> list[BrokenRow]:
    """The rows that the code gets wrong; those that are only out of order come last."""
    trial = Runner(code, sandbox, collect_all=False).run(part)
    if not trial.succeeded or not any(part.expected.values()):
        return []
    return [
        BrokenRow(
            found.file,
            found.case and found.case.row,
            found.case and found.case.expected,
            found.actual.text if isinstance(found.actual, Unreadable) else found.actual,
        )
        for found in sorted(trial.comparison.differences, key=lambda found: found.name == ORDER)
    ]


def find_repairs(
    part: Part, planted: Sequence[str], code_with: CodeWith, sandbox: Sandbox
) -> list[Repair]:
    return [
        Repair(name, code_with(planted[index + 1 :]), broken_rows(part, code_with([name]), sandbox))
        for index, name in enumerate(planted)
    ]
