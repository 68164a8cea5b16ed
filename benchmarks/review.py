"""A hundred episodes reviewed by keys in a pseudo-terminal, against opening each with `replay`."""

import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.figures import Figure
from benchmarks.terminal import Terminal

TASKS = ("task_1_bias", "release_audit", "web_corpus_small", "chat_data_medium")
SEEDS = 25
REPLAYS = 5
_PROGRAM = ["-m", "curator_tui"]


def seconds_to_turn(folder: Path, count: int) -> list[float]:
    """For each verdict, from its key until the next episode is drawn."""
    with Terminal([*_PROGRAM, "review", "trajectories"], folder) as terminal:
        terminal.wait_for(b"All that the player changed")
        turns = []
        for number in range(2, count + 1):
            terminal.press(b"a" if number % 4 else b"x")
            turns.append(terminal.wait_for(f"{number} of {count}".encode()))
    return turns


def seconds_to_replay(path: Path, folder: Path) -> float:
    with Terminal([*_PROGRAM, "replay", str(path)], folder) as terminal:
        return terminal.wait_for(b"step 0 of")


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        run = [*_PROGRAM, "run", *TASKS, "--agent", "investigator", "--seeds", f"0-{SEEDS - 1}"]
        subprocess.run([sys.executable, *run], cwd=folder, check=True, capture_output=True)
        paths = sorted(folder.rglob("*.jsonl"))
        replay = statistics.median(seconds_to_replay(path, folder) for path in paths[:REPLAYS])
        turns = seconds_to_turn(folder, len(paths))
    return [
        Figure(
            f"From a verdict to the next of {len(paths)} episodes, {which}",
            f"{seconds * 1000:.0f} ms",
            f"opening one with `replay`, {replay * 1000:.0f} ms",
            f"{replay / seconds:.1f} times as fast",
        )
        for which, seconds in (("median", statistics.median(turns)), ("slowest", max(turns)))
    ]
