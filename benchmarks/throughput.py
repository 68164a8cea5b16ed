"""Episodes a second through the server and across workers, and a long run's memory."""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count, islice
from pathlib import Path

from websockets.asyncio.client import connect

from benchmarks import workload
from benchmarks.figures import Figure, interleaved_medians
from curator_tui import DataCuratorEnvironment

SERVER_EPISODES = 160
BATCH_EPISODES = 600
WORKERS_TARGET = 1.7
LONG_RUN_EPISODES = 10_000

_COMMAND = (sys.executable, "-m", "curator_tui")
_numbers = count()


def measure() -> list[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        return [*_server_figures(folder), *_workers_figures(folder), *_long_run_figures()]


def _server_figures(folder: str) -> Iterator[Figure]:
    with _server("--out", folder) as (url, _), DataCuratorEnvironment(folder) as environment:
        seconds = interleaved_medians(
            lambda _: [workload.play(environment, n) for n in islice(_numbers, SERVER_EPISODES)],
            lambda _: asyncio.run(_play_at_once(url, 1, SERVER_EPISODES)),
            lambda _: asyncio.run(_play_at_once(url, 32, SERVER_EPISODES)),
            rounds=3,
        )
    in_process, *served = (SERVER_EPISODES / each for each in seconds)
    for connections, rate, target in zip((1, 32), served, (0, 0.7), strict=True):
        yield Figure(
            f"Server, {connections} connected",
            f"{rate:.0f} episodes/s",
            f"in process, {in_process:.0f}/s",
            f"{rate / in_process:.2f} of its rate",
            f"at least {target}" if target else "",
            rate / in_process >= target,
        )


def _workers_figures(folder: str) -> Iterator[Figure]:
    cores = sorted(os.sched_getaffinity(0))

    def batch(workers: int, on_cores: list[int]) -> Callable[[int], object]:
        pinned = ["taskset", "--cpu-list", ",".join(map(str, on_cores))]
        run = ["run", workload.TASK, "--agent=oracle", f"--seeds=1-{BATCH_EPISODES}"]
        command = [*pinned, *_COMMAND, *run, "--out", folder, f"--workers={workers}"]
        return lambda _: subprocess.run(command, check=True, capture_output=True)

    # Left free, one worker's runs and fork server would use the second core too.
    one, two = interleaved_medians(batch(1, cores[:1]), batch(2, cores[:2]), rounds=3)
    yield Figure(
        "Two workers on two cores",
        f"{BATCH_EPISODES / two:.0f} episodes/s",
        f"one worker on one core, {BATCH_EPISODES / one:.0f}/s",
        f"{one / two:.2f} times as fast",
        f"at least {WORKERS_TARGET}",
        one / two >= WORKERS_TARGET,
    )


def _long_run_figures() -> Iterator[Figure]:
    tenth = LONG_RUN_EPISODES // 10
    with tempfile.TemporaryDirectory() as folder, _server("--out", folder) as (url, pid):
        asyncio.run(_play_at_once(url, 8, tenth))
        early = _usage(pid)
        asyncio.run(_play_at_once(url, 8, LONG_RUN_EPISODES - tenth))
        late = _usage(pid)
    for unit, before, after in zip(("MB", "descriptors"), early, late, strict=True):
        yield Figure(
            f"Server after {LONG_RUN_EPISODES:,} episodes",
            f"{after:.0f} {unit}",
            f"after {tenth:,}, {before:.0f}",
            f"{after / before:.2f} times",
            "at most 1.1",
            after / before <= 1.1,
        )


def _usage(pid: int) -> tuple[float, float]:
    def descriptors() -> int:
        time.sleep(0.2)
        return len(list(Path(f"/proc/{pid}/fd").iterdir()))

    pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    return pages * os.sysconf("SC_PAGESIZE") / 1e6, statistics.median(
        descriptors() for _ in range(3)
    )


@contextmanager
def _server(*flags: str) -> Iterator[tuple[str, int]]:
    command = [*_COMMAND, "serve", "--port=0", *flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            yield server.stderr.readline().split()[2].replace("http", "ws") + "/ws", server.pid
        finally:
            server.terminate()


async def _play_at_once(url: str, connections: int, episodes: int) -> None:
    numbers = islice(_numbers, episodes)

    async def client() -> None:
        async with connect(url, proxy=None) as socket:
            for number in numbers:
                reset = ("reset", {"task_id": workload.TASK, "seed": number})
                for kind, data in [
                    reset,
                    *(("step", action) for action in workload.actions(number)),
                ]:
                    await socket.send(json.dumps({"type": kind, "data": data}))
                    answer = json.loads(await socket.recv())
                if answer["data"].get("reward") != 1:
                    raise RuntimeError(f"the benchmark's episode was not solved: {answer}")

    await asyncio.gather(*(client() for _ in range(connections)))
