"""What a study of a given size can tell, before it is run."""

from curator_tui.display import counted
from curator_tui.report.intervals import Z, student_t, wilson

_CORRELATION = 0.3
"""Assumed, between one person's results on two tasks."""


def precision(people: int, tasks: int, seeds: int) -> str:
    """At a solve rate of 50%, where an interval is at its widest."""
    words = [
        f"With {counted(people, 'participant')}, a solve rate near 50% has a 95% "
        f"interval of about ±{_points(people)} points for each task."
    ]
    if tasks > 1 and people > 1:
        size = people * tasks / (1 + (tasks - 1) * _CORRELATION) * (Z / student_t(people - 1)) ** 2
        words.append(
            f"Over all {tasks} it is about ±{_points(size)}, if one person's results have a "
            f"correlation of {_CORRELATION}."
        )
    words.append(
        f"A model plays {counted(tasks * seeds, 'instance')}, for about "
        f"±{_points(tasks * seeds)}; more seeds narrow that. Only more tasks let you speak of "
        "tasks in general."
    )
    return " ".join(words)


def _points(size: float) -> int:
    return max(1, round(100 * (wilson(0.5, size).high - 0.5)))
