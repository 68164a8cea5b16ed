"""The sample's case classes, and then the full corpus."""

from curator_tui.toolkit import Trial, at_scale


def grade(trial: Trial) -> dict[str, bool]:
    return at_scale(trial, "full corpus", trial.dataset.notes)
