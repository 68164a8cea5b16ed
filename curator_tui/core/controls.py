"""How moves are read and carried out: as commands on a workspace, or as an instance's own tools.

A call to an instance's own tool is only acknowledged, and an answer in plain text ends the episode.
They are recorded as the actions `{"name": ..., "arguments": {...}}` and `{"answer": ...}`.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.core.actions import BASIC, CommandSet, Context, Effect, command_set
from curator_tui.core.moves import Move, as_move, call_as_move
from curator_tui.core.rewards import invalid_action
from curator_tui.core.schema import Reply
from curator_tui.core.task import Tools
from curator_tui.core.workspace import Workspace
from curator_tui.data import parse_json


@dataclass(frozen=True)
class Commands:
    commands: CommandSet

    @property
    def tools(self) -> Tools:
        return self.commands.tools

    def opening(self, workspace: Workspace) -> str:
        """What the first observation prints."""
        return "\n".join(["The workspace holds:", *workspace.paths()])

    def read(self, move: Move) -> Move:
        """The move as it is understood and recorded here."""
        return move if move.given is None else as_move(move.given, self.commands.model)

    def moves_of(self, reply: Reply) -> list[Move]:
        """A move for each call, or one invalid move when there is none."""
        if not reply.calls:
            return [Move({}, None, reply.problem or "the reply held no command.")]
        return [call_as_move(call) for call in reply.calls]

    def is_last(self, move: Move) -> bool:
        """Whether it hands the episode in."""
        return move.action is not None and not self.commands.actions[move.action.command].perform

    def perform(self, move: Move, context: Context) -> Effect:
        """Carry out a valid move that is not the last. Raises `RefusalError`."""
        assert move.action is not None
        perform = self.commands.actions[move.action.command].perform
        assert perform is not None
        return perform(move.action, context)


@dataclass(frozen=True)
class OwnTools:
    tools: Tools

    def opening(self, workspace: Workspace) -> str:
        return "There is no workspace. An answer in plain text ends the episode."

    def read(self, move: Move) -> Move:
        return _tool_move(
            move.fields if move.given is None else as_move(move.given, BASIC.model).fields
        )

    def moves_of(self, reply: Reply) -> list[Move]:
        """A move for each call, or one for the answer. Text beside calls goes with the first."""
        actions: list[dict[str, Any]] = [
            {"name": call.name, "arguments": read_arguments(call.arguments)} for call in reply.calls
        ]
        if not actions and reply.problem:  # An empty or cut-off reply must not end the episode.
            actions = [{"problem": reply.problem}]
        elif not actions:
            actions = [{"answer": reply.text or ""}]
        elif reply.text:
            actions[0]["text"] = reply.text
        return [_tool_move(action) for action in actions]

    def is_last(self, move: Move) -> bool:
        call = call_in(move.fields)
        return move.problem is None and (call is None or call[0] == "submit")

    def perform(self, move: Move, context: Context) -> Effect:
        call, own = call_in(move.fields), (tool["function"]["name"] for tool in self.tools)
        if call and call[0] not in (*BASIC.actions, *own):
            raise invalid_action(f"there is no tool {call[0]!r:.100}.")
        return Effect(context.workspace, "The call was received.", "called a tool")


def call_in(action: Mapping[str, Any]) -> tuple[str, dict[str, Any] | None] | None:
    """A recorded action's function and arguments; those are None if they are not an object."""
    if isinstance(action.get("command"), str):
        return action["command"], {key: item for key, item in action.items() if key != "command"}
    if not isinstance(action.get("name"), str):
        return None
    arguments = read_arguments(action.get("arguments", {}))
    return action["name"], arguments if isinstance(arguments, dict) else None


def read_arguments(given: object) -> object:
    """An object written as JSON is parsed. Anything else stays as it came."""
    if isinstance(given, str):
        with suppress(InputError):
            if isinstance(parsed := parse_json(given.strip() or "{}"), dict):
                return parsed
    return given


def _tool_move(action: dict[str, Any]) -> Move:
    problem = None
    if (call := call_in(action)) is None:
        if not isinstance(action.get("answer"), str):
            usual = "an action is a call with a name and arguments, or an answer."
            problem = str(action.get("problem") or usual)
    elif call[1] is None:
        problem = "the arguments must be a JSON object."
    return Move(action, None, problem)


Controls = Commands | OwnTools


def controls_for(tools: Tools | None, commands: str) -> Controls:
    return Commands(command_set(commands)) if tools is None else OwnTools(tools)
