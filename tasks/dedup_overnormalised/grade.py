"""The case classes, and then the same code on rows of which two have one id."""

from curator_tui.toolkit import Trial, at_scale


def grade(trial: Trial) -> dict[str, bool]:
    return at_scale(trial, "shared ids", trial.dataset.notes)
