"""The study file: its schema, each participant's order of tasks, and an agent's episodes."""

import hashlib
import json
import math
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from curator_tui.base.errors import InputError, Source, UnknownTaskError
from curator_tui.core.actions import BASIC, command_set
from curator_tui.core.catalog import Catalog
from curator_tui.core.recording import Budgets, Labels, StudyTag
from curator_tui.core.schema import Strict
from curator_tui.core.task import Task
from curator_tui.data import read_toml, refuse_newer_format, validated
from curator_tui.runner.batch import EpisodeJob

_FORMAT = 2
_MAX_TASKS = 200
MAX_SEEDS = 1000
HELP_QUESTION = "ai_during_study"
"""The question of `study init` that asks whether a participant had help."""

_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Seed = Annotated[int, Field(ge=0, strict=True)]


class PinnedTask(Strict):
    id: _Words
    content_hash: Annotated[str, StringConstraints(pattern="^[0-9a-fA-F]{64}$", to_lower=True)]
    seeds: tuple[_Seed, ...] = Field(default=(0,), min_length=1, max_length=MAX_SEEDS)
    """An agent plays each. A person plays one, since the first would teach them the task."""

    @model_validator(mode="after")
    def _check_seeds(self) -> Self:
        if len(set(self.seeds)) < len(self.seeds):
            raise ValueError("a seed is listed twice")
        return self


class StudyBudgets(Strict):
    minutes: float | None = Field(default=None, gt=0, le=10_000, strict=True)
    """Active time for each task, for people and agents alike."""
    steps: int | None = Field(default=None, ge=1, strict=True)
    """Steps for each task. Without it, each task's own budget."""
    steps_bind_people: bool = False
    hints: bool = False


class Question(Strict):
    id: _Words
    text: _Words
    choices: tuple[_Words, ...] = ()
    """With none, the answer is a line of text."""
    when: Literal["before", "after"] = "before"


class Study(Strict):
    format: Literal[1, 2]
    name: Annotated[_Words, StringConstraints(max_length=80)]
    consent: _Words
    training_consent: _Words
    commands: str = Field(default=BASIC.name, exclude_if=lambda name: name == BASIC.name)
    """The set of commands, for people and agents alike."""
    budgets: StudyBudgets = StudyBudgets()
    practice: PinnedTask | None = None
    tasks: tuple[PinnedTask, ...] = Field(min_length=1, max_length=_MAX_TASKS)
    questions: tuple[Question, ...] = ()

    @field_validator("commands")
    @classmethod
    def _is_known(cls, name: str) -> str:
        return command_set(name).name

    @model_validator(mode="after")
    def _check_repeats(self) -> Self:
        if repeated := _repeated([task.id for task in self.pinned]):
            raise ValueError(f"the task {repeated} is listed twice; practice counts too")
        if repeated := _repeated([question.id for question in self.questions]):
            raise ValueError(f"two questions have the id {repeated}")
        return self

    @property
    def pinned(self) -> tuple[PinnedTask, ...]:
        return (self.practice, *self.tasks) if self.practice else self.tasks

    @property
    def content_hash(self) -> str:
        """A hash of the values, which ignores comments, line endings and keys at their default."""
        said = self.model_dump(mode="json", exclude_defaults=True)
        return hashlib.sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()

    @property
    def tag(self) -> StudyTag:
        return StudyTag(name=self.name, content_hash=self.content_hash)

    def differences(self, other: Self) -> list[str]:
        """The keys of the file in which two studies differ."""
        keys = [key for key, value in self if key != "budgets" and value != getattr(other, key)]
        return keys + [
            f"budgets.{key}" for key, value in self.budgets if value != getattr(other.budgets, key)
        ]

    def budgets_for(self, task: Task, *, person: bool) -> Budgets:
        chosen = self.budgets
        has_steps = chosen.steps_bind_people or not person
        return Budgets(
            steps=(chosen.steps or task.info.step_budget) if has_steps else None,
            seconds=chosen.minutes and chosen.minutes * 60,
            hints=chosen.hints,
        )


def load_study(path: Path) -> Study:
    values = read_toml(path)
    refuse_newer_format(values, _FORMAT, path)
    return validated(Study, values, path)


def pinned_tasks(study: Study, catalog: Catalog, source: Source | None = None) -> dict[str, Task]:
    """The study's tasks by id, each in the form that its hash pins. Raises if one is missing."""
    found = {}
    for pinned in study.pinned:
        try:
            found[pinned.id] = task = catalog.by_id(pinned.id, pinned.content_hash)
        except UnknownTaskError:
            cause = f"the study's task {pinned.id} is missing; add it with --tasks"
            raise InputError(cause, source) from None
        if task.content_hash != pinned.content_hash:
            cause = (
                f"the task {pinned.id} has changed since the study was written (it is "
                f"{task.content_hash[:8]}, and the study pins {pinned.content_hash[:8]}). "
                "Use the same version of curator-tui, and of the task, as the study's author"
            )
            raise InputError(cause, source)
        if missing := task.info.missing_packages:
            raise InputError(f"the task {pinned.id} needs {', '.join(missing)} installed", source)
    return found


def _repeated(names: list[str]) -> str | None:
    seen = set()
    for name in names:
        if name in seen:
            return name
        seen.add(name)
    return None


def order_count(tasks: int) -> int:
    """How many seats make one whole balanced set."""
    return tasks if tasks % 2 == 0 or tasks == 1 else 2 * tasks


def balanced_order(tasks: int, row: int) -> list[int]:
    """A row of a Williams square.

    Over all rows each task comes equally often at each place, and just after each other task.
    """
    first = [(place + 1) // 2 if place % 2 else -(place // 2) for place in range(tasks)]
    order = [(task + row) % tasks for task in first]
    return order[::-1] if row >= tasks else order


def assignment(study: Study, seat: int) -> list[tuple[str, int]]:
    """The task ids and seeds of a seat, counted from 1."""
    orders, before = order_count(len(study.tasks)), seat - 1
    lap, row = divmod(before, orders)
    chosen = []
    for index in balanced_order(len(study.tasks), row):
        task = study.tasks[index]
        # Seats take the seeds in turn. One is skipped before the pattern would repeat, so that
        # no order is tied to one seed. Format 1 has its own turns, which neighbours may share.
        skipped = before // math.lcm(orders, len(task.seeds))
        turn = row + lap if study.format == 1 else before + skipped
        chosen.append((task.id, task.seeds[(turn + index) % len(task.seeds)]))
    return chosen


def study_jobs(file: Path, catalog: Catalog, attempts: int = 1) -> list[EpisodeJob]:
    """Every scored task at every seed. There is no practice, as an agent remembers nothing."""
    study = load_study(file)
    tasks = pinned_tasks(study, catalog, file)
    # Consent protects people. Without it here, `export` would leave the agent's episodes out.
    tag = study.tag.model_copy(update={"training_consent": True})
    return [
        EpisodeJob(
            pinned.id,
            pinned.content_hash,
            seed,
            Labels(attempt=attempt, study=tag),
            study.budgets_for(tasks[pinned.id], person=False),
            commands=study.commands,
        )
        for pinned in study.tasks
        for seed in pinned.seeds
        for attempt in range(1, attempts + 1)
    ]
