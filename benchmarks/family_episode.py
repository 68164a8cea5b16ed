"""A whole oracle episode of a family, composing included, against one of a written task."""

import tempfile
from functools import partial
from pathlib import Path

from benchmarks import workload
from benchmarks.figures import Figure, interleaved_medians
from curator_tui.agents.driver import agent_steps
from curator_tui.agents.specs import load_agent
from curator_tui.core.catalog import Catalog
from curator_tui.core.session import Session
from curator_tui.core.task import Task
from curator_tui.sandbox import shared_sandbox

ROUNDS = 30
FAMILIES = ("web_corpus", "chat_data", "preference_data")
TARGETS = {"small": 5, "large": 50}


def measure() -> list[Figure]:
    catalog = Catalog()
    limits = {f"{name}_{size}": most for size, most in TARGETS.items() for name in FAMILIES}
    with tempfile.TemporaryDirectory() as folder:
        rivals = [partial(_play, catalog.by_id(n), Path(folder)) for n in (workload.TASK, *limits)]
        peer, *ours = interleaved_medians(*rivals, rounds=ROUNDS)
    return [
        Figure(
            f"An oracle episode of {name}",
            f"{seconds * 1000:.0f} ms",
            f"{workload.TASK}, {peer * 1000:.1f} ms",
            f"{seconds / peer:.1f} times as long",
            f"at most {most}",
            seconds / peer <= most,
        )
        for (name, most), seconds in zip(limits.items(), ours, strict=True)
    ]


def _play(task: Task, folder: Path, seed: int) -> None:
    oracle, sandbox = load_agent("oracle"), shared_sandbox()
    session = Session.start(task, seed, sandbox=sandbox, record_to=folder, player=oracle.player)
    list(agent_steps(session, oracle))
    session.close()
    if not session.recording.end or session.recording.end.score != 1:
        raise RuntimeError(f"the oracle did not solve {task.info.id} at seed {seed}")
