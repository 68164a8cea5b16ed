"""The built-in export formats.

In those for training, keys and types never vary and no value is null, as `datasets` needs. The
Agent Trajectory Interchange Format (ATIF) refuses keys of our own.
"""

from collections.abc import Iterator
from typing import Any

from curator_tui.core.chat import Chat, Message, Style, Turn, encodable, render
from curator_tui.core.recording import Recording, Step
from curator_tui.export.options import ExportFormat, ExportOptions, ExportRow
from curator_tui.export.selection import reasoning_of, score_of, target_numbers

_SHAREGPT_SPEAKERS = {"user": "human", "assistant": "gpt"}
_SCHEMA_VERSION = "ATIF-v1.7"


def _messages_rows(recording: Recording, options: ExportOptions) -> Iterator[ExportRow]:
    messages = _whole(render(recording), options)
    yield ExportRow({"messages": messages, **origin(recording)}, messages)


def _tools_rows(recording: Recording, options: ExportOptions) -> Iterator[ExportRow]:
    chat = render(recording, Style.TOOL_CALLS)
    messages = _whole(chat, options)
    yield ExportRow({"messages": messages, "tools": chat.tools, **origin(recording)}, messages)


def _sharegpt_rows(recording: Recording, options: ExportOptions) -> Iterator[ExportRow]:
    system, *turns = messages = _whole(render(recording), options)
    conversations = [
        {"from": _SHAREGPT_SPEAKERS[turn["role"]], "value": _with_think_tags(turn)}
        for turn in turns
    ]
    fields = {"system": system["content"], "conversations": conversations}
    yield ExportRow(fields | origin(recording), messages)


def _with_think_tags(message: Message) -> str:
    """ShareGPT has no key for reasoning, so its readers look for these tags."""
    thoughts = message.get("reasoning_content")
    return (f"<think>\n{thoughts}\n</think>\n\n" if thoughts else "") + str(message["content"])


def _dpo_row(better: Recording, worse: Recording, shared: int, options: ExportOptions) -> ExportRow:
    chat = render(better)
    prompt, chosen = chat.prompt(shared), target(chat.turns[shared], options)
    rejected = target(render(worse).turns[shared], options)
    fields = {"prompt": prompt, "chosen": [chosen], "rejected": [rejected]}
    fields |= origin(better, better.steps[shared])
    return ExportRow({**fields, "step": shared + 1}, [*prompt, chosen, rejected])


def target(turn: Turn, options: ExportOptions) -> Message:
    if not options.reasoning:
        return turn.said_with_notes if options.notes else turn.said
    thoughts = (turn.notes if options.notes else "", encodable(reasoning_of(turn.steps[0])))
    text = "\n".join(filter(None, thoughts))
    # Qwen's, DeepSeek's and GLM's templates read the first key, and gpt-oss's the second.
    return {**turn.said, "reasoning_content": text, "thinking": text}


def origin(recording: Recording, step: Step | None = None) -> dict[str, Any]:
    """The columns that say where a row came from. Trainers pass over them."""
    start = recording.start
    return {
        "task_id": encodable(start.task_id),
        "seed": start.seed,
        "episode_id": encodable(start.episode_id),
        "actor": (step or recording.steps[-1]).actor,
        "score": score_of(recording),
        "difficulty": start.task.difficulty,
        "faults": encodable(list((recording.end and recording.end.faults) or ())),
    }


def _whole(chat: Chat, options: ExportOptions) -> list[Message]:
    messages = list(chat.opening)
    for turn in chat.turns:
        messages += [target(turn, options), *([] if turn is chat.turns[-1] else turn.heard)]
    return messages


def _step_rows(recording: Recording, options: ExportOptions) -> Iterator[ExportRow]:
    chat, wanted = render(recording), target_numbers(recording, options)
    for index, turn in enumerate(chat.turns):
        if (step := turn.steps[0]).number in wanted:
            prompt, completion = chat.prompt(index), [target(turn, options)]
            fields = {"prompt": prompt, "completion": completion, **origin(recording, step)}
            yield ExportRow({**fields, "step": step.number}, prompt + completion)


def _atif_rows(recording: Recording, options: ExportOptions) -> Iterator[ExportRow]:
    start, end, player = recording.start, recording.end, recording.players[-1]
    chat = render(recording, Style.TOOL_CALLS)
    steps = [{"source": first["role"], "message": first["content"]} for first in chat.opening]
    steps += [_agent_step(turn, options) for turn in chat.turns]
    agent = {"name": player.name, "version": start.app_version, "tool_definitions": chat.tools}
    about = origin(recording)
    if start.format == 1:  # Its documents were released without these keys.
        del about["difficulty"], about["faults"]
    document = {
        "schema_version": _SCHEMA_VERSION,
        "session_id": start.episode_id,
        "agent": agent | _present(model_name=player.settings.get("model")),
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": {"total_steps": len(steps), **_token_totals(steps)},
        "extra": about | _present(outcome=end and end.outcome),
    }
    yield ExportRow(encodable(document), chat.prompt())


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


MESSAGES = ExportFormat(
    "a chat per episode, with actions as JSON", _messages_rows, teaches_every_step=True, rank=10
)
STEPS = ExportFormat("a prompt and a completion per good step", _step_rows, rank=20)
TOOLS = ExportFormat(
    "a chat per episode, with actions as tool calls", _tools_rows, teaches_every_step=True, rank=30
)
SHAREGPT = ExportFormat(
    "a chat per episode, in ShareGPT's shape", _sharegpt_rows, teaches_every_step=True, rank=40
)
DPO = ExportFormat("a better and a worse action for one prompt", pair_row=_dpo_row, rank=50)
ATIF = ExportFormat(
    "a file per episode, in Harbor's trajectory format", _atif_rows, archival=True, rank=60
)
