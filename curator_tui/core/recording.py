"""The events of a recording, as docs/trajectories.md describes them.

They give the workspace as it was at any step, with no task at hand and no code run.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import Field, field_validator

from curator_tui.base.display import counted
from curator_tui.core.actions import BASIC, command_set
from curator_tui.core.controls import Controls, controls_for
from curator_tui.core.schema import (
    Actor,
    DataCuratorObservation,
    DataCuratorReward,
    Difficulty,
    Layout,
    Outcome,
    Reply,
    Strict,
    Table,
    Verdict,
)
from curator_tui.data.content import Content
from curator_tui.data.formats import readable

FORMAT = 2
EXCERPT_BYTES = 256 * 1024
EXCERPTS_BYTES = 1024 * 1024


class Excerpt(Strict):
    """A data file as text, or as many of its first lines as fit the cap."""

    text: str
    lines: int
    """How many the whole file has."""
    truncated: bool = False

    @classmethod
    def of(cls, content: Content, limit: int = EXCERPT_BYTES) -> Self:
        content = readable(content)
        data = content.read(limit + 1)
        if truncated := len(data) > limit:
            data = data[:limit]
            data = data[: data.rfind(b"\n") + 1] or data
        text = data.decode(errors="replace")
        return cls(text=text, lines=content.count_lines(), truncated=truncated)

    def as_content(self) -> Content:
        return Content(self.text.encode(errors="replace"))


class Player(Strict):
    name: str
    """`human`, a pseudonym, or an agent's spec. Never the account's user name."""
    actor: Actor
    settings: dict[str, Any] = Field(default_factory=dict)


class Budgets(Strict):
    steps: int | None = Field(default=None, ge=1)
    seconds: float | None = Field(default=None, gt=0)
    hints: bool = True
    """Whether hints may be taken."""


class TaskStamp(Strict):
    kind: str
    title: str
    difficulty: Difficulty
    version: int
    content_hash: str
    step_budget: int
    """What an agent gets, whatever this episode's budget was."""
    family: str | None = Field(default=None, exclude_if=lambda name: name is None)
    split: str | None = Field(default=None, exclude_if=lambda name: name is None)


class Parent(Strict):
    episode_id: str
    step: int = Field(ge=0)
    """How many of its steps this recording begins with."""


class StudyTag(Strict):
    name: str
    content_hash: str
    practice: bool = False
    training_consent: bool = False
    participant: str | None = None
    """A person's random id. An agent has none."""
    position: int | None = None
    """Where the task came in that person's order, from 1."""


class Labels(Strict):
    """Why an episode was played."""

    attempt: int = 1
    """Counts a batch's tries of one task and seed."""
    debug: bool = False
    """An author's trial, which no report or export counts."""
    study: StudyTag | None = None
    setting: Literal["folder", "open"] | None = Field(default=None, exclude_if=lambda one: not one)
    """`folder`: the work was done elsewhere, and the steps only enter its result. `open`: a
    user's own pipeline, whose score says only that they accepted the change."""
    visitor: str | None = Field(default=None, exclude_if=lambda visitor: visitor is None)
    """The random id of a workshop's visitor, which tells apart two who used one name."""


class Start(Strict):
    type: Literal["start"] = "start"
    format: int = FORMAT
    episode_id: str
    task_id: str
    seed: int
    task: TaskStamp
    player: Player
    """Who began. A `handover` event names each later player."""
    budgets: Budgets
    confinement: Literal["confined", "unconfined"]
    started_at: str
    """UTC, in ISO 8601."""
    app_version: str
    parent: Parent | None = None
    labels: Labels = Labels()
    observation: DataCuratorObservation
    layout: Layout
    code: dict[str, str]
    data: dict[str, Excerpt]
    tools: list[dict[str, Any]] | None = None
    """The tools on offer, in OpenAI's form, where they are not the commands. There is then no
    workspace, and an answer in plain text ends the episode."""
    commands: str = Field(default=BASIC.name, exclude_if=lambda name: name == BASIC.name)
    """The set of commands, which fixes the system prompt and the tools too."""

    @field_validator("commands")
    @classmethod
    def _is_known(cls, name: str) -> str:
        return command_set(name).name

    @property
    def controls(self) -> Controls:
        return controls_for(self.tools, self.commands)


class Timed(Strict):
    seconds: float = Field(ge=0, allow_inf_nan=False)
    """Active time since the start. It stands still during a pause."""


class Edit(Strict):
    path: str
    text: str
    """The whole file, after formatting."""


class Run(Strict):
    ending: str
    exit_code: int
    input_rows: int
    output_rows: int
    outputs: dict[str, Excerpt]


