"""A report on 10,000 episodes should take seconds, and ten times as long as one on 1,000."""

import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks import workload
from benchmarks.figures import Figure, interleaved_medians
from curator_tui import DataCuratorEnvironment
from curator_tui.core.recording import Player, Recording
from curator_tui.core.recording_files import encode, read_recording

EPISODES, TASKS, MODELS = 1_000, 10, 4
MOST_SECONDS, MOST_GROWTH = 15, 12


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = folder / "all/first", folder / "all"
        original, rng = _played(folder / "played"), random.Random(0)
        for number in range(10 * EPISODES):
            _write_variant(original, number, rng, small if number < EPISODES else large)
        megabytes = sum(file.stat().st_size for file in large.rglob("*.jsonl")) / 1e6
        few, many, parsing = interleaved_medians(
            lambda _: _report(small),
            lambda _: _report(large),
            lambda _: _parse(large),
            rounds=3,
        )
    work = f"Report on {10 * EPISODES:,} episodes ({megabytes:.0f} MB)"
    return [
        Figure(
            work,
            f"{many:.1f} s",
            f"json.loads of every line: {parsing:.1f} s",
            f"{many / parsing:.1f} times as long",
            f"at most {MOST_SECONDS} s",
            many <= MOST_SECONDS,
        ),
        Figure(
            f"{work}: growth",
            f"{many:.1f} s",
            f"{EPISODES:,} episodes: {few:.1f} s",
            f"{many / few:.1f} times as long",
            f"at most {MOST_GROWTH}",
            many / few <= MOST_GROWTH,
        ),
    ]


def _played(folder: Path) -> Recording:
    with DataCuratorEnvironment(record_to=folder) as environment:
        environment.reset(workload.TASK)
        for action in workload.actions(0):
            environment.step(action)
    return read_recording(next(folder.iterdir()))


def _write_variant(original: Recording, number: int, rng: random.Random, folder: Path) -> None:
    """Made-up people and models on the same instances, so that every bootstrap has work to do."""
    turn, task = divmod(number, TASKS)
    seed, place = divmod(turn, 2 * MODELS)
    is_model = place < MODELS
    name = f"model {place}" if is_model else f"person {turn}"
    player = Player(name=name, actor="model" if is_model else "human")
    own = {"episode_id": str(number), "task_id": f"task_{task}", "seed": seed, "player": player}
    *steps, end = original.events
    end = end.model_copy(update={"score": float(rng.random() < 0.6)})
    folder.mkdir(parents=True, exist_ok=True)
    start = original.start.model_copy(update=own)
    (folder / f"{number}.jsonl").write_bytes(encode([start, *steps, end]))


def _report(folder: Path) -> None:
    command = [sys.executable, "-m", "curator_tui", "report", str(folder)]
    shown = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    assert "People against agents" in shown and "Left out" not in shown


def _parse(folder: Path) -> None:
    for file in folder.rglob("*.jsonl"):
        for line in file.read_bytes().splitlines():
            json.loads(line)
