"""What a user asks `task import` for."""

from dataclasses import dataclass
from pathlib import Path

from curator_tui.schema import Difficulty


@dataclass(frozen=True)
class Request:
    """What is None is worked out from the files."""

    task_id: str
    broken: Path
    fixed: Path
    data: Path
    objective: str
    into: Path
    title: str | None = None
    difficulty: Difficulty = "medium"
    entry: str | None = None
    input: str | None = None
    output: str | None = None
    key: str | None = None
