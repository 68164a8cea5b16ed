"""The corpus, and the corpus after a second run."""

from curator_tui.toolkit import Trial


def grade(trial: Trial) -> dict[str, bool]:
    verdicts = dict(trial.verdicts)
    return {
        **verdicts,
        "second run": all(verdicts.values()) and all(trial.again().verdicts.values()),
    }
