"""The tools that a model is offered for an entry with no workspace."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from curator_tui.chat import TOOL_SCHEMAS
from curator_tui.kinds.eval_sets.entry import Entry
from curator_tui.kinds.eval_sets.values import alternatives

_JSON_TYPES = {
    str: "string",
    bool: "boolean",
    int: "integer",
    float: "number",
    list: "array",
    dict: "object",
    type(None): "null",
}


def inferred_tools(entries: Sequence[Entry]) -> list[dict[str, Any]]:
    """A tool for each function that any entry expects.

    Every entry gets them all, and they hold no expected value, so they give no answer away.
    """
    calls: defaultdict[str, list[dict[str, Any]]] = defaultdict(list)
    for name, arguments in _expected_calls(entries):
        calls[name].append(arguments)
    expected = (action for entry in entries for action in entry.expected_actions)
    ours = TOOL_SCHEMAS if any(action.kind == "command" for action in expected) else ()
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
            values[name] += [operand for _, operand in alternatives(wanted)]
    return {
        "type": "object",
        "properties": {name: _schema(values[name]) for name in sorted(values)},
        "required": [name for name in sorted(values) if all(name in call for call in calls)],
    }


def _schema(values: Sequence[Any]) -> dict[str, Any]:
    types = {_JSON_TYPES[type(value)] for value in values}
    names = sorted(types - {"integer"} if "number" in types else types)
    schema: dict[str, Any] = {"type": names[0] if len(names) == 1 else names} if names else {}
    if "array" in types:  # Some providers refuse an array that does not describe its items.
        schema["items"] = _schema([i for value in values if isinstance(value, list) for i in value])
    return schema
