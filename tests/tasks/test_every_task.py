import pytest

from curator_tui.base.paths import bundled
from curator_tui.curation import load_task
from curator_tui.curation.authoring.check_runner import CHECKS, check_tasks

FOLDERS = sorted(path.parent for path in bundled("tasks").glob("*/task.toml"))


@pytest.mark.sweep
@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
def test_a_bundled_task_passes_every_check(folder):
    task = load_task(folder)
    # Speed depends on the machine's load, so `time` is left to `task check`.
    (report,) = check_tasks([task], [0], only=CHECKS.keys() - {"time"})
    assert (report.problems, report.skipped) == ([], [])
    assert len(task.instance(0).hints) == 3
    assert len(task.spec.near_misses) >= 3
