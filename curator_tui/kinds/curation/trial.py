"""One run of some code on one part of a task."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from curator_tui.content import Content
from curator_tui.engine.task import Code
from curator_tui.kinds.curation.comparison import Comparison, compare
from curator_tui.kinds.curation.outputs import Unreadable, parse_output
from curator_tui.kinds.curation.parts import Part, generated_part
from curator_tui.kinds.curation.spec import BUILT_IN_CLASSES
from curator_tui.sandbox.job import Job, RunResult, Sandbox
from curator_tui.toolkit.cases import Dataset


def run_code(
    part: Part,
    code: Code,
    sandbox: Sandbox,
    *,
    collect_all: bool = False,
    meanwhile: Callable[[], object] | None = None,
) -> RunResult:
    spec = part.spec
    files = {name: Content.of(text) for name, text in code.items()} | dict(part.files)
    collect = ("*",) if collect_all else (spec.files.output, *spec.files.other_outputs)
    limits = spec.run_limits
    return sandbox.run(
        Job(files, spec.files.entry, collect, limits, spec.packages, meanwhile=meanwhile)
    )


@dataclass
class Runner:
    """Runs one attempt as often as a grader asks, and remembers how each run ended."""

    code: Code
    sandbox: Sandbox
    collect_all: bool

    def __post_init__(self) -> None:
        self.results: list[RunResult] = []

    def run(self, part: Part) -> "CodeTrial":
        result = run_code(part, self.code, self.sandbox, collect_all=self.collect_all)
        self.results.append(result)
        return CodeTrial(self, part, result)


@dataclass
class CodeTrial:
    """The toolkit's `Trial`."""

    runner: Runner
    part: Part
    result: RunResult

    @property
    def dataset(self) -> Dataset:
        return self.part.dataset

    @property
    def succeeded(self) -> bool:
        return self.result.succeeded

    @cached_property
    def comparison(self) -> Comparison:
        return compare(self.part, self.result.files)

    @cached_property
    def verdicts(self) -> Mapping[str, bool]:
        names = [*dict.fromkeys(case.name for case in self.dataset.cases), *BUILT_IN_CLASSES]
        failed = self.comparison.failed if self.succeeded else set(names)
        known = self.part.spec.all_classes
        return {name: name not in failed for name in names if name in known}

    @cached_property
    def files(self) -> Mapping[str, bytes]:
        return {name: content.read() for name, content in self._left().items()}

    def rows(self, file: str | None = None) -> list[Any]:
        return [row for row in self.parsed(file) if not isinstance(row, Unreadable)]

    def parsed(self, file: str | None = None) -> list[Any]:
        name = file or self.part.spec.files.output
        return parse_output(name, self.result.files.get(name))

    def run(self, dataset: Dataset) -> "CodeTrial":
        return self.runner.run(generated_part(self.part.spec, dataset))

    def again(self) -> "CodeTrial":
        return self.runner.run(Part(self.part.spec, self._left(), lambda: self.dataset))

    def _left(self) -> dict[str, Content]:
        linked = {n: file for n, file in self.part.files.items() if isinstance(file.source, Path)}
        written = {
            name: content
            for name, content in self.result.files.items()
            if name not in self.runner.code and "__pycache__" not in name
        }
        return written | linked
