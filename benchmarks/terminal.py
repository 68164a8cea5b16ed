"""A Python program in a pseudo-terminal, timed by when given words are drawn."""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import termios
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Self


class Terminal:
    def __init__(self, arguments: Sequence[str], folder: Path) -> None:
        self._ours, theirs = pty.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("HHHH", 48, 160, 0, 0))
        environment = os.environ | {"CURATOR_HOME": str(folder / "home"), "TERM": "xterm-256color"}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        self._since, self._drawn = time.perf_counter(), b""
        streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
        command = [sys.executable, *arguments]
        self._process = subprocess.Popen(command, cwd=folder, env=environment, **streams)
        os.close(theirs)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.wait()
        os.close(self._ours)

    def press(self, keys: bytes) -> None:
        self._since, self._drawn = time.perf_counter(), b""
        os.write(self._ours, keys)

    def wait_for(self, words: bytes) -> float:
        """Seconds from the start, or from the latest key, until they are drawn."""
        while words not in self._drawn:
            if not select.select([self._ours], [], [], 60)[0]:
                raise TimeoutError(f"{words!r} was never drawn")
            self._drawn += os.read(self._ours, 1 << 16)
        return time.perf_counter() - self._since
