"""Problems, and the layouts in which they are published.

HumanEval's layout is our own, and HumanEvalPack and Composer's files are in it too. MBPP, MultiPL-E
and EvalPlus each have an adapter that rewrites a row into it.
"""

import ast
import builtins
import json
import re
import textwrap
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from curator_tui.base.errors import InputError, Source
from curator_tui.code_eval.source import asserted_pairs, compiles, definitions, parse
from curator_tui.data import SizeTally, parse_json, read_records

Language = Literal["python", "javascript", "c++", "c"]
_Row = dict[str, Any]

_MAX_PROBLEMS = 1_000_000
_MAX_VALUES = 10_000_000
_LANGUAGES: dict[str, Language] = {
    **dict.fromkeys(("python", "python3", "py"), "python"),
    **dict.fromkeys(("javascript", "js", "node"), "javascript"),
    **dict.fromkeys(("c++", "cpp"), "c++"),
    "c": "c",
}
_SURROGATE = re.compile("[\ud800-\udfff]")
_PYTHON_FUNCTION = re.compile(r"^(?:async +)?def\s+(\w+)", re.MULTILINE)
_JAVASCRIPT = re.compile(
    r"^(?:(?:async )?function\b[\s*]*[\w$]+ *\(|(?:const|let|var) [\w$]+ *=)|\bconsole\.assert\b",
    re.MULTILINE,
)
_C = re.compile(r"^#include *[<\"]|^int main *\(", re.MULTILINE)
_CPP = re.compile(r"\bstd::|^using namespace |^#include *<(?:\w+|bits/.*)>", re.MULTILINE)
_NAME = re.compile(r"(?:[^\W\d]|\$)[\w$]*")


@dataclass(frozen=True)
class Problem:
    task_id: str
    prompt: str
    """As the file has it, but for a final line feed that is added where the solution needs one."""
    entry_point: str
    canonical_solution: str = ""
    """Empty when the file has none."""
    test: str = ""
    """What decides a verdict. Where it is empty, the inputs and outputs do."""
    test_inputs: tuple[str, ...] = ()
    test_outputs: tuple[str, ...] = ()
    language: Language = "python"
    place: str = field(default="", compare=False)
    """Its file and line, for messages."""
    plus: str = ""
    """EvalPlus's inputs and tolerance, as JSON. Where there are any, they decide a verdict."""

    @property
    def closing(self) -> str:
        """The brace that ends the function, where MultiPL-E puts it at the start of the test."""
        return "\n}\n" if self.language != "python" and self.test.lstrip().startswith("}") else ""

    def fault(self, cause: str) -> InputError:
        return InputError(f"problem {self.task_id}: {cause}", self.place or None)


@dataclass(frozen=True)
class Outline:
    """The function under test, in a language with braces."""

    name: str
    """Not always `entry_point`: some public files give a helper's name there."""
    header: str
    prelude: str
    """What the prompt has before the function."""


@lru_cache(maxsize=2048)
def outline(problem: Problem) -> Outline:
    prompt = problem.prompt
    for each in definitions(prompt, problem.language):
        if each.is_open:
            return Outline(each.name, each.header, prompt[: each.start])
    for each in definitions(prompt + problem.canonical_solution, problem.language):
        if each.name == problem.entry_point:
            return Outline(each.name, each.header, prompt[: each.start])
    return Outline(problem.entry_point, "", prompt)


def load_problems(path: Path) -> list[Problem]:
    """Every problem, in the file's order. There is at least one, and no id is repeated."""
    return problems_from(read_records(path, SizeTally(path, _MAX_VALUES)), path)


def problems_from(rows: Iterable[tuple[int, Any]], path: Source) -> list[Problem]:
    problems: list[Problem] = []
    lines: dict[str, int] = {}
    for line, row in rows:
        try:
            problem = _problem(_adapted(row), f"{path}:{line}")
        except InputError as error:
            raise InputError(error.cause, path, line) from None
        if problem.task_id in lines:
            first = lines[problem.task_id]
            cause = f"task_id {problem.task_id!r:.100} is repeated; it was first on line {first}"
            raise InputError(cause, path, line)
        if len(problems) == _MAX_PROBLEMS:
            raise InputError(f"is over the limit of {_MAX_PROBLEMS:,} problems", path, line)
        lines[problem.task_id] = line
        problems.append(problem)
    if not problems:
        raise InputError("holds no problems", path)
    return problems


