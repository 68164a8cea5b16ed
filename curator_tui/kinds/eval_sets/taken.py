"""What a player did, in one form for our recordings and for other agents' chat logs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from curator_tui.engine.moves import as_move
from curator_tui.engine.own_tools import call_in
from curator_tui.kinds.eval_sets.snippets import first_python_block
from curator_tui.kinds.eval_sets.values import brief
from curator_tui.schema import COMMANDS

# automata's agents open every conversation with the first, and give their answer to the second.
_OPENING_CALL = "initializer"
_ANSWERING_CALL = "call-termination"


@dataclass
class Taken:
    step: int
    kind: Literal["call", "code", "answer"]
    name: str = ""
    arguments: dict[str, Any] = field(default_factory=dict)
    text: str | None = None
    """The code, the answer, or what the call returned if that is known."""
    invalid: bool = False
    """The call could not be read, so it matches nothing."""

    def describe(self) -> str:
        if self.kind != "call":
            return f"the {self.kind} {brief(self.text)}"
        arguments = ", ".join(f"{name}={brief(value)}" for name, value in self.arguments.items())
        return f"{self.name}({arguments})"


def from_actions(actions: Sequence[Mapping[str, Any]]) -> list[Taken]:
    """From an episode's recorded actions."""
    taken: list[Taken] = []
    for step, action in enumerate(actions, 1):
        taken += from_text(step, action.get("text"), is_answer=False)
        taken += from_text(step, action.get("answer"), is_answer=True)
        if call := call_in(action):
            made = list(from_call(step, *call))
            if action.get("command") in COMMANDS:
                made[0].invalid = as_move(action).action is None
            taken += made
    return taken


def from_call(step: int, name: str, arguments: Mapping[str, Any] | None) -> Iterator[Taken]:
    """`arguments` is None when they could not be read."""
    if name != _OPENING_CALL:
        yield Taken(step, "call", name, dict(arguments or {}), invalid=arguments is None)
    if name == _ANSWERING_CALL and arguments:
        yield from from_text(step, arguments.get("result"), is_answer=True)


def from_text(step: int, text: object, *, is_answer: bool) -> Iterator[Taken]:
    if not isinstance(text, str):
        return
    if (code := first_python_block(text)) is not None:
        yield Taken(step, "code", text=code)
    if is_answer:
        yield Taken(step, "answer", text=text)
