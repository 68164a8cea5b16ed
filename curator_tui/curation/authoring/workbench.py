"""The state behind `task debug`: a task that is being edited, and its results class by class."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from curator_tui.base.errors import InputError
from curator_tui.core.schema import Grade
from curator_tui.core.task import Code, TaskInfo
from curator_tui.curation import CurationTask, load_task
from curator_tui.curation.authoring.check_runner import TaskReport, check_tasks
from curator_tui.curation.comparison import Difference
from curator_tui.curation.folder import files_under
from curator_tui.curation.grading import score_judgement
from curator_tui.curation.parts import Part
from curator_tui.curation.spec import NearMiss
from curator_tui.curation.task import CurationInstance
from curator_tui.sandbox import RunResult, Sandbox


@dataclass(frozen=True)
class ClassResult:
    name: str
    description: str
    passed: bool
    broken_at_start: bool
    cases: int
    differences: Sequence[Difference]
    """Each has `case.row`, `case.expected` and `actual`. A verdict of `grade.py` may have none."""


@dataclass(frozen=True)
class Inspection:
    grade: Grade
    run: RunResult
    classes: Sequence[ClassResult]
    grader_error: str = ""


class _NearMissInstance(CurationInstance):
    def __init__(self, task: CurationTask, seed: int, near_miss: NearMiss) -> None:
        super().__init__(task.definition, seed, ())
        self._code = task.definition.code_of(near_miss)

    @property
    def code(self) -> Code:
        return self._code


@dataclass(frozen=True)
class Variant:
    """A `Task` that starts from chosen faults or from a near miss, so a session can play it."""

    task: CurationTask
    faults: Sequence[str] | None = None
    """None plants what the seed picks; an empty list gives the correct code."""
    near_miss: str | None = None
    """Applied to the correct code, in place of any faults."""

    @property
    def info(self) -> TaskInfo:
        return self.task.info

    @property
    def content_hash(self) -> str:
        return self.task.content_hash

    def instance(self, seed: int) -> CurationInstance:
        if self.near_miss is None:
            return self.task.instance(seed, self.faults)
        for near_miss in self.task.spec.near_misses:
            if near_miss.name == self.near_miss:
                return _NearMissInstance(self.task, seed, near_miss)
        raise InputError(f"has no near miss {self.near_miss!r}", self.task.definition.spec_path)


class Workbench:
    """A task folder that is being edited. Faults and near misses are listed in `task.spec`."""

    def __init__(self, folder: Path, seed: int = 0) -> None:
        self._loaded = load_task(folder)
        self._stamps = _stamps(self._loaded.folder)
        self.turn_to(seed)

    def turn_to(self, seed: int) -> None:
        """Make `task` the one of this seed. A family composes it, which takes a moment."""
        self.task, self._seed = self._loaded.at(seed), seed

    def reload_if_changed(self) -> bool:
        """Load the task again if a file changed. If that fails, it raises and keeps the old one."""
        stamps = _stamps(self.task.folder)
        if stamps == self._stamps:
            return False
        self._stamps = stamps
        task = _load_whole(self.task.address, self._seed)
        if self._stamps is not stamps:  # A later edit has overtaken this one, in another thread.
            return False
        self._loaded = task
        self.turn_to(self._seed)
        return True

    def variant(self, faults: Sequence[str] | None = None, near_miss: str | None = None) -> Variant:
        return Variant(self.task, faults, near_miss)

    def check(self, seeds: Sequence[int], workers: int = 1) -> TaskReport:
        """The named checks of `check_runner.CHECKS`, on the files as they are now."""
        (report,) = check_tasks([load_task(self.task.address)], seeds, workers)
        return report


def inspect(
    instance: CurationInstance, code: Code, sandbox: Sandbox, *, hidden: bool = True
) -> Inspection:
    """Run code, even untouched code, and compare its rows with the expected ones by class."""
    spec = instance.definition.spec
    judgement = instance.judge(code, sandbox, hidden=hidden)
    trial = judgement.trial
    damage = instance.damage(sandbox)
    broken = damage.classes
    sizes = Counter(case.name for case in trial.dataset.cases)
    differences = _one_for_each_row(trial.comparison.differences) if has_answers(trial.part) else []
    classes = []
    for name, description in spec.all_classes.items():
        passed = name not in judgement.failed
        found = [] if passed else [d for d in differences if d.name == name]
        classes.append(ClassResult(name, description, passed, name in broken, sizes[name], found))
    grade = score_judgement(spec, instance.planted, judgement, damage)
    return Inspection(grade, trial.result, classes, judgement.grader_error)


def has_answers(part: Part) -> bool:
    """False when `grade.py` alone knows a right output, so that rows cannot be compared."""
    return any(part.expected.values())


def is_misplaced(difference: Difference) -> bool:
    """The row was wanted, but in another file."""
    case = difference.case
    return difference.problem == "not dropped" and case is not None and case.expected is not None


def _one_for_each_row(differences: Sequence[Difference]) -> list[Difference]:
    """A row in the wrong file is also missing from the right one. List it only once."""
    moved = {id(found.case) for found in differences if is_misplaced(found)}
    return [d for d in differences if d.problem != "missing" or id(d.case) not in moved]


def _load_whole(address: Path, seed: int) -> CurationTask:
    """Read every file now. Read on first use, a later edit might have broken it."""
    task = load_task(address)
    instance = task.instance(seed)
    _ = instance.code, instance.visible.dataset, instance.hidden.dataset, task.content_hash
    instance.definition.load_grader()
    return task


def _stamps(folder: Path) -> dict[str, tuple[int, int]]:
    stamps = {}
    for name, path in files_under(folder).items():
        with suppress(OSError):  # An editor may be replacing it just now.
            status = path.stat()
            stamps[name] = (status.st_mtime_ns, status.st_size)
    return stamps
