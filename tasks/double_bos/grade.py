"""The case classes, and then the same code with other special ids."""

from curator_tui.toolkit import Trial, at_scale


def grade(trial: Trial) -> dict[str, bool]:
    return at_scale(trial, "other ids", trial.dataset.notes)
