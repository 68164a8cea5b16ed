"""`study.toml`: what is played, under which budgets, and what participants are told and asked."""

import hashlib
import json
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from curator_tui.catalog import Catalog
from curator_tui.engine.task import Task
from curator_tui.errors import InputError, Source, UnknownTaskError
from curator_tui.readers import read_toml, refuse_newer_format, validated
from curator_tui.schema import Strict
from curator_tui.trajectory.events import Budgets, StudyTag

_FORMAT = 1
_MAX_TASKS = 200
_MAX_SEEDS = 1000

_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
_Seed = Annotated[int, Field(ge=0, strict=True)]


class PinnedTask(Strict):
    id: _Words
    content_hash: Annotated[str, StringConstraints(pattern="^[0-9a-fA-F]{64}$", to_lower=True)]
    seeds: tuple[_Seed, ...] = Field(default=(0,), min_length=1, max_length=_MAX_SEEDS)
    """An agent plays each. A person plays one, since every seed has the same faults."""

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
    format: Literal[1]
    name: Annotated[_Words, StringConstraints(max_length=80)]
    consent: _Words
    training_consent: _Words
    budgets: StudyBudgets = StudyBudgets()
    practice: PinnedTask | None = None
    tasks: tuple[PinnedTask, ...] = Field(min_length=1, max_length=_MAX_TASKS)
    questions: tuple[Question, ...] = ()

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
        """Of what it says, so comments and line endings do not count, nor do later defaults."""
        said = self.model_dump(mode="json", exclude_defaults=True)
        return hashlib.sha256(json.dumps(said, sort_keys=True).encode()).hexdigest()

    @property
    def tag(self) -> StudyTag:
        return StudyTag(name=self.name, content_hash=self.content_hash)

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
    """The very tasks that the study names, by id. One that is missing or changed is refused."""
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
    return found


def _repeated(names: list[str]) -> str | None:
    seen = set()
    for name in names:
        if name in seen:
            return name
        seen.add(name)
    return None
