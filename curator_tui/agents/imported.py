"""A user's own agent class."""

import inspect
import sys
from contextlib import redirect_stdout
from functools import partial
from importlib import import_module
from pathlib import Path

from curator_tui.agents.agent import Agent, AgentSpec, Briefing, Choice
from curator_tui.base.errors import InputError
from curator_tui.core.recording import Player
from curator_tui.core.schema import DataCuratorObservation


def imported_agent(target: str, options: object) -> AgentSpec:
    find_class(target)
    return AgentSpec(
        Player(name=f"python:{target}", actor="script"),
        partial(make_imported, target),
        trusted=False,
        resumable=False,
        own_modules=own_modules(target),
    )


def find_class(target: str) -> type[Agent]:
    """Import `module:Class`, looking in the current folder too."""
    source = f"python:{target}"
    module_name, _, class_name = target.rpartition(":")
    if not (module_name and class_name):
        raise InputError("write it as python:module:Class", source)
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        with redirect_stdout(sys.stderr):
            module = import_module(module_name)
    except (Exception, SystemExit) as error:
        cause = f"cannot import {module_name}: {type(error).__name__}: {error}"
        raise InputError(cause, source) from None
    found: type[Agent] | None = getattr(module, class_name, None)
    if found is None or not callable(getattr(found, "act", None)):
        raise InputError(f"{module_name} has no class {class_name} with a method act", source)
    try:
        inspect.signature(found).bind()
    except TypeError:
        raise InputError(f"{class_name} must be a class that needs no arguments", source) from None
    return found


def own_modules(target: str) -> tuple[Path, ...]:
    """The file or package of an agent that is in the current folder rather than installed."""
    top = target.rpartition(":")[0].partition(".")[0]
    return tuple(path.absolute() for path in (Path(top), Path(f"{top}.py")) if path.exists())


def make_imported(target: str, briefing: Briefing) -> Agent:
    """It is told nothing but its observations."""
    return _KeptOffStdout(find_class(target))


class _KeptOffStdout:
    """What an agent prints goes to stderr, so that `--json` stays JSON."""

    def __init__(self, make: type[Agent]) -> None:
        with redirect_stdout(sys.stderr):
            self._agent = make()

    def act(self, observation: DataCuratorObservation) -> Choice:
        with redirect_stdout(sys.stderr):
            return self._agent.act(observation)
