"""What the engine needs from a task of any kind."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from curator_tui.core.schema import DataCuratorAction, Difficulty, Grade, Layout, TaskKind
from curator_tui.data.content import Content
from curator_tui.sandbox.job import RunResult, Sandbox

Code = Mapping[str, str]
"""The text of each code file, by relative path."""
Tools = Sequence[dict[str, Any]]
"""Function tools, in OpenAI's form."""


@dataclass(frozen=True)
class TaskInfo:
    """What a list of tasks shows. Getting it runs none of the task's code."""

    id: str
    kind: TaskKind
    title: str
    difficulty: Difficulty
    version: int = 1
    step_budget: int = 15


@dataclass(frozen=True)
class Attempt:
    """What a player hands in."""

    code: Code
    actions: Sequence[Mapping[str, Any]] = ()
    """Every action as it was recorded, the last one included. Invalid ones are here too."""


@dataclass(frozen=True)
class Solution:
    """How a good player gets a score of 1."""

    stages: Sequence[Code] = ()
    """All the code after each repair in turn; the last stage is the reference fix."""
    actions: Sequence[DataCuratorAction | Mapping[str, Any]] | None = None
    """The exact steps to take instead, for a task that grades steps rather than code."""


class Instance(Protocol):
    """A task at one seed. It never changes, so episodes may share it."""

    @property
    def objective(self) -> str: ...

    @property
    def hints(self) -> Sequence[str]: ...

    @property
    def layout(self) -> Layout: ...

    @property
    def code(self) -> Code:
        """The code that the player starts with."""
        ...

    @property
    def data(self) -> Mapping[str, Content]:
        """The visible files that cannot be edited."""
        ...

    @property
    def tools(self) -> Tools | None:
        """What it offers in place of a workspace. None stands for the five commands."""
        ...

    def run(self, code: Code, sandbox: Sandbox) -> RunResult:
        """Run on the visible data, and collect the layout's outputs."""
        ...

    def grade(self, attempt: Attempt, sandbox: Sandbox) -> Grade: ...

    def solution(self) -> Solution: ...


class Task(Protocol):
    @property
    def info(self) -> TaskInfo: ...

    @property
    def content_hash(self) -> str:
        """SHA-256, in hex, of all that defines the task. The same on every machine."""
        ...

    def instance(self, seed: int) -> Instance:
        """Raises `InputError` when the task's own files are at fault."""
        ...
