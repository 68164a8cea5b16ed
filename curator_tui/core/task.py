"""What the engine needs from a task of any kind."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Literal, Protocol, runtime_checkable

from curator_tui.base.errors import InputError
from curator_tui.core.schema import Difficulty, Grade, Layout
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
    kind: str
    """The name under which its `TaskKind` is registered."""
    title: str
    difficulty: Difficulty
    version: int = 1
    step_budget: int = 15
    family: str | None = None
    """Set where each seed composes another pipeline."""
    split: Literal["train", "test"] | None = None
    packages: tuple[str, ...] = ()
    """The top-level modules, beyond the standard library, that its code imports."""
    unlisted: str | None = None
    """Why lists leave it out and it cannot be named, though it is found by its id."""

    def as_row(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if name != "unlisted"}

    @property
    def missing_packages(self) -> list[str]:
        return [name for name in self.packages if not _is_installed(name)]


def _is_installed(name: str) -> bool:
    """A task may name a package as it is imported, or as it is given to pip."""
    if name.isidentifier() and find_spec(name):
        return True
    return any(metadata.distributions(name=name))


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
    actions: Sequence[Mapping[str, Any]] | None = None
    """The exact steps to take instead, for a task that grades steps rather than code."""


@dataclass(frozen=True)
class BrokenRow:
    """A row that comes out wrong. None stands for a row that is, or should be, absent."""

    file: str
    """The output that it belongs to."""
    input: Any
    expected: Any
    actual: Any


@dataclass(frozen=True)
class Repair:
    fault: str
    code: Code
    """All the code after this repair and those before it."""
    rows: Sequence[BrokenRow]
    """The visible rows that this fault alone breaks. Empty if it crashes or is only slow."""


class Instance(Protocol):
    """A task at one seed. It never changes, so episodes may share it.

    It may also have `faults`, the names of those that were planted in it; `repairs(sandbox)`, a
    `Repair` for each in the order of the solution's stages; and `job(code)`, the sandbox job of a
    run, whose limits and packages `run_python` then shares.
    """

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
        """What it offers in place of a workspace. None stands for the commands."""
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


def released_forms(task: Task) -> Mapping[str, Callable[[], Task]]:
    """What loads each earlier form of a task, by its hash. A task offers them as `released`."""
    return getattr(task, "released", {})


@runtime_checkable
class Unbound(Protocol):
    """A task that is built on another, and so is made once all the others are known."""

    def bind(self, find_task: Callable[[str], Task | None]) -> Task | InputError: ...


@dataclass(frozen=True)
class Script:
    """A file that `--agent script:FILE` plays."""

    records: Sequence[Mapping[str, Any]]
    """Its contents, whose hash tells it from another script of the same name."""
    actions_for: Callable[[str, int], Sequence[Mapping[str, Any]]] | None = None
    """The actions for a task id and a seed, where the records are not themselves the actions."""


@dataclass(frozen=True)
class TaskKind:
    """What an entry point of the group `curator_tui.task_kinds` names."""

    noun: str
    """What holds such tasks, as in "a task folder"."""
    recognises: Callable[[Path], bool]
    """Whether a file or a folder is meant to hold such tasks."""
    load: Callable[[Path], Sequence[Task | Unbound]]
    """Runs none of the task's code. Raises `InputError` for a faulty file."""
    suffixes: tuple[str, ...] = ()
    """The files of a `--tasks` folder that are worth asking about."""
    packed: tuple[str, ...] = ()
    """The suffixes of a file that holds one task's folder, and that can be named in its place."""
    rank: int = 100
    """Kinds are asked and listed from the lowest rank up."""
    grades_steps: bool = False
    """It scores what the player did and not the code, so it is in no overall figure."""
    read_script: Callable[[Path], Script | None] | None = None
    """For a kind whose files also say how to play them. None for any other file."""
