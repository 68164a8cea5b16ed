"""Kill the app, a batch and the fork server at random moments, and check that nothing is lost.

Usage: python scripts/kill_test.py COUNT [--seed N] [--only TARGET]. Linux only.

The seed fixes the delays; what the program has reached by then depends on the machine.
"""

import argparse
import json
import os
import random
import re
import select
import signal
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

from curator_tui.core.catalog import Catalog
from curator_tui.core.recording_files import read_recording

COMMAND = [sys.executable, "-m", "curator_tui"]
BATCH = ["run", "task_1_bias", "task_3_pii", "--agent", "oracle", "--seeds", "0-11", "--json"]
APP_TASK = "csv_null_strings"
PATIENCE_SECONDS = 120
RUN, SAVE, SELECT_ALL, SUBMIT = "\x12", "\x13", "\x01", "\x07"
ESCAPES = re.compile(r"\x1b\[[0-9;?<>=$ ]*[A-Za-z]")
SHOWN_STEP = re.compile(r"[✓✗] (\d+) (?:read|edit|run)|(\d+) steps? ·")


def episodes_in(out: Path) -> list[tuple]:
    """What must not depend on kills: each episode's steps, outcome and score."""
    found = []
    for recording in map(read_recording, out.glob("*.jsonl")):
        start, end = recording.start, recording.end
        steps = [step.model_dump(exclude={"seconds"}) for step in recording.steps]
        found.append((start.task_id, start.seed, steps, end and (end.outcome, end.score)))
    return sorted(found, key=lambda episode: episode[:2])


@cache
def unbroken(play: Callable[[Path, random.Random, int], int]) -> list[tuple]:
    with tempfile.TemporaryDirectory() as out:
        play(Path(out), random.Random(0), 0)
        episodes = episodes_in(Path(out))
    assert episodes and all(end and end[1] > 0 for *_, end in episodes), "nothing to compare with"
    return episodes


