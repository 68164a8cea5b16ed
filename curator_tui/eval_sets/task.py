"""An entry as a task, and the tools that a model is offered for an entry with no workspace.

What only play needs is imported late, so that listing tasks stays quick.
"""

import hashlib
import json
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.core.actions import BASIC
from curator_tui.core.task import Instance, Script, Task, TaskInfo, TaskKind, released_forms
from curator_tui.eval_sets.entry import Entry
from curator_tui.eval_sets.expected import alternatives, example_of, matcher_of
from curator_tui.eval_sets.loader import AgentEvalSetLoader, is_eval_set

_JSON_TYPES = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}
_SPARE_STEPS = 5


def inferred_tools(entries: Sequence[Entry]) -> list[dict[str, Any]]:
    """A tool for each function that any entry expects.

    Every entry gets them all, and they hold no expected value, so they give no answer away.
    """
    calls: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for name, arguments in _expected_calls(entries):
        calls[name].append(arguments)
    expected = (action for entry in entries for action in entry.expected_actions)
    ours = BASIC.tools if any(action.kind == "command" for action in expected) else ()
    others = [
        {"type": "function", "function": {"name": name, "parameters": _parameters(calls[name])}}
        for name in sorted(calls.keys() - {tool["function"]["name"] for tool in ours})
    ]
    return [*ours, *others]


def _expected_calls(entries: Sequence[Entry]) -> Iterator[tuple[str, dict[str, Any]]]:
    for entry in entries:
        if (call := entry.input_function) and isinstance(call.arguments, dict):
            yield call.name, call.arguments
        for expected in entry.expected_actions:
            if expected.function:
                yield expected.function, expected.wanted


def _parameters(calls: Sequence[dict[str, Any]]) -> dict[str, Any]:
    values: defaultdict[str, list[Any]] = defaultdict(list)
    for arguments in calls:
        for name, wanted in arguments.items():
            tests = alternatives(wanted)
            values[name] += [example_of(v) if kind == "nested" else v for kind, v in tests]
    needed = [{n for n in call if matcher_of(call[n])[0] != "optional"} for call in calls]
    return {
        "type": "object",
        "properties": {name: _schema(values[name]) for name in sorted(values)},
        "required": [name for name in sorted(values) if all(name in call for call in needed)],
    }


def _schema(values: Sequence[Any]) -> dict[str, Any]:
    types = {_JSON_TYPES[type(value)] for value in values}
    names = sorted(types - {"integer"} if "number" in types else types)
    schema: dict[str, Any] = {"type": names[0] if len(names) == 1 else names} if names else {}
    if "array" in types:  # Some providers refuse an array that does not describe its items.
        schema["items"] = _schema([i for value in values if isinstance(value, list) for i in value])
    return schema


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
        tools = inferred_tools(without_workspace)
    return [UnboundEntry(entry, path, tools) for entry in entries]


class EntryTask:
    def __init__(self, entry: Entry, host: Task | None, tools: list[dict[str, Any]] | None) -> None:
        self.entry, self.host, self._tools = entry, host, tools
        usual = host.info.step_budget if host else TaskInfo.step_budget
        budget = max(usual, len(entry.expected_actions) + _SPARE_STEPS)
        difficulty = host.info.difficulty if host else "easy"
        unlisted = None if host else "names no task, so only `eval-set run` can play it"
        self.info = TaskInfo(
            entry.id, "eval_set", entry.heading, difficulty, step_budget=budget, unlisted=unlisted
        )

    @cached_property
    def content_hash(self) -> str:
        return self._hash_on(self.host.content_hash if self.host else None)

    @property
    def released(self) -> dict[str, Callable[[], Task]]:
        """The same entry on each released form of its task."""
        hosts = released_forms(self.host) if self.host else {}
        return {self._hash_on(key): partial(self._on, load) for key, load in hosts.items()}

    def _on(self, load_host: Callable[[], Task]) -> "EntryTask":
        return EntryTask(self.entry, load_host(), self._tools)

    def _hash_on(self, host_hash: str | None) -> str:
        parts = [self.entry.as_record(), self._tools, host_hash]
        return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()

    def instance(self, seed: int) -> Instance:
        from curator_tui.eval_sets.instances import InWorkspace, WithOwnTools

        if self.host is None:
            return WithOwnTools(self.entry, self._tools or [])
        fixed = self.entry.seed
        return InWorkspace(self.entry, self.host.instance(seed if fixed is None else fixed))


def _read_script(path: Path) -> Script | None:
    from curator_tui.eval_sets.walkthrough import actions_for, read_entries

    if not is_eval_set(path):
        return None
    entries = read_entries(path)
    return Script([entry.as_record() for entry in entries], partial(actions_for, entries))


KIND = TaskKind(
    "an eval set",
    lambda path: not path.is_dir() and is_eval_set(path),
    load_entries,
    suffixes=(".jsonl", ".json", ".gz", ".csv", ".tsv", ".xml"),
    rank=30,
    grades_steps=True,
    read_script=_read_script,
)
