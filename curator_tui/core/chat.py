"""A recording as messages, in either of the two styles in which a model can act.

The words are few, so that a row fits a small model's context. Stored recordings are exported with
them, so they can change only together with a new set of commands.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, TypeVar

from curator_tui.core.controls import call_in
from curator_tui.core.moves import as_move
from curator_tui.core.recording import Hint, Note, Recording, Start, Step
from curator_tui.core.schema import Call, DataCuratorObservation

_MAX_INVALID_CHARS = 2_000
Message = dict[str, Any]
_Data = TypeVar("_Data")

_NOT_IN_A_FUNCTION_NAME = re.compile(r"[^A-Za-z0-9_-]")


def system_prompt(start: Start, tool_calls: bool, role: str | None = None) -> str:
    """`role` is a user's own prompt. It replaces all but the words on how to act."""
    if start.tools is not None:
        role = role or "Follow the instructions."
        if tool_calls or not start.tools:
            return role
        call = '{"name": NAME, "arguments": {...}}'
        tools = (as_json(tool.get("function", tool)) for tool in start.tools)
        return "\n".join([f"{role} To call a tool, reply {call}. Tools:", *tools])
    role = role or "You repair the code in a workspace."
    if tool_calls:
        return f"{role} Act by calling the tools, one at a time."
    example = as_json({"command": "read_file", "filepath": start.layout.entry})
    commands = (_in_brief(**tool["function"]) for tool in start.controls.tools)
    return "\n".join(
        [f"{role} Reply with one JSON object, such as {example}. Commands:", *commands]
    )


def opening_text(observation: DataCuratorObservation) -> str:
    """The only message that states the objective."""
    parts = [observation.task_objective.strip(), observation.terminal_output]
    return "\n\n".join(filter(None, parts)) + _steps_left(observation)


def observation_text(observation: DataCuratorObservation) -> str:
    text = f"{observation.last_command_status}:\n{observation.terminal_output}"
    if observation.dataset_head:
        text += f"\nThe output begins:\n{observation.dataset_head}"
    if observation.changes:
        text += f"\n{observation.changes}"
    return text + _steps_left(observation)


def action_text(step: Step, reasoning: str = "") -> str:
    """The action as JSON. A reply from which none could be read is quoted, so it can be fixed."""
    if step.invalid is None and "answer" in step.action:  # Only where a task has its own tools.
        return "\n\n".join(filter(None, [reasoning, str(step.action["answer"])]))
    if step.reply and not step.reply.calls:
        text = (step.reply.text or "").strip() or "(no reply)"
        return text if len(text) <= _MAX_INVALID_CHARS else text[:_MAX_INVALID_CHARS] + "…"
    # The reasoning comes first, so that a model trained on it thinks before it acts.
    return as_json({"reasoning": reasoning, **step.action} if reasoning else step.action)


def as_json(value: Mapping[str, Any]) -> str:
    return json.dumps(value, ensure_ascii=False)


def _steps_left(observation: DataCuratorObservation) -> str:
    return "" if observation.steps_left is None else f"\n\nSteps left: {observation.steps_left}"


def _in_brief(name: str, description: str, parameters: Mapping[str, Any]) -> str:
    required = parameters["required"]
    arguments = (field if field in required else f"{field}?" for field in parameters["properties"])
    return f"- {name}({', '.join(arguments)}): {description}"


class Style(Enum):
    JSON = "json"
    """Each reply is one action, written as JSON."""
    TOOL_CALLS = "tool_calls"


@dataclass
class Turn:
    """One assistant message, and what came back."""

    steps: list[Step]
    said: Message
    said_with_notes: Message
    """The same, with the player's notes as its reasoning."""
    notes: str
    heard: list[Message] = field(default_factory=list)
    """Empty for the step that was graded: a grader's words are never part of a chat."""


@dataclass(frozen=True)
class Chat:
    opening: list[Message]
    turns: list[Turn]
    tools: list[dict[str, Any]]
    """Function schemas. The JSON style has none; its system prompt lists the commands."""

    def prompt(self, turns: int | None = None) -> list[Message]:
        """What a model is sent after that many turns, or after all of them."""
        later = (message for turn in self.turns[:turns] for message in (turn.said, *turn.heard))
        return [*self.opening, *later]


