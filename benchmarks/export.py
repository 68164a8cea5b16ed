"""An export of ten times as many episodes should take ten times as long, in the same memory."""

import tempfile
from pathlib import Path

from benchmarks import workload
from benchmarks.figures import Figure, command_cost
from curator_tui import DataCuratorEnvironment
from curator_tui.core.recording import Recording, Step
from curator_tui.core.recording_files import encode, read_recording

EPISODES = 1_000
FORMATS = ("messages", "steps", "dpo")
MOST_TIME, MOST_MEMORY = 12, 1.25


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        solved, failed = _played(folder / "solved", True), _played(folder / "failed", False)
        small, large = folder / "all/first", folder / "all"
        for number in range(10 * EPISODES):
            original = failed if number % 2 else solved
            _write_variant(original, number, small if number < EPISODES else large)
        return [figure for name in FORMATS for figure in _compare(name, small, large)]


def _played(folder: Path, solve: bool) -> Recording:
    with DataCuratorEnvironment(record_to=folder) as environment:
        environment.reset(workload.TASK)
        for action in workload.actions(0):
            if solve or action["command"] != "search_and_replace":
                environment.step(action)
    return read_recording(next(folder.iterdir()))


def _write_variant(original: Recording, number: int, folder: Path) -> None:
    """Two to a seed, and each with its own text, so that no row is dropped as a duplicate."""
    first, *rest = original.events
    assert isinstance(first, Step)
    printed = f"{first.observation.terminal_output}# {number}\n"
    observation = first.observation.model_copy(update={"terminal_output": printed})
    start = original.start.model_copy(update={"episode_id": str(number), "seed": number // 2})
    events = [start, first.model_copy(update={"observation": observation}), *rest]
    folder.mkdir(parents=True, exist_ok=True)
    (folder / f"{number}.jsonl").write_bytes(encode(events))


def _compare(name: str, small: Path, large: Path) -> list[Figure]:
    (time, memory), (more_time, more_memory) = (_export(name, each) for each in (small, large))
    work, peer = f"Export {10 * EPISODES:,} episodes as {name}", f"{EPISODES:,} episodes"
    return [
        Figure(
            f"{work}: CPU time",
            f"{more_time:.1f} s",
            f"{peer}: {time:.1f} s",
            f"{more_time / time:.1f} times as long",
            f"at most {MOST_TIME}",
            more_time / time <= MOST_TIME,
        ),
        Figure(
            f"{work}: peak memory",
            f"{more_memory:.0f} MB",
            f"{peer}: {memory:.0f} MB",
            f"{more_memory / memory:.2f} times as much",
            f"at most {MOST_MEMORY}",
            more_memory / memory <= MOST_MEMORY,
        ),
    ]


def _export(name: str, recordings: Path) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as out:
        return command_cost("export", str(recordings), "--format", name, "-o", f"{out}/rows.jsonl")
