"""An episode as rows for supervised fine-tuning. Keys and types never vary, and none is null."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from curator_tui.chat import Chat, Message, Style, Turn, encodable, render
from curator_tui.export.options import ExportOptions, Format
from curator_tui.export.selection import score_of, target_numbers
from curator_tui.trajectory.events import Step
from curator_tui.trajectory.recording import Recording

_SHAREGPT_SPEAKERS = {"user": "human", "assistant": "gpt"}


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
