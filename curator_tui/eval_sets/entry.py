"""One entry of an eval set, and how its fields are found in a user's record."""

import hashlib
import json
import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, ConfigDict, Field, SkipValidation, StrictStr

from curator_tui.base.errors import InputError
from curator_tui.core.schema import Call, Strict
from curator_tui.data import parse_json, validated
from curator_tui.eval_sets.expected import (
    FUNCTION_CALL,
    ExpectedAction,
    parse_arguments,
    parse_expected,
)

FORMAT = 1
_MAX_EXPECTED_ACTIONS = 1000

Mode = Literal["any_order", "in_order", "exact"]

_TITLE_CHARS = 60


def plain_name(name: Any) -> Any:
    """`Expected Actions` and `in-order` as `expected_actions` and `in_order`."""
    return re.sub(r"[\s-]+", "_", name.strip().lower()) if isinstance(name, str) else name


def _mode(given: Any) -> Any:
    return "exact" if plain_name(given) == "exact_sequence" else plain_name(given)


def _label(given: Any) -> Any:
    return str(given).strip() if type(given) in (int, str) else given


_Label = Annotated[str, BeforeValidator(_label), Field(max_length=200)]


class Entry(Strict):
    """Instructions, and the actions that they should lead to."""

    model_config = ConfigDict(arbitrary_types_allowed=True)

    id: _Label = ""
    """The set's own, or else one made from the instructions, task and seed."""
    title: _Label = ""
    instructions: StrictStr
    task_id: _Label | None = None
    """The task whose workspace the entry is played in."""
    seed: int | None = Field(default=None, ge=0)
    """Fixes that workspace. Without it, the seed that is played decides."""
    mode: Annotated[Mode, BeforeValidator(_mode)] = "any_order"
    tools: list[dict[str, Any]] | None = None
    """What a model is offered where there is no workspace, in OpenAI's form."""
    input_function: Call | None = None
    """The call that a tool set's entry is about."""
    expected_actions: SkipValidation[list[ExpectedAction]]

    @property
    def heading(self) -> str:
        first = self.instructions.strip().splitlines()[0].lstrip("# ")
        return self.title or first[:_TITLE_CHARS].rstrip() + "…" * (len(first) > _TITLE_CHARS)

    @property
    def default_id(self) -> str:
        """The same in every format, and after the expected actions are corrected."""
        words = self.instructions.split()
        digest = hashlib.sha256(json.dumps([words, self.task_id, self.seed]).encode()).hexdigest()
        slug = re.findall(r"[a-z0-9]+", " ".join(words[:8]).lower())[:3]
        return f"{'_'.join(slug)[:30] or 'entry'}_{digest[:8]}"

    def as_record(self) -> dict[str, Any]:
        """The flat form, which loads as this entry again. Defaults are left out."""
        implied = {"expected_actions", "id"} if self.id == self.default_id else {"expected_actions"}
        record = self.model_dump(exclude_defaults=True, exclude=implied)
        return {**record, "expected_actions": self.expected_actions}


def parse_entry(given: dict[str, Any]) -> Entry:
    """`given` holds an entry's own fields and no others."""
    fields = dict(given)
    if "input_function" in fields:
        call = fields["input_function"] = _input_function(fields["input_function"])
        arguments = json.dumps(call.arguments, ensure_ascii=False)
        request = f"Call {call.name} with {arguments}. Answer with its results, one a line."
        fields.setdefault("instructions", request)
    if "tools" in fields:
        fields["tools"] = _tools(fields["tools"])
    entry = validated(Entry, fields)
    if not entry.instructions.strip():
        raise InputError("instructions: is empty")
    if entry.id == entry.task_id:
        raise InputError("id: must differ from task_id, or the entry would hide its task")
    return entry.model_copy(update={"expected_actions": _actions(entry.expected_actions)})


def _actions(given: Any) -> list[ExpectedAction]:
    if not isinstance(given, list):
        raise InputError("expected_actions: must be a list")
    if len(given) > _MAX_EXPECTED_ACTIONS:
        raise InputError(
            f"expected_actions: is over the limit of {_MAX_EXPECTED_ACTIONS:,} actions"
        )
    return [parse_expected(item, f"expected_actions[{n}]") for n, item in enumerate(given)]


