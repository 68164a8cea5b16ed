"""Problem files, in Composer's eight-field format or in HumanEval's five-field one."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from curator_tui.base.errors import InputError
from curator_tui.data import SizeTally, read_records

Language = Literal["python", "javascript", "c++", "c"]
Pair = tuple[str, str]
"""A call's arguments and its right result, as source text."""

_MAX_PROBLEMS = 1_000_000
_MAX_VALUES = 10_000_000
_LANGUAGES: dict[str, Language] = {
    **dict.fromkeys(("python", "python3", "py"), "python"),
    **dict.fromkeys(("javascript", "js", "node"), "javascript"),
    **dict.fromkeys(("c++", "cpp"), "c++"),
    "c": "c",
}
_SURROGATE = re.compile("[\ud800-\udfff]")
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


def load_problems(path: Path) -> list[Problem]:
    """Every problem, in the file's order. There is at least one, and no id is repeated."""
    problems: list[Problem] = []
    lines: dict[str, int] = {}
    for line, row in read_records(path, SizeTally(path, _MAX_VALUES)):
        try:
            problem = _problem(row, f"{path}:{line}")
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
    return isinstance(row, dict) and len(marks & row.keys()) >= 2


def task_id_of(row: object) -> str:
    """The id in a problem or a sample. Some files number their problems."""
    if not isinstance(row, dict):
        raise InputError("each row must be an object")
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
        raise InputError(f"{name}: must be text, not {json.dumps(value):.40}")
    return value


def _problem(row: Any, place: str) -> Problem:
    task_id, prompt = task_id_of(row), text_field(row, "prompt")
    entry_point, language = text_field(row, "entry_point").strip(), _language(row)
    if not _NAME.fullmatch(entry_point):
        raise InputError(f"entry_point: {entry_point!r:.100} is not the name of a function")
    solution, test = text_field(row, "canonical_solution", ""), text_field(row, "test", "")
    inputs, outputs = _texts(row, "test_inputs"), _texts(row, "test_outputs")
    if not test.strip():
        test = ""
        if not inputs:
            raise InputError("test: is missing or empty, and there are no test_inputs either")
        if len(inputs) != len(outputs):
            raise InputError(f"there are {len(inputs)} test_inputs but {len(outputs)} test_outputs")
    if any(map(_SURROGATE.search, (prompt, solution, test, *inputs, *outputs))):
        raise InputError("its code holds a lone surrogate, which no source file can")
    if _lacks_line_end(prompt, solution):
        prompt += "\n"
    return Problem(task_id, prompt, entry_point, solution, test, inputs, outputs, language, place)


def _lacks_line_end(prompt: str, solution: str) -> bool:
    """A prompt may also stop in the middle of a line on purpose, as after `return`."""
    last_line = prompt.rpartition("\n")[2]
    if not solution:
        return last_line.rstrip().endswith(('"""', "'''"))
    return bool(last_line) and solution.startswith(("  ", "\t"))


def _language(row: Mapping[str, Any]) -> Language:
    name = text_field(row, "language", "").strip().lower() or "python"
    if name not in _LANGUAGES:
        raise InputError(f"language: {name!r:.40} is not python, javascript, c++ or c")
    return _LANGUAGES[name]


def _texts(row: Mapping[str, Any], name: str) -> tuple[str, ...]:
    values = [] if row.get(name) is None else row[name]
    if not (isinstance(values, list) and all(isinstance(value, str) for value in values)):
        raise InputError(f"{name}: must be a list of texts")
    return tuple(values)
