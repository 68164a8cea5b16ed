"""Find an entry's fields in a record that names or nests them in its own way."""

from collections.abc import Mapping
from typing import Any

from curator_tui.errors import InputError
from curator_tui.kinds.eval_sets.entry import Entry, plain_name
from curator_tui.kinds.eval_sets.expected import FUNCTION_CALL
from curator_tui.readers import parse_json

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