class Step(Timed):
    type: Literal["step"] = "step"
    number: int
    actor: Actor
    action: dict[str, Any]
    invalid: str | None = None
    """Why the action failed validation."""
    observation: DataCuratorObservation
    reward: DataCuratorReward
    edit: Edit | None = None
    run: Run | None = None
    reply: Reply | None = None
    """On the first of the steps that a reply's calls became."""
    call_index: int | None = None
    """Which of that reply's calls this step is."""
    table: Table | None = Field(default=None, exclude_if=lambda table: table is None)

    @property
    def command(self) -> str | None:
        return None if self.invalid is not None else self.action.get("command")

    @property
    def refused(self) -> bool:
        """The action did nothing. A run that crashed was not refused, nor Python that raised."""
        ran = self.run is not None or (self.command == "run_python" and "code" in self.action)
        return self.observation.last_command_status == "Error" and not ran


class Note(Timed):
    """Why the player takes the next step."""

    type: Literal["note"] = "note"
    text: str


class Hint(Timed):
    type: Literal["hint"] = "hint"
    text: str


class Pause(Timed):
    type: Literal["pause"] = "pause"
    paused: bool


class Tick(Timed):
    """Keeps the time spent since the last step, in case the process is killed."""

    type: Literal["tick"] = "tick"


class Handover(Timed):
    type: Literal["handover"] = "handover"
    player: Player


class End(Timed):
    type: Literal["end"] = "end"
    outcome: Outcome
    score: float = Field(allow_inf_nan=False)
    summary: str
    verdicts: tuple[Verdict, ...] = ()
    timed_out: bool = False
    faults: tuple[str, ...] | None = Field(default=None, exclude_if=lambda names: names is None)
    """The names of those that were planted. Format 1 does not have them."""


Event = Step | Note | Hint | Pause | Tick | Handover | End
"""Every line after the first."""


@dataclass
class Recording:
    start: Start
    events: list[Event] = field(default_factory=list)
    path: Path | None = None
    warning: str | None = None
    """What was wrong with the file, though it could be read."""
    context_only: frozenset[int] = frozenset()
    """The steps that a review keeps out of training. An export fills it in."""

    @property
    def identity(self) -> str:
        """The same for copies of one episode. The id is not enough: clients may reuse theirs."""
        start = self.start
        return episode_identity(start.episode_id, start.started_at, start.task_id, start.seed)

    @property
    def steps(self) -> list[Step]:
        return [event for event in self.events if isinstance(event, Step)]

    @property
    def hints(self) -> list[Hint]:
        return [event for event in self.events if isinstance(event, Hint)]

    @property
    def end(self) -> End | None:
        return self.events[-1] if self.events and isinstance(self.events[-1], End) else None

    @property
    def seconds(self) -> float:
        return self.events[-1].seconds if self.events else 0.0

    @property
    def tokens(self) -> tuple[int, int] | None:
        """Those of all prompts and of all completions, or None if no provider counted any."""
        replies = [step.reply for step in self.steps if step.reply]
        prompts = sum(reply.prompt_tokens or 0 for reply in replies)
        completions = sum(reply.completion_tokens or 0 for reply in replies)
        return (prompts, completions) if prompts or completions else None

    @property
    def has_doubtful_time_out(self) -> bool:
        """Format 1 timed runs by the wall clock, so a busy machine could fail right code."""
        if self.start.format > 1:
            return False
        endings = (step.run.ending for step in self.steps if step.run)
        return bool(self.end and self.end.timed_out) or "timed_out" in endings

    @property
    def players(self) -> list[Player]:
        """Everyone who had a turn, in order; the last has it now."""
        handovers = (event.player for event in self.events if isinstance(event, Handover))
        return [self.start.player, *handovers]

    def steps_with_players(self) -> Iterator[tuple[Step, Player]]:
        player = self.start.player
        for event in self.events:
            if isinstance(event, Handover):
                player = event.player
            elif isinstance(event, Step):
                yield event, player

    def events_until(self, step: int) -> list[Event]:
        """The events up to and including that step."""
        for index, event in enumerate(self.events):
            if isinstance(event, Step) and event.number == step:
                return self.events[: index + 1]
        return []

    def code_at(self, step: int | None = None) -> dict[str, str]:
        """The code after that many steps, or after all of them."""
        edits = (taken.edit for taken in self.steps[:step] if taken.edit)
        return self.start.code | {edit.path: edit.text for edit in edits}

    def outputs_at(self, step: int | None = None) -> dict[str, Excerpt]:
        """What the latest run had written after that many steps."""
        runs = [taken.run for taken in self.steps[:step] if taken.run]
        return runs[-1].outputs if runs else {}


def episode_identity(episode_id: str, started_at: str, task_id: str, seed: int) -> str:
    return ascii((episode_id, started_at, task_id, seed))


def time_out_warning(count: int) -> str:
    """For that many recordings with `has_doubtful_time_out`."""
    return (
        f"A run timed out in {counted(count, 'recording')} of format 1, which was timed by the wall"
        " clock. A busy machine may have failed right code there; `verify` runs it again."
    )
