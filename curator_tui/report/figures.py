"""The numbers of a report, from the episodes that count."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean, median

from curator_tui.core.catalog import grades_steps
from curator_tui.report.episodes import EpisodeResult, Names, PlayerKey
from curator_tui.report.intervals import Estimate, difference, estimate, wilson
from curator_tui.report.selection import grouped

_KINDS = ("human", "model", "script")


@dataclass(frozen=True)
class TaskRow:
    """One player, or a group of people, on one version of a task."""

    player: str
    task_id: str
    episodes: int
    solved: int
    solve_rate: float
    ci_low: float
    ci_high: float
    mean_score: float
    median_steps: float
    median_seconds: float
    gave_up: int
    abandoned: int
    out_of_time: int
    out_of_steps: int
    hints: int
    pauses: int
    kind: str
    task_kind: str
    content_hash: str


@dataclass(frozen=True)
class Overall:
    player: str
    kind: str
    people: int
    tasks: int
    episodes: int
    mean_score: float
    solve_rate: Estimate


@dataclass(frozen=True)
class HeadToHead:
    """People and an agent, on only the instances that both played."""

    group: str
    agent: str
    kind: str
    people: int
    tasks: int
    instances: int
    same_study: bool
    people_rate: Estimate
    agent_rate: Estimate
    difference: Estimate


def task_rows(
    episodes: Sequence[EpisodeResult], names: Names, by: Callable[[EpisodeResult], str]
) -> list[TaskRow]:
    cells = grouped(episodes, lambda one: (by(one), names.task(one)))
    rows = (_row(*cell, names.kind(alike[0]), alike) for cell, alike in cells.items())
    return sorted(rows, key=lambda row: (row.task_id, _KINDS.index(row.kind), row.player))


def overall_rows(episodes: Sequence[EpisodeResult], names: Names) -> Iterator[Overall]:
    for group, played in repairs_by_group(episodes, names).items():
        tasks, first, numbers = _by_task(played), played[0], _numbered(played)
        results = [[(_unit(one, numbers), float(one.solved)) for one in task] for task in tasks]
        yield Overall(
            player=group,
            kind=names.kind(first),
            people=len({one.who for task in tasks for one in task if one.is_person}),
            tasks=len(tasks),
            episodes=sum(map(len, tasks)),
            mean_score=fmean(fmean(one.score for one in task) for task in tasks),
            solve_rate=estimate(results, people=first.is_person),
        )


def comparisons(episodes: Sequence[EpisodeResult], names: Names) -> Iterator[HeadToHead]:
    groups = repairs_by_group(episodes, names).values()
    for people in (played for played in groups if played[0].is_person):
        for agent in (played for played in groups if not played[0].is_person):
            is_same_game = people[0].who.commands == agent[0].who.commands
            if is_same_game and (comparison := _compare(people, agent, names)):
                yield comparison


def _compare(
    people: list[EpisodeResult], agent: list[EpisodeResult], names: Names
) -> HeadToHead | None:
    beside = {(one.task, one.seed): one for one in agent}
    tasks = _by_task([one for one in people if (one.task, one.seed) in beside])
    shared = [one for task in tasks for one in task]
    if not shared:
        return None
    numbers = _numbered(shared)
    ours, theirs, gap = difference(
        [[(numbers[one.who], float(one.solved)) for one in task] for task in tasks],
        [[(one.seed, float(beside[one.task, one.seed].solved)) for one in task] for task in tasks],
    )
    both = [*shared, *(beside[one.task, one.seed] for one in shared)]
    studies = {one.study.content_hash if one.study else None for one in both}
    return HeadToHead(
        group=names.group(people[0]),
        agent=names.group(agent[0]),
        kind=names.kind(agent[0]),
        people=len(numbers),
        tasks=len(tasks),
        instances=len({(one.task, one.seed) for one in shared}),
        same_study=len(studies) == 1 and None not in studies,
        people_rate=ours,
        agent_rate=theirs,
        difference=gap,
    )


def _row(player: str, task: str, kind: str, episodes: list[EpisodeResult]) -> TaskRow:
    count, solved = len(episodes), sum(one.solved for one in episodes)
    outcomes = Counter(one.outcome for one in episodes)
    interval = wilson(solved / count, count)
    return TaskRow(
        player=player,
        task_id=task,
        episodes=count,
        solved=solved,
        solve_rate=solved / count,
        ci_low=interval.low,
        ci_high=interval.high,
        mean_score=fmean(one.score for one in episodes),
        median_steps=median(one.steps for one in episodes),
        median_seconds=round(median(one.seconds for one in episodes), 3),
        gave_up=outcomes["gave_up"],
        abandoned=outcomes[None],
        out_of_time=outcomes["out_of_time"],
        out_of_steps=outcomes["out_of_steps"],
        hints=sum(one.hints for one in episodes),
        pauses=sum(one.pauses for one in episodes),
        kind=kind,
        task_kind=episodes[0].kind,
        content_hash=episodes[0].task.content_hash,
    )


def repairs_by_group(
    episodes: Sequence[EpisodeResult], names: Names
) -> dict[str, list[EpisodeResult]]:
    """An eval set scores the steps taken and not a repair, so it is in no overall figure."""
    groups = grouped((one for one in episodes if not grades_steps(one.kind)), names.group)
    order = sorted(groups, key=lambda name: (_KINDS.index(names.kind(groups[name][0])), name))
    return {name: groups[name] for name in order}


def _by_task(episodes: list[EpisodeResult]) -> list[list[EpisodeResult]]:
    """Of each task, only the version that was played last."""
    latest = {one.task.task_id: one.task for one in sorted(episodes, key=lambda one: one.started)}
    tasks = defaultdict(list)
    for episode in episodes:
        if latest[episode.task.task_id] == episode.task:
            tasks[episode.task].append(episode)
    return [tasks[version] for version in sorted(tasks)]


def _numbered(episodes: list[EpisodeResult]) -> dict[PlayerKey, int]:
    return {who: number for number, who in enumerate(sorted({one.who for one in episodes}))}


def _unit(episode: EpisodeResult, numbers: dict[PlayerKey, int]) -> int:
    return numbers[episode.who] if episode.is_person else episode.seed
