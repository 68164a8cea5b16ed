"""How an episode is played: by the five commands, or by tools that its instance declares."""

from collections.abc import Sequence
from typing import Protocol

from curator_tui.engine.commands import Effect, FiveCommands
from curator_tui.engine.moves import Move
from curator_tui.engine.own_tools import OwnTools
from curator_tui.engine.task import Instance, Tools
from curator_tui.engine.workspace import Workspace
from curator_tui.sandbox.job import Sandbox
from curator_tui.schema import Reply


class Controls(Protocol):
    def opening(self, workspace: Workspace) -> str:
        """What the first observation prints."""
        ...

    def read(self, move: Move) -> Move:
        """The move as it is understood and recorded here."""
        ...

    def moves_of(self, reply: Reply) -> Sequence[Move]: ...

    def is_last(self, move: Move) -> bool:
        """Whether it hands the episode in."""
        ...

    def perform(
        self,
        move: Move,
        workspace: Workspace,
        instance: Instance,
        sandbox: Sandbox,
        recorded_text: str | None,
        /,
    ) -> Effect:
        """Carry out a valid move that is not the last. Raises `RefusalError`."""
        ...


def controls_for(tools: Tools | None) -> Controls:
    return FiveCommands() if tools is None else OwnTools(tools)
