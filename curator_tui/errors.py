"""Expected failures. Front ends show these as a line or two; anything else is a bug and raises."""

from importlib.util import find_spec
from os import PathLike
from pathlib import Path

Source = str | PathLike[str]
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
    """No task has the given id."""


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
        checkout = Path(__file__).parent.parent
        project = checkout if (checkout / "pyproject.toml").is_file() else "curator-tui"
        raise CuratorError(
            f'This needs {", ".join(missing)}. Install it with: pip install "{project}[{extra}]"'
        )
