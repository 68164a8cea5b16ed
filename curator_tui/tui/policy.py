"""What the person at the screen may do. A study or a workshop narrows it."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Policy:
    host_access: bool = True
    """May use `$EDITOR`, name an agent, save screenshots and see paths of this machine."""
    solutions_unlocked: Callable[[], bool] = lambda: True
    """Whether the reference fix is shown. The result screen keeps asking until it is."""
    player_name: str = "human"
    visitor: str | None = None
    """The id of a workshop's visitor, for the labels of their recordings."""
    family_seed: int = 0
    """The first seed of a task family. Each seat of a workshop has its own."""
    seconds: float | None = None
    """The time budget of each episode that the app starts."""
    hints: bool = True
    branching: bool = True
    """May go on from an episode to another: play it again, replay it or take it over."""

    @property
    def may_take_over(self) -> bool:
        """A take-over has no time budget, so it would be a way round one."""
        return self.branching and self.seconds is None
