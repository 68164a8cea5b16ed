"""What to export, and in which shape."""

from dataclasses import dataclass
from enum import StrEnum

from curator_tui.base.errors import InputError


class Format(StrEnum):
    MESSAGES = "messages"
    STEPS = "steps"
    TOOLS = "tools"
    SHAREGPT = "sharegpt"
    DPO = "dpo"
    ATIF = "atif"


DESCRIPTIONS = {
    Format.MESSAGES: "a chat per episode, with actions as JSON",
    Format.STEPS: "a prompt and a completion per good step",
    Format.TOOLS: "a chat per episode, with actions as tool calls",
    Format.SHAREGPT: "a chat per episode, in ShareGPT's shape",
    Format.DPO: "a better and a worse action for one prompt",
    Format.ATIF: "a file per episode, in Harbor's trajectory format",
}
WHOLE_EPISODE_CHATS = (Format.MESSAGES, Format.TOOLS, Format.SHAREGPT)


class SplitBy(StrEnum):
    TASK = "task"
    SEED = "seed"


@dataclass(frozen=True)
class ExportOptions:
    format: Format = Format.MESSAGES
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

    def __post_init__(self) -> None:
        if self.min_score is not None and not 0 <= self.min_score <= 1:
            raise InputError("must be from 0 to 1", "--min-score")
        if not 0 <= self.validation < 1:
            raise InputError("must be at least 0 and below 1, such as 0.1", "--validation")

    @property
    def lowest_score(self) -> float:
        if self.min_score is not None:
            return self.min_score
        return 0.0 if self.format is Format.ATIF else 1.0
