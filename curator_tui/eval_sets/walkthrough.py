"""The steps that satisfy an entry: as a script, and as the oracle plays them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

from curator_tui.base.errors import AgentError, InputError
from curator_tui.core.actions import NEWEST
from curator_tui.core.moves import as_move, edit_between
from curator_tui.core.task import Instance
from curator_tui.eval_sets.comparing import Comparer
from curator_tui.eval_sets.entry import Entry
from curator_tui.eval_sets.expected import (
    CODE_WRITING,
    SYMBOL_SEARCH,
    ExpectedAction,
    example_of,
    matcher_of,
)
from curator_tui.eval_sets.loader import AgentEvalSetLoader
from curator_tui.eval_sets.transcripts import from_actions
from curator_tui.sandbox.job import Sandbox

Action = dict[str, Any]

_MAKE_OBJECT = """\
def make(name, fields):
    made = type(name, (), {})()
    vars(made).update(fields)
    return made

"""


def script_of(entry: Entry) -> list[Action]:
    """The entry's own actions. Raises `InputError` unless it spells each of them out."""
    for index, expected in enumerate(entry.expected_actions):
        wanted = expected.wanted
        action = NEWEST.actions.get(expected["command"]) if expected.kind == "command" else None
        needed = action.required if action else ()
        if action and action.name == "read_file" and "contains" not in wanted:
            needed = ("filepath",)  # Only a search can do without one.
        loose = [name for name in wanted if matcher_of(wanted[name])[0] not in ("exact", "nested")]
        if unclear := [*loose, *(name for name in needed if name not in wanted)]:
            place = f"expected_actions[{index}].{unclear[0]}"
            raise InputError(f"{entry.id} is not fully specified: {place} has no exact value")
    return examples_of(entry)


def examples_of(entry: Entry) -> list[Action]:
    """An action for each expected one. Answers come last and as one, since one ends the episode."""
    actions = [_example(expected) for expected in entry.expected_actions]
    answers = [action["answer"] for action in actions if "answer" in action]
    calls = [action for action in actions if "answer" not in action]
    return calls + [{"answer": "\n".join(answers)}] * bool(answers)


def walkthrough_of(entry: Entry, workspace: Instance, sandbox: Sandbox) -> list[Action]:
    """Where the entry leaves a choice, this reads real files and makes the task's real repairs."""
    comparer, repairs = Comparer(sandbox), list(_repairs(workspace))
    paths = dict.fromkeys([workspace.layout.input, *workspace.code, *workspace.data])
    reads = [{"command": "read_file", "filepath": path} for path in paths]
    steps: list[Action] = []
    after_edits = 0
    for expected in entry.expected_actions:
        example = _example(expected)
        choices = [
            *repairs,
            *(example | read for read in reads if expected.function == "read_file"),
        ]
        steps.append(_first_match(expected, choices, comparer) or example)
        if steps[-1] in repairs:
            repairs.remove(steps[-1])
            after_edits = len(steps)
    if after_edits and entry.mode != "exact":
        steps[after_edits:after_edits] = repairs
    if entry.mode == "any_order":  # Nothing can follow it, wherever the entry lists it.
        steps.sort(key=lambda step: step.get("command") == "submit")
    return steps


def _first_match(
    expected: ExpectedAction, choices: Sequence[Action], comparer: Comparer
) -> Action | None:
    def matching() -> list[Action]:
        compared = ((c, comparer.compare(expected, from_actions([c])[0])) for c in choices)
        return [choice for choice, comparison in compared if comparison and comparison.credit == 1]

    found = matching()
    return next(iter(matching() if comparer.patterns.settle() else found), None)


def _repairs(workspace: Instance) -> Iterator[Action]:
    for before, after in pairwise([workspace.code, *workspace.solution().stages]):
        for path, text in after.items():
            if edit := edit_between(path, before.get(path), text):
                yield as_move(edit).fields


def _example(expected: ExpectedAction) -> Action:
    if expected.kind == SYMBOL_SEARCH:
        return {"answer": "\n".join(expected["search_results"])}
    if expected.kind == CODE_WRITING:
        return {"answer": f"```python\n{_code_for(expected)}\n```"}
    arguments = {name: example_of(wanted) for name, wanted in expected.wanted.items()}
    if (
        expected.function in NEWEST.actions
        and as_move(action := {**arguments, "command": expected.function}).fields == action
    ):
        return action
    return {"name": expected.function, "arguments": arguments}


def _code_for(expected: ExpectedAction) -> str:
    if error := expected.wanted_error:
        return f"raise Exception({error!r})"
    if "object_type" in expected:
        shown = expected.get("object_value_repr", "None")
        return f"x = type({expected['object_type']!r}, (), {{'__repr__': lambda _: {shown!r}}})()"
    source = _source(expected.get("py_object"))
    return f"{_MAKE_OBJECT if 'make(' in source else ''}x = {source}"


def _source(data: Any) -> str:
    """An expression that rebuilds plain data. Every name in the data stays inside a string."""
    if isinstance(data, list):
        return f"[{', '.join(map(_source, data))}]"
    if not isinstance(data, dict):
        return f"float({str(data)!r})" if isinstance(data, float) else repr(data)
    if data.keys() in ({"py/tuple"}, {"py/set"}):
        [(tag, items)] = data.items()
        return f"{tag.removeprefix('py/')}({_source(items)})"
    fields = (f"{key!r}: {_source(item)}" for key, item in data.items() if key != "py/object")
    source = f"{{{', '.join(fields)}}}"
    return f"make({str(data['py/object'])!r}, {source})" if "py/object" in data else source


def actions_for(entries: Sequence[Entry], task_id: str, seed: int) -> list[Action]:
    """The entry that is being played, else the one for this task and seed, else the only one."""
    on_task = [entry for entry in entries if entry.task_id == task_id]
    fitting = [
        *(entry for entry in entries if entry.id == task_id),
        *(entry for entry in on_task if entry.seed == seed),
        *(entry for entry in on_task if entry.seed is None),
        *(entries if len(entries) == 1 else ()),
    ]
    if not fitting:
        raise AgentError(f"The script has no entry for {task_id} at seed {seed}.")
    try:
        return script_of(fitting[0])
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
