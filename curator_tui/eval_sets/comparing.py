"""Compare one expected action with one that was taken.

Users' regular expressions and the code in a reply run in the sandbox, where they can be stopped.
"""

import json
import posixpath
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from curator_tui.base.errors import InputError, SandboxError
from curator_tui.core.schema import Strict
from curator_tui.data import parse_json, validated
from curator_tui.data.content import Content
from curator_tui.eval_sets.expected import (
    CODE_WRITING,
    SYMBOL_SEARCH,
    ExpectedAction,
    alternatives,
    brief,
    describe_wanted,
    is_optional,
    nested_parts,
    parts_of,
    same_data,
    satisfies,
    split_results,
    unmet_parts,
)
from curator_tui.eval_sets.transcripts import Taken
from curator_tui.sandbox.job import Job, Limits, Sandbox

PATTERN_SECONDS = 5.0

_SEARCH_SCRIPT = """\
import json, re
pattern, texts = json.load(open("question.json"))
json.dump([bool(re.search(pattern, text)) for text in texts], open("found.json", "w"))
"""
_MAX_VALUE_BYTES = 4 << 20
_TOP_RESULTS = 20
_NEAR_CREDIT = 0.5
_LEAD_IN_CHARS = 20


class Patterns:
    """Answers in two rounds, so that each pattern costs one run however many texts it meets.

    `search` notes a question that it cannot answer yet and says no; `settle` answers all of those.
    """

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._found: dict[tuple[str, str], bool] = {}
        self._asked: defaultdict[str, set[str]] = defaultdict(set)
        self.too_slow: list[str] = []
        """The patterns that were stopped. They match nothing."""

    def search(self, pattern: str, text: str) -> bool:
        if (pattern, text) not in self._found and pattern not in self.too_slow:
            self._asked[pattern].add(text)
        return self._found.get((pattern, text), False)

    def settle(self) -> bool:
        """True if anything had been asked, so that the questions are worth putting again."""
        asked, self._asked = self._asked, defaultdict(set)
        for pattern, texts in asked.items():
            self._answer(pattern, sorted(texts))
        return bool(asked)

    def _answer(self, pattern: str, texts: list[str]) -> None:
        question = json.dumps([pattern, texts])
        files = {"search.py": Content.of(_SEARCH_SCRIPT), "question.json": Content.of(question)}
        job = Job(files, "search.py", ("found.json",), Limits(seconds=PATTERN_SECONDS))
        run = self._sandbox.run(job)
        if run.ending in ("timed_out", "out_of_memory"):
            self.too_slow.append(pattern)
            return
        if not run.succeeded:
            raise SandboxError(f"A pattern could not be tried: {run.explanation or run.stderr}")
        answers = json.loads(run.files["found.json"].read())
        self._found |= {(pattern, text): found for text, found in zip(texts, answers, strict=True)}


class Value(Strict):
    """What a block left in `x`, or why it left nothing."""

    value: Any = None
    type: str = ""
    repr: str = ""
    error: str | None = None
    timed_out: bool = False


def _run_snippet(code: str, sandbox: Sandbox) -> Value:
    probe = Path(__file__).with_name("probe.py").read_bytes()
    files = {"probe.py": Content(probe), "snippet.py": Content(code.encode(errors="replace"))}
    run = sandbox.run(Job(files, "probe.py", ("x.json",)))
    result = run.files.get("x.json")
    if not run.succeeded or result is None:
        cause = run.explanation or "it stopped before x could be read"
        return Value(error=cause.rstrip("."), timed_out=run.ending == "timed_out")
    if result.size > _MAX_VALUE_BYTES:
        return Value(error=f"x is over the limit of {_MAX_VALUE_BYTES:,} bytes")
    try:
        return validated(Value, parse_json(result.read().decode(errors="replace")))
    except InputError as error:
        return Value(error=f"x could not be read: {error.cause}")


def comparable(data: Any) -> Any:
    """The data with each set in one order, and each class under its name alone."""
    if isinstance(data, list):
        return [comparable(item) for item in data]
    if not isinstance(data, dict):
        return data
    fields = {key: comparable(item) for key, item in data.items()}
    if isinstance(fields.get("py/object"), str):
        fields["py/object"] = fields["py/object"].rpartition(".")[2]
    if isinstance(fields.get("py/set"), list):
        fields["py/set"].sort(key=lambda item: json.dumps(item, sort_keys=True))
    return fields


@dataclass(frozen=True)
class ActionMatch:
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

    def compare(self, expected: ExpectedAction, taken: Taken) -> ActionMatch | None:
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
            return ActionMatch(
                (f"{field} is {taken.name}, not {expected.function}",), related=False
            )
        if taken.invalid:
            return ActionMatch(("its arguments are not valid",))
        return ActionMatch(tuple(self._arguments(expected, taken.arguments)))

    def _arguments(self, expected: ExpectedAction, given: dict[str, Any]) -> Iterator[str]:
        for name, wanted in expected.wanted.items():
            if name not in given:
                yield from () if is_optional(wanted) else [f"{name} is missing"]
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
        if len(tests) == 1 and tests[0][0] == "nested" and type(value) is type(tests[0][1]):
            key = unmet_parts(value, tests[0][1], self.patterns.search)[0]
            place = f"{name}.{key}" if isinstance(key, str) else f"{name}[{key}]"
            given, parts = parts_of(value), nested_parts(tests[0][1])
            if key in given and key in parts:
                return self._mismatch(place, given[key], parts[key])
            return f"{place} is {'missing' if key in parts else 'not expected'}"
        return f"{name} is {brief(value)}, not {describe_wanted(wanted)}"

    def _code(self, expected: ExpectedAction, code: str) -> ActionMatch:
        if code not in self.values:
            self.values[code] = _run_snippet(code, self._sandbox)
        return ActionMatch(tuple(_value_differences(expected, self.values[code])))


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


def _search(expected: ExpectedAction, taken: Taken) -> ActionMatch:
    if taken.kind == "call" and taken.arguments["query"] != expected["query"]:
        difference = _contrast("query", taken.arguments["query"], expected["query"])
        return ActionMatch((difference,), related=False)
    if taken.text is None:
        return ActionMatch(("it has no search_results",), related=False)
    found, wanted = _results(taken.text)[:_TOP_RESULTS], expected["search_results"][:1]
    if found[:1] == wanted:
        return ActionMatch()
    if wanted and wanted[0] in found:
        rank = found.index(wanted[0]) + 1
        return ActionMatch((f"search_results has {brief(wanted[0])} in place {rank}",), near=True)
    first, right = (brief(items[0]) if items else "nothing" for items in (found, wanted))
    return ActionMatch((f"search_results begins with {first}, not {right}",))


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
