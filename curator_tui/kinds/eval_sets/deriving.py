"""Make an entry from a recording, so that a good episode becomes a regression test."""

from typing import Any

from curator_tui.engine.own_tools import call_in
from curator_tui.errors import InputError
from curator_tui.kinds.eval_sets.entry import FORMAT, Entry, Mode, parse_entry
from curator_tui.kinds.eval_sets.expected import FUNCTION_CALL
from curator_tui.kinds.eval_sets.values import literal
from curator_tui.trajectory.events import Step
from curator_tui.trajectory.recording import Recording


def record_from(
    recording: Recording, mode: Mode, loose: bool, played: Entry | None = None
) -> dict[str, Any]:
    """`played` is the entry that the recording is an episode of, if it is of one."""
    start = recording.start
    fields: dict[str, Any] = {
        "title": start.task.title[:200],
        "instructions": start.observation.task_objective,
        "mode": mode,
    }
    if start.tools is not None:
        fields["tools"] = start.tools
    elif played:
        fields |= {
            "task_id": played.task_id,
            "seed": start.seed if played.seed is None else played.seed,
        }
    else:
        fields |= {"task_id": start.task_id, "seed": start.seed}
    # A refused action did nothing, but an exact sequence has room for no other.
    steps = [s for s in recording.steps if s.invalid is None and (mode == "exact" or not s.refused)]
    own_tools = start.tools is not None
    actions = [action for step in steps if (action := _expected(step, loose, own_tools))]
    if not actions:
        raise InputError("holds no action to expect", recording.path)
    try:
        return {
            "format": FORMAT,
            **parse_entry({**fields, "expected_actions": actions}).as_record(),
        }
    except InputError as error:
        raise InputError(error.cause, recording.path) from None


def _expected(step: Step, loose: bool, own_tools: bool) -> dict[str, Any] | None:
    if not own_tools:
        kept = ("command", "filepath") if loose else step.action
        return {name: value for name, value in step.action.items() if name in kept}
    if not (call := call_in(step.action)):
        return None
    arguments = {name: literal(value) for name, value in (call[1] or {}).items()}
    return {"type": FUNCTION_CALL, "name": call[0], **({} if loose else {"arguments": arguments})}
