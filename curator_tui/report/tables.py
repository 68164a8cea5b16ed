"""A report as tables of plain text, which the terminal, Markdown and HTML all show."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from curator_tui.report.diagnosis import Tally
from curator_tui.report.figures import HeadToHead, TaskRow
from curator_tui.report.intervals import Interval
from curator_tui.report.summary import Report

_RATES = (">Solved", ">Rate", ">95%", ">Score", ">Steps", ">Time")
_SHARES = (0.25, 0.5, 0.75, 0.9)


@dataclass(frozen=True)
class Table:
    title: str
    about: str
    headers: Sequence[str]
    """One that starts with `>` is aligned to the right."""
    rows: Sequence[Sequence[str]]
    is_detail: bool = False
    """It may be long, so a terminal shows only its start, and a page folds it away."""
    files: Sequence[Sequence[str]] = ()
    """For each row, the recordings that its figure counts."""


def tables(report: Report) -> list[Table]:
    made = [
        _overall(report),
        _comparisons(report),
        _by_task(report.tasks),
        _pass_at(report),
        _effort(report),
        _spending(report),
        _habits(report.habits),
        _failures(
            "Failures by fault", "Fault", "Unsolved, of those with the fault.", report.by_fault
        ),
        _failures(
            "Failures by case class", "Class", "Failed, of those graded on it.", report.by_class
        ),
        _difficulty(report),
        _endings(report.tasks),
        _by_person(report.players),
        _answers(report),
        _notes(report),
        _exclusions(report),
    ]
    return [table for table in made if table.rows]


def player_label(player: str, kind: str) -> str:
    return f"{player} (script)" if kind == "script" and not player.startswith("script:") else player


def rival_label(row: HeadToHead) -> str:
    """The group is named only where there are several."""
    return player_label(row.agent, row.kind) + f" against {row.group}" * (row.group != "people")


def _overall(report: Report) -> Table:
    rows = [
        [
            f"{row.player} ({row.people:,})" if row.people else player_label(row.player, row.kind),
            f"{row.tasks:,}",
            f"{row.episodes:,}",
            _percent(row.solve_rate.value),
            _span(row.solve_rate.these_tasks),
            _span(row.solve_rate.similar_tasks),
            f"{row.mean_score:.2f}",
        ]
        for row in report.overall
    ]
    headers = ["Player", ">Tasks", ">Episodes", ">Rate", ">These tasks", ">Similar tasks", ">Score"]
    about = (
        "First attempts solved, with 95% intervals for these very tasks and for tasks like them."
    )
    return Table("Overall", about, headers, rows)


def _comparisons(report: Report) -> Table:
    rows = [
        [
            rival_label(row),
            f"{row.instances:,}",
            _percent(row.people_rate.value),
            _percent(row.agent_rate.value),
            _points(row.difference.value),
            _gap(row.difference.these_tasks),
            _gap(row.difference.similar_tasks),
        ]
        for row in report.comparisons
    ]
    headers = [
        "Against",
        ">Instances",
        ">People",
        ">Agent",
        ">Gap",
        ">These tasks",
        ">Similar tasks",
    ]
    about = (
        "Only tasks and seeds that both played. The gap is in points: above 0, people did better."
    )
    return Table("People against agents", about, headers, rows)


def _by_task(rows: Sequence[TaskRow]) -> Table:
    cells = [[row.task_id, player_label(row.player, row.kind), *_rates(row)] for row in rows]
    about = "Wilson intervals, the mean score, and the median steps and time."
    return Table("By task", about, ["Task", "Player", *_RATES], cells)


def _by_person(rows: Sequence[TaskRow]) -> Table:
    cells = sorted([row.player, row.task_id, *_rates(row)] for row in rows if row.kind == "human")
    return Table("By person", "", ["Person", "Task", *_RATES], cells, is_detail=True)


def _rates(row: TaskRow) -> list[str]:
    return [
        f"{row.solved}/{row.episodes}",
        _percent(row.solve_rate),
        _span(Interval(row.ci_low, row.ci_high)),
        f"{row.mean_score:.2f}",
        f"{row.median_steps:g}",
        _clock(row.median_seconds),
    ]


def _pass_at(report: Report) -> Table:
    rows = [
        [
            row.task_id,
            row.player,
            str(row.k),
            f"{row.instances:,}",
            _percent(row.value),
            _span(Interval(row.ci_low, row.ci_high)),
        ]
        for row in report.pass_at
    ]
    headers = ["Task", "Player", ">k", ">Seeds", ">pass@k", ">95%"]
    about = "The chance that one of k attempts solves a seed, from all the attempts."
    return Table("Repeated attempts", about, headers, rows)


def _effort(report: Report) -> Table:
    rows = []
    for curve in filter(lambda curve: curve.points, report.curves):
        shown = _clock if curve.measure == "seconds" else "{:,.0f}".format
        needed = (
            next((shown(at) for at, s in curve.points if s >= share), "-") for share in _SHARES
        )
        measure = "active time" if curve.measure == "seconds" else curve.measure
        rows.append([measure.capitalize(), player_label(curve.player, curve.kind), *needed])
    headers = ["Measure", "Player", *(f">{share:.0%}" for share in _SHARES)]
    about = "How much it took to solve each share of first attempts. A dash means never."
    return Table("Effort", about, headers, rows)


def _spending(report: Report) -> Table:
    rows = [
        [
            row.player,
            *(f"{count:,}" for count in (row.episodes, row.prompt_tokens, row.completion_tokens)),
            "-" if row.cost is None else f"{row.cost:,.4f}",
            "-" if row.cost is None or not row.solved else f"{row.cost / row.solved:,.4f}",
        ]
        for row in report.spending
    ]
    headers = ["Player", ">Episodes", ">Prompt", ">Completion", ">Cost", ">Cost a solve"]
    return Table("Tokens", "Over all attempts. The cost is from --price.", headers, rows)


def _habits(found: Sequence[Tally]) -> Table:
    rows = [[one.player, one.name.capitalize(), *_share(one)] for one in found]
    headers = ["Player", "Habit", ">Episodes", ">Share"]
    return Table("How each player worked", "", headers, rows, files=[one.files for one in found])


def _failures(title: str, noun: str, about: str, found: Sequence[Tally]) -> Table:
    rows = [[one.player, f"{one.task_id}: {one.name}", *_share(one)] for one in found]
    headers = ["Player", noun, ">Episodes", ">Share"]
    return Table(title, about, headers, rows, is_detail=True, files=[one.files for one in found])


def _share(tally: Tally) -> list[str]:
    return [f"{len(tally.files):,}/{tally.episodes:,}", _percent(len(tally.files) / tally.episodes)]


def _difficulty(report: Report) -> Table:
    kinds = {"human": ">People", "model": ">Models"}
    rows = [
        [
            row.task_id,
            row.tier,
            *(_percent(row.solve_rates[k]) if k in row.solve_rates else "-" for k in kinds),
            "-" if row.median_steps_to_solve is None else f"{row.median_steps_to_solve:g}",
        ]
        for row in report.difficulty
        if row.solve_rates.keys() & kinds
    ]
    about = "Each task's stated tier, beside the share solved and the median steps of a solve."
    return Table("Difficulty", about, ["Task", ">Tier", *kinds.values(), ">Steps"], rows, True)


def _clock(seconds: float) -> str:
    return "{}:{:02}".format(*divmod(round(seconds), 60))


def _endings(rows: Sequence[TaskRow]) -> Table:
    cells = []
    for row in rows:
        counts = (row.gave_up + row.abandoned, row.out_of_time, row.out_of_steps, row.hints)
        if any(counts):
            cells.append([row.task_id, player_label(row.player, row.kind), *map(str, counts)])
    headers = ["Task", "Player", ">Gave up", ">Out of time", ">Out of steps", ">Hints"]
    return Table("Give-ups, time-outs and hints", "", headers, cells)


def _answers(report: Report) -> Table:
    rows, previous = [], None
    for one in report.answers:
        question = "" if one.question == previous else one.question
        rows.append([question, one.answer, str(len(one.people)), ", ".join(one.people)])
        previous = one.question
    return Table("Answers", "", ["Question", "Answer", ">People", "Who"], rows, is_detail=True)


def _notes(report: Report) -> Table:
    rows = [[note.player, note.task_id, note.text] for note in report.notes]
    return Table("Notes", "", ["Player", "Task", "Note"], rows, is_detail=True)


def _exclusions(report: Report) -> Table:
    rows = [
        [
            one.reason.value,
            "" if one.seed is None else f"{one.player}, {one.task_id}, seed {one.seed}",
            f"{one.file}: {one.detail}" if one.detail else one.file,
        ]
        for one in report.exclusions
    ]
    return Table("Left out", left_out(report), ["Reason", "Episode", "File"], rows, is_detail=True)


def left_out(report: Report) -> str:
    counts = Counter(one.reason for one in report.exclusions)
    return ", ".join(f"{count:,} {reason}" for reason, count in counts.items())


def _percent(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    whole = round(100 * share)
    return f"{whole if share in (0, 1) else min(99, max(1, whole))}%"


def _span(interval: Interval | None) -> str:
    return f"{100 * interval.low:.0f}–{interval.high:.0%}" if interval else "n/a"


def _points(gap: float) -> str:
    return f"{round(100 * gap):+}" if round(100 * gap) else "0"


def _gap(interval: Interval | None) -> str:
    return f"{_points(interval.low)} to {_points(interval.high)}" if interval else "n/a"
