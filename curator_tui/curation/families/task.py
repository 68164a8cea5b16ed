"""A family's tasks as the engine sees them: each size with its test twin, and one stage alone."""

import hashlib
import os
from collections.abc import Callable, Collection
from functools import cache, cached_property, lru_cache, partial
from pathlib import Path

from curator_tui.base.errors import InputError, require_extra
from curator_tui.core.task import TaskInfo
from curator_tui.curation.families.composer import Composition, compose, compose_stage
from curator_tui.curation.families.library import SPEC_FILE, Family
from curator_tui.curation.families.plan import SIZES
from curator_tui.curation.released import released_archives, unpack
from curator_tui.curation.task import CurationInstance, CurationTask


class FamilyTask(CurationTask):
    """It has a `definition` and a `spec` only `at` a seed."""

    def __init__(
        self,
        family: Family,
        info: TaskInfo,
        address: Path,
        make: Callable[[int], Composition],
    ) -> None:
        self.family, self.folder, self.info, self.address = family, family.folder, info, address
        self.make = make

    @cached_property
    def content_hash(self) -> str:
        return self._hash_in(self.family.content_hash)

    @cached_property
    def released(self) -> dict[str, Callable[[], CurationTask]]:
        archives = released_archives(self.folder).items()
        return {self._hash_in(key): partial(self._load_released, path) for key, path in archives}

    def _hash_in(self, family_hash: str) -> str:
        name = self.address.relative_to(self.folder).as_posix()
        return hashlib.sha256(f"{family_hash}/{name}".encode()).hexdigest()

    def _load_released(self, archive: Path) -> CurationTask:
        if task := load_address(_unpacked(archive) / self.address.name):
            return task
        raise InputError(f"has no task {self.info.id}", archive)

    def at(self, seed: int) -> CurationTask:
        return _at(self, seed)

    def instance(self, seed: int, faults: Collection[str] | None = None) -> CurationInstance:
        return self.at(seed).instance(seed, faults)


class _ComposedTask(CurationTask):
    def __init__(self, task: FamilyTask, seed: int) -> None:
        require_extra("data", *task.info.packages)
        self.folder, self.info, self.address = task.folder, task.info, task.address
        self.content_hash = task.content_hash
        self.definition = task.make(seed)
        self.spec = self.definition.spec


# Episodes of one seed come in a row, as in a trainer's group, and share one composition.
_at = lru_cache(maxsize=4)(_ComposedTask)
_unpacked = cache(unpack)


def is_family(folder: Path) -> bool:
    return (folder / SPEC_FILE).is_file()


def load_family(folder: Path) -> list[FamilyTask]:
    """Read `family.toml` and nothing else. Ids begin with the folder's name."""
    family = Family(Path(os.path.abspath(folder)))  # noqa: PTH100 - a link keeps its own name.
    spec, name = family.spec, family.folder.name
    tasks = []
    for size_name, steps in spec.steps.items():
        for suffix, remark in (("", ""), ("_test", ", held out")):
            info = TaskInfo(
                id=f"{name}_{size_name}{suffix}",
                kind="curation",
                title=f"{spec.title} ({size_name}{remark})",
                difficulty=SIZES[size_name].difficulty,
                version=spec.version,
                step_budget=steps,
                family=name,
                split="test" if suffix else "train",
                packages=spec.packages,
            )
            make = partial(compose, info, family, SIZES[size_name])
            tasks.append(FamilyTask(family, info, family.folder / f"{size_name}{suffix}", make))
    return tasks


def stage_task(family: Family, file: str) -> FamilyTask:
    """The task that `task check` and `task debug` make of `stages/NAME` or `quirks/NAME`."""
    spec, name = family.spec, family.folder.name
    info = TaskInfo(
        id=f"{name}_{Path(file).name}",
        kind="curation",
        title=f"{spec.title}: {file}.py",
        difficulty="easy",
        version=spec.version,
        step_budget=min(spec.steps.values()),
        family=name,
        packages=spec.packages,
    )

    def make(seed: int) -> Composition:
        return compose_stage(info, family, family.stage_of(file), seed)

    return FamilyTask(family, info, family.folder / f"{file}.py", make)


def tasks_at(path: Path) -> list[FamilyTask]:
    """What an author means by a path: a stage's file, or a family with each of its stages."""
    if is_family(path):
        tasks = load_family(path)
        return [*(stage_task(tasks[0].family, file) for file in tasks[0].family.files), *tasks]
    return [task] if path.suffix == ".py" and (task := load_address(path)) else []


def load_address(address: Path) -> FamilyTask | None:
    """The task at `FAMILY/small_test` or `FAMILY/stages/NAME.py`; None for any other path."""
    address = Path(os.path.abspath(address))  # noqa: PTH100
    if address.suffix == ".py" and is_family(address.parent.parent):
        family, file = Family(address.parent.parent), f"{address.parent.name}/{address.stem}"
        if file not in family.files:
            raise InputError("is not a file of the family's stages/ or quirks/", address)
        return stage_task(family, file)
    tasks = load_family(address.parent) if is_family(address.parent) else []
    return next((task for task in tasks if task.address == address), None)
