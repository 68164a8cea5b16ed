"""From starting the process to the picker's first frame, against a bare Textual app's.

Each program runs in a pseudo-terminal, and the clock stops when given words are drawn there.
"""

import statistics
import tempfile
from collections.abc import Sequence
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.terminal import Terminal
from curator_tui import DataCuratorEnvironment

ROUNDS = 9
RECORDINGS = 5000
TARGET = 2

_BARE_APP = """
from textual.app import App
from textual.widgets import Static

class Bare(App):
    def compose(self):
        yield Static("A bare app")

Bare().run()
"""
_BARE = (["-c", _BARE_APP], [b"A bare app"])
_PICKER = (["-m", "curator_tui"], [b"Repair a broken data pipeline", b"task_1_bias"])
_WITH_HISTORY = (_PICKER[0], [*_PICKER[1], "✗ 0.00".encode()])


def seconds_until(arguments: Sequence[str], words: Sequence[bytes], folder: Path) -> list[float]:
    """When each of the words first appears, in turn."""
    with Terminal(arguments, folder) as terminal:
        return [terminal.wait_for(word) for word in words]


def record_many(folder: Path) -> None:
    """One real recording, relabelled as a person's and copied."""
    with DataCuratorEnvironment(record_to=folder) as environment:
        environment.reset(task_id="task_1_bias", seed=0)
        environment.step({"command": "execute_pipeline"})
        environment.step({"command": "submit"})
    (path,) = folder.iterdir()
    before, _, rest = path.read_text("ascii").partition('"player": {')
    text = (
        before + '"player": {"name": "human", "actor": "human"' + rest[rest.index(', "settings"') :]
    )
    for number in range(RECORDINGS):
        (folder / f"{number}.jsonl").write_text(text, "ascii")


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as name:
        fresh, used = Path(name, "fresh"), Path(name, "used")
        fresh.mkdir()
        record_many(used / "trajectories")
        rounds = [
            seconds_until(*_BARE, fresh)
            + seconds_until(*_PICKER, fresh)
            + seconds_until(*_PICKER, Path(tempfile.mkdtemp(dir=name)))[-1:]
            + seconds_until(*_WITH_HISTORY, used)[-1:]
            for _ in range(ROUNDS + 1)
        ][1:]  # The first fills the caches.
    bare, first, filled, first_ever, scored = map(statistics.median, zip(*rounds, strict=True))

    def figure(work: str, seconds: float, target: float | None = None) -> Figure:
        return Figure(
            work,
            f"{seconds * 1000:.0f} ms",
            f"a bare Textual app's first frame, {bare * 1000:.0f} ms",
            f"{seconds / bare:.2f} times as long",
            f"at most {target}" if target else "",
            target is None or seconds <= target * bare,
        )

    return [
        figure("The picker's first frame", first),
        figure("The picker with its tasks listed", filled, TARGET),
        figure("The same on the very first start, with no rows remembered", first_ever),
        figure(f"Best results are in, from {RECORDINGS:,} recordings", scored),
    ]