def is_problem_file(path: Path) -> bool:
    """Whether the first record is meant as a problem, even if a faulty one."""
    try:
        _, row = next(read_records(path), (0, None))
    except InputError:
        return False
    marks = {"prompt", "entry_point", "canonical_solution", "test", "test_inputs"}
    marks |= {"tests", "test_list", "code"}
    return isinstance(row, dict) and len(marks & row.keys()) >= 2


def task_id_of(row: object) -> str:
    """The id in a problem or a sample. Some files number their problems."""
    if not isinstance(row, dict):
        raise InputError("each row must be an object")
    if "task_id" not in row and "name" in row:  # MultiPL-E's word for it.
        row = {"task_id": row["name"]}
    if type(row.get("task_id")) is int:
        return str(row["task_id"])
    if not (task_id := text_field(row, "task_id")).strip():
        raise InputError("task_id: is empty")
    return task_id


def text_field(row: Mapping[str, Any], name: str, default: str | None = None) -> str:
    value = row.get(name)
    if value is None and default is not None:
        return default
    if name not in row:
        raise InputError(f"{name}: is missing; the row has {', '.join(row) or 'no keys':.200}")
    if not isinstance(value, str):
        raise InputError(f"{name}: must be text, not {json.dumps(value, default=str):.40}")
    return value


def _adapted(row: Any) -> _Row:
    task_id_of(row)  # It is an object, then.
    if row.get("test_list") is not None and "entry_point" not in row:
        row = _from_mbpp(row)
    elif "tests" in row and "test" not in row:
        row = _from_multipl_e(row)
    if row.get("assertion") and "test" not in row:  # MBPP+ keeps MBPP's test under this name.
        row = _with_examples(row | {"test": row["assertion"]}, text_field(row, "assertion"))
    return dict(row)


def _from_mbpp(row: _Row) -> _Row:
    """The prompt is the statement and the first assertion, as bigcode and EvalPlus have it."""
    statement = text_field(row, "text" if "text" in row else "prompt")
    code, assertions = text_field(row, "code", ""), text_list(row, "test_list")
    if not assertions:
        raise InputError("test_list: is empty")
    calls = (node for top in parse(assertions[0].strip()) for node in ast.walk(top))
    called = [n.func.id for n in calls if isinstance(n, ast.Call) and isinstance(n.func, ast.Name)]
    defined = _PYTHON_FUNCTION.findall(code)
    names = [name for name in called if (name in defined if code else not hasattr(builtins, name))]
    if not names:
        raise InputError("test_list: its first assertion calls no function that `code` defines")
    prompt = f'"""\n{statement}\n{assertions[0]}\n"""\n'
    if not compiles(prompt):  # It holds quotes or backslashes that a docstring cannot.
        prompt = textwrap.indent(f"{statement}\n{assertions[0]}\n", "# ")
    # The Hub's MBPP+ has this layout too, with its extra tests in `test`.
    checks = text_field(row, "test", "") or "\n".join(map(str.strip, assertions))
    set_up = [*text_list(row, "test_imports"), text_field(row, "test_setup_code", "")]
    fields = {"prompt": prompt, "entry_point": names[0], "canonical_solution": code}
    fields |= {"test": "\n".join([*set_up, checks]), "language": "python"}
    return _with_examples(row | fields, "\n".join(assertions))


def _with_examples(row: _Row, assertions: str) -> _Row:
    pairs = asserted_pairs(parse(assertions), text_field(row, "entry_point"))
    return row | {"test_inputs": [p[0] for p in pairs], "test_outputs": [p[1] for p in pairs]}


