"""An episode in the Agent Trajectory Interchange Format, which refuses keys of our own.

An episode as rows for supervised fine-tuning. Keys and types never vary, and none is null.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from curator_tui.core.chat import Chat, Message, Style, Turn, encodable, render
from curator_tui.core.recording import Recording, Step
from curator_tui.export.options import ExportOptions, Format
from curator_tui.export.selection import score_of, target_numbers

_SHAREGPT_SPEAKERS = {"user": "human", "assistant": "gpt"}
_SCHEMA_VERSION = "ATIF-v1.7"


@dataclass(frozen=True)
class Row:
    fields: dict[str, Any]
    """What is written."""
    messages: list[Message]
    """All that a trainer would read, by which the row is measured and told from others."""


def sft_rows(recording: Recording, options: ExportOptions) -> Iterator[Row]:
    chat = render(recording, Style.TOOL_CALLS if options.format is Format.TOOLS else Style.JSON)
    if options.format is Format.STEPS:
        return _step_rows(recording, chat, options)
    messages = _whole(chat, options)
    if options.format is Format.SHAREGPT:
        fields = _as_sharegpt(messages)
    elif options.format is Format.TOOLS:
        fields = {"messages": messages, "tools": chat.tools}
    else:
        fields = {"messages": messages}
    return iter([Row(fields | origin(recording, recording.steps[-1]), messages)])


def target(turn: Turn, options: ExportOptions) -> Message:
    return turn.said_with_notes if options.notes else turn.said


def origin(recording: Recording, step: Step) -> dict[str, Any]:
    """The columns that say where a row came from. Trainers pass over them."""
    start = recording.start
    return {
        "task_id": encodable(start.task_id),
        "seed": start.seed,
        "episode_id": encodable(start.episode_id),
        "actor": step.actor,
        "score": score_of(recording),
    }


def _whole(chat: Chat, options: ExportOptions) -> list[Message]:
    messages = list(chat.opening)
    for turn in chat.turns:
        messages += [target(turn, options), *([] if turn is chat.turns[-1] else turn.heard)]
    return messages


def _step_rows(recording: Recording, chat: Chat, options: ExportOptions) -> Iterator[Row]:
    wanted = target_numbers(recording, options)
    for index, turn in enumerate(chat.turns):
        if (step := turn.steps[0]).number in wanted:
            prompt, completion = chat.prompt(index), [target(turn, options)]
            fields = {"prompt": prompt, "completion": completion, **origin(recording, step)}
            yield Row({**fields, "step": step.number}, prompt + completion)


def _as_sharegpt(messages: list[Message]) -> dict[str, Any]:
    system, *turns = messages
    conversations = [
        {"from": _SHAREGPT_SPEAKERS[turn["role"]], "value": turn["content"]} for turn in turns
    ]
    return {"system": system["content"], "conversations": conversations}


def atif_row(recording: Recording, options: ExportOptions) -> Row:
    start, end, player = recording.start, recording.end, recording.players[-1]
    chat = render(recording, Style.TOOL_CALLS)
    steps = [{"source": first["role"], "message": first["content"]} for first in chat.opening]
    steps += [_agent_step(turn, options) for turn in chat.turns]
    agent = {"name": player.name, "version": start.app_version, "tool_definitions": chat.tools}
    document = {
        "schema_version": _SCHEMA_VERSION,
        "session_id": start.episode_id,
        "agent": agent | _present(model_name=player.settings.get("model")),
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": {"total_steps": len(steps), **_token_totals(steps)},
        "extra": origin(recording, recording.steps[-1]) | _present(outcome=end and end.outcome),
    }
    return Row(encodable(document), chat.prompt())


def _agent_step(turn: Turn, options: ExportOptions) -> dict[str, Any]:
    reply = turn.steps[0].reply
    calls = [
        {
            "tool_call_id": call["id"],
            "function_name": call["function"]["name"],
            "arguments": call["function"]["arguments"],
        }
        for call in turn.said.get("tool_calls", ())
    ]
    results = [
        _present(source_call_id=message.get("tool_call_id"), content=message["content"])
        for message in turn.heard
    ]
    metrics = reply and _present(
        prompt_tokens=reply.prompt_tokens, completion_tokens=reply.completion_tokens
    )
    rewards = [step.reward.value for step in turn.steps]
    return {"source": "agent", "message": turn.said["content"]} | _present(
        reasoning_content=(options.notes and turn.notes) or (reply and reply.reasoning),
        tool_calls=calls,
        observation=results and {"results": results},
        metrics=metrics,
        extra={"actor": turn.steps[0].actor, "rewards": rewards},
    )


def _token_totals(steps: list[dict[str, Any]]) -> dict[str, Any]:
    totals = {
        f"total_{name}": sum(step.get("metrics", {}).get(name, 0) for step in steps)
        for name in ("prompt_tokens", "completion_tokens")
    }
    return _present(**totals)


def _present(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value}
