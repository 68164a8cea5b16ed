"""The visible or the hidden part of a task: its files, and the cases that judge a run on them."""

import json
from collections.abc import Callable, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.curation.folder import files_under
from curator_tui.curation.outputs import is_packed_name, render_output
from curator_tui.curation.spec import Spec, inside_workspace
from curator_tui.data import read_json_lines
from curator_tui.data.content import Content
from curator_tui.data.formats import pack
from curator_tui.data.shards import find_data
from curator_tui.toolkit.cases import Case, Dataset
from curator_tui.toolkit.files import json_lines

_SMALL_FILE_BYTES = 1 << 20


class Part:
    """The data files of a run, with the cases that say what its output must be."""

    def __init__(
        self,
        spec: Spec,
        files: Mapping[str, Content],
        load: Callable[[], Dataset],
        lines: Mapping[int, str] | None = None,
    ) -> None:
        self.spec, self.files, self._load = spec, files, load
        self._lines = lines or {}
        """The JSON of each input row by its `id()`, so that a kept row is encoded only once."""

    @cached_property
    def dataset(self) -> Dataset:
        return self._load()

    @cached_property
    def expected(self) -> dict[str, list[Any]]:
        """The right rows of each output file."""
        main = self.spec.files.output
        rows: dict[str, list[Any]] = {main: []}
        for case in self.dataset.cases:
            found = rows.setdefault(case.file, []) if case.file else rows[main]
            if case.expected is not None:
                found.append(case.expected)
        return rows

    def expected_jsonl(self, file: str) -> bytes:
        rows, known = self.expected[file], self._lines
        fresh = iter(json_lines([row for row in rows if id(row) not in known]))
        return _encode("\n".join([*(known.get(id(row)) or next(fresh) for row in rows), ""]))


def generated_part(spec: Spec, dataset: object) -> Part:
    """A part from a generator. A data set that does not fit raises `ValueError` or `TypeError`."""
    if not isinstance(dataset, Dataset):
        raise TypeError(f"expected a Dataset, not {type(dataset).__name__}")
    _check_cases(spec, dataset)
    files = {inside_workspace(name): _content(name, value) for name, value in dataset.files.items()}
    if find_data(files, spec.files.input):
        return Part(spec, files, lambda: dataset)
    rows = [case.row for case in dataset.cases if case.row is not None]
    values = [row for row in rows if not isinstance(row, (str, bytes))]
    encoded = json_lines(values)
    lines = dict(zip(map(id, values), encoded, strict=True))
    if len(values) == len(rows):
        data = _encode("\n".join([*encoded, ""]))
    else:
        pieces = [lines[id(row)] + "\n" if id(row) in lines else row for row in rows]
        data = b"".join(piece if isinstance(piece, bytes) else _encode(piece) for piece in pieces)
    if spec.files.input.endswith("/"):
        raise ValueError(f"Dataset.files must hold the shards of {spec.files.input}")
    data = pack(spec.files.input, data, rows)
    return Part(spec, {spec.files.input: Content(data), **files}, lambda: dataset, lines)


def stored_part(spec: Spec, folder: Path, name: str) -> Part:
    """A fixed data set. Its large files stay on disk, and its cases are read only for grading."""
    data = folder / "data" / name
    files = {file: _stored(path) for file, path in files_under(data).items()}
    if not find_data(files, spec.files.input):
        cause = "is missing; a task needs generate.py or a fixed data set"
        raise InputError(cause, data / spec.files.input)
    return Part(spec, files, lambda: _read_cases(spec, folder / "cases" / f"{name}.jsonl"))


def _stored(path: Path) -> Content:
    """A small file is copied into each run, so a pipeline may overwrite it."""
    try:
        return Content(path.read_bytes() if path.stat().st_size <= _SMALL_FILE_BYTES else path)
    except OSError as error:
        raise InputError(f"cannot be read: {error.strerror}", path) from None


def _read_cases(spec: Spec, path: Path) -> Dataset:
    cases = []
    for line, fields in read_json_lines(path):
        try:
            cases.append(Case(**fields))
        except TypeError:
            cause = "a case has a name, and may have a row, expected, file and key"
            raise InputError(cause, path, line) from None
        try:
            json_lines([cases[-1].expected])
        except ValueError:
            raise InputError("expected: NaN and infinity are not JSON", path, line) from None
    dataset = Dataset(cases)
    try:
        _check_cases(spec, dataset)
    except (ValueError, TypeError) as error:
        raise InputError(str(error), path) from None
    return dataset


def _check_cases(spec: Spec, dataset: Dataset) -> None:
    if not isinstance(dataset.cases, list | tuple) or set(map(type, dataset.cases)) - {Case}:
        raise TypeError("Dataset.cases must be a list of Case; arrange() flattens inner lists")
    if unknown := {case.name for case in dataset.cases} - spec.classes.keys():
        raise ValueError(f"the class {min(unknown)!r} is not under [classes] in task.toml")
    outputs = (spec.files.output, *spec.files.other_outputs)
    for file in {case.file for case in dataset.cases if case.file}:
        if not any(fnmatchcase(file, pattern) for pattern in outputs):
            raise ValueError(f"{file!r} is not in files.other_outputs of task.toml")


def _content(name: str, value: object) -> Content:
    if isinstance(value, bytes):
        return Content(value)
    if isinstance(value, str):
        return Content(pack(name, _encode(value)))
    if is_packed_name(name) and isinstance(value, list):
        return Content(pack(name, _encode(render_output(name, value)), value))
    return Content(pack(name, _encode(json.dumps(value, indent=2, ensure_ascii=False) + "\n")))


def _encode(text: str) -> bytes:
    # A lone surrogate becomes its escape, which is how JSON writes one.
    return text.encode(errors="backslashreplace")