class Terminal:
    """The app in a pseudo-terminal, with everything that it has drawn."""

    def __init__(self, arguments: list[str]) -> None:
        self.descriptor, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (40, 140))
        self.process = subprocess.Popen(
            [*COMMAND, *arguments], preexec_fn=partial(os.login_tty, theirs)
        )
        os.close(theirs)
        self.drawn = b""

    @property
    def text(self) -> str:
        return ESCAPES.sub("", self.drawn.decode(errors="replace"))

    @property
    def steps_shown(self) -> int:
        return max((int(a or b) for a, b in SHOWN_STEP.findall(self.text)), default=0)

    def send(self, keys: str) -> None:
        os.write(self.descriptor, keys.encode())

    def read(self, seconds: float) -> bool:
        with suppress(OSError):  # The app has gone.
            if select.select([self.descriptor], [], [], seconds)[0]:
                self.drawn += os.read(self.descriptor, 1 << 16)
                return True
        return False

    def wait_for(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            assert time.monotonic() < deadline, f"the app is stuck:\n{self.text[-3000:]}"
            assert self.read(0.02) or self.process.poll() is None, self.text[-3000:]

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        while self.read(0):
            pass
        os.close(self.descriptor)


@cache
def keys_of_steps() -> list[str]:
    """A person who edits, repairs and edits again, with a run after each."""
    instance = Catalog().find(APP_TASK).instance(0)
    entry = instance.layout.entry
    broken, fixed = instance.code[entry], instance.solution().stages[-1][entry]
    keys = ["", RUN]  # The first step is the file that opens with the screen.
    for text in (f"{broken}# Looked.\n", fixed, f"{fixed}# Done.\n"):
        keys += [f"{SELECT_ALL}\x1b[200~{text}\x1b[201~{SAVE}", RUN]
    return [*keys, SUBMIT]


def take_step(terminal: Terminal, number: int) -> None:
    terminal.send(keys := keys_of_steps()[number - 1])
    if keys == SUBMIT:
        terminal.wait_for(lambda: "Cancel" in terminal.text)
        terminal.send("\r")


def play_app(out: Path, rng: random.Random, most: int) -> int:
    """Play one episode by its keys. After each kill, go on with `play --resume`."""
    kills, last = 0, len(keys_of_steps())

    def recorded() -> int:
        return sum(len(steps) for _, _, steps, _ in episodes_in(out))

    while (taken := recorded()) < last:
        files = list(map(str, out.glob("*.jsonl")))
        # With all commands, a look at the data is a step or not by how long it lasted.
        chosen = ["--resume", *files] if files else [APP_TASK, "--commands", "basic"]
        terminal = Terminal(["play", "--out", str(out), *chosen])
        fatal = min(taken + rng.choice((1, 1, 2)), last) if kills < most else None
        try:
            terminal.wait_for(lambda t=terminal: re.search(r"\d steps? ·", t.text))
            for number in range(taken + 1, (fatal or last) + 1):
                terminal.wait_for(lambda t=terminal, n=number: t.steps_shown >= n - 1)
                take_step(terminal, number)
            if fatal:
                moment = time.monotonic() + rng.uniform(0, 0.7) ** 2
                while (left := moment - time.monotonic()) > 0:
                    terminal.read(left)
                kills += 1
            else:
                terminal.wait_for(lambda: recorded() == last)
        finally:
            terminal.kill()
        assert recorded() >= max(terminal.steps_shown, taken), "a step that was shown is lost"
    return kills


def start_batch(out: Path, *options: str) -> subprocess.Popen[bytes]:
    command = [*COMMAND, *BATCH, "--out", str(out), *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    return subprocess.Popen(command, bufsize=0, start_new_session=True, **pipes)


def play_batch(workers: int, out: Path, rng: random.Random, most: int) -> int:
    """Kill the batch, alone or with its workers, and go on with `run --resume`."""
    kills = 0
    while True:
        finished = sum(bool(end) for *_, end in episodes_in(out))
        batch, printed = start_batch(out, "--resume", "--workers", str(workers)), b""
        if kills < most:
            printed = b"".join(batch.stdout.readline() for _ in range(finished + rng.randrange(2)))
            time.sleep(rng.uniform(0, 0.15))
            rng.choice((os.kill, os.killpg))(batch.pid, signal.SIGKILL)
        rest, complaints = batch.communicate(timeout=PATIENCE_SECONDS)
        for row in map(json.loads, (printed + rest).split(b"\n")[:-1]):
            recording = read_recording(Path(row["trajectory"]))
            assert (len(recording.steps), recording.end.score) == (row["steps"], row["score"])
        if batch.returncode == 0:
            return kills
        assert batch.returncode == -signal.SIGKILL, complaints.decode()
        kills += 1


def fork_servers_of(pid: int) -> list[int]:
    servers = []
    with suppress(OSError):  # It has just ended.
        for children in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in children.read_text().split():
                if b"inside.server" in Path(f"/proc/{child}/cmdline").read_bytes():
                    servers.append(int(child))
    return servers


def play_without_server(out: Path, rng: random.Random, most: int) -> int:
    """Kill a batch's fork server. The batch must finish by itself, with no error.

    An episode ends between kills: one run that is lost four times over is rightly an error.
    """
    kills, batch = 0, start_batch(out)
    while kills < most and batch.poll() is None:
        time.sleep(rng.uniform(0, 0.3))
        for server in fork_servers_of(batch.pid):
            with suppress(ProcessLookupError):
                os.kill(server, signal.SIGKILL)
                kills += 1
                while select.select([batch.stdout], [], [], 0)[0] and batch.stdout.readline():
                    pass
                batch.stdout.readline()
    complaints = batch.communicate(timeout=PATIENCE_SECONDS)[1]
    assert batch.returncode == 0, complaints.decode()
    return kills


TARGETS = {
    "app": (play_app, play_app),
    "batch": (partial(play_batch, 1), play_without_server),
    "workers": (partial(play_batch, 2), play_without_server),
    "fork-server": (play_without_server, play_without_server),
}
"""How each is played, and whose run with no kills it is compared with."""


def kill_often(target: str, count: int, rng: random.Random) -> None:
    play, reference = TARGETS[target]
    kills = 0
    while kills < count:
        with tempfile.TemporaryDirectory() as out:
            kills += play(Path(out), rng, count - kills)
            for got, wanted in zip(episodes_in(Path(out)), unbroken(reference), strict=True):
                assert got == wanted, f"{target}: {got}\ndiffers from the unbroken\n{wanted}"
    print(f"{target}: {kills} kills, nothing lost", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="kills in all, shared among the targets")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", choices=TARGETS, action="append")
    options = parser.parse_args()
    targets = options.only or list(TARGETS)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.update(CURATOR_HOME=home, TMPDIR=home, TERM="xterm-256color")
        for index, target in enumerate(targets):
            share = len(range(index, options.count, len(targets)))
            kill_often(target, share, random.Random(f"{options.seed} {target}"))


if __name__ == "__main__":
    main()
