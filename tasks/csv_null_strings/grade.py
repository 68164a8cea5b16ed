"""The case classes, and then the same code on an export that has one record twice."""

from curator_tui.toolkit import Trial, at_scale


def grade(trial: Trial) -> dict[str, bool]:
    return at_scale(trial, "repeated records", trial.dataset.notes)
