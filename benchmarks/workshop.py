"""A full room plays the tutorial at once, and everyone's connection drops on the way.

Memory is PSS, in which a page that several processes share is divided among them, so that the
figures add up to what the machine spends. A visitor's processes are their app, its sandbox's server
and that server's children. The peer of one visitor is textual-serve as it comes, serving the same
app. The peer of the room is the first release, taken from the repository's history.
`python -m benchmarks.workshop N` tries a room of another size.
"""

import asyncio
import compileall
import random
import shlex
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import aclosing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from benchmarks import room
from benchmarks.figures import Figure
from benchmarks.room import Guest, Host
from curator_tui.core.recording_files import read_recordings

RELEASE = "da2c786"
VISITORS = 40
MOST_MEGABYTES = 80
ROUNDS_ALONE = 3
SECONDS_BETWEEN_KEYS = (0.3, 0.9)
STEPS = ["execute_pipeline", "search_and_replace", "execute_pipeline", "submit"]
"""Without the looks at files, which depend on the panes that are open."""

_STOCK_SERVER = (
    "import sys; from textual_serve.server import Server; "
    "Server(sys.argv[1], '127.0.0.1', int(sys.argv[2])).serve()"
)


@dataclass
class Timings:
    joins: list[float] = field(default_factory=list)
    """From asking for the first page to seeing the list of tasks."""
    starts: list[float] = field(default_factory=list)
    """From choosing the tutorial to seeing its code."""
    keys: list[float] = field(default_factory=list)
    """From sending a key to receiving the frame that shows it."""
    returns: list[float] = field(default_factory=list)
    """From reconnecting to seeing the unsaved text."""


class Player(Guest):
    def __init__(self, url: str, number: int, timings: Timings) -> None:
        super().__init__(url)
        self.name, self.timings, self._pace = f"visitor {number}", timings, random.Random(number)

    async def arrive(self, code: str | None) -> None:
        started = time.perf_counter()
        await (self.join(code, self.name) if code else self.get("/"))
        await self.connect()
        await self.see("model that shouts")
        self.timings.joins.append(time.perf_counter() - started)

    async def sign(self) -> None:
        """Type a comment at the end of the first line, at a person's pace."""
        await self.press(room.END + "  # ")
        for length, key in enumerate(self.name, 1):
            await asyncio.sleep(self._pace.uniform(*SECONDS_BETWEEN_KEYS))
            seconds = await self.press(key, until=f"# {self.name[:length]}")
            if key != " ":  # A blank cell looks like a space already.
                self.timings.keys.append(seconds)

    async def drop_and_return(self) -> None:
        await self.socket.close()
        started = time.perf_counter()
        await self.connect()
        await self.see(f"# {self.name}")
        self.timings.returns.append(time.perf_counter() - started)

    async def play(self, together: asyncio.Barrier) -> None:
        self.timings.starts.append(await self.press(room.ENTER, until="read pipeline.py"))
        await self.press(room.CTRL_R, until="Read 12 rows")
        await together.wait()
        await self.sign()
        await together.wait()
        await self.drop_and_return()
        await self.press(room.REPAIR_TUTORIAL, until=".strip(),")
        await self.press(room.CTRL_R, until="Read 12 rows")
        await self.submit()


def measure(visitors: int = VISITORS) -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        ours, stock = asyncio.run(_alone(Path(scratch)))
        checkout = _release(Path(scratch, "release"))
        with Host(Path(scratch, "old"), "--seats", visitors, checkout=checkout) as host:
            released = asyncio.run(_together(host, visitors))
        with Host(Path(scratch, "room"), "--seats", visitors) as host:
            crowd = asyncio.run(_together(host, visitors))
            # Apps outlast their connections, so all are still on their result screens.
            memory, processes = _memory(host, visitors), host.descendants()
        left = sum(Path(f"/proc/{pid}").exists() for pid in processes)
        whole = _whole_episodes(host.out)
    kept, all_steps = whole * len(STEPS), visitors * len(STEPS)
    return [
        _ratio("Join, alone", ours.joins, "stock textual-serve", stock.joins),
        _ratio("Key to screen, alone", ours.keys, "stock textual-serve", stock.keys),
        _ratio(f"Join, {visitors} at once", crowd.joins, "release", released.joins, 0.5),
        _ratio(f"Open a task, {visitors} at once", crowd.starts, "release", released.starts),
        _ratio(f"Key to screen, {visitors} typing", crowd.keys, "release", released.keys),
        _ratio(f"Reconnect, {visitors} at once", crowd.returns, "release", released.returns, 0.5),
        Figure("Steps kept", f"{kept} of {all_steps}", "", "", "all", kept == all_steps),
        *memory,
        Figure("Processes left after a stop", f"{left} of {len(processes)}", "", "", "0", not left),
    ]


