"""The leaderboard's figures, computed from the visitors' recordings."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from curator_tui.core.catalog import Catalog
from curator_tui.study.progress import RECORDINGS
from curator_tui.tui.picker.history import Entry, read_history
from curator_tui.workshop.room import Room, Visitor
from curator_tui.workshop.settings import recordings_folder, study_folder

_MAX_TASKS_SHOWN = 10


@dataclass(frozen=True)
class VisitorResults:
    visitor: Visitor
    online: bool
    episodes: list[Entry]
    """Newest first."""

    @property
    def best(self) -> dict[str, float]:
        """The best score on each task with an episode that has ended."""
        ended = (entry for entry in self.episodes if entry.outcome not in (None, "error"))
        return {entry.task_id: entry.score for entry in sorted(ended, key=lambda e: e.score)}

    @property
    def points(self) -> float:
        return round(sum(self.best.values()), 2)

    @property
    def states(self) -> dict[str, str]:
        """For each task begun: `solved`, `partial`, or else `trying`."""
        scored = {
            task: "solved" if best == 1 else "partial" for task, best in self.best.items() if best
        }
        return {entry.task_id: "trying" for entry in self.episodes} | scored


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


def read_results(room: Room, is_online: Callable[[int], bool]) -> list[VisitorResults]:
    standings = []
    for visitor in room.visitors:
        own = room.folder_of(visitor.seat)
        folder = study_folder(own) / RECORDINGS if room.study else recordings_folder(own)
        standings.append(VisitorResults(visitor, is_online(visitor.seat), read_history(folder)))
    return standings


def make_board(standings: list[VisitorResults], catalog: Catalog) -> Board:
    ordered = sorted(standings, key=lambda standing: -standing.points)
    points = [standing.points for standing in ordered]
    ranking = [(points.index(standing.points) + 1, standing) for standing in ordered]
    counts: dict[str, Counter[str]] = {}
    for standing in standings:
        for task_id, state in standing.states.items():
            counts.setdefault(task_id, Counter())[state] += 1
    begun = [task.info for task in catalog.tasks if task.info.id in counts]
    busiest = sorted(begun, key=lambda info: -counts[info.id].total())[:_MAX_TASKS_SHOWN]
    tasks = [
        TaskProgress(info.id, info.title, counts[info.id]) for info in begun if info in busiest
    ]
    return Board(ranking, tasks)


def tasks_done(standing: VisitorResults, room: Room) -> int:
    """How many of a study's scored tasks are behind this participant, whatever came of them."""
    return len({task.id for task in room.study.tasks} & standing.best.keys()) if room.study else 0
