"""What an agent is."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from curator_tui.base.errors import InputError
from curator_tui.core.actions import DataCuratorAction
from curator_tui.core.recording import Player, Recording
from curator_tui.core.schema import DataCuratorObservation, Reply
from curator_tui.core.task import Instance
from curator_tui.sandbox.job import Sandbox


@dataclass(frozen=True)
class Noted:
    """An action, with a note that says why it is taken."""

    note: str
    action: DataCuratorAction


Choice = DataCuratorAction | Noted | Reply | Mapping[str, Any]

SUBMIT = DataCuratorAction(command="submit")


class Agent(Protocol):
    def act(self, observation: DataCuratorObservation) -> Choice: ...


@dataclass(frozen=True)
class Briefing:
    """What an agent is made from, so that it can join an episode at any step."""

    instance: Instance
    recording: Recording
    """The episode so far. It grows as steps are played."""
    sandbox: Sandbox | None = None
    """The episode's own, for a script that tries things out before it plays them."""


@dataclass(frozen=True)
class AgentSpec:
    """How to make one kind of agent. It can be pickled, and so sent to a worker."""

    player: Player
    make: Callable[[Briefing], Agent]
    trusted: bool = True
    """Its edits may run on a machine without confinement."""
    resumable: bool = True
    """A new one can go on where another stopped."""
    waits_on_network: bool = False
    """Threads serve it as well as processes would."""
    own_modules: tuple[Path, ...] = ()
    """The user's code that it imports, which a worker on another machine would lack."""
    status: Callable[[], str] = str
    """A line on what it has spent so far in this process."""


def plain_script(name: str, argument: str, make: Callable[[Briefing], Agent]) -> AgentSpec:
    """An agent that takes no argument."""
    if argument:
        raise InputError(f"'{name}:{argument}' is not an agent; use {name}", "--agent")
    return AgentSpec(Player(name=name, actor="script"), make)
