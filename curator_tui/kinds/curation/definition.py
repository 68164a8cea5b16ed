"""What a task's folder holds, each piece read when it is first needed."""

from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from types import MappingProxyType

from curator_tui.engine.task import Code
from curator_tui.errors import InputError
from curator_tui.kinds.curation.faults import apply_changes
from curator_tui.kinds.curation.folder import read_code
from curator_tui.kinds.curation.judging import Grader
from curator_tui.kinds.curation.parts import Part, generated_part, stored_part
from curator_tui.kinds.curation.plugins import Plugins
from curator_tui.kinds.curation.spec import BUILT_IN_CLASSES, Fault, NearMiss, read_spec
from curator_tui.readers import read_text
from curator_tui.schema import Layout
from curator_tui.toolkit.cases import Trial
from curator_tui.toolkit.rng import Rng


class Definition:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.spec_path = folder / "task.toml"
        self.spec = read_spec(self.spec_path)
        self._plugins = Plugins(folder)
        self._versions: dict[tuple[Fault | NearMiss, ...], Code] = {}
        self._stored: dict[str, Part] = {}

    @cached_property
    def layout(self) -> Layout:
        return self.spec.layout

    @cached_property
    def objective(self) -> str:
        return read_text(self.folder / "objective.md")

    @cached_property
    def is_generated(self) -> bool:
        return (self.folder / "generate.py").is_file()

    @cached_property
    def grader(self) -> Grader | None:
        return self._grade if (self.folder / "grade.py").is_file() else None

    def load_grader(self) -> None:
        """Read `grade.py` now, if there is one, and not at the first grade."""
        if self.grader:
            self._plugins.function("grade")

    @cached_property
    def correct_code(self) -> Code:
        code, files = read_code(self.folder / "code"), self.spec.files
        for key, names in (("entry", [files.entry]), ("locked", files.locked)):
            if missing := [name for name in names if name not in code]:
                raise InputError(f"files.{key}: there is no code/{missing[0]}", self.spec_path)
        return MappingProxyType(code)

    def code_with(self, faults: Collection[str]) -> Code:
        """The correct code with these faults planted."""
        return self._changed(tuple(fault for fault in self.spec.faults if fault.name in faults))

    def code_of(self, near_miss: NearMiss) -> Code:
        return self._changed((near_miss,))

    def _changed(self, changes: tuple[Fault | NearMiss, ...]) -> Code:
        if (code := self._versions.get(changes)) is None:
            code = MappingProxyType(apply_changes(self.correct_code, changes, self.spec_path))
            self._versions[changes] = code
        return code

    def part(self, seed: int, *, hidden: bool) -> Part:
        name = "hidden" if hidden else "visible"
        if self.is_generated:
            dataset = self._plugins.call("generate", Rng(seed, name), hidden)
            with self._plugins.blamed("generate"):
                return generated_part(self.spec, dataset)
        if name not in self._stored:
            self._stored[name] = stored_part(self.spec, self.folder, name)
        return self._stored[name]

    def _grade(self, trial: Trial) -> Mapping[str, bool]:
        verdicts = self._plugins.call("grade", trial)
        if not isinstance(verdicts, Mapping):
            cause = "grade() must return a dict of class names and booleans"
        elif unknown := verdicts.keys() - {*self.spec.classes, *BUILT_IN_CLASSES}:
            cause = f"the class {next(iter(unknown))!r} is not under [classes] in task.toml"
        else:
            return verdicts
        raise InputError(cause, self.folder / "grade.py")