def _release(folder: Path) -> Path:
    folder.mkdir()
    git = ["git", "-C", str(Path(__file__).parents[1]), "archive", RELEASE]
    archive = subprocess.run(git, check=True, capture_output=True).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    compileall.compile_dir(folder / "curator_tui", quiet=1)
    return folder


async def _alone(scratch: Path) -> tuple[Timings, Timings]:
    ours, stock = Timings(), Timings()
    with Host(scratch / "alone") as host, _stock_server(scratch) as stock_url:
        for number in range(ROUNDS_ALONE):
            for url, code, timings in ((host.url, host.code, ours), (stock_url, None, stock)):
                for recording in scratch.glob("trajectories/*"):  # Or it would offer to resume.
                    recording.unlink()
                async with aclosing(Player(url, number, timings)) as player:
                    await player.arrive(code)
                    await player.open_tutorial()
                    await player.sign()
    return ours, stock


async def _together(host: Host, visitors: int) -> Timings:
    timings, together = Timings(), asyncio.Barrier(visitors)
    players = [Player(host.url, number, timings) for number in range(visitors)]
    try:
        await asyncio.gather(*(player.arrive(host.code) for player in players))
        await asyncio.gather(*(player.play(together) for player in players))
        assert not any(player.socket.closed for player in players)
        return timings
    finally:
        await asyncio.gather(*(player.aclose() for player in players))


def _memory(host: Host, visitors: int) -> list[Figure]:
    """Taken on the result screen, by when each app has loaded all that an episode needs."""
    everything = [host.process.pid, *host.descendants()]
    tree = room.process_tree()
    apps = [[pid, *room.descendants(pid, tree)] for pid in host.apps()]
    assert len(apps) == visitors
    share = _megabytes(everything, "Pss") / visitors
    largest = max(_megabytes(app, "Pss") for app in apps)
    resident = statistics.mean(_megabytes(app, "Rss") for app in apps)
    target = f"under {MOST_MEGABYTES} MB"
    return [
        Figure(work, f"{megabytes:.0f} MB", "", "", target, megabytes < MOST_MEGABYTES)
        for work, megabytes in (
            ("PSS a visitor, server included", share),
            ("PSS of the largest visitor", largest),
        )
    ] + [Figure("RSS a visitor, shared pages counted each time", f"{resident:.0f} MB", "", "")]


def _megabytes(pids: list[int], measure: str) -> float:
    kibibytes = 0
    for pid in pids:
        lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()
        kibibytes += sum(int(line.split()[1]) for line in lines if line.startswith(f"{measure}:"))
    return kibibytes * 1024 / 1e6


def _whole_episodes(folder: Path) -> int:
    """Those with every step, the text that was unsaved at the drop, and a score of 1."""
    return sum(
        [step.command for step in recording.steps if step.command in STEPS] == STEPS
        and f"# {recording.start.player.name}\n" in recording.code_at()["pipeline.py"]
        and bool(recording.end and recording.end.score == 1)
        for recording in read_recordings([folder], print)
    )


@contextmanager
def _stock_server(scratch: Path) -> Iterator[str]:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    app = shlex.join(["env", f"CURATOR_HOME={scratch}", sys.executable, "-m", "curator_tui"])
    command = [sys.executable, "-c", _STOCK_SERVER, app, str(port)]
    with subprocess.Popen(command, cwd=scratch, stdout=subprocess.DEVNULL) as server:
        try:
            while server.poll() is None and not _is_listening(port):
                time.sleep(0.1)
            yield f"http://127.0.0.1:{port}"
        finally:
            server.terminate()


def _is_listening(port: int) -> bool:
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def _ratio(
    work: str, ours: list[float], peer_name: str, peer: list[float], most: float | None = None
) -> Figure:
    ratio = statistics.median(ours) / statistics.median(peer)
    target, met = ("", True) if most is None else (f"at most {most}", ratio <= most)
    result = f"{ratio:.2f} times as long"
    return Figure(work, _spread(ours), f"{peer_name}: {_spread(peer)}", result, target, met)


def _spread(seconds: list[float]) -> str:
    slow = statistics.quantiles(seconds, n=20, method="inclusive")[-1]
    return f"median {statistics.median(seconds) * 1000:,.0f} ms, p95 {slow * 1000:,.0f} ms"


if __name__ == "__main__":
    for figure in measure(int(sys.argv[1])):
        print(figure.work, figure.ours, figure.peer, figure.result, sep=" | ")
