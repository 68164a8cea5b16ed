"""An episode's events, and the workspace as it was at any step. Needs no task and runs no code."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from curator_tui.trajectory.events import End, Event, Excerpt, Handover, Hint, Player, Start, Step


@dataclass
class Recording:
    start: Start
    events: list[Event] = field(default_factory=list)
    path: Path | None = None
    warning: str | None = None
    """What was wrong with the file, though it could be read."""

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
