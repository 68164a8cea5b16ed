import pytest

from curator_tui.core.catalog import Catalog
from curator_tui.core.task import Attempt
from curator_tui.sandbox import shared_sandbox

TASKS = [task for task in Catalog().tasks if task.info.kind == "curation" and not task.info.family]


@pytest.mark.parametrize("task", TASKS, ids=lambda task: task.info.id)
@pytest.mark.parametrize("lines", ["lines[1:]", "lines[:-1]", "lines + lines[:1]"])
def test_a_copy_with_a_row_more_or_less_scores_0(task, lines):
    instance = task.instance(0)
    layout = instance.layout
    program = f"lines = open({layout.input!r}, 'rb').readlines()\n"
    program += f"open({layout.output!r}, 'wb').writelines({lines})\n"
    attempt = Attempt({**instance.code, layout.entry: program})
    assert instance.grade(attempt, shared_sandbox(trusted=True)).score == 0
