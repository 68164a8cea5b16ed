"""The words of a chat. They are few, so that a row fits a small model's context."""

import json
from collections.abc import Mapping
from typing import Any

from curator_tui.chat.tools import TOOL_SCHEMAS
from curator_tui.schema import DataCuratorObservation
from curator_tui.trajectory.events import Start, Step

_MAX_INVALID_CHARS = 2_000


def system_prompt(start: Start, tool_calls: bool) -> str:
    if start.tools is not None:
        if tool_calls or not start.tools:
            return "Follow the instructions."
        call = '{"name": NAME, "arguments": {...}}'
        tools = (as_json(tool.get("function", tool)) for tool in start.tools)
        return "\n".join([f"Follow the instructions. To call a tool, reply {call}. Tools:", *tools])
    role = "You repair the code in a workspace."
    if tool_calls:
        return f"{role} Act by calling the tools, one at a time."
    example = as_json({"command": "read_file", "filepath": start.layout.entry})
    commands = (_in_brief(**tool["function"]) for tool in TOOL_SCHEMAS)
    return "\n".join(
        [f"{role} Reply with one JSON object, such as {example}. Commands:", *commands]
    )


def opening(observation: DataCuratorObservation) -> str:
    """The only message that states the objective."""
    parts = [observation.task_objective.strip(), observation.terminal_output]
    return "\n\n".join(filter(None, parts)) + _steps_left(observation)


def observation_text(observation: DataCuratorObservation) -> str:
    text = f"{observation.last_command_status}:\n{observation.terminal_output}"
    if observation.dataset_head:
        text += f"\nThe output begins:\n{observation.dataset_head}"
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
