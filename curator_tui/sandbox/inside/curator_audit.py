"""Log what a watched run opens, and whether it starts a process. Importing this starts the log."""

import os
import sys
from typing import Any

_STARTS = {"os.fork", "os.forkpty", "os.exec", "os.posix_spawn", "os.system", "subprocess.Popen"}
_log = os.environ["CURATOR_ACTIVITY_LOG"]
_seen = {_log}


def _notice(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _STARTS:
        _note("")
    elif event == "import" and arguments[1]:  # An extension module.
        _note(arguments[1])
    elif event == "open" and not isinstance(arguments[0], int) and not arguments[2] & os.O_WRONLY:
        _note(os.path.abspath(os.fsdecode(arguments[0])))


def _note(path: str) -> None:
    """Each entry is a path, or empty for a process, and ends with a zero byte."""
    if path not in _seen:
        _seen.add(path)
        with open(_log, "ab", buffering=0) as log:
            log.write(os.fsencode(path) + b"\0")


sys.addaudithook(_notice)
