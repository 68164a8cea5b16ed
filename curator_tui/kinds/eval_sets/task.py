"""An entry as a task. What only play needs is imported late, so that listing tasks stays quick."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from curator_tui.engine.task import Instance, Task, TaskInfo
from curator_tui.errors import InputError
from curator_tui.kinds.eval_sets.entry import Entry
from curator_tui.kinds.eval_sets.loader import AgentEvalSetLoader

_SPARE_STEPS = 5


@dataclass(frozen=True)
class UnboundEntry:
    """An entry that has yet to be given the task that it names."""

    entry: Entry
    path: Path
    set_tools: list[dict[str, Any]]

    def bind(self, find_task: Callable[[str], Task | None]) -> "EntryTask | InputError":
        if self.entry.task_id is None:
            tools = self.set_tools if self.entry.tools is None else self.entry.tools
            return EntryTask(self.entry, None, tools)
        if host := find_task(self.entry.task_id):
            return EntryTask(self.entry, host, None)
        cause = f"task_id: there is no task {self.entry.task_id!r}; add it with --tasks"
        return InputError(f"{self.entry.id}: {cause}", self.path)


def load_entries(path: Path) -> list[UnboundEntry]:
    entries = AgentEvalSetLoader(path).tasks
    tools = []
    if without_workspace := [entry for entry in entries if entry.task_id is None]:
        from curator_tui.kinds.eval_sets.tools import inferred_tools

        tools = inferred_tools(without_workspace)
    return [UnboundEntry(entry, path, tools) for entry in entries]


def lacks_workspace(task: Task) -> bool:
    return isinstance(task, EntryTask) and task.host is None


class EntryTask:
    def __init__(self, entry: Entry, host: Task | None, tools: list[dict[str, Any]] | None) -> None:
        self.entry, self.host, self._tools = entry, host, tools
        usual = host.info.step_budget if host else TaskInfo.step_budget
        budget = max(usual, len(entry.expected_actions) + _SPARE_STEPS)
        difficulty = host.info.difficulty if host else "easy"
        self.info = TaskInfo(entry.id, "eval_set", entry.heading, difficulty, step_budget=budget)

    @cached_property
    def content_hash(self) -> str:
        parts = [self.entry.as_record(), self._tools, self.host and self.host.content_hash]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    def instance(self, seed: int) -> Instance:
        from curator_tui.kinds.eval_sets.instances import InWorkspace, WithOwnTools

        if self.host is None:
            return WithOwnTools(self.entry, self._tools or [])
        fixed = self.entry.seed
        return InWorkspace(self.entry, self.host.instance(seed if fixed is None else fixed))