def _from_multipl_e(row: _Row) -> _Row:
    """The function under test is the one that the prompt ends in."""
    row = row | {"test": text_field(row, "tests")}
    prompt, language = text_field(row, "prompt"), _language(row)
    if language == "python":
        names = _PYTHON_FUNCTION.findall(prompt)
    else:
        names = [each.name for each in definitions(prompt, language) if each.is_open]
    if not names and "entry_point" not in row:
        raise InputError("prompt: does not end in the start of a function")
    return {"entry_point": names[-1] if names else ""} | row


def _plus(row: _Row) -> str:
    if row.get("plus_input") is None and row.get("base_input") is None:
        return ""
    if _language(row) != "python" or not row.get("canonical_solution"):
        raise InputError("plus_input: needs a canonical_solution in Python to give its results")
    plus: _Row = {"atol": row.get("atol") or 0}
    if type(plus["atol"]) not in (int, float):
        raise InputError("atol: must be a number")
    for name in ("base_input", "plus_input"):
        inputs = row.get(name) or []
        # Parquet has no column type for these, so they are stored there as JSON text.
        plus[name] = parse_json(inputs) if isinstance(inputs, str) else inputs
        if not (isinstance(plus[name], list) and all(type(each) is list for each in plus[name])):
            raise InputError(f"{name}: must be a list that holds each call's list of arguments")
    return json.dumps(plus) if plus["base_input"] or plus["plus_input"] else ""


def _problem(row: Any, place: str) -> Problem:
    task_id, prompt = task_id_of(row), text_field(row, "prompt")
    entry_point, language = text_field(row, "entry_point").strip(), _language(row)
    if not _NAME.fullmatch(entry_point):
        raise InputError(f"entry_point: {entry_point!r:.100} is not the name of a function")
    solution, test = text_field(row, "canonical_solution", ""), text_field(row, "test", "")
    inputs, outputs = text_list(row, "test_inputs"), text_list(row, "test_outputs")
    plus = _plus(row)
    if not test.strip():
        test = ""
        if not (inputs or plus):
            raise InputError("test: is missing or empty, and there are no test_inputs either")
        if len(inputs) != len(outputs):
            raise InputError(f"there are {len(inputs)} test_inputs but {len(outputs)} test_outputs")
    if any(map(_SURROGATE.search, (prompt, solution, test, *inputs, *outputs))):
        raise InputError("its code holds a lone surrogate, which no source file can")
    if _lacks_line_end(prompt, solution):
        prompt += "\n"
    code = (prompt, entry_point, solution, test, inputs, outputs)
    return Problem(task_id, *code, language, place, plus)


def _lacks_line_end(prompt: str, solution: str) -> bool:
    """A prompt may also stop in the middle of a line on purpose, as after `return`."""
    last_line = prompt.rpartition("\n")[2]
    if not solution:
        return last_line.rstrip().endswith(('"""', "'''"))
    return bool(last_line) and solution.startswith(("  ", "\t"))


def _language(row: Mapping[str, Any]) -> Language:
    name = text_field(row, "language", "").strip().lower() or _guess_language(row)
    if name not in _LANGUAGES:
        raise InputError(f"language: {name!r:.40} is not python, javascript, c++ or c")
    return _LANGUAGES[name]


def _guess_language(row: Mapping[str, Any]) -> Language:
    """What looks like none of the others is taken for Python, and is refused if it is not."""
    code = "\n".join(text_field(row, name, "") for name in ("prompt", "canonical_solution", "test"))
    if _PYTHON_FUNCTION.search(code):
        return "python"
    if _C.search(code):
        return "c++" if _CPP.search(code) or str(row.get("task_id")).startswith("CPP") else "c"
    return "javascript" if _JAVASCRIPT.search(code) else "python"


def text_list(row: Mapping[str, Any], name: str) -> tuple[str, ...]:
    values = [] if row.get(name) is None else row[name]
    if not (isinstance(values, list) and all(isinstance(value, str) for value in values)):
        raise InputError(f"{name}: must be a list of texts")
    return tuple(values)
