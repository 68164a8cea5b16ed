"""The last steps before a run's own code: set its limits, then become it."""

import marshal
import os
import sys

from .script import run_script, tidy_interpreter

if sys.platform != "win32":
    import _signal  # type: ignore[import-not-found]
    import resource

CANNOT_START = "The sandbox could not start the program: "


def launch(request: bytes) -> int:
    """Carry out what `requests.encode` wrote, and return the exit code."""
    arguments, environment, limits, modules, import_paths = marshal.loads(request)
    if sys.platform != "win32":
        for name, limit in limits:
            try:  # noqa: SIM105
                resource.setrlimit(getattr(resource, name), (limit, limit))
            except (ValueError, OSError):
                pass  # The user's own limit is lower, or this system has no such limit.
    if environment is None:
        return run_script(list(map(os.fsdecode, arguments)), modules, import_paths)
    try:
        if sys.platform == "win32":
            import subprocess

            return subprocess.call(list(map(os.fsdecode, arguments)))
        for ignored in (_signal.SIGPIPE, _signal.SIGXFSZ):
            _signal.signal(ignored, _signal.SIG_DFL)
        os.execve(arguments[0], arguments, environment)
    except OSError as error:
        print(f"{CANNOT_START}{error}", file=sys.stderr)
        return 127


def main() -> None:
    """The portable runner's way in."""
    tidy_interpreter()
    os._exit(launch(bytes.fromhex(sys.argv[-1])))
