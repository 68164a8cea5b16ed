"""An episode in the Agent Trajectory Interchange Format, which refuses keys of our own."""

from typing import Any

from curator_tui.chat import Style, Turn, encodable, render
from curator_tui.export.options import ExportOptions
from curator_tui.export.rows import Row, origin
from curator_tui.trajectory.recording import Recording

_SCHEMA_VERSION = "ATIF-v1.7"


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
