"""A batch of ten times as many family episodes takes ten times as long, in the same memory.

`python -m benchmarks.memory N` tries a batch of another size.
"""

import math
import sys
import tempfile
from pathlib import Path

from benchmarks.figures import Figure, command_cost
from curator_tui.core.recording_files import read_recording

TASKS = ("web_corpus_small", "chat_data_small", "preference_data_small")
EPISODES = 10_000
MOST_TIME, MOST_MEMORY = 12, 1.1


def measure(episodes: int = EPISODES) -> list[Figure]:
    (time, memory), (more_time, more_memory) = _batch(episodes // 10), _batch(episodes)
    work, peer = f"A batch of {episodes:,} family episodes", f"{episodes // 10:,} episodes"
    return [
        Figure(
            f"{work}: CPU time",
            f"{more_time:.0f} s",
            f"{peer}: {time:.0f} s",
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


def _batch(episodes: int) -> tuple[float, float]:
    """With one worker, so that whatever an episode leaves behind adds up in one process."""
    seeds = math.ceil(episodes / len(TASKS))
    with tempfile.TemporaryDirectory() as out:
        cost = command_cost("run", *TASKS, "--agent=oracle", f"--seeds=1-{seeds}", "--out", out)
        ends = [read_recording(file).end for file in Path(out).glob("*.jsonl")]
    if [end and end.score for end in ends] != [1] * seeds * len(TASKS):
        raise RuntimeError("the benchmark's episodes were not all solved")
    return cost


if __name__ == "__main__":
    for figure in measure(int(sys.argv[1])):
        print(figure.work, figure.ours, figure.peer, figure.result, sep=" | ")
