"""How each visitor is doing, and the leaderboard, computed from their recordings."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from curator_tui.core.catalog import Catalog
from curator_tui.study.participant import Participant
from curator_tui.study.progress import RECORDINGS, read_participant
from curator_tui.study.seats import Seat, Visitor
from curator_tui.tui.history import Entry, Standing, read_history, standings

_MAX_TASKS_SHOWN = 10


@dataclass(frozen=True)
class VisitorResults:
    visitor: Visitor
    online: bool
    episodes: list[Entry]
    """Newest first."""
    participant: Participant | None = None
    """In a study, once they have given consent."""
    link_id: str | None = None

    @classmethod
    def of(cls, seat: Seat, visitor: Visitor, online: bool = False) -> Self:
        participant = read_participant(seat.study)
        episodes = read_history(seat.study / RECORDINGS if participant else seat.recordings)
        return cls(visitor, online, episodes, participant, seat.read_link_id())

    @cached_property
    def _by_task(self) -> dict[str, Standing]:
        """As their own list of tasks shows it, so a take-over counts in neither."""
        return standings(self.episodes, self.visitor.name)

    @cached_property
    def best(self) -> dict[str, float]:
        """The best score on each task with an attempt that has ended."""
        return {task: own.best for task, own in self._by_task.items() if own.best is not None}

    @property
    def points(self) -> float:
        return round(sum(self.best.values()), 2)

    @property
    def states(self) -> dict[str, str]:
        """For each task begun: `solved`, `partial`, or else `trying`."""
        return {
            task: "solved" if own.best == 1 else "partial" if own.best else "trying"
            for task, own in self._by_task.items()
        }

    @property
    def tasks_done(self) -> list[str]:
        """A study's scored tasks that are behind them, with any whose recording was lost."""
        if (person := self.participant) is None:
            return []
        tries = Counter(entry.task_id for entry in self.episodes)
        lost = Counter(person.begun) - tries
        return [task.id for task in person.study.tasks if task.id in self.best or task.id in lost]

    @property
    def has_finished(self) -> bool:
        if (person := self.participant) is None or person.unanswered("after"):
            return False
        return len(self.tasks_done) == len(person.study.tasks)

    @property
    def status(self) -> str:
        if self.has_finished:
            return "finished"
        if self.visitor.removed:
            return "removed"
        return "under way" if self.participant else "no consent yet"

    def as_row(self) -> dict[str, object]:
        return {
            "seat": self.visitor.seat,
            "id": self.link_id,
            "pseudonym": self.visitor.name,
            "tasks_done": len(self.tasks_done),
            "solved": sum(self.best.get(task) == 1 for task in self.tasks_done),
            "status": self.status,
        }


@dataclass(frozen=True)
class TaskProgress:
    id: str
    title: str
    counts: Counter[str]
    """How many visitors are in each state."""


@dataclass(frozen=True)
class Board:
    ranking: list[tuple[int, VisitorResults]]
    """Equal points share a rank."""
    tasks: list[TaskProgress]
    """Those that the most visitors have begun, in the picker's order."""


def make_board(results: list[VisitorResults], catalog: Catalog) -> Board:
    ordered = sorted(results, key=lambda one: -one.points)
    points = [one.points for one in ordered]
    ranking = [(points.index(one.points) + 1, one) for one in ordered]
    counts: dict[str, Counter[str]] = {}
    for one in results:
        for task_id, state in one.states.items():
            counts.setdefault(task_id, Counter())[state] += 1
    begun = [task.info for task in catalog.tasks if task.info.id in counts]
    busiest = sorted(begun, key=lambda info: -counts[info.id].total())[:_MAX_TASKS_SHOWN]
    tasks = [
        TaskProgress(info.id, info.title, counts[info.id]) for info in begun if info in busiest
    ]
    return Board(ranking, tasks)
