"""What to export, and in which shape."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from curator_tui.base.errors import InputError
from curator_tui.core import registry
from curator_tui.core.chat import Message
from curator_tui.core.recording import Recording


@dataclass(frozen=True)
class ExportRow:
    fields: dict[str, Any]
    """What is written."""
    messages: list[Message]
    """All that a trainer would read, by which the row is measured and told from others."""


@dataclass(frozen=True)
class ExportFormat:
    """What an entry point of the group `curator_tui.export_formats` names."""

    description: str
    rows: Callable[[Recording, "ExportOptions"], Iterable[ExportRow]] | None = None
    """The rows of one episode that was selected."""
    pair_row: Callable[[Recording, Recording, int, "ExportOptions"], ExportRow] | None = None
    """Instead: the row of a better and a worse episode, and how many steps they share."""
    teaches_every_step: bool = False
    """A trainer learns the episode's mistakes too."""
    archival: bool = False
    """It is not for a trainer: each row is a file, and unsolved and repeated episodes are kept."""
    rank: int = 100
    """Formats are listed from the lowest rank up."""


def export_formats() -> dict[str, ExportFormat]:
    return registry.load_all("export_formats")


class SplitBy(StrEnum):
    TASK = "task"
    SEED = "seed"


@dataclass(frozen=True)
class ExportOptions:
    format: str = "messages"
    min_score: float | None = None
    """With none, the SFT formats take solved episodes only."""
    actors: tuple[str, ...] = ()
    tasks: tuple[str, ...] = ()
    """Task ids or glob patterns."""
    allow_hints: bool = True
    allow_mistakes: bool = True
    """Keep episodes that hold a refused action, or steps from which a person took over."""
    allow_control_tokens: bool = True
    keep_duplicates: bool = False
    notes: bool = False
    validation: float = 0.0
    """The share of tasks or seeds to hold out."""
    split_by: SplitBy = SplitBy.SEED
    hold_out: tuple[str, ...] = ()
    """Task ids or glob patterns that go to validation, whatever the share."""
    include_test: bool = False
    """Train on the families' test tasks too."""
    max_per_fault: int | None = None
    """The most rows that may come from episodes with any one fault."""
    reasoning: bool = False
    accepted_only: bool = False
    tags: tuple[str, ...] = ()
    as_dataset: bool = False
    """The output is a folder that `datasets` loads."""

    def __post_init__(self) -> None:
        if self.min_score is not None and not 0 <= self.min_score <= 1:
            raise InputError("must be from 0 to 1", "--min-score")
        if not 0 <= self.validation < 1:
            raise InputError("must be at least 0 and below 1, such as 0.1", "--validation")
        if self.as_dataset and self.row_format.archival:
            raise InputError(f"{self.format} is not a format for training; use -o", "--dataset")

    @property
    def has_validation(self) -> bool:
        return bool(self.validation or self.hold_out)

    @property
    def row_format(self) -> ExportFormat:
        shape: ExportFormat = registry.load("export_formats", self.format)
        return shape

    @property
    def lowest_score(self) -> float:
        if self.min_score is not None:
            return self.min_score
        return 0.0 if self.row_format.archival else 1.0
