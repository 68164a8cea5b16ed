"""An expected action: one of the five commands, a function call, written code or a search."""

import re
from collections.abc import Callable, Collection
from typing import Any, cast

from curator_tui.errors import InputError
from curator_tui.kinds.eval_sets.values import (
    MATCHERS,
    alternatives,
    brief,
    check_matcher,
    describe_wanted,
)
from curator_tui.readers import parse_json
from curator_tui.schema import COMMANDS, DataCuratorAction

FUNCTION_CALL = "OpenAIFunctionCallAction"
CODE_WRITING = "CodeWritingAction"
SYMBOL_SEARCH = "SymbolSearchAction"

_Fields = dict[str, Any]


class ExpectedAction(dict[str, Any]):
    """The action's checked fields. Each can be read as a key or as an attribute."""

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        raise AttributeError(f"this action has no field {name!r}")

    @property
    def kind(self) -> str:
        """`command`, or the action's `type`."""
        return cast(str, self.get("type", "command"))

    @property
    def function(self) -> str | None:
        """The command or function to call, if it is a call."""
        return self.get("command") or self.get("name")

    @property
    def wanted(self) -> _Fields:
        """What each named argument of the call must be."""
        if self.kind == "command":
            return {name: value for name, value in self.items() if name != "command"}
        return cast(_Fields, self.get("arguments", {}))

    def describe(self) -> str:
        if self.kind == SYMBOL_SEARCH:
            results = self["search_results"]
            found = brief(results[0]) if results else "nothing"
            return f"a search for {brief(self['query'])} that finds {found}"
        if self.kind != CODE_WRITING:
            arguments = (f"{name}={describe_wanted(value)}" for name, value in self.wanted.items())
            return f"{self.function}({', '.join(arguments)})"
        if "object_type" in self:
            return f"code that leaves a {self['object_type']} in x"
        if error := self.wanted_error:
            return f"code that fails with {brief(error)}"
        return f"code that leaves {brief(self.get('py_object'))} in x"

    @property
    def wanted_error(self) -> str | None:
        """Code is expected to fail only where an error is given in place of a value."""
        error = self.get("error")
        return error if self.get("py_object") is None and error != "None" else None


def parse_expected(given: Any, place: str) -> ExpectedAction:
    if not isinstance(given, dict):
        raise InputError(f'{place}: must be an object, such as {{"command": "submit"}}')
    if "type" not in given:
        return ExpectedAction(_command(given, place))
    parse = _PARSERS.get(str(given["type"]))
    if parse is None:
        known = ", ".join(_PARSERS)
        raise InputError(f"{place}.type: unknown action type {brief(given['type'])}; use {known}")
    return ExpectedAction(parse(given, place))


def parse_arguments(given: Any, place: str) -> _Fields:
    """An object, which may be written as a JSON string."""
    try:
        arguments = parse_json(given.strip() or "{}") if isinstance(given, str) else given
    except InputError as error:
        raise InputError(f"{place}: {error.cause}") from None
    if not isinstance(arguments, dict):
        raise InputError(f"{place}: must be an object")
    return arguments


def split_results(text: str) -> list[str]:
    """Search results, written one a line or with commas between them."""
    parts = text.splitlines() if "\n" in text.strip() else text.split(",")
    return [part.strip() for part in parts if part.strip()]


def _command(given: _Fields, place: str) -> _Fields:
    if "command" not in given:
        raise InputError(f"{place}: needs a command or a type")
    if given["command"] not in COMMANDS:
        cause = f"unknown command {brief(given['command'])}; use one of {', '.join(COMMANDS)}"
        raise InputError(f"{place}.command: {cause}")
    _refuse_unknown(given, DataCuratorAction.model_fields, place)
    fields = {name: value for name, value in given.items() if value is not None}
    return {name: _command_field(name, value, f"{place}.{name}") for name, value in fields.items()}


def _command_field(name: str, value: Any, place: str) -> Any:
    wanted = {"one_of": value} if isinstance(value, list) else value
    if name == "start_line":
        wanted = _with_numbers(wanted)
    check_matcher(wanted, place)
    kind, words = (int, "a whole number") if name == "start_line" else (str, "text")
    if any(test == "exact" and type(operand) is not kind for test, operand in alternatives(wanted)):
        raise InputError(
            f"{place}: must be {words}, or an object with one of {', '.join(MATCHERS)}"
        )
    return wanted


def _with_numbers(wanted: Any) -> Any:
    """XML has only text and some writers only floats, so `"2"` and `2.0` stand for 2."""
    if isinstance(wanted, float) and wanted.is_integer():
        return int(wanted)
    if isinstance(wanted, dict) and isinstance(wanted.get("one_of"), list):
        return {**wanted, "one_of": [_with_numbers(option) for option in wanted["one_of"]]}
    return int(wanted) if isinstance(wanted, str) and re.fullmatch(r"\d{1,18}", wanted) else wanted


def _function_call(given: _Fields, place: str) -> _Fields:
    _refuse_unknown(given, ("type", "name", "arguments"), place)
    if not _text(given, "name", place).strip():
        raise InputError(f"{place}.name: is empty")
    if "arguments" not in given:
        return given
    arguments = parse_arguments(given["arguments"], f"{place}.arguments")
    for name, wanted in arguments.items():
        check_matcher(wanted, f"{place}.arguments.{name}")
    return {**given, "arguments": arguments}


def _code_writing(given: _Fields, place: str) -> _Fields:
    texts = ("error", "object_type", "object_value_repr")
    _refuse_unknown(given, ("type", "py_object", *texts), place)
    if "py_object" not in given and not (given.get("error") or given.get("object_type")):
        raise InputError(f"{place}.py_object: is missing")
    for name in texts:
        if name in given and (name != "error" or given[name] is not None):
            _text(given, name, place)
    return given


def _symbol_search(given: _Fields, place: str) -> _Fields:
    _refuse_unknown(given, ("type", "query", "search_results"), place)
    _text(given, "query", place)
    results = given.get("search_results")
    if isinstance(results, str):
        results = split_results(results)
    if not isinstance(results, list) or not all(isinstance(item, str) for item in results):
        raise InputError(f"{place}.search_results: must be text or a list of texts")
    return {**given, "search_results": results}


def _text(given: _Fields, name: str, place: str) -> str:
    if not isinstance(value := given.get(name), str):
        raise InputError(f"{place}.{name}: {'must be text' if name in given else 'is missing'}")
    return value


def _refuse_unknown(given: _Fields, known: Collection[str], place: str) -> None:
    # A misspelt field that was passed over would match anything.
    if unknown := [name for name in given if name not in known]:
        raise InputError(f"{place}.{unknown[0]:.80}: unknown key; use {', '.join(known)}")


_PARSERS: dict[str, Callable[[_Fields, str], _Fields]] = {
    FUNCTION_CALL: _function_call,
    CODE_WRITING: _code_writing,
    SYMBOL_SEARCH: _symbol_search,
}
