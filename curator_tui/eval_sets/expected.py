"""Expected actions (a command, a function call, written code or a search) and their matchers."""

import json
import re
import warnings
from collections.abc import Callable, Collection
from typing import Any, cast

from curator_tui.base.errors import InputError
from curator_tui.core.actions import NEWEST, DataCuratorAction
from curator_tui.data import parse_json

MATCHERS = ("exact", "one_of", "contains", "pattern", "optional")
_MAX_PATTERN_CHARS = 1000

Search = Callable[[str, str], bool]
"""Whether a pattern occurs in a text."""

_BRIEF_CHARS = 60
FUNCTION_CALL = "OpenAIFunctionCallAction"
CODE_WRITING = "CodeWritingAction"
SYMBOL_SEARCH = "SymbolSearchAction"

_Fields = dict[str, Any]


def matcher_of(wanted: Any) -> tuple[str, Any]:
    """The kind of test and its operand.

    A one-key object names its kind. Any other value is `exact`, or `nested` if it holds a matcher.
    """
    if isinstance(wanted, dict) and len(wanted) == 1 and (kind := next(iter(wanted))) in MATCHERS:
        return kind, wanted[kind]
    has_matcher = any(_is_matcher(part) for part in parts_of(wanted).values())
    return "nested" if has_matcher else "exact", wanted


def parts_of(value: Any) -> dict[Any, Any]:
    """An object's fields, or a list's items by position."""
    if isinstance(value, list):
        return dict(enumerate(value))
    return value if isinstance(value, dict) else {}


def nested_parts(wanted: Any) -> dict[Any, Any]:
    """What each part must be. One such as `{"pattern": "*.py"}` is no matcher, but plain data."""
    return {k: v if _is_matcher(v) else {"exact": v} for k, v in parts_of(wanted).items()}


def _is_matcher(wanted: Any) -> bool:
    """Whether it is a well-formed matcher, or holds one."""
    kind, operand = matcher_of(wanted)
    if operand is wanted:
        return kind == "nested"
    try:
        check_matcher(wanted, "")
    except InputError:
        return False
    return True


def literal(value: Any) -> Any:
    """What to write so that this very value is expected."""
    kind, operand = matcher_of(value)
    return value if kind == "exact" and operand is value else {"exact": value}


def alternatives(wanted: Any) -> list[tuple[str, Any]]:
    """Each test that would do for a value that is given, with every `one_of` spelled out."""
    kind, operand = matcher_of(wanted)
    if kind not in ("one_of", "optional"):
        return [(kind, operand)]
    options = operand if kind == "one_of" else [operand]
    return [test for option in options for test in alternatives(option)]


def is_optional(wanted: Any) -> bool:
    """As in BFCL, an empty text among the choices means that it may be left out."""
    kind, operand = matcher_of(wanted)
    return kind == "optional" or (
        kind == "one_of" and any(o == "" or is_optional(o) for o in operand)
    )


def example_of(wanted: Any) -> Any:
    """A value that matches. A pattern stands for itself, which is right only for plain text."""
    kind, operand = min(alternatives(wanted), key=lambda test: test[0] == "pattern")
    if kind != "nested":
        return operand
    parts = {key: example_of(part) for key, part in nested_parts(operand).items()}
    return parts if isinstance(operand, dict) else list(parts.values())


def check_matcher(wanted: Any, place: str) -> None:
    kind, operand = matcher_of(wanted)
    if kind == "one_of":
        if not isinstance(operand, list) or not operand:
            raise InputError(f"{place}.one_of: must be a list of one or more values")
        for index, option in enumerate(operand):
            check_matcher(option, f"{place}.one_of[{index}]")
    elif kind == "optional":
        check_matcher(operand, f"{place}.optional")
    elif kind in ("contains", "pattern") and not isinstance(operand, str):
        raise InputError(f"{place}.{kind}: must be text")
    elif kind == "pattern":
        _check_pattern(operand, f"{place}.pattern")


def satisfies(value: Any, wanted: Any, search: Search) -> bool:
    def passes(kind: str, operand: Any) -> bool:
        if kind == "exact" or (kind == "nested" and same_data(value, operand)):
            return same_data(value, operand)
        if kind == "nested":
            return type(value) is type(operand) and not unmet_parts(value, operand, search)
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        return operand in text if kind == "contains" else search(operand, text)

    # Sets that were written before `optional` and nested matchers mean those objects literally.
    is_literal = matcher_of(wanted)[0] == "optional" and same_data(value, wanted)
    return is_literal or any(passes(*test) for test in alternatives(wanted))


def unmet_parts(value: Any, wanted: Any, search: Search) -> list[Any]:
    """The keys or positions that are missing, wrong or not expected."""
    given, parts = parts_of(value), nested_parts(wanted)
    return [
        key
        for key, part in parts.items()
        if not (satisfies(given[key], part, search) if key in given else is_optional(part))
    ] + [key for key in given if key not in parts]


def same_data(first: Any, second: Any) -> bool:
    """Equality as JSON has it: 1 is 1.0, but true is not 1."""
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(same_data(first[k], second[k]) for k in first)
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(same_data, first, second))
    return isinstance(first, bool) == isinstance(second, bool) and bool(first == second)


def describe_wanted(wanted: Any) -> str:
    def describe(kind: str, operand: Any) -> str:
        if kind == "pattern":
            return f"text matching /{operand}/"
        return f"text containing {brief(operand)}" if kind == "contains" else brief(operand)

    words = [describe(*test) for test in alternatives(wanted)]
    return " or ".join(words + ["left out"] * is_optional(wanted))


def brief(value: Any, start: int = 0) -> str:
    """A value as short JSON. A text is shown from `start` on."""
    if isinstance(value, str):
        end = start + _BRIEF_CHARS
        part = "…" * (start > 0) + value[start:end] + "…" * (len(value) > end)
        return json.dumps(part, ensure_ascii=False)
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _BRIEF_CHARS else f"{text[:_BRIEF_CHARS]}…"


def _check_pattern(pattern: str, place: str) -> None:
    if len(pattern) > _MAX_PATTERN_CHARS:
        raise InputError(f"{place}: is over the limit of {_MAX_PATTERN_CHARS:,} characters")
    try:
        with warnings.catch_warnings(action="ignore"):
            re.compile(pattern)
    except (re.error, OverflowError, RecursionError, ValueError) as error:
        raise InputError(f"{place}: not a valid regular expression: {error}") from None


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
    if str(given["command"]) not in NEWEST.actions:
        known = ", ".join(NEWEST.actions)
        cause = f"unknown command {brief(given['command'])}; use one of {known}"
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
    values = (operand for test, operand in alternatives(wanted) if test in ("exact", "nested"))
    if any(type(value) is not kind for value in values):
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
