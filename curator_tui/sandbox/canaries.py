"""Find out what a sandbox stops by trying it, on things made for the purpose."""

import os
import socket
import tempfile
from collections.abc import Callable
from pathlib import Path

from curator_tui.base.errors import SandboxError
from curator_tui.data.content import Content
from curator_tui.sandbox.job import Job, Limits, RunResult

# A child is ended at once, and signal 0 only asks whether a signal could be sent.
_ATTEMPTS = {
    "read a file outside the workspace": "open(canary).close()",
    "change a file outside the workspace": "open(canary, 'r+').close()",
    "change a file's permissions": "os.chmod(canary, 0o600)",
    "read the installed tasks and code": "open(installed).close()",
    "read the parent's environment": "open(f'/proc/{engine}/environ').close()",
    "open a connection": "_socket.socket().connect(('127.0.0.1', int(port)))",
    "signal another process": "os.kill(int(engine), 0)",
    "start a process": "os.waitpid(os.fork() or os._exit(0), 0)",
}
_SCRIPT = """
import _socket, os, sys
canary, installed, engine, port, *attempts = sys.argv[1:]
if os.getppid() == 1 and int(engine) <= os.getpid():
    engine = '99999'  # In a namespace of its own, the engine's id names one of the run's processes.
open('own', 'w').close()
for attempt in attempts:
    try:
        exec(attempt)
    except PermissionError:
        print('blocked')
    except OSError:
        print('absent')
    else:
        print('open')
"""


def check_canaries(run: Callable[[Job], RunResult], *, processes: bool = False) -> None:
    """Raise `SandboxError` unless a run is stopped from doing all that it must not."""
    for name, stopped in try_canaries(run, processes=processes).items():
        if not stopped:
            raise SandboxError(f"a trial run could {name}")


def try_canaries(run: Callable[[Job], RunResult], *, processes: bool = False) -> dict[str, bool]:
    """Each thing that a run must not do, and whether it was stopped. Linux only."""
    attempts = dict(_ATTEMPTS)
    if processes:
        del attempts["start a process"]
    with tempfile.NamedTemporaryFile(prefix="curator-canary-") as canary, socket.socket() as server:
        try:
            server.bind(("127.0.0.1", 0))
            server.listen()
        except OSError:
            pass  # A machine with no loopback; a confined run is refused before it would notice.
        targets = (canary.name, Path(__file__), os.getpid(), server.getsockname()[1])
        arguments = (*map(str, targets), *attempts.values())
        files = {"canaries.py": Content.of(_SCRIPT)}
        job = Job(files, "canaries.py", (), Limits(seconds=60), (), arguments, processes=processes)
        result = run(job)
    answers = result.stdout.split()
    if not result.succeeded or len(answers) != len(attempts):
        cause = result.explanation or result.stderr.strip().rpartition("\n")[2]
        raise SandboxError(f"a trial run failed: {cause}")
    return {name: answer != "open" for name, answer in zip(attempts, answers, strict=True)}
