"""Expected failures. Front ends show these as a line or two; anything else is a bug and raises."""

import os
import shlex
import sys
from importlib.util import find_spec
from pathlib import Path

Source = str | os.PathLike[str]
"""A file, or words that say where some input came from."""


class CuratorError(Exception):
    """The work could not be finished."""

    exit_code = 1


class InputError(CuratorError, ValueError):
    """Something that the user supplied is wrong. Reads as `file:line: cause`."""

    exit_code = 2

    def __init__(self, cause: str, source: Source | None = None, line: int | None = None) -> None:
        place = "" if source is None else f"{source}: " if line is None else f"{source}:{line}: "
        super().__init__(place + cause)
        self.cause, self.source, self.line = cause, source, line


class UnknownTaskError(InputError):
    """No task has the given id. `brief` says so without the paths of tasks that did not load."""

    def __init__(self, brief: str, details: str = "") -> None:
        super().__init__(brief + details)
        self.brief = brief


class EpisodeOverError(CuratorError, RuntimeError):
    """A step was asked for when no episode was in progress."""


class RecordingError(CuratorError):
    """A recording could not be written. The step that needed it did not happen."""


class SandboxError(CuratorError):
    """The sandbox itself failed, or may not be used. Never the player's fault."""


class AgentError(CuratorError):
    """An agent could not choose an action. Its episode ends with the outcome `error`."""


class FatalAgentError(AgentError):
    """Every later episode would fail in the same way, so a batch stops."""


def require_extra(extra: str, *modules: str) -> None:
    """Say how to install an extra unless all of its modules are present."""
    if missing := [module for module in modules if find_spec(module) is None]:
        raise CuratorError(
            f"This needs {', '.join(missing)}. Install it with: {install_command(extra)}"
        )


def install_command(extra: str) -> str:
    """It names this interpreter, since under make, pipx or uv the user's `pip` is another's."""
    python = f'"{sys.executable}"' if os.name == "nt" else shlex.quote(sys.executable)
    has_pip = find_spec("pip") is not None
    install = f"{python} -m pip install" if has_pip else f"uv pip install --python {python}"
    checkout = Path(__file__).parents[2]
    if (checkout / "pyproject.toml").is_file():
        return f'{install} -e "{checkout}[{extra}]"'
    return f'{install} "curator-tui[{extra}]"'
