"""Plays the expected actions of an eval set's entry."""

from collections.abc import Sequence
from pathlib import Path

from curator_tui.agents.agent import Briefing
from curator_tui.agents.scripted import Scripted
from curator_tui.errors import AgentError, InputError
from curator_tui.kinds.eval_sets.entry import Entry
from curator_tui.kinds.eval_sets.loader import AgentEvalSetLoader
from curator_tui.kinds.eval_sets.walkthrough import script_of


def play_entry(entries: Sequence[Entry], briefing: Briefing) -> Scripted:
    """The entry that is being played, else the one for this task and seed, else the only one."""
    start = briefing.recording.start
    on_task = [entry for entry in entries if entry.task_id == start.task_id]
    fitting = [
        *(entry for entry in entries if entry.id == start.task_id),
        *(entry for entry in on_task if entry.seed == start.seed),
        *(entry for entry in on_task if entry.seed is None),
        *(entries if len(entries) == 1 else ()),
    ]
    if not fitting:
        raise AgentError(f"The script has no entry for {start.task_id} at seed {start.seed}.")
    try:
        return Scripted(script_of(fitting[0]), briefing)
    except InputError as error:
        raise AgentError(f"{error}.") from None


def read_entries(path: Path) -> list[Entry]:
    """A set's entries, of which at least one is fully specified."""
    entries, problems = AgentEvalSetLoader(path).tasks, []
    for entry in entries:
        try:
            script_of(entry)
        except InputError as error:
            problems.append(error.cause)
        else:
            return entries
    raise InputError(problems[0] if problems else "holds no entries", path)
