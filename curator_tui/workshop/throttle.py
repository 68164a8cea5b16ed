"""Slows down guessing at the code, in a room where everyone may share one address.

Each browser has a small allowance of wrong tries, and each address a large one that comes back
quickly. A try that is turned away costs nothing, so one person who keeps guessing uses up only
their own. A script that poses as many browsers holds up the address only while it runs.
"""

import time
from collections.abc import Callable
from typing import NamedTuple

_PRUNE_ABOVE = 10_000


class Allowance(NamedTuple):
    tries: int
    seconds_each: float
    """How long one try takes to come back."""


BROWSER = Allowance(5, 10)
ADDRESS = Allowance(60, 1)


class Throttle:
    def __init__(self, now: Callable[[], float] = time.monotonic) -> None:
        self._now = now
        self._whole_at: dict[tuple[str, ...], float] = {}
        """When each allowance will be whole again."""

    def wait(self, address: str, browser: str) -> float:
        """Seconds until this browser may try a code; 0 if it may now."""
        now = self._now()
        waits = (
            self._whole_at.get(key, now) - now - (allowance.tries - 1) * allowance.seconds_each
            for key, allowance in _allowances(address, browser)
        )
        return max(0, *waits)

    def count_wrong(self, address: str, browser: str) -> None:
        now = self._now()
        if len(self._whole_at) > _PRUNE_ABOVE:
            self._whole_at = {key: at for key, at in self._whole_at.items() if at > now}
        for key, allowance in _allowances(address, browser):
            self._whole_at[key] = max(now, self._whole_at.get(key, now)) + allowance.seconds_each


def _allowances(address: str, browser: str) -> list[tuple[tuple[str, ...], Allowance]]:
    return [((address,), ADDRESS), ((address, browser[:64]), BROWSER)]
