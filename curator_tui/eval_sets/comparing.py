"""One expected action against one that was taken."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.data import parse_json
from curator_tui.eval_sets.expected import (
    CODE_WRITING,
    SYMBOL_SEARCH,
    ExpectedAction,
    alternatives,
    brief,
    describe_wanted,
    same_data,
    satisfies,
    split_results,
)
from curator_tui.eval_sets.sandboxed import Patterns, Value, comparable, run_snippet
from curator_tui.eval_sets.transcripts import Taken
from curator_tui.sandbox.job import Sandbox

_TOP_RESULTS = 20
_NEAR_CREDIT = 0.5

_LEAD_IN_CHARS = 20


@dataclass(frozen=True)
class Comparison:
    differences: tuple[str, ...] = ()
    """A phrase for each field that differs."""
    near: bool = False
    """A search found the right result, but not first."""
    related: bool = True
    """It is the same command or function."""

    @property
    def credit(self) -> float:
        return _NEAR_CREDIT if self.near else float(not self.differences)


class Comparer:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self.patterns = Patterns(sandbox)
        self.values: dict[str, Value] = {}
        """What each block of code gave."""

    def compare(self, expected: ExpectedAction, taken: Taken) -> Comparison | None:
        """None when they are not the same sort of thing."""
        if expected.kind == CODE_WRITING:
            return self._code(expected, taken.text or "") if taken.kind == "code" else None
        if expected.kind == SYMBOL_SEARCH:
            is_search = taken.kind == "answer" or "query" in taken.arguments
            return _search(expected, taken) if is_search else None
        if taken.kind != "call":
            return None
        if taken.name != expected.function:
            field = "command" if expected.kind == "command" else "name"
            return Comparison((f"{field} is {taken.name}, not {expected.function}",), related=False)
        if taken.invalid:
            return Comparison(("its arguments are not valid",))
        return Comparison(tuple(self._arguments(expected, taken.arguments)))

    def _arguments(self, expected: ExpectedAction, given: dict[str, Any]) -> Iterator[str]:
        for name, wanted in expected.wanted.items():
            if name not in given:
                yield f"{name} is missing"
                continue
            forms = [given[name]]
            if expected.kind == "command" and name == "filepath" and isinstance(given[name], str):
                forms.append(posixpath.normpath(given[name].replace("\\", "/")))
            if not any(satisfies(form, wanted, self.patterns.search) for form in forms):
                yield self._mismatch(name, given[name], wanted)
        if "arguments" in expected:
            yield from (f"{name} is not expected" for name in given if name not in expected.wanted)

    def _mismatch(self, name: str, value: Any, wanted: Any) -> str:
        tests = alternatives(wanted)
        for kind, operand in tests:
            if kind == "pattern" and operand in self.patterns.too_slow:
                return f"{name} was not checked, as the pattern /{operand:.60}/ took too long"
        if len(tests) == 1 and tests[0][0] == "exact":
            return _contrast(name, value, tests[0][1])
        return f"{name} is {brief(value)}, not {describe_wanted(wanted)}"

    def _code(self, expected: ExpectedAction, code: str) -> Comparison:
        if code not in self.values:
            self.values[code] = run_snippet(code, self._sandbox)
        return Comparison(tuple(_value_differences(expected, self.values[code])))


def _value_differences(expected: ExpectedAction, got: Value) -> Iterator[str]:
    if wanted_error := expected.wanted_error:
        if wanted_error not in (got.error or ""):
            yield _contrast("error", got.error, wanted_error)
    elif got.error is not None:
        yield f"the code failed: {got.error:.200}"
    elif "object_type" in expected:
        # Old sets write "None" where any value of the type will do.
        wanted_repr = expected.get("object_value_repr", "None")
        if got.type != expected["object_type"]:
            yield _contrast("the type of x", got.type, expected["object_type"])
        elif wanted_repr not in ("None", got.repr):
            yield _contrast("repr(x)", got.repr, wanted_repr)
    elif not same_data(
        value := comparable(got.value), wanted := comparable(expected.get("py_object"))
    ):
        yield _contrast("x", value, wanted)


def _search(expected: ExpectedAction, taken: Taken) -> Comparison:
    if taken.kind == "call" and taken.arguments["query"] != expected["query"]:
        difference = _contrast("query", taken.arguments["query"], expected["query"])
        return Comparison((difference,), related=False)
    if taken.text is None:
        return Comparison(("it has no search_results",), related=False)
    found, wanted = _results(taken.text)[:_TOP_RESULTS], expected["search_results"][:1]
    if found[:1] == wanted:
        return Comparison()
    if wanted and wanted[0] in found:
        rank = found.index(wanted[0]) + 1
        return Comparison((f"search_results has {brief(wanted[0])} in place {rank}",), near=True)
    first, right = (brief(items[0]) if items else "nothing" for items in (found, wanted))
    return Comparison((f"search_results begins with {first}, not {right}",))


def _results(text: str) -> list[str]:
    with suppress(InputError):
        if isinstance(items := parse_json(text), list):
            return [str(item) for item in items]
    return split_results(text)


def _contrast(name: str, value: Any, wanted: Any) -> str:
    """Long texts are shown from just before the place where they part."""
    start = 0
    if isinstance(value, str) and isinstance(wanted, str):
        differing = (n for n, (a, b) in enumerate(zip(value, wanted, strict=False)) if a != b)
        shared = next(differing, min(len(value), len(wanted)))
        start = shared - _LEAD_IN_CHARS if shared > 2 * _LEAD_IN_CHARS else 0
    return f"{name} is {brief(value, start)}, not {brief(wanted, start)}"
