"""A curation task as the engine sees it: its folder's contents, and its instance at a seed."""

import os
import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, cached_property, partial
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from curator_tui.base.errors import InputError
from curator_tui.core.schema import Grade, Layout
from curator_tui.core.task import Attempt, Code, Repair, Solution, TaskInfo
from curator_tui.curation.folder import Plugins, hash_folder, read_code
from curator_tui.curation.grading import (
    Damage,
    Grader,
    Judgement,
    declared_damage,
    found_damage,
    is_same_program,
    judge,
    run_code,
    score_judgement,
    score_untouched,
)
from curator_tui.curation.parts import Part, generated_part, stored_part
from curator_tui.curation.progress import find_repairs
from curator_tui.curation.released import released_archives, unpack
from curator_tui.curation.spec import (
    BUILT_IN_CLASSES,
    Fault,
    NearMiss,
    apply_changes,
    choose_faults,
    read_spec,
)
from curator_tui.data import read_text
from curator_tui.data.content import Content
from curator_tui.sandbox.job import Job, RunResult, Sandbox
from curator_tui.toolkit.cases import Trial
from curator_tui.toolkit.rng import Rng

_PLACEHOLDER = re.compile(r"\{\{(\w+)\}\}")
_COMPLAINT = re.compile(r"\A.*\{\{symptoms\}\}\s*(?=## Contract)|\{\{symptoms\}\}", re.DOTALL)


class FaultWords(NamedTuple):
    """What a task's author wrote about one fault."""

    symptom: str
    hint: str
    subject: str
    """Words that the rule which it breaks is likely to hold."""
    rule: str = ""
    """The paragraph of the contract that holds that rule, where it is known."""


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

    @property
    def contract(self) -> str:
        """The objective, without its account of what is wrong."""
        return _COMPLAINT.sub("", self.objective)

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

    def words_on(self, name: str) -> FaultWords:
        fault = next(fault for fault in self.spec.faults if fault.name == name)
        classes = " ".join(self.spec.classes.get(broken, "") for broken in fault.breaks[:3])
        # The last hints of a task with one fault are about that fault.
        own = self.spec.hints[1:] if len(self.spec.faults) == 1 else ()
        hint = fault.hint or "\n".join(hint for hint in own if "{{" not in hint)
        return FaultWords(fault.symptom.strip(), hint.strip(), f"{name} {classes}")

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
            seed = seed if self.spec.data_seed is None else self.spec.data_seed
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