def render(recording: Recording, style: Style = Style.JSON) -> Chat:
    start, tool_calls = recording.start, style is Style.TOOL_CALLS
    role = recording.players[-1].settings.get("system_prompt")
    opening = [
        _message("system", system_prompt(start, tool_calls, role and str(role))),
        _message("user", opening_text(start.observation)),
    ]
    turns: list[Turn] = []
    call_ids: set[str] = set()
    notes: list[str] = []
    graded = _graded_step(recording)
    for event in _grouped(recording, by_reply=tool_calls):
        if isinstance(event, Note):
            notes.append(event.text)
        elif isinstance(event, Hint):
            _add_hint(turns[-1].heard if turns else opening, event.text)
        else:
            reasoning, notes = "\n".join(notes), []
            if tool_calls and call_in(event[0].action):
                turns.append(_turn_of_calls(event, reasoning, call_ids, graded))
            else:
                turns += [_turn_of_text(step, reasoning, graded) for step in event]
    return Chat(opening, turns, encodable(list(start.controls.tools)) if tool_calls else [])


def for_the_wire(messages: Sequence[Message]) -> list[Message]:
    """Chat templates take a call's arguments as an object, but the HTTP API as JSON text."""

    def written(call: dict[str, Any]) -> dict[str, Any]:
        arguments = as_json(call["function"]["arguments"])
        return {**call, "function": {**call["function"], "arguments": arguments}}

    return [
        {**message, "tool_calls": list(map(written, message["tool_calls"]))}
        if "tool_calls" in message
        else message
        for message in messages
    ]


def encodable(value: _Data) -> _Data:
    """Spell out lone surrogates, which neither a request nor a data set can hold."""
    result: Any = value
    if isinstance(value, str) and not value.isascii():
        result = value.encode(errors="backslashreplace").decode()
    elif isinstance(value, dict):
        result = {encodable(key): encodable(item) for key, item in value.items()}
    elif isinstance(value, list):
        result = [encodable(item) for item in value]
    return result  # type: ignore[no-any-return]


def _grouped(recording: Recording, by_reply: bool) -> Iterator[Note | Hint | list[Step]]:
    """Steps come singly, or together with the others that one reply became."""
    steps: list[Step] = []
    held: list[Note | Hint] = []  # Nothing may come between a reply's calls and their answers.
    for event in recording.events:
        if isinstance(event, Note | Hint):
            held.append(event)
        elif isinstance(event, Step):
            if not (by_reply and event.call_index and steps):
                yield from filter(None, [steps, *held])
                steps, held = [], []
            steps.append(event)
    yield from filter(None, [steps, *held])


def _turn_of_text(step: Step, notes: str, graded: Step | None) -> Turn:
    said = _message("assistant", action_text(step))
    with_notes = _message("assistant", action_text(step, notes)) if notes else said
    heard = [] if step is graded else [_message("user", observation_text(step.observation))]
    return Turn([step], said, with_notes, encodable(notes), heard)


def _turn_of_calls(steps: list[Step], notes: str, used_ids: set[str], graded: Step | None) -> Turn:
    made = steps[0].reply.calls if steps[0].reply else []
    calls, heard = [], []
    for index, step in enumerate(steps):
        call_id = _call_id(step, made[index] if index < len(made) else None, used_ids)
        name, arguments = call_in(step.action) or ("", None)
        # Providers refuse a history that holds a name which no function could have.
        name = _NOT_IN_A_FUNCTION_NAME.sub("_", name)[:64] or "_"
        function = {"name": name, "arguments": arguments or {}}
        calls.append({"id": call_id, "type": "function", "function": function})
        if step is not graded:
            heard.append(_message("tool", observation_text(step.observation), tool_call_id=call_id))
    said = _message("assistant", "", tool_calls=calls)
    notes = encodable(notes)
    return Turn(steps, said, {**said, "content": notes}, notes, heard)


def _call_id(step: Step, call: Call | None, used: set[str]) -> str:
    """The provider's own id where it gave a fresh one."""
    # Nine letters and digits: some providers take no other form.
    call_id = call.id if call and call.id and call.id not in used else f"call{step.number:05}"
    used.add(call_id)
    return call_id


def _add_hint(messages: list[Message], hint: str) -> None:
    """It joins the latest message, so that roles still alternate."""
    if messages:
        messages[-1]["content"] += encodable(f"\n\nHint: {hint}")


def _graded_step(recording: Recording) -> Step | None:
    """The last step, if it ended the episode. A kill may have lost the `end` that would say so."""
    if not (steps := recording.steps):
        return None
    last, controls = steps[-1], recording.start.controls
    handed_in = last.invalid is None and controls.is_last(controls.read(as_move(last.action)))
    return last if handed_in or last.observation.steps_left == 0 else None


def _message(role: str, content: str, **more: Any) -> Message:
    return encodable({"role": role, "content": content, **more})
