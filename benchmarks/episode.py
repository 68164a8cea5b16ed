"""A confined, recorded episode against the plain way: a folder copy and three subprocesses."""

import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from benchmarks import workload
from benchmarks.figures import Figure, interleaved_medians, speed_up
from curator_tui import DataCuratorEnvironment
from curator_tui.base.paths import bundled
from curator_tui.curation import load_task

ROUNDS = 7
BACK_TO_BACK = 20
"""Episodes in each timing, with no pause in which the sandbox could get ahead."""
TARGET = 7


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        _lay_out_task(folder / "task")
        with DataCuratorEnvironment(record_to=folder / "recordings") as environment:
            ours, baseline = interleaved_medians(
                partial(workload.play, environment),
                partial(_baseline, folder / "task", folder / "workspace"),
                rounds=ROUNDS,
                in_a_row=BACK_TO_BACK,
            )
    return [speed_up("An episode, back to back", ours, "subprocesses", baseline, TARGET)]


def _lay_out_task(folder: Path) -> None:
    """The baseline gets its data ready-made, and neither grades nor records."""
    instance = load_task(bundled("tasks") / workload.TASK).instance(0)
    for name, part in (("visible", instance.visible), ("hidden", instance.hidden)):
        (folder / name).mkdir(parents=True)
        for path, content in part.files.items():
            (folder / name / path).write_bytes(content.read())
    for path, text in instance.code.items():
        (folder / "visible" / path).write_text(text, "utf-8")


def _baseline(task: Path, workspace: Path, number: int) -> None:
    def run(*arguments: str) -> None:
        subprocess.run([sys.executable, *arguments], cwd=workspace, check=True, capture_output=True)

    shutil.copytree(task / "visible", workspace)
    code = workspace / workload.FILE
    text = code.read_text("utf-8")
    code.write_text(text.replace(workload.BROKEN, workload.repair(number)), "utf-8")
    run(str(Path(sys.executable).with_name("autopep8")), "--in-place", workload.FILE)
    run("pipeline.py")
    shutil.copytree(task / "hidden", workspace, dirs_exist_ok=True)
    run("pipeline.py")
    shutil.rmtree(workspace)
