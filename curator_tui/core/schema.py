"""The models that players, tasks and recordings share."""

import operator
from typing import Any, Literal, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SerializerFunctionWrapHandler,
    model_serializer,
    model_validator,
)

Actor = Literal["human", "script", "model"]
Outcome = Literal["submitted", "out_of_steps", "out_of_time", "gave_up", "error"]
Difficulty = Literal["tutorial", "easy", "medium", "hard"]


class DataCuratorObservation(BaseModel):
    """What a player sees after a reset or a step."""

    task_objective: str = Field(description="The whole objective.")
    last_command_status: Literal["Success", "Error"]
    terminal_output: str
    dataset_head: str | None = Field(
        default=None, description="The output's first two lines, after a successful run."
    )
    steps_left: int | None = Field(default=None, description="None when there is no budget.")
    changes: str | None = Field(
        default=None, description="The rows dropped, altered and added, after a successful run."
    )

    @model_serializer(mode="wrap")
    def _as_given(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """The basic commands never set `changes`, and their observations stay as released."""
        fields: dict[str, Any] = dump(self)
        if "changes" not in self.model_fields_set:
            fields.pop("changes", None)
        return fields


class DataCuratorReward(BaseModel):
    """What a step earned. Only the score, added to the last step, is ever positive."""

    value: float
    reason: str


class DataCuratorState(BaseModel):
    """Where an episode stands."""

    current_task_id: str | None = None
    current_score: float = 0.0
    pipeline_crashes: int = 0
    episode_id: str | None = None
    seed: int | None = None
    step_count: int = 0
    done: bool = False


class Strict(BaseModel):
    """The base of everything that is stored: immutable, and unknown keys are refused."""

    model_config = ConfigDict(extra="forbid", frozen=True, defer_build=True)


class Call(Strict):
    """A tool call, as a model made it."""

    name: str
    arguments: dict[str, Any] | str = Field(default_factory=dict)
    """An object, or one written as JSON."""
    id: str | None = None
    extra: dict[str, Any] = Field(default_factory=dict, exclude_if=operator.not_)
    """The provider's own fields, such as a signature, which go back with the call."""


class Reply(Strict):
    """A model's raw answer. Each call becomes a step; a reply with none is an invalid step."""

    calls: list[Call] = Field(default_factory=list)
    text: str | None = None
    reasoning: str | None = None
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    problem: str | None = None
    """Why no call could be read from it, in words for the model."""
    adjustments: list[str] = Field(default_factory=list)
    """Request settings that the provider refused, and what was done about each."""
    extra: dict[str, Any] = Field(default_factory=dict, exclude_if=operator.not_)
    """The provider's own fields, which go back with the calls."""
    waited: float = Field(default=0, ge=0, exclude_if=operator.not_)
    """Seconds that the provider made it wait. They are not the player's time."""


class Table(Strict):
    """The first rows of what a player's Python closed with, for the screen to draw."""

    columns: list[str]
    rows: list[list[Any]]
    total: int
    chars: int = Field(ge=0)
    """How many characters at the end of the step's output show it as text."""

    @model_validator(mode="after")
    def _is_rectangular(self) -> Self:
        if any(len(row) != len(self.columns) for row in self.rows):
            raise ValueError("each row needs a cell for each column")
        return self


class Layout(Strict):
    """The parts that a workspace's files play."""

    entry: str = "pipeline.py"
    """The file that `execute_pipeline` runs."""
    input: str = "raw_dataset.jsonl"
    """The main data file."""
    output: str = "processed_dataset.jsonl"
    """The main file that a run writes."""
    other_outputs: tuple[str, ...] = ()
    """Further files that a run writes; these may be glob patterns."""
    locked: tuple[str, ...] = ()
    """Code that can be read but not edited."""
    key: str | None = None
    """The field that pairs an output row with its input row, if there is one."""


class Verdict(Strict):
    """How an attempt did on one case class, test or expected action."""

    name: str
    passed: bool
    broken_at_start: bool = False
    detail: str = ""
    """A sentence for the result screen. It never quotes hidden data."""


class Grade(Strict):
    """The result of an episode."""

    score: float = Field(ge=0, le=1)
    summary: str
    verdicts: tuple[Verdict, ...] = ()
    timed_out: bool = False
    """The graded run hit its time limit, so another machine may score it differently."""