def _input_function(given: Any) -> Call:
    if not isinstance(given, dict) or not isinstance(given.get("name"), str):
        raise InputError("input_function: must be an object with a name")
    arguments = parse_arguments(given.get("arguments", {}), "input_function.arguments")
    return Call(name=given["name"], arguments=arguments)


def _tools(given: Any) -> list[dict[str, Any]]:
    if not isinstance(given, list):
        raise InputError("tools: must be a list")
    tools = []
    for index, tool in enumerate(given):
        function = tool.get("function", tool) if isinstance(tool, dict) else None
        if not isinstance(function, dict) or not isinstance(function.get("name"), str):
            raise InputError(f"tools[{index}]: must be an object with a name")
        if not isinstance(function.get("parameters", {}), dict):
            raise InputError(f"tools[{index}].parameters: must be a JSON Schema object")
        described = {key: value for key, value in function.items() if key != "type"}
        tools.append({"type": "function", "function": described})
    return tools


_ENTRY_FIELDS = tuple(Entry.model_fields)
_CALL_FIELDS = ("name", "arguments")
_FIELDS = ("entries", *_ENTRY_FIELDS, *_CALL_FIELDS)
_OTHER_NAMES = {"task": "task_id", "expected_action": "expected_actions"}
_JSON_CELLS = ("expected_actions", "tools", "input_function")


class FieldMap:
    """From each of our field names to a dotted path in the user's records."""

    def __init__(self, paths: Mapping[str, str], cells_hold_json: bool) -> None:
        if unknown := [name for name in paths if name not in _FIELDS]:
            cause = f"there is no field {unknown[0]!r}; use {', '.join(_FIELDS)}"
            raise InputError(cause, "field map")
        self.paths, self._cells_hold_json = dict(paths), cells_hold_json
        self.ignored: dict[str, None] = {}
        """The keys that meant nothing, in the order met."""
        self._claimed = {plain_name(path.partition(".")[0]) for path in paths.values()}

    def entry_fields(self, record: dict[str, Any]) -> dict[str, Any]:
        fields = {}
        for key, value in record.items():
            name = _OTHER_NAMES.get(plain_name(key), plain_name(key))
            if plain_name(key) in self._claimed or name == "format":
                continue
            if name not in _ENTRY_FIELDS:
                self.ignored[key] = None
            elif name in fields:
                raise InputError(f"{name}: is given twice")
            else:
                is_single = plain_name(key) == "expected_action" and _is_given(value)
                fields[name] = [self._decoded(name, value)] if is_single else value
        mapped = (name for name in self.paths if name in _ENTRY_FIELDS)
        fields |= {name: self.follow(name, record) for name in mapped}
        fields = {name: self._decoded(name, v) for name, v in fields.items() if _is_given(v)}
        if "name" in self.paths and isinstance(calls := fields.get("expected_actions"), list):
            fields["expected_actions"] = [self._function_call(call) for call in calls]
        return fields

    def follow(self, name: str, record: Any) -> Any:
        """The value at the field's path."""
        path = self.paths.get(name, name)
        value = record
        for part in [path] if isinstance(record, dict) and path in record else path.split("."):
            value = self._decoded(name, value, force=True)
            children = dict(enumerate(value)) if isinstance(value, list) else value
            keys = children if isinstance(children, dict) else ()
            found = [key for key in keys if plain_name(str(key)) == plain_name(part)]
            if not found:
                raise InputError(f"{name}: there is nothing at {path!r}")
            value = children[found[0]]
        return value

    def _function_call(self, call: Any) -> dict[str, Any]:
        has_arguments = "arguments" in self.paths or (
            isinstance(call, dict) and "arguments" in call
        )
        names = _CALL_FIELDS if has_arguments else ("name",)
        return {"type": FUNCTION_CALL, **{name: self.follow(name, call) for name in names}}

    def _decoded(self, name: str, value: Any, force: bool = False) -> Any:
        if not (
            self._cells_hold_json and isinstance(value, str) and (force or name in _JSON_CELLS)
        ):
            return value
        try:
            return parse_json(value)
        except InputError as error:
            advice = "; it has curly quotes, where JSON needs straight ones" * ("“" in value)
            raise InputError(f"{name}: {error.cause}{advice}") from None


def _is_given(value: Any) -> bool:
    """An empty cell is a field that was left out."""
    return value is not None and not (isinstance(value, str) and not value.strip())