class CurationInstance:
    tools = None
    _found_damage: Damage | None = None

    def __init__(self, definition: Definition, seed: int, planted: Sequence[str]) -> None:
        self.definition, self.seed, self.planted = definition, seed, tuple(planted)
        self.visible = definition.part(seed, hidden=False)
        self.objective = self._write_objective()

    @cached_property
    def hidden(self) -> Part:
        return self.definition.part(self.seed, hidden=True)

    @cached_property
    def hints(self) -> Sequence[str]:
        filled = (self._fill(hint, "task.toml").strip() for hint in self.definition.spec.hints)
        return tuple(filter(None, filled))

    @property
    def faults(self) -> tuple[str, ...]:
        return self.planted

    @property
    def layout(self) -> Layout:
        return self.definition.layout

    @property
    def code(self) -> Code:
        return self.definition.code_with(self.planted)

    @property
    def data(self) -> Mapping[str, Content]:
        return self.visible.files

    def job(self, code: Code) -> Job:
        return self.definition.spec.job(code, self.data)

    def run(self, code: Code, sandbox: Sandbox) -> RunResult:
        return run_code(self.visible, code, sandbox)

    def judge(self, code: Code, sandbox: Sandbox, *, hidden: bool = True) -> Judgement:
        self.definition.load_grader()  # One that does not load is no fault of the player's.
        part = self.hidden if hidden else self.visible
        return judge(code, sandbox, part, self.visible, self.definition.grader)

    def grade(self, attempt: Attempt, sandbox: Sandbox) -> Grade:
        spec, damage = self.definition.spec, self.damage(sandbox)
        if self.planted and attempt.code == self.code:
            return score_untouched(spec, self.planted, damage)
        grade = score_judgement(spec, self.planted, self.judge(attempt.code, sandbox), damage)
        # On a seed that `task check` never saw, a fault may spare a class that it names.
        if 0 < grade.score < 1 and is_same_program(attempt.code, self.code):
            return score_untouched(spec, self.planted, damage)
        return grade

    def damage(self, sandbox: Sandbox) -> Damage:
        """What the planted faults break. They are run only if one of them does not say."""
        spec = self.definition.spec
        if all(fault.breaks for fault in spec.faults if fault.name in self.planted):
            return declared_damage(spec, self.planted)
        if self._found_damage is None:
            alone = [self.judge(self.definition.code_with([n]), sandbox) for n in self.planted]
            together = self.judge(self.code, sandbox) if len(alone) > 1 else alone[0]
            self._found_damage = found_damage(together, alone)
        return self._found_damage

    def solution(self) -> Solution:
        left = [self.planted[repaired + 1 :] for repaired in range(len(self.planted))]
        return Solution(stages=[self.definition.code_with(faults) for faults in left or [()]])

    def repairs(self, sandbox: Sandbox) -> list[Repair]:
        return find_repairs(self.visible, self.planted, self.definition.code_with, sandbox)

    @cached_property
    def _values(self) -> dict[str, object]:
        faults = [fault for fault in self.definition.spec.faults if fault.name in self.planted]
        symptoms = dict.fromkeys(fault.symptom.strip() for fault in faults if fault.symptom)
        return {
            **(self.visible.dataset.settings if self.definition.is_generated else {}),
            "symptoms": "\n".join(f"- {symptom}" for symptom in symptoms),
            "fault_hints": " ".join(fault.hint.strip() for fault in faults if fault.hint),
        }

    def _write_objective(self) -> str:
        template = self.definition.objective
        if self._values["symptoms"] and "{{symptoms}}" not in template:
            template = template.rstrip() + "\n\n## Symptoms\n\n{{symptoms}}"
        return self._fill(template, "objective.md").strip()

    def _fill(self, template: str, file: str) -> str:
        def value(found: re.Match[str]) -> str:
            if found[1] in self._values:
                return str(self._values[found[1]])
            if not self.definition.is_generated:  # It has no settings, so these are plain braces.
                return found[0]
            cause = f"{found[0]} is not in the settings of the generator's Dataset"
            raise InputError(cause, self.definition.folder / file)

        return _PLACEHOLDER.sub(value, template)


class CurationTask:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.address = folder
        """What `curation.load_task` makes this task from."""
        self.definition = Definition(folder)
        spec = self.spec = self.definition.spec
        self.info = TaskInfo(
            folder.name,
            "curation",
            spec.title,
            spec.difficulty,
            spec.version,
            spec.limits.steps,
            packages=spec.packages,
        )

    @cached_property
    def content_hash(self) -> str:
        return hash_folder(self.folder)

    @cached_property
    def released(self) -> dict[str, Callable[[], "CurationTask"]]:
        archives = released_archives(self.folder)
        return {key: partial(_load_released, path) for key, path in archives.items()}

    def at(self, seed: int) -> "CurationTask":
        """The task whose `spec` and `definition` hold for this seed. Only a family's differ."""
        return self

    def instance(self, seed: int, faults: Collection[str] | None = None) -> CurationInstance:
        """With `faults`, plant those instead of the ones that the seed picks."""
        if faults is None:
            return CurationInstance(self.definition, seed, choose_faults(self.spec, seed))
        names = [fault.name for fault in self.spec.faults]
        if unknown := [name for name in faults if name not in names]:
            raise InputError(f"has no fault {unknown[0]!r}", self.definition.spec_path)
        return CurationInstance(self.definition, seed, [name for name in names if name in faults])


@cache
def _load_released(archive: Path) -> CurationTask:
    return CurationTask(unpack(archive))


def load_task(folder: Path) -> CurationTask:
    """Read `task.toml` and nothing else. The task's id is the folder's name."""
    return CurationTask(Path(os.path.abspath(folder)))  # noqa: PTH100 - a link keeps its own name.
