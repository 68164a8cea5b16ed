"""Active time. It is monotonic, so changing the computer's clock does not move it."""

import time


class Clock:
    def __init__(self, seconds: float = 0.0) -> None:
        self._banked = seconds
        self._running_since: float | None = time.monotonic()

    @property
    def paused(self) -> bool:
        return self._running_since is None

    @property
    def seconds(self) -> float:
        since = self._running_since
        return round(self._banked + (0 if since is None else time.monotonic() - since), 3)

    def set_paused(self, paused: bool) -> None:
        self._banked, self._running_since = self.seconds, None if paused else time.monotonic()
