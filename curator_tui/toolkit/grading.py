"""What several graders need."""

from collections.abc import Callable, Mapping
from operator import attrgetter

from curator_tui.toolkit.cases import Dataset, Trial


def at_scale(
    trial: Trial,
    name: str,
    make_large: Callable[[], Dataset] | None,
    judge: Callable[[Trial], Mapping[str, bool]] = attrgetter("verdicts"),
) -> dict[str, bool]:
    """A trial's verdicts, and the class `name`: the code is also right on a large data set.

    Only code that is right on the small one is run on it, so few attempts wait for a time-out,
    and slow code still earns credit for what it repairs. The visible part passes None.
    """
    verdicts = judge(trial)
    passed = all(verdicts.values())
    if passed and make_large:
        large = trial.run(make_large())
        passed = large.succeeded and all(judge(large).values())
    return {**verdicts, name: passed}
