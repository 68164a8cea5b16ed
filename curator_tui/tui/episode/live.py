"""What playing and watching share: a session that takes turns, and its end."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from rich.text import Text

from curator_tui.base.display import counted
from curator_tui.base.errors import CuratorError, EpisodeOverError
from curator_tui.core.session import Session
from curator_tui.tui.screen import CommandScreen
from curator_tui.tui.themes import Palette
from curator_tui.tui.wording import clock

_LITTLE_TIME = 60


class Turns:
    """Runs a screen's work one piece at a time, in the order in which it was asked for."""

    def __init__(self, screen: CommandScreen[Any], changed: Callable[[], None]) -> None:
        self._screen, self._changed = screen, changed
        self._lock = asyncio.Lock()
        self.waiting: list[str] = []
        """What is being done, then what is still to do."""

    def add(self, label: str, work: Callable[[], Awaitable[object]]) -> None:
        async def in_turn() -> None:
            async with self._lock:
                try:
                    await work()
                except EpisodeOverError:
                    pass  # It was asked for before the end, and came up after it.
                except CuratorError as error:
                    self._screen.app.report(error)
                self.waiting.remove(label)
                self._changed()

        self.waiting.append(label)
        self._screen.spawn(in_turn, "turns")


def session_facts(session: Session, styles: Palette) -> list[Text | str]:
    """Steps, the clock and confinement, for the status bar."""
    start, steps = session.recording.start, len(session.recording.steps)
    budget, left = start.budgets.steps, session.seconds_left
    if left is None:
        time = Text(clock(session.seconds))
    else:
        time = Text(f"{clock(left + 0.999)} left", styles.error if left < _LITTLE_TIME else "")
    is_confined = start.confinement == "confined"
    return [
        f"{steps}/{budget} steps" if budget else counted(steps, "step"),
        time,
        Text(start.confinement, styles.muted if is_confined else styles.warning),
    ]
